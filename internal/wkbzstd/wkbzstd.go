// Package wkbzstd compresses pages of WKB, and of plain numbers, into ordinary zstd frames.
//
// General compressors do badly on coordinates: neighbouring ordinates share just
// their top three or four bytes, and matches that short are not worth looking for
// everywhere. This package knows where the ordinates lie, and looks only there.
// The frames follow RFC 8878, so every Parquet reader decodes them.
//
// A fault here would destroy data, so each frame is decoded by another
// implementation and compared with the page before it is returned.
package wkbzstd

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/geoparq/geoparq/geo"
)

// Encoder compresses one page at a time, and reuses its memory. The zero value is ready for use.
type Encoder struct {
	finder  finder
	parser  parser
	decoder *zstd.Decoder
	decoded []byte
}

// Geometries compresses a page whose bytes from an offset on are WKB values, each after its 32-bit length.
// Any other bytes are compressed too, only less well. The frame is written over dst.
// If ok is false it must not be used.
func (e *Encoder) Geometries(dst, page []byte, at int) (frame []byte, ok bool) {
	return e.encode(dst, page, func() { e.searchGeometries(page, at) })
}

func (e *Encoder) searchGeometries(page []byte, at int) {
	var wkbAt int
	walker := geo.Walker{Unmeasured: true, Visit: func(p geo.Path) {
		e.finder.vertices(wkbAt+p.Offset, len(p.Coords), 8*p.Ordinates, 0)
	}}
	for len(page)-at >= 4 {
		size := int(binary.LittleEndian.Uint32(page[at:]))
		wkbAt = at + 4
		if size < 0 || size > len(page)-wkbAt {
			return
		}
		if points := pointRun(page[at:]); points > 1 {
			period := 4 + size
			e.finder.vertices(at+pointHeader, points*period-pointHeader, period-pointHeader, pointHeader)
			at += points * period
			continue
		}
		at = wkbAt + size
		_ = walker.Walk(page[wkbAt:at]) // what it cannot walk stays literal
	}
}

// pointHeader is a value's length, byte order and type.
const pointHeader = 9

// pointRun returns how many points of one type the values start with.
// They need no walk, which would cost more than the search.
func pointRun(values []byte) (n int) {
	if len(values) < pointHeader || values[4] != 1 {
		return 0
	}
	t := geo.GeometryType(load32(values, 5))
	if t >= 4000 || t.Flat() != geo.TypePoint || int(load32(values, 0)) != 5+8*t.Ordinates() {
		return 0
	}
	header := [pointHeader]byte(values)
	size := pointHeader + 8*t.Ordinates()
	for ; len(values) >= size && [pointHeader]byte(values) == header; values = values[size:] {
		n++
	}
	return n
}

// Numbers is like [Encoder.Geometries] for values of 4 or 8 bytes each.
func (e *Encoder) Numbers(dst, page []byte, at, width int) (frame []byte, ok bool) {
	return e.encode(dst, page, func() {
		size := (len(page) - at) / width * width
		if width == 8 {
			e.finder.vertices(at, size, 8, 0)
		} else {
			e.finder.quads(at, size)
		}
	})
}

// Thorough is like [Encoder.Geometries] for any bytes.
// It weighs every way to cover them with matches, and is some thirty times slower.
func (e *Encoder) Thorough(dst, page []byte) (frame []byte, ok bool) {
	return e.encode(dst, page, func() { e.parser.parse(&e.finder.frame) })
}

func (e *Encoder) encode(dst, page []byte, search func()) (frame []byte, ok bool) {
	if len(page) == 0 || len(page) > math.MaxInt32-maxBlock {
		return dst, false
	}
	e.finder.start(dst[:0], page)
	search()
	frame = e.finder.finish()
	e.finder.page, e.finder.out = nil, nil // they are the caller's
	return frame, e.decodesTo(frame, page)
}

func (e *Encoder) decodesTo(frame, page []byte) bool {
	var err error
	if e.decoder == nil {
		e.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		if err != nil {
			return false
		}
	}
	e.decoded, err = e.decoder.DecodeAll(frame, e.decoded[:0])
	return err == nil && bytes.Equal(e.decoded, page)
}
