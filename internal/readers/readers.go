// Package readers knows which Parquet types the common readers refuse.
//
// One such type anywhere in a file is enough for a reader to fail on the whole table.
// The tests of package convert hold this table against the readers themselves.
package readers

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// The readers, at the versions of which the table speaks.
const (
	Spark     = "Spark 4.1"
	Polars    = "Polars 1.44"
	Hyparquet = "hyparquet 1.35"
	DuckDB    = "DuckDB 1.5"
	PyArrow   = "pyarrow 25"
	// OldArrow is listed only for what later versions open. The tests do not run it.
	OldArrow = "Arrow before 20"
)

// Obstacle is a type that some readers refuse.
type Obstacle struct {
	// Type names it for people.
	Type    string
	Readers []string
	// Portable is a type that holds every value and that all readers open, or 0 if there is none.
	Portable geo.Type

	matches func(parquetio.Node) bool
}

// obstacles is the table. The first that matches a node counts.
var obstacles = []Obstacle{
	{"GEOMETRY", OfVersion2(), 0, is[*format.GeometryType]},
	{"GEOGRAPHY", OfVersion2(), 0, is[*format.GeographyType]},
	{"VARIANT not marked as version 1", []string{Spark, Polars}, 0, isOtherVariant},
	{"VARIANT", []string{Polars}, 0, is[*format.VariantType]},
	{"UUID", []string{Spark}, geo.Text, is[*format.UUIDType]},
	{"TIME", []string{Spark}, geo.Text, is[*format.TimeType]},
	{"TIMESTAMP in nanoseconds", []string{Spark}, geo.Text, isInNanoseconds},
	{"FLOAT16", []string{Spark}, geo.Float32, is[*format.Float16Type]},
	{"INTERVAL", []string{Spark, Polars, Hyparquet}, geo.Text, parquetio.IsInterval},
	{"BSON", []string{Hyparquet, DuckDB}, geo.Binary, is[*format.BsonType]},
	{"DECIMAL of over 76 digits", []string{Spark, Polars, PyArrow}, geo.Text, hasMoreDigitsThan(76)},
	{"DECIMAL of over 38 digits", []string{Spark, Polars}, geo.Text, hasMoreDigitsThan(38)},
	{"DECIMAL padded to over 16 bytes", []string{Polars, PyArrow}, geo.Text, isPaddedDecimal},
}

// OfVersion2 returns the readers that refuse GeoParquet 2.0, whose geometries are of type GEOMETRY or GEOGRAPHY.
func OfVersion2() []string { return []string{Spark, Polars, OldArrow} }

// ObstacleOf returns the obstacle that one node of a schema is, or nil.
func ObstacleOf(n parquetio.Node) *Obstacle {
	if i := slices.IndexFunc(obstacles, func(o Obstacle) bool { return o.matches(n) }); i >= 0 {
		return &obstacles[i]
	}
	return nil
}

func is[T format.LogicalTypeValue](n parquetio.Node) bool {
	_, ok := parquetio.LogicalType(n).(T)
	return ok
}

func isOtherVariant(n parquetio.Node) bool {
	variant, ok := parquetio.LogicalType(n).(*format.VariantType)
	return ok && variant.SpecificationVersion != 1
}

func isInNanoseconds(n parquetio.Node) bool {
	timestamp, ok := parquetio.LogicalType(n).(*format.TimestampType)
	if !ok {
		return false
	}
	_, ok = timestamp.Unit.Value.(*format.NanoSeconds)
	return ok
}

func hasMoreDigitsThan(digits int32) func(parquetio.Node) bool {
	return func(n parquetio.Node) bool {
		decimal, ok := parquetio.LogicalType(n).(*format.DecimalType)
		return ok && decimal.Precision > digits
	}
}

func isPaddedDecimal(n parquetio.Node) bool {
	const bytesIn128Bits = 16
	return is[*format.DecimalType](n) && n.Type.V == format.FixedLenByteArray && n.TypeLength.V > bytesIn128Bits
}
