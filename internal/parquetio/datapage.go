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

// dataPage writes the rows between two marks, and returns their size after compression.
func (e *Encoder) dataPage(
	c *column, from, to vector.Mark, encoding format.Encoding, meta *format.ColumnMetaData,
) (packedBytes int, err error) {
	e.page = e.page[:0]
	if c.MaxRepetition > 0 {
		if err := e.appendLevels(c.Repetitions[from.Entries:to.Entries], c.MaxRepetition); err != nil {
			return 0, err
		}
	}
	if err := e.appendDefinitions(c, from, to); err != nil {
		return 0, err
	}
	var page []byte
	valuesAt := len(e.page)
	switch values := c.Values[from.Bytes:to.Bytes]; {
	case encoding == format.RLEDictionary:
		valuesAt = -1
		if err := e.appendIndexes(e.dictionary.indexes[from.Count:to.Count]); err != nil {
			return 0, err
		}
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
	return e.writePage(pageKind{format.DataPage, to.Entries - from.Entries, encoding}, c, page, valuesAt, meta)
}

// appendIndexes appends places in the dictionary. For zstd, whose entropy coder sees only whole bytes,
// it widens those that would straddle them.
func (e *Encoder) appendIndexes(indexes []int32) (err error) {
	var used int32
	for _, index := range indexes {
		used |= index
	}
	width := bits.Len32(uint32(used))
	if e.compressor.codec == format.Zstd && width > 2 && width < 8 {
		width = 1 << bits.Len(uint(width-1))
	}
	e.part, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(e.part, indexes)
	e.page = append(append(e.page, byte(width)), e.part...)
	return err
}

func (e *Encoder) appendDefinitions(c *column, from, to vector.Mark) error {
	switch {
	case c.MaxDefinition == 0:
	case nullsBetween(from, to) == 0:
		e.part = appendLevelRun(e.part[:0], to.Count-from.Count, c.MaxDefinition)
		e.appendSizedPart()
	case c.Sparse:
		e.appendSparseLevels(c.Places[from.Count:to.Count], from.Rows, to.Rows)
	default:
		return e.appendLevels(c.Definitions[from.Entries:to.Entries], c.MaxDefinition)
	}
	return nil
}

func (e *Encoder) appendLevels(levels []byte, most uint8) (err error) {
	e.part, err = (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(e.part, levels)
	e.appendSizedPart()
	return err
}

func (e *Encoder) appendSizedPart() {
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.part))), e.part...)
}

func appendLevelRun(dst []byte, length int, level byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(length)<<1), level)
}

// appendSparseLevels appends the definition levels of a flat leaf, from the places of its values between two rows.
func (e *Encoder) appendSparseLevels(places []uint32, row, end int) {
	e.part = e.part[:0]
	appendRun := func(length int, level byte) {
		if length > 0 {
			e.part = appendLevelRun(e.part, length, level)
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
	e.appendSizedPart()
}

// writePage compresses a page whose PLAIN values start at valuesAt, which is -1 if it has none.
func (e *Encoder) writePage(
	kind pageKind, c *column, page []byte, valuesAt int, meta *format.ColumnMetaData,
) (packedBytes int, err error) {
	// The header comes first, but tells the compressed size.
	// So the page is compressed a little further on, and moved up.
	const headerRoom = 128
	e.out = slices.Grow(e.out, headerRoom+len(page)+len(page)/64+1024)
	room := e.out[len(e.out)+headerRoom : len(e.out)+headerRoom]
	packed, err := e.compressor.compress(room, content{page, valuesAt, c.role == roleGeometry, c.ValueSize})
	if err != nil {
		return 0, err
	}
	if max(len(page), len(packed)) > math.MaxInt32 {
		return 0, fmt.Errorf("a page of column %q passes Parquet's limit of 2 GiB", meta.PathInSchema[0])
	}
	kind.encodeHeader(e.header, len(page), packed)
	meta.TotalUncompressedSize += int64(e.header.Len() + len(page))
	e.out = append(append(e.out, e.header.Bytes()...), packed...)
	return len(packed), nil
}

// pageKind is what a page's header says of its content.
type pageKind struct {
	format.PageType
	entries  int
	encoding format.Encoding
}

// encodeHeader writes a PageHeader field by field, since pages are many and reflection is slow.
// It has no statistics: readers take those from the footer and the page index.
func (k pageKind) encodeHeader(buffer *thriftBuffer, size int, packed []byte) {
	// The ids of the fields in parquet.thrift.
	const pageType, uncompressedSize, compressedSize, checksum, dataHeader, dictionaryHeader = 1, 2, 3, 4, 5, 7
	const entries, encoding, definitionEncoding, repetitionEncoding = 1, 2, 3, 4

	buffer.Reset()
	header := buffer.beginStruct()
	header.integer(pageType, thrift.I32, int64(k.PageType))
	header.integer(uncompressedSize, thrift.I32, int64(size))
	header.integer(compressedSize, thrift.I32, int64(len(packed)))
	header.integer(checksum, thrift.I32, int64(int32(crc32.ChecksumIEEE(packed))))
	if k.PageType == format.DataPage {
		header.field(dataHeader, thrift.STRUCT)
	} else {
		header.field(dictionaryHeader, thrift.STRUCT)
	}
	inner := buffer.beginStruct()
	inner.integer(entries, thrift.I32, int64(k.entries))
	inner.integer(encoding, thrift.I32, int64(k.encoding))
	if k.PageType == format.DataPage {
		inner.integer(definitionEncoding, thrift.I32, int64(format.RLE))
		inner.integer(repetitionEncoding, thrift.I32, int64(format.RLE))
	}
	inner.end()
	header.end()
}
