package parquetio

import (
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/vector"
)

// column is one leaf's part of a row group.
type column struct {
	*Leaf
	*vector.Vector
	// leaf and field are its index among the leaves, and that of its root column.
	leaf, field int
	role        role
	// filter is its Bloom filter once it has been encoded, if it is to have one.
	filter *Filter
}

// role is what a leaf is to GeoParquet.
type role uint8

const (
	roleAttribute role = iota
	roleGeometry
	roleCovering
)

// chunk encodes a column as version 1 pages, PLAIN or with a dictionary, which every reader knows.
func (e *Encoder) chunk(c *column) (meta format.ColumnMetaData, index pageIndex, err error) {
	start := int64(len(e.out))
	meta = format.ColumnMetaData{
		Type: c.Type.V, PathInSchema: c.Path, Codec: e.compressor.codec, NumValues: int64(c.End().Entries),
		Encoding: []format.Encoding{format.Plain, format.RLE},
	}
	distinct, encoding := c, format.Plain
	if c.role != roleGeometry && e.dictionary.build(c) {
		e.order.apply(&e.dictionary)
		distinct, encoding = &e.dictionary.column, format.RLEDictionary
		meta.Encoding = append(meta.Encoding, encoding)
		page := pageKind{format.DictionaryPage, distinct.Count, format.Plain}
		if _, err := e.writePage(page, c, distinct.Values[vector.Headroom:], 0, &meta); err != nil {
			return meta, index, err
		}
	}
	meta.DictionaryPageOffset, meta.DataPageOffset = start, int64(len(e.out))

	// These come before the pages, which spoil the values.
	if e.table.HasFilter(c.leaf) {
		c.filter = newFilter(distinct, e.table.filterBits)
	}
	ends := e.choosePageEnds(c, encoding)
	meta.Statistics, index.bounds = c.statistics(distinct, ends, e.table.hasPageBounds(c))

	from := firstMark
	index.offsets.PageLocations = make([]format.PageLocation, len(ends))
	for i, to := range ends {
		offset := len(e.out)
		packedBytes, err := e.dataPage(c, from, to, encoding, &meta)
		if err != nil {
			return meta, index, err
		}
		index.packedBytes += int64(packedBytes)
		index.offsets.PageLocations[i] = format.PageLocation{
			Offset:             int64(offset),
			CompressedPageSize: int32(len(e.out) - offset),
			FirstRowIndex:      int64(from.Rows),
		}
		from = to
	}
	meta.TotalCompressedSize = int64(len(e.out)) - start
	return meta, index, nil
}

// firstMark is where a vector starts.
var firstMark = vector.Mark{Bytes: vector.Headroom}

const (
	// GeometryPageBytes is the size of rows, before compression, at which a mark is set within a cell.
	GeometryPageBytes = 4 << 20
	// Whatever the table's Halvings, values are not halved below the first size, and are above the second.
	// A reader spends as long on starting a page as on some kilobytes of it.
	fewestHalvedBytes = 6 << 10
	mostUnhalvedBytes = 1 << 20
	// fewestCutBytes takes the place of fewestHalvedBytes where every cell is to have its own pages.
	fewestCutBytes = 256
)

// choosePageEnds returns some of a column's marks. It halves them as the sort did the cells, so that a page of several
// is a cell too.
func (e *Encoder) choosePageEnds(c *column, encoding format.Encoding) []vector.Mark {
	if e.table.hasPageBounds(c) {
		return c.Marks
	}
	sizeBetween := func(from, to vector.Mark) int {
		if encoding == format.RLEDictionary {
			return (to.Count - from.Count) * bits.Len(uint(e.dictionary.Count-1)) / 8
		}
		return to.Bytes - from.Bytes
	}
	halvings, fewestBytes := math.MaxInt, fewestCutBytes
	if t := e.table; len(t.Halvings) == len(t.leaves) {
		halvings, fewestBytes = int(t.Halvings[c.leaf])-'0', fewestHalvedBytes
	}
	e.pageEnds = e.pageEnds[:0]
	var halve func(from vector.Mark, marks []vector.Mark, times int)
	halve = func(from vector.Mark, marks []vector.Mark, times int) {
		half, to := len(marks)/2, marks[len(marks)-1]
		size := sizeBetween(from, to)
		if half == 0 || size < fewestBytes || times <= 0 && size <= mostUnhalvedBytes {
			e.pageEnds = append(e.pageEnds, to)
			return
		}
		halve(from, marks[:half], times-1)
		halve(marks[half-1], marks[half:], times-1)
	}
	halve(firstMark, c.Marks, halvings)
	return e.pageEnds
}
