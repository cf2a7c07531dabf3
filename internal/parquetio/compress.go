package parquetio

import (
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/wkbzstd"
)

// Compression names how pages are compressed. The zero value is "zstd".
type Compression string

// Compressions lists the names that a Compression can have.
func Compressions() []string { return []string{"zstd", "best", "snappy", "gzip", "none"} }

func (c Compression) codec() (format.CompressionCodec, error) {
	switch c {
	case "", "zstd", "best":
		return format.Zstd, nil
	case "snappy":
		return format.Snappy, nil
	case "gzip":
		return format.Gzip, nil
	case "none":
		return format.Uncompressed, nil
	}
	return 0, fmt.Errorf("unknown compression %q", string(c))
}

// content is a page before compression.
type content struct {
	data []byte
	// PLAIN values start at valuesAt, which is -1 if there are none. They are WKB, or of a width, or neither.
	valuesAt int
	wkb      bool
	width    int
}

// hasShortValues reports whether the first few values are as short as names, codes and addresses are.
func (p content) hasShortValues() bool {
	const sample, short = 64, 128
	if p.width > 0 {
		return p.width <= short
	}
	at, count := p.valuesAt, 0
	for ; count < sample && at < len(p.data); count++ {
		at += 4 + int(binary.LittleEndian.Uint32(p.data[at:]))
	}
	return at-p.valuesAt <= count*short
}

// largestSearchedPage spares a huge geometry the copy that checking a wkbzstd frame takes.
const largestSearchedPage = 32 << 20

// LargestThoroughPage bounds the memory of the "best" compression, which is nine times a page.
const LargestThoroughPage = 6 << 20

// compressor compresses the pages of one worker. A page's kind alone says how, so no row group waits for another.
type compressor struct {
	codec    format.CompressionCodec
	best     bool
	searches *wkbzstd.Encoder                     // made when it is first used
	levels   [zstd.SpeedDefault + 1]*zstd.Encoder // likewise
	rival    []byte                               // a frame that may be smaller

	// thoroughLost says that the thorough search did not pay on a page of the chunk at hand.
	thoroughLost bool
}

// startChunk makes the pages that follow independent of those before.
func (c *compressor) startChunk() { c.thoroughLost = false }

// compress returns a page's compressed form in dst's memory.
func (c *compressor) compress(dst []byte, page content) ([]byte, error) {
	switch {
	case c.codec != format.Zstd:
		return codecs[c.codec].Encode(dst[:0], page.data)
	case c.best && len(page.data) <= LargestThoroughPage:
		return c.smallest(dst, page)
	}
	return c.quick(dst, page)
}

// quick uses the search for the page's kind of values. Each is both quicker than the library and at least as good,
// but for long texts, whose long matches the library finds better.
func (c *compressor) quick(dst []byte, page content) (frame []byte, err error) {
	if c.searches == nil {
		c.searches = new(wkbzstd.Encoder)
	}
	var ok bool
	switch {
	case len(page.data) > largestSearchedPage:
	case page.valuesAt < 0: // indexes, whose runs are already short
		frame, ok = c.searches.Unmatched(dst, page.data)
	case page.wkb:
		frame, ok = c.searches.Geometries(dst, page.data, page.valuesAt)
	case page.width == 4 || page.width == 8:
		frame, ok = c.searches.Numbers(dst, page.data, page.valuesAt, page.width)
	case page.width == 1: // booleans, eight to a byte
	case page.hasShortValues():
		frame, ok = c.searches.Text(dst, page.data)
	default:
		return c.byLibrary(dst, page.data, zstd.SpeedDefault)
	}
	if ok {
		return frame, nil
	}
	return c.byLibrary(dst, page.data, zstd.SpeedFastest)
}

func (c *compressor) byLibrary(dst, page []byte, level zstd.EncoderLevel) (_ []byte, err error) {
	if c.levels[level] == nil {
		c.levels[level], err = zstd.NewWriter(nil,
			zstd.WithEncoderLevel(level),
			zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), // the page has its own
			zstd.WithAllLitEntropyCompression(true),
			zstd.WithZeroFrames(true),
			zstd.WithWindowSize(2<<20))
		if err != nil {
			return nil, err
		}
	}
	return c.levels[level].EncodeAll(page, dst[:0]), nil
}

// smallest tries every way on a page, but the thorough search only while that pays.
func (c *compressor) smallest(dst []byte, page content) (frame []byte, err error) {
	if frame, err = c.quick(dst, page); err != nil {
		return nil, err
	}
	keepSmaller := func() {
		if len(c.rival) < len(frame) {
			frame = append(frame[:0], c.rival...)
		}
	}
	if c.rival, err = c.byLibrary(c.rival, page.data, zstd.SpeedDefault); err != nil {
		return nil, err
	}
	keepSmaller()
	if c.thoroughLost || page.valuesAt < 0 {
		return frame, nil
	}
	share := 0.99
	if page.wkb { // most of a file, so a percent or two would cost most of the time
		share = 0.96
		if c.thoroughLost, err = c.thoroughLosesAtStart(page, share); err != nil || c.thoroughLost {
			return frame, err
		}
	}
	var ok bool
	c.rival, ok = c.searches.Thorough(c.rival, page.data)
	c.thoroughLost = !ok || float64(len(c.rival)) > share*float64(len(frame))
	if ok {
		keepSmaller()
	}
	return frame, nil
}

func (c *compressor) thoroughLosesAtStart(page content, share float64) (_ bool, err error) {
	const sample = 32 << 10
	page.data = page.data[:min(len(page.data), page.valuesAt+sample)]
	if c.rival, err = c.quick(c.rival, page); err != nil {
		return true, err
	}
	quickSize := len(c.rival)
	frame, ok := c.searches.Thorough(c.rival, page.data)
	return !ok || float64(len(frame)) > share*float64(quickSize), nil
}
