// Package wkbzstd compresses pages of WKB, of plain numbers and of short texts into ordinary zstd frames.
//
// General compressors do badly on coordinates: neighbouring ordinates share just
// their top three or four bytes, and matches that short are not worth looking for
// everywhere. This package knows where the ordinates lie, and looks only there.
// The frames follow RFC 8878, so every Parquet reader decodes them.
//
// A fault here would destroy data, so each frame is decoded by another
// implementation and compared with the page before it is returned.
//
// Each inner loop has a twin in assembly for amd64, which gives the same frames.
package wkbzstd

import (
	"bytes"
	"math"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Encoder compresses one page at a time, and reuses its memory. The zero value is ready for use.
type Encoder struct {
	decoder *zstd.Decoder
	decoded []byte

	parser     parser
	geometries geometryFinder
	frame      frameWriter
	quads      quadFinder
	text       textFinder
}

// Geometries compresses a page whose bytes from an offset on are WKB values, each after its 32-bit length.
// Any other bytes are compressed too, only less well. The frame is written over dst.
// If ok is false it must not be used.
func (e *Encoder) Geometries(dst, page []byte, at int) (frame []byte, ok bool) {
	return e.encode(dst, page, func(f *frameWriter) { e.geometries.search(f, at) })
}

// Numbers is like [Encoder.Geometries] for values of 4 or 8 bytes each.
func (e *Encoder) Numbers(dst, page []byte, at, width int) (frame []byte, ok bool) {
	end := len(page) - (len(page)-at)%width
	return e.encode(dst, page, func(f *frameWriter) {
		if width == 4 {
			e.quads.search(f, at, end)
			return
		}
		e.geometries.start(f)
		e.geometries.numbers(at, end)
	})
}

// Text is like [Encoder.Geometries] for any bytes, up to 8 MiB. It suits values of up to a hundred or so.
func (e *Encoder) Text(dst, page []byte) (frame []byte, ok bool) {
	if len(page) > window {
		return dst, false
	}
	return e.encode(dst, page, e.text.search)
}

// Unmatched is like [Encoder.Geometries] for bytes of which some are commoner than others, but no runs recur.
func (e *Encoder) Unmatched(dst, page []byte) (frame []byte, ok bool) {
	return e.encode(dst, page, func(*frameWriter) {})
}

// Thorough is like [Encoder.Geometries] for any bytes.
// It weighs every way to cover them with matches, and is some thirty times slower.
func (e *Encoder) Thorough(dst, page []byte) (frame []byte, ok bool) {
	return e.encode(dst, page, e.parser.parse)
}

func (e *Encoder) encode(dst, page []byte, search func(*frameWriter)) (frame []byte, ok bool) {
	if len(page) == 0 || len(page) > math.MaxInt32-maxBlock {
		return dst, false
	}
	e.frame.start(dst[:0], page)
	search(&e.frame)
	frame = e.frame.finish()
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
	const slack = 64 // with which the decoder copies in whole words
	e.decoded, err = e.decoder.DecodeAll(frame, slices.Grow(e.decoded[:0], len(page)+slack))
	return err == nil && bytes.Equal(e.decoded, page)
}
