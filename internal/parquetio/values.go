package parquetio

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// decodeValues makes the p.count values of a page, in any encoding, ready for [page.value].
func (p *page) decodeValues(values []byte) (err error) {
	leaf := p.stream.leaf
	p.holder = p
	p.data = values
	p.width = leaf.Width()
	switch {
	case p.count == 0:
		return nil
	case p.stored.isIndexed():
		return p.decodeIndexes(values)
	case leaf.Type.V == format.Boolean:
		err = p.decodeBooleans(values)
	case p.stored.encoding != format.Plain:
		err = p.transcode(values, encodingOf(p.stored.encoding))
	case leaf.Type.V == format.ByteArray:
		p.findByteArrays(values)
	}
	if err != nil {
		return err
	}
	found := len(p.offsets) - 1
	if p.width > 0 {
		found = len(p.data) / p.width
	}
	if found < p.count {
		return errShortPage
	}
	return nil
}

// decodeBooleans gives each a byte.
func (p *page) decodeBooleans(bits []byte) (err error) {
	if p.stored.encoding != format.Plain {
		if bits, err = encodingOf(p.stored.encoding).DecodeBoolean(nil, bits); err != nil {
			return err
		}
	}
	count := min(p.count, 8*len(bits))
	p.transcoded = slices.Grow(p.transcoded[:0], count)[:count]
	for i := range p.transcoded {
		p.transcoded[i] = bits[i/8] >> (i % 8) & 1
	}
	p.data = p.transcoded
	return nil
}

// findByteArrays leaves plain values where they are, each after its length.
func (p *page) findByteArrays(values []byte) {
	const lengthSize = 4
	p.gap = lengthSize
	offsets := append(slices.Grow(p.offsets[:0], min(p.count, len(values)/lengthSize)+1), 0)
	for at := int64(0); len(offsets) <= p.count && at+lengthSize <= int64(len(values)); {
		at += lengthSize + int64(binary.LittleEndian.Uint32(values[at:]))
		if at <= int64(len(values)) {
			offsets = append(offsets, uint32(at))
		}
	}
	p.offsets = offsets
}

var errNoDictionary = errors.New("a page refers to a dictionary that is missing")

func (p *page) decodeIndexes(values []byte) (err error) {
	if p.dictionary == nil || len(values) == 0 || values[0] > 32 {
		return errNoDictionary
	}
	width, runs := int(values[0]), values[1:]
	p.indexes = slices.Grow(p.indexes[:0], p.count+8)
	if width == 0 {
		p.indexes = p.indexes[:p.count]
		clear(p.indexes)
		return p.referTo(p.dictionary)
	}
	encoding := rle.Encoding{BitWidth: width}
	if p.indexes, err = encoding.DecodeInt32(p.indexes, neededRuns(runs, width, p.count)); err != nil {
		return err
	}
	if len(p.indexes) < p.count {
		return errShortPage
	}
	return p.referTo(p.dictionary)
}

// referTo makes the page's values those that its indexes pick from a dictionary.
func (p *page) referTo(dictionary *page) error {
	if int64(largestOf(unsafecast.Slice[uint32](p.indexes[:p.count]))) >= int64(dictionary.count) {
		return errors.New("a page refers to a value that its dictionary lacks")
	}
	p.holder = dictionary
	p.indexed = true
	return nil
}

// largestOf is [slices.Max] in four runs, which do not wait for each other.
func largestOf(indexes []uint32) uint32 {
	var a, b, c, d uint32
	for ; len(indexes) > 4; indexes = indexes[4:] {
		a, b, c, d = max(a, indexes[0]), max(b, indexes[1]), max(c, indexes[2]), max(d, indexes[3])
	}
	return max(a, b, c, d, slices.Max(indexes))
}

// transcode has the library decode one of the rarer encodings.
func (p *page) transcode(values []byte, enc encoding.Encoding) (err error) {
	dst := slices.Grow(p.transcoded[:0], 8)
	switch p.stream.leaf.Type.V {
	case format.Int32:
		dst, err = asBytes(enc.DecodeInt32(unsafecast.Slice[int32](dst), values))
	case format.Int64:
		dst, err = asBytes(enc.DecodeInt64(unsafecast.Slice[int64](dst), values))
	case format.Float:
		dst, err = asBytes(enc.DecodeFloat(unsafecast.Slice[float32](dst), values))
	case format.Double:
		dst, err = asBytes(enc.DecodeDouble(unsafecast.Slice[float64](dst), values))
	case format.ByteArray:
		return p.transcodeByteArrays(values, enc)
	default:
		dst, err = enc.DecodeFixedLenByteArray(dst, values, p.width)
	}
	p.transcoded = dst
	p.data = dst
	return err
}

func (p *page) transcodeByteArrays(values []byte, enc encoding.Encoding) (err error) {
	// Not nil, or an empty value would be taken for a null.
	dst := slices.Grow(p.transcoded[:0], 8)
	p.transcoded, p.offsets, err = enc.DecodeByteArray(dst, values, p.offsets[:0])
	p.data = p.transcoded
	if err != nil || len(p.offsets) == 0 {
		return err
	}
	if !slices.IsSorted(p.offsets) || int(p.offsets[len(p.offsets)-1]) > len(p.data) {
		return errShortPage
	}
	return nil
}

func asBytes[T any](values []T, err error) ([]byte, error) {
	return unsafecast.Slice[byte](values), err
}
