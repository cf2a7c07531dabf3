package parquetio

import (
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxNumberedGroups is how many row groups Parquet's 16-bit ordinals can number.
const maxNumberedGroups = math.MaxInt16 + 1

// unnumberedFooter is the footer of a file with more row groups than that. None has an ordinal, which is optional,
// since some readers refuse a file in which only some do. parquet-go's own types always write one.
type unnumberedFooter struct {
	Version          int32                `thrift:"1,required"`
	Schema           []Node               `thrift:"2,required"`
	NumRows          int64                `thrift:"3,required"`
	RowGroups        []unnumberedGroup    `thrift:"4,required"`
	KeyValueMetadata []format.KeyValue    `thrift:"5,optional"`
	CreatedBy        string               `thrift:"6,optional"`
	ColumnOrders     []format.ColumnOrder `thrift:"7,optional"`
}

// unnumberedGroup is format.RowGroup, but for the tag of Ordinal, which leaves a zero out.
type unnumberedGroup struct {
	Columns             thrift.Slice[format.ColumnChunk]   `thrift:"1,required"`
	TotalByteSize       int64                              `thrift:"2,required"`
	NumRows             int64                              `thrift:"3,required"`
	SortingColumns      thrift.Slice[format.SortingColumn] `thrift:"4,optional"`
	FileOffset          int64                              `thrift:"5,optional"`
	TotalCompressedSize int64                              `thrift:"6,optional"`
	Ordinal             int16                              `thrift:"7,optional"`
}

// withOrdinals numbers a footer's row groups if that can be done, and returns what is to be encoded.
func withOrdinals(f *format.FileMetaData) any {
	if len(f.RowGroups) <= maxNumberedGroups {
		for i := range f.RowGroups {
			f.RowGroups[i].Ordinal = int16(i)
		}
		return f
	}
	groups := make([]unnumberedGroup, len(f.RowGroups))
	for i, g := range f.RowGroups {
		groups[i] = unnumberedGroup(g)
	}
	return &unnumberedFooter{
		Version:          f.Version,
		Schema:           f.Schema,
		NumRows:          f.NumRows,
		RowGroups:        groups,
		KeyValueMetadata: f.KeyValueMetadata,
		CreatedBy:        f.CreatedBy,
		ColumnOrders:     f.ColumnOrders,
	}
}
