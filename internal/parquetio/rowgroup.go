package parquetio

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// RowGroup is an encoded row group, whose offsets count from its own start.
type RowGroup struct {
	// Data is valid until the Encoder is used again.
	Data []byte

	rows, uncompressedSize int64
	leaves                 int
	// chunks holds three structs for each leaf: its metadata, its column index, which may be empty,
	// and its offset index. Encoded, they take a fraction of the memory that parquet-go's types do.
	chunks    packed
	extents   []columnExtent
	pageBytes []int64                // by leaf
	sorting   []format.SortingColumn // the first few of the table's
	keys      map[int]ChunkKeys      // of the leaves that are watched
	// What Overhead returns.
	footerSize, indexSize int64
	filterSize            int64

	// These serve until finish.
	packer    *structPacker
	meta      format.ColumnMetaData
	locations format.OffsetIndex
}

// pageIndex is that of one chunk. Only some have bounds.
type pageIndex struct {
	offsets format.OffsetIndex
	bounds  *format.ColumnIndex
	// packedBytes is the size of the data pages without their headers.
	packedBytes int64
}

// columnExtent is the extent of a geometry column.
type columnExtent struct {
	column int
	extent geo.Extent
}

// newRowGroup starts a group that will have a chunk for each of the leaves.
func newRowGroup(rows, leaves int) *RowGroup {
	const usualChunk = 96
	g := &RowGroup{rows: int64(rows), leaves: leaves, chunks: make(packed, 0, leaves*usualChunk)}
	g.packer = newStructPacker(&g.chunks)
	return g
}

// addChunk describes the chunk of the next leaf. The caller may reuse the memory of both arguments.
// Offsets count from the start of the group. Without a dictionary, its offset is that of the first data page.
func (g *RowGroup) addChunk(meta *format.ColumnMetaData, index *pageIndex) {
	g.uncompressedSize += meta.TotalUncompressedSize
	g.pageBytes = append(g.pageBytes, index.packedBytes)
	g.packMetadata(meta)
	g.packBounds(index.bounds)
	g.packOffsets(&index.offsets)
}

func (g *RowGroup) packMetadata(meta *format.ColumnMetaData) {
	start, firstDataPage := meta.DictionaryPageOffset, meta.DataPageOffset
	g.meta = *meta
	g.meta.DataPageOffset = relative(firstDataPage)
	g.meta.DictionaryPageOffset = 0
	offsetFields := int64(1)
	if start != firstDataPage {
		g.meta.DictionaryPageOffset = relative(start)
		offsetFields++
	}
	sizeWithoutOffsets := g.packer.put(&g.meta) - offsetFields

	// The ColumnChunk around the metadata, the place of its offset index, and the growth of its offsets in the file.
	const perChunk = 22
	g.footerSize += perChunk + sizeWithoutOffsets + integerSize(firstDataPage)
	if start > 0 {
		g.footerSize += integerSize(start)
	}
}

func (g *RowGroup) packBounds(bounds *format.ColumnIndex) {
	if bounds == nil {
		g.packer.endRun(endOfStruct)
		return
	}
	const placeInFooter = 10
	g.footerSize += placeInFooter
	g.indexSize += g.packer.put(bounds)
}

func (g *RowGroup) packOffsets(offsets *format.OffsetIndex) {
	pages := g.locations.PageLocations[:0]
	for _, page := range offsets.PageLocations {
		page.Offset = relative(page.Offset)
		pages = append(pages, page)
	}
	g.locations = *offsets
	g.locations.PageLocations = pages
	g.packer.put(&g.locations)
	const perIndex, perPage = 4, 24
	g.indexSize += perIndex + perPage*int64(len(pages))
}

// setExtent gives the extent of the geometry column that has this index in the schema.
func (g *RowGroup) setExtent(column int, extent geo.Extent) {
	g.extents = append(g.extents, columnExtent{column, extent})
}

// setKeys keeps those of a leaf, whose filter then goes into the file.
func (g *RowGroup) setKeys(leaf int, keys ChunkKeys) {
	if g.keys == nil {
		g.keys = map[int]ChunkKeys{}
	}
	g.keys[leaf] = keys
	if keys.Filter != nil {
		g.filterSize += keys.Filter.Size()
		g.footerSize += filterPlaceSize
	}
}

// finish gives the group its pages, after the last chunk.
func (g *RowGroup) finish(data []byte) {
	g.Data = data
	g.packer = nil
	g.meta = format.ColumnMetaData{}
	g.locations = format.OffsetIndex{}

	const perGroup = 5 // the start of the list of chunks, the ordinal and the end
	g.footerSize += perGroup + integerSize(g.uncompressedSize) + integerSize(g.rows) + integerSize(int64(len(data)))
	g.footerSize += g.sortingSize()
	const longestShortList = 14
	if g.leaves > longestShortList {
		g.footerSize += int64(len(binary.AppendUvarint(nil, uint64(g.leaves))))
	}
}

// Rows returns the number of rows.
func (g *RowGroup) Rows() int64 { return g.rows }

// PageBytes returns the size of a leaf's data pages, without their headers.
func (g *RowGroup) PageBytes(leaf int) int64 { return g.pageBytes[leaf] }

// SizeInFile returns at most how many bytes the group adds to a file.
func (g *RowGroup) SizeInFile() int64 {
	return int64(len(g.Data)) + g.footerSize + g.footerSize/4 + g.indexSize + g.filterSize
}

// Overhead returns about how many bytes the group adds to the footer, and at most how many to the page index.
func (g *RowGroup) Overhead() (footer, index int64) { return g.footerSize, g.indexSize }
