package parquetio

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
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

// GeometryPageBytes is the size of rows, before compression, at which a page ends within its cell.
const GeometryPageBytes = 4 << 20

// chunk encodes a column as version 1 pages, PLAIN or with a dictionary, which every reader knows.
func (e *Encoder) chunk(c *column) (meta format.ColumnMetaData, index pageIndex, err error) {
	start, role := int64(len(e.out)), c.role
	meta = format.ColumnMetaData{
		Type: c.Type.V, PathInSchema: c.Path, Codec: e.compressor.codec, NumValues: int64(c.End().Entries),
		Encoding: []format.Encoding{format.Plain, format.RLE},
	}
	meta.Statistics.NullCount = int64(c.End().Entries - c.Count)
	distinct, encoding := c, format.Plain
	if role != roleGeometry && e.dictionary.build(c) {
		distinct, encoding = &e.dictionary.column, format.RLEDictionary
		meta.Encoding = append(meta.Encoding, encoding)
		header := format.PageHeader{Type: format.DictionaryPage}
		header.DictionaryPageHeader.Set(format.DictionaryPageHeader{
			NumValues: int32(distinct.Count),
			Encoding:  format.Plain,
		})
		if err := e.writePage(&header, c, distinct.Values[vector.Headroom:], 0, &meta); err != nil {
			return meta, index, err
		}
	}
	if e.table.HasFilter(c.leaf) { // before the pages spoil the values
		c.filter = newFilter(distinct, e.table.filterBits)
	}
	meta.DictionaryPageOffset, meta.DataPageOffset = start, int64(len(e.out))
	if role == roleCovering {
		index.bounds = &format.ColumnIndex{}
	}
	if role != roleGeometry {
		low, high := distinct.bounds(vector.Headroom, len(distinct.Values))
		c.setBounds(&meta.Statistics, low, high)
	}
	if c.countsNaNs() {
		meta.Statistics.NaNCount.Set(0)
	}
	mayHoldNaNs := c.countsNaNs() && meta.Statistics.MinValue == nil // a NaN leaves no bounds
	from := vector.Mark{Bytes: vector.Headroom}
	for _, to := range c.Marks {
		offset := len(e.out)
		counts := format.Statistics{NullCount: nullsBetween(from, to)}
		if mayHoldNaNs {
			counts.NaNCount.Set(c.nansBetween(from.Bytes, to.Bytes))
			meta.Statistics.NaNCount.V += counts.NaNCount.V
		} else if c.countsNaNs() {
			counts.NaNCount.Set(0)
		}
		if err := e.dataPage(c, from, to, encoding, counts, &meta); err != nil {
			return meta, index, err
		}
		index.offsets.PageLocations = append(index.offsets.PageLocations, format.PageLocation{
			Offset:             int64(offset),
			CompressedPageSize: int32(len(e.out) - offset),
			FirstRowIndex:      int64(from.Rows),
		})
		if b := index.bounds; b != nil {
			low, high := c.bounds(from.Bytes, to.Bytes)
			b.NullPages, b.NullCounts = append(b.NullPages, low == nil), append(b.NullCounts, counts.NullCount)
			b.NaNCounts = append(b.NaNCounts, counts.NaNCount.V)
			b.MinValues, b.MaxValues = append(b.MinValues, low), append(b.MaxValues, high)
		}
		from = to
	}
	meta.TotalCompressedSize = int64(len(e.out)) - start
	return meta, index, nil
}

func nullsBetween(from, to vector.Mark) int64 {
	return int64(to.Entries - from.Entries - (to.Count - from.Count))
}

func (e *Encoder) dataPage(
	c *column, from, to vector.Mark, encoding format.Encoding, counts format.Statistics, meta *format.ColumnMetaData,
) (err error) {
	e.page = e.page[:0]
	if c.MaxRepetition > 0 {
		if err := e.appendLevels(c.Repetitions[from.Entries:to.Entries], c.MaxRepetition); err != nil {
			return err
		}
	}
	if c.Sparse {
		e.appendSparseLevels(c.Places[from.Count:to.Count], from.Rows, to.Rows)
	} else if c.MaxDefinition > 0 {
		if err := e.appendLevels(c.Definitions[from.Entries:to.Entries], c.MaxDefinition); err != nil {
			return err
		}
	}
	var page []byte
	valuesAt := len(e.page)
	switch values := c.Values[from.Bytes:to.Bytes]; {
	case encoding == format.RLEDictionary:
		valuesAt = -1
		indexes := e.dictionary.indexes[from.Count:to.Count]
		if e.part, err = new(rle.DictionaryEncoding).EncodeInt32(e.part, indexes); err != nil {
			return err
		}
		e.page = append(e.page, e.part...)
	case c.Type.V == format.Boolean:
		e.page = append(e.page, make([]byte, (len(values)+7)/8)...)
		for i, v := range values {
			e.page[valuesAt+i/8] |= v & 1 << (i % 8)
		}
	case valuesAt > from.Bytes:
		e.page = append(e.page, values...)
	default: // over the end of the page before, which is done with
		page = c.Values[from.Bytes-valuesAt : to.Bytes]
		copy(page, e.page)
	}
	if page == nil {
		page = e.page
	}
	return e.writePage(&format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(to.Entries - from.Entries), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: counts,
	})}, c, page, valuesAt, meta)
}

func (e *Encoder) appendLevels(levels []byte, most uint8) (err error) {
	e.part, err = (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(e.part, levels)
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.part))), e.part...)
	return err
}

// appendSparseLevels appends the definition levels of a flat leaf, from the places of its values between two rows.
func (e *Encoder) appendSparseLevels(places []uint32, row, end int) {
	e.part = e.part[:0]
	appendRun := func(length int, level byte) {
		if length > 0 {
			e.part = append(binary.AppendUvarint(e.part, uint64(length)<<1), level)
			row += length
		}
	}
	for len(places) > 0 {
		length := 1
		for length < len(places) && places[length] == places[0]+uint32(length) {
			length++
		}
		appendRun(int(places[0])-row, 0)
		appendRun(length, 1)
		places = places[length:]
	}
	appendRun(end-row, 0)
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.part))), e.part...)
}

// writePage compresses a page whose PLAIN values start at valuesAt, which is -1 if it has none.
func (e *Encoder) writePage(
	header *format.PageHeader, c *column, page []byte, valuesAt int, meta *format.ColumnMetaData,
) (err error) {
	// The header comes first, but tells the compressed size.
	// So the page is compressed a little further on, and moved up.
	const headerRoom = 128
	e.out = slices.Grow(e.out, headerRoom+len(page)+len(page)/64+1024)
	room := e.out[len(e.out)+headerRoom : len(e.out)+headerRoom]
	packed, err := e.compressor.compress(room, content{page, valuesAt, c.role == roleGeometry, c.ValueSize})
	if err != nil {
		return err
	}
	if max(len(page), len(packed)) > math.MaxInt32 {
		return fmt.Errorf("a page of column %q passes Parquet's limit of 2 GiB", meta.PathInSchema[0])
	}
	header.UncompressedPageSize = int32(len(page))
	header.CompressedPageSize = int32(len(packed))
	header.CRC = int32(crc32.ChecksumIEEE(packed))
	e.header.Reset()
	if err := e.headers.Encode(header); err != nil {
		return err
	}
	meta.TotalUncompressedSize += int64(e.header.Len() + len(page))
	e.out = append(append(e.out, e.header.Bytes()...), packed...)
	return nil
}
