package parquetio

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// RowGroup is an encoded row group, whose offsets count from its own start.
type RowGroup struct {
	// Data is valid until the Encoder is used again.
	Data []byte

	meta       format.RowGroup
	sizeInFile int64
	indexes    []pageIndex // of each leaf
	extents    []columnExtent
}

type pageIndex struct {
	offsets format.OffsetIndex
	bounds  *format.ColumnIndex
}

// columnExtent is the extent of a geometry column.
type columnExtent struct {
	column int
	extent geo.Extent
}

// newRowGroup starts a group that will have a chunk for each of the leaves.
func newRowGroup(rows, leaves int) *RowGroup {
	return &RowGroup{
		meta:    format.RowGroup{NumRows: int64(rows), Columns: make([]format.ColumnChunk, 0, leaves)},
		indexes: make([]pageIndex, 0, leaves),
	}
}

// addChunk describes the chunk of the next leaf. The caller may reuse the memory of both arguments.
// Offsets count from the start of the group. Without a dictionary, its offset is that of the first data page.
func (g *RowGroup) addChunk(meta *format.ColumnMetaData, index *pageIndex) {
	g.meta.Columns = append(g.meta.Columns, format.ColumnChunk{MetaData: *deepCopy(meta)})
	g.meta.TotalByteSize += meta.TotalUncompressedSize
	kept := pageIndex{offsets: *deepCopy(&index.offsets)}
	if index.bounds != nil {
		kept.bounds = deepCopy(index.bounds)
	}
	g.indexes = append(g.indexes, kept)
}

func deepCopy[T any](original *T) *T {
	copied := new(T)
	encoded, _ := thrift.Marshal(new(thrift.CompactProtocol), original)
	_ = thrift.Unmarshal(new(thrift.CompactProtocol), encoded, copied)
	return copied
}

// setExtent gives the extent of the geometry column that has this index in the schema.
func (g *RowGroup) setExtent(column int, extent geo.Extent) {
	g.extents = append(g.extents, columnExtent{column, extent})
}

// finish gives the group its pages, after the last chunk.
func (g *RowGroup) finish(data []byte) {
	g.Data = data
	g.meta.TotalCompressedSize = int64(len(data))
}

// Rows returns the number of rows.
func (g *RowGroup) Rows() int64 { return g.meta.NumRows }

// SizeInFile returns at most how many bytes the group adds to a file.
func (g *RowGroup) SizeInFile() int64 {
	if g.sizeInFile == 0 {
		footer, index := g.Overhead()
		g.sizeInFile = int64(len(g.Data)) + footer + footer/4 + index
	}
	return g.sizeInFile
}

// Overhead returns about how many bytes the group adds to the footer, and at most how many to the page index.
func (g *RowGroup) Overhead() (footer, index int64) {
	// What is still to be filled in: two offsets in the file for a chunk, and the place of each of its indexes.
	const perChunk, perBounds, perPage, perPageBounds = 18, 10, 24, 16
	encoded, _ := thrift.Marshal(new(thrift.CompactProtocol), &g.meta)
	footer = int64(len(encoded))
	for _, i := range g.indexes {
		pages := int64(len(i.offsets.PageLocations))
		footer, index = footer+perChunk, index+4+pages*perPage
		if i.bounds != nil {
			footer, index = footer+perBounds, index+16+pages*perPageBounds
		}
	}
	return footer, index
}
