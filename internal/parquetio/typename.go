package parquetio

import (
	"reflect"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// TypeOf returns the type whose cells a column with these nodes has, or geo.Other.
func TypeOf(nodes []Node) geo.Type {
	if IsNested(nodes) {
		return geo.Other
	}
	n := nodes[0]
	logical := logicalType(n)
	for t := geo.Bool; t <= geo.Binary; t++ {
		known := NodeOf("", t)
		sameLength := t != geo.UUID || known.TypeLength == n.TypeLength
		if known.Type == n.Type && sameLength && reflect.DeepEqual(known.LogicalType.Value, logical) {
			return t
		}
	}
	return geo.Other
}

// logicalType returns what a node's annotations mean, or nil if they add nothing to its physical type.
func logicalType(n Node) format.LogicalTypeValue {
	logical := n.LogicalType.Value
	if logical == nil && n.ConvertedType.Valid {
		logical = fromConverted(n)
	}
	if t, ok := logical.(*format.IntType); ok && t.IsSigned && t.BitWidth >= 32 {
		return nil
	}
	return logical
}

// fromConverted translates the converted type, which is all that old files have.
func fromConverted(n Node) format.LogicalTypeValue {
	millis := format.TimeUnit{Value: &format.MilliSeconds{}}
	micros := format.TimeUnit{Value: &format.MicroSeconds{}}
	switch c := n.ConvertedType.V; c {
	case deprecated.UTF8:
		return &format.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}
	case deprecated.List:
		return &format.ListType{}
	case deprecated.Enum:
		return &format.EnumType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: n.Scale.V, Precision: n.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (c - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (c - deprecated.Int8), IsSigned: true}
	case deprecated.Json:
		return &format.JsonType{}
	case deprecated.Bson:
		return &format.BsonType{}
	}
	return nil
}

// TypeName describes the type of a column for people, such as "int64" or "list<struct<name text>>".
func TypeName(nodes []Node) string { return partOf(nodes).typeName() }

func (p part) typeName() string {
	switch p.form {
	case formList:
		return "list<" + p.children[0].typeName() + ">"
	case formMap:
		return "map<key " + p.children[0].typeName() + ", value " + p.children[1].typeName() + ">"
	case formStruct:
		fields := make([]string, len(p.children))
		for i, field := range p.children {
			fields[i] = field.node.Name + " " + field.typeName()
		}
		return "struct<" + strings.Join(fields, ", ") + ">"
	}
	single := p.node
	single.RepetitionType.Set(format.Optional)
	if t := TypeOf([]Node{single}); t != geo.Other {
		return t.String()
	}
	switch logical := logicalType(single).(type) {
	case nil:
		return strings.ToLower(single.Type.V.String())
	case *format.GeometryType:
		return "geometry"
	case *format.GeographyType:
		return "geography"
	default:
		return strings.ToLower(logical.String())
	}
}
