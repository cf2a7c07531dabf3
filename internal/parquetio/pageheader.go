package parquetio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// storedPage is where a page lies and how it is stored. The library's header is several times larger.
type storedPage struct {
	offset           int64 // of its body
	packedSize, size int32
	entries          int32 // with nulls
	crc              uint32

	kind     format.PageType
	codec    format.CompressionCodec // of its values
	encoding format.Encoding

	// A page of version 1 says how its levels are encoded, and one of version 2 how long they are.
	bitPackedRepetitions, bitPackedDefinitions bool
	repetitionBytes, definitionBytes           int32
}

func (h *storedPage) body() byteRange { return byteRange{h.offset, h.offset + int64(h.packedSize)} }

// isIndexed reports whether the page holds indexes into a dictionary.
func (h *storedPage) isIndexed() bool {
	//nolint:staticcheck // deprecated for writers, and common in files
	return h.encoding == format.RLEDictionary || h.encoding == format.PlainDictionary
}

// headerReader reads the headers of a file's pages, one at a time.
type headerReader struct {
	buffer  []byte
	header  format.PageHeader
	in      thrift.BytesReader
	decoder *thrift.Decoder
}

// A header states no length, and statistics in it can hold whole values.
const (
	usualHeaderSize   = 128
	largestHeaderSize = 32 << 20
)

// read returns the page that starts a range. One that holds no values, such as an index page, has no entries.
func (r *headerReader) read(
	file io.ReaderAt, fileSize int64, rest byteRange, codec format.CompressionCodec,
) (storedPage, error) {
	offset := rest.start
	length, err := r.decode(file, offset, rest.size(), fileSize-offset)
	if err != nil {
		return storedPage{}, err
	}
	h := &r.header
	p := storedPage{
		offset:     offset + length,
		packedSize: h.CompressedPageSize,
		size:       h.UncompressedPageSize,
		crc:        uint32(h.CRC),
		kind:       h.Type,
		codec:      codec,
	}
	if p.packedSize < 0 || p.size < 0 || int64(p.packedSize) > fileSize-p.offset {
		return p, errors.New("a page runs past the end of the file")
	}
	switch h.Type {
	case format.DictionaryPage:
		p.entries = h.DictionaryPageHeader.V.NumValues
		p.encoding = format.Plain
	case format.DataPage:
		v1 := &h.DataPageHeader.V
		p.entries = v1.NumValues
		p.encoding = v1.Encoding
		p.bitPackedRepetitions = v1.RepetitionLevelEncoding == format.BitPacked
		p.bitPackedDefinitions = v1.DefinitionLevelEncoding == format.BitPacked
	case format.DataPageV2:
		v2 := &h.DataPageHeaderV2.V
		p.entries = v2.NumValues
		p.encoding = v2.Encoding
		p.repetitionBytes = v2.RepetitionLevelsByteLength
		p.definitionBytes = v2.DefinitionLevelsByteLength
		if compressed, stated := v2.IsCompressed.Get(); stated && !compressed {
			p.codec = format.Uncompressed
		}
	default:
	}
	return p, nil
}

// decode fills r.header, and returns its length. left is how much of the file follows the offset.
// It reads past the bytes that are expected only if it must, since a remote file may have just those at hand.
func (r *headerReader) decode(file io.ReaderAt, offset, expected, left int64) (int64, error) {
	if left <= 0 {
		return 0, errors.New("a page lies past the end of the file")
	}
	if r.decoder == nil {
		r.in = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
		r.decoder = thrift.NewDecoder(r.in)
	}
	for tried, size := int64(0), int64(usualHeaderSize); ; tried, size = size, max(16*size, usualHeaderSize) {
		if tried < expected {
			size = min(size, expected)
		}
		n := int(min(size, left))
		r.buffer = slices.Grow(r.buffer[:0], n)[:n]
		if err := readFull(file, r.buffer, offset); err != nil {
			return 0, fmt.Errorf("reading a page: %w", err)
		}
		r.header = format.PageHeader{}
		r.in.ResetBytes(r.buffer)
		err := r.decoder.Decode(&r.header)
		if err == nil {
			return int64(r.in.BytesRead()), nil
		}
		if size >= left || size >= largestHeaderSize {
			return 0, fmt.Errorf("a page's header is damaged: %w", err)
		}
	}
}
