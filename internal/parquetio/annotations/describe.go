package annotations

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

func nullable(c geo.Column) bool {
	return len(c.Parquet) == 0 || c.Parquet[0].RepetitionType.V == format.Optional
}

// describe returns the field that an Arrow reader would infer from a column's Parquet type.
func describe(c geo.Column) field {
	f := field{arrowType: plainType(c.Type)}
	if c.Type == geo.Other && len(c.Parquet) > 0 {
		f, _ = describeNodes(c.Parquet)
	}
	f.name, f.nullable = c.Name, nullable(c)
	return f
}

func plainType(t geo.Type) arrowType {
	switch t {
	case geo.Bool:
		return typeOf(kindBool)
	case geo.Int16:
		return typeOf(kindInt, 16, 1)
	case geo.Int32:
		return typeOf(kindInt, 32, 1)
	case geo.Int64:
		return typeOf(kindInt, 64, 1)
	case geo.Uint64:
		return typeOf(kindInt, 64, 0)
	case geo.Float32:
		return typeOf(kindFloat, 1)
	case geo.Float64:
		return typeOf(kindFloat, 2)
	case geo.Date:
		return typeOf(kindDate, 0)
	case geo.Time:
		return typeOf(kindTime, microseconds, 64)
	case geo.Timestamp, geo.TimestampUTC:
		return timestamp(microseconds, t == geo.TimestampUTC)
	case geo.UUID:
		return typeOf(kindFixedBinary, 16)
	case geo.JSON, geo.Text:
		return typeOf(kindText)
	}
	return typeOf(kindBinary)
}

func timestamp(unit int32, utc bool) arrowType {
	t := typeOf(kindTimestamp, unit)
	if utc {
		t.zone = "UTC"
	}
	return t
}

// describeNodes describes the column with which nodes start, and returns the nodes after it.
func describeNodes(nodes []format.SchemaElement) (f field, rest []format.SchemaElement) {
	n, rest := nodes[0], nodes[1:]
	f = field{arrowType: typeOf(kindStruct), name: n.Name, nullable: n.RepetitionType.V == format.Optional}
	for len(f.children) < int(n.NumChildren.V) && len(rest) > 0 {
		var child field
		child, rest = describeNodes(rest)
		f.children = append(f.children, child)
	}
	if len(f.children) == 0 {
		f.arrowType = leafType(n)
	} else if len(f.children) == 1 && nodes[1].RepetitionType.V == format.Repeated {
		f.unwrap(n)
	}
	if n.RepetitionType.V == format.Repeated {
		f = field{arrowType: typeOf(kindList), name: n.Name, children: []field{f}}
	}
	return f, rest
}

// unwrap turns a group of one repeated node into the list or map that it stands for,
// by Parquet's rules for old files too.
func (f *field) unwrap(group format.SchemaElement) {
	_, isList := group.LogicalType.Value.(*format.ListType)
	_, isMap := group.LogicalType.Value.(*format.MapType)
	if c := group.ConvertedType; c.Valid {
		isList = isList || c.V == deprecated.List
		isMap = isMap || c.V == deprecated.Map || c.V == deprecated.MapKeyValue
	}
	item := f.children[0].children[0]
	switch {
	case isMap && len(item.children) == 2:
		f.kind, f.children = kindMap, []field{item}
	case isList || isMap:
		namedAsElement := item.name == "array" || item.name == group.Name+"_tuple"
		if item.kind == kindStruct && len(item.children) == 1 && !namedAsElement {
			item = item.children[0]
		}
		f.kind, f.children = kindList, []field{item}
	}
}

func leafType(n format.SchemaElement) arrowType {
	switch t := n.LogicalType.Value.(type) {
	case *format.StringType, *format.JsonType:
		return typeOf(kindText)
	case *format.NullType:
		return typeOf(kindNull)
	case *format.Float16Type:
		return typeOf(kindFloat, 0)
	case *format.DateType:
		return plainType(geo.Date)
	case *format.DecimalType:
		return decimal(t.Precision, t.Scale)
	case *format.TimestampType:
		return timestamp(unitOf(t.Unit), t.IsAdjustedToUTC)
	case *format.TimeType:
		return timeOfDay(unitOf(t.Unit))
	case *format.IntType:
		if t.IsSigned {
			return typeOf(kindInt, int32(t.BitWidth), 1)
		}
		return typeOf(kindInt, int32(t.BitWidth), 0)
	}
	if n.ConvertedType.Valid {
		switch c := n.ConvertedType.V; c {
		case deprecated.UTF8, deprecated.Json:
			return typeOf(kindText)
		case deprecated.Date:
			return plainType(geo.Date)
		case deprecated.Decimal:
			return decimal(n.Precision.V, n.Scale.V)
		case deprecated.TimestampMillis, deprecated.TimestampMicros:
			return timestamp(milliseconds+int32(c-deprecated.TimestampMillis), true)
		case deprecated.TimeMillis, deprecated.TimeMicros:
			return timeOfDay(milliseconds + int32(c-deprecated.TimeMillis))
		case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
			return typeOf(kindInt, 8<<(c-deprecated.Uint8), 0)
		case deprecated.Int8, deprecated.Int16:
			return typeOf(kindInt, 8<<(c-deprecated.Int8), 1)
		}
	}
	return physicalType(n)
}

func physicalType(n format.SchemaElement) arrowType {
	switch n.Type.V {
	case format.Boolean:
		return plainType(geo.Bool)
	case format.Int32:
		return plainType(geo.Int32)
	case format.Int64:
		return plainType(geo.Int64)
	case format.Int96:
		return timestamp(nanoseconds, false)
	case format.Float:
		return plainType(geo.Float32)
	case format.Double:
		return plainType(geo.Float64)
	case format.FixedLenByteArray:
		return typeOf(kindFixedBinary, n.TypeLength.V)
	}
	return typeOf(kindBinary)
}

func decimal(precision, scale int32) arrowType {
	if precision > 38 {
		return typeOf(kindDecimal, precision, scale, 256)
	}
	return typeOf(kindDecimal, precision, scale, 128)
}

func timeOfDay(unit int32) arrowType {
	if unit == milliseconds {
		return typeOf(kindTime, unit, 32)
	}
	return typeOf(kindTime, unit, 64)
}

func unitOf(u format.TimeUnit) int32 {
	switch u.Value.(type) {
	case *format.MilliSeconds:
		return milliseconds
	case *format.NanoSeconds:
		return nanoseconds
	}
	return microseconds
}
