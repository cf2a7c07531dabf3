// Package parquetio turns rows into Parquet, and Parquet into rows.
//
// It lays out pages and footers itself, on parquet-go's Thrift types, encodings
// and codecs. parquet-go's own writer takes a 24-byte Value for every cell, and fixes
// encoding and codec for a whole file; here both follow the data, chunk by chunk.
package parquetio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// Node is one element of a Parquet schema.
type Node = format.SchemaElement

func leafNode(
	name string, physical format.Type, logical format.LogicalTypeValue, converted ...deprecated.ConvertedType,
) Node {
	n := Node{
		Name:           name,
		Type:           thrift.New(physical),
		RepetitionType: thrift.New(format.Optional),
		LogicalType:    format.LogicalType{Value: logical},
	}
	for _, c := range converted {
		n.ConvertedType.Set(c)
	}
	return n
}

func groupNode(name string, repetition format.FieldRepetitionType, children int) Node {
	return Node{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(int32(children))}
}

// NodeOf returns the optional leaf that stores a type other than geo.Other.
func NodeOf(name string, t geo.Type) Node {
	micros := format.TimeUnit{Value: &format.MicroSeconds{}}
	switch t {
	case geo.Bool:
		return leafNode(name, format.Boolean, nil)
	case geo.Int16:
		return leafNode(name, format.Int32, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case geo.Int32:
		return leafNode(name, format.Int32, nil)
	case geo.Int64:
		return leafNode(name, format.Int64, nil)
	case geo.Uint64:
		return leafNode(name, format.Int64, &format.IntType{BitWidth: 64}, deprecated.Uint64)
	case geo.Float32:
		return leafNode(name, format.Float, nil)
	case geo.Float64:
		return leafNode(name, format.Double, nil)
	case geo.Date:
		return leafNode(name, format.Int32, &format.DateType{}, deprecated.Date)
	case geo.Time:
		return leafNode(name, format.Int64, &format.TimeType{Unit: micros}, deprecated.TimeMicros)
	case geo.Timestamp, geo.TimestampUTC:
		timestamp := &format.TimestampType{IsAdjustedToUTC: t == geo.TimestampUTC, Unit: micros}
		return leafNode(name, format.Int64, timestamp, deprecated.TimestampMicros)
	case geo.UUID:
		n := leafNode(name, format.FixedLenByteArray, &format.UUIDType{})
		n.TypeLength.Set(16)
		return n
	case geo.JSON:
		return leafNode(name, format.ByteArray, &format.JsonType{}, deprecated.Json)
	case geo.Text:
		return leafNode(name, format.ByteArray, &format.StringType{}, deprecated.UTF8)
	}
	return leafNode(name, format.ByteArray, nil)
}

// NodesOf returns a column's schema, depth first.
func NodesOf(c geo.Column) []Node {
	if c.Parquet == nil {
		return []Node{NodeOf(c.Name, c.Type)}
	}
	nodes := slices.Clone(c.Parquet)
	nodes[0].Name = c.Name
	for i := range nodes {
		addConvertedTime(&nodes[i])
	}
	return nodes
}

// addConvertedTime gives a time or timestamp the converted type that Parquet
// demands for the sake of old readers. Some writers leave it off local ones.
func addConvertedTime(n *Node) {
	var unit format.TimeUnit
	millis, micros := deprecated.TimeMillis, deprecated.TimeMicros
	switch t := n.LogicalType.Value.(type) {
	case *format.TimeType:
		unit = t.Unit
	case *format.TimestampType:
		unit, millis, micros = t.Unit, deprecated.TimestampMillis, deprecated.TimestampMicros
	}
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		n.ConvertedType.Set(millis)
	case *format.MicroSeconds:
		n.ConvertedType.Set(micros)
	}
}

// IsNested reports whether a column with these nodes has cells in the nested form.
func IsNested(nodes []Node) bool {
	return len(nodes) > 1 || nodes[0].RepetitionType.V == format.Repeated
}

// Leaf is a column as Parquet stores it.
type Leaf struct {
	Node
	Path                         []string
	MaxRepetition, MaxDefinition uint8
}

// Width returns the size of a value in a cell, or 0 if it varies.
func (l *Leaf) Width() int {
	switch l.Type.V {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return int(l.TypeLength.V)
	}
	return 0
}

// MaxDepth is how deep the types of a column may nest.
const MaxDepth = 100

// Leaves returns the leaves of the column with which nodes start, and how many nodes it has.
func Leaves(nodes []Node) (leaves []Leaf, used int, err error) {
	var walk func(parent Leaf) error
	walk = func(parent Leaf) error {
		if used == len(nodes) {
			return errors.New("its schema ends too early")
		}
		if len(parent.Path) == MaxDepth {
			return fmt.Errorf("its types nest more than %d deep", MaxDepth)
		}
		path := append(slices.Clip(parent.Path), nodes[used].Name)
		l := Leaf{nodes[used], path, parent.MaxRepetition, parent.MaxDefinition}
		used++
		if l.RepetitionType.V != format.Required {
			l.MaxDefinition++
		}
		if l.RepetitionType.V == format.Repeated {
			l.MaxRepetition++
		}
		if l.NumChildren.V <= 0 {
			known := l.Type.Valid && l.Type.V >= format.Boolean && l.Type.V <= format.FixedLenByteArray
			if !known || l.Type.V != format.ByteArray && l.Width() <= 0 {
				return fmt.Errorf("column %q has no valid type", l.Name)
			}
			leaves = append(leaves, l)
		}
		for range l.NumChildren.V {
			if err := walk(l); err != nil {
				return err
			}
		}
		return nil
	}
	err = walk(Leaf{})
	return leaves, used, err
}

// ListNodes returns the schema of an optional list, in the standard three levels.
func ListNodes(name string, element Node) []Node {
	list := groupNode(name, format.Optional, 1)
	list.LogicalType.Value = &format.ListType{}
	list.ConvertedType = thrift.New(deprecated.List)
	element.Name = "element"
	return []Node{list, groupNode("list", format.Repeated, 1), element}
}

// DecimalNode returns the narrowest optional leaf for a decimal.
func DecimalNode(precision, scale int) Node {
	decimal := &format.DecimalType{Scale: int32(scale), Precision: int32(precision)}
	n := leafNode("", format.FixedLenByteArray, decimal, deprecated.Decimal)
	n.Scale, n.Precision = thrift.New(int32(scale)), thrift.New(int32(precision))
	switch {
	case precision <= 9:
		n.Type.Set(format.Int32)
	case precision <= 18:
		n.Type.Set(format.Int64)
	default:
		n.TypeLength.Set(int32(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8)))
	}
	return n
}
