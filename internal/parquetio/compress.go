package parquetio

import (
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

// method is a way to make a zstd frame: one of the library's levels, or one of wkbzstd's searches.
type method uint8

const (
	methodFast     = method(zstd.SpeedFastest)
	methodDefault  = method(zstd.SpeedDefault)
	methodShaped   = methodDefault + 1
	methodThorough = methodShaped + 1
)

// content is a page before compression.
type content struct {
	data []byte
	// PLAIN values start at valuesAt. They are WKB, or numbers of a width, or neither.
	valuesAt int
	wkb      bool
	width    int
}

func (p content) isShaped() bool { return p.wkb || p.width == 4 || p.width == 8 }

// largestShapedPage spares a huge geometry the copy that checking a wkbzstd frame takes.
const largestShapedPage = 32 << 20

// LargestThoroughPage bounds the memory of the "best" compression, which is nine times a page.
const LargestThoroughPage = 6 << 20

// compressor compresses the pages of one worker.
type compressor struct {
	codec  format.CompressionCodec
	best   bool
	levels [methodDefault + 1]*zstd.Encoder // each made when it is first used
	shaped wkbzstd.Encoder
}

// compress returns a page's compressed form in dst's memory.
func (c *compressor) compress(dst []byte, page content, m method) ([]byte, error) {
	if c.codec != format.Zstd {
		return codecs[c.codec].Encode(dst[:0], page.data)
	}
	if m >= methodShaped {
		var ok bool
		if dst, ok = c.search(dst, page, m); ok {
			return dst, nil
		}
		m = methodFast
	}
	encoder, err := c.level(m)
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(page.data, dst[:0]), nil
}

// search compresses a page with wkbzstd, if that has a search for it.
func (c *compressor) search(dst []byte, page content, m method) (frame []byte, ok bool) {
	switch {
	case m == methodThorough && len(page.data) <= LargestThoroughPage:
		return c.shaped.Thorough(dst, page.data)
	case !page.isShaped() || len(page.data) > largestShapedPage:
		return dst, false
	case page.wkb:
		return c.shaped.Geometries(dst, page.data, page.valuesAt)
	}
	return c.shaped.Numbers(dst, page.data, page.valuesAt, page.width)
}

// level returns the library's encoder for one of its levels.
func (c *compressor) level(m method) (_ *zstd.Encoder, err error) {
	if c.levels[m] == nil {
		c.levels[m], err = zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.EncoderLevel(m)),
			zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), // the page has its own
			zstd.WithAllLitEntropyCompression(true),
			zstd.WithZeroFrames(true),
			zstd.WithWindowSize(2<<20))
	}
	return c.levels[m], err
}

// candidate is a method that wins if its size is below a share of the least so far.
type candidate struct {
	method method
	share  float64
}

// candidates returns the methods to try on a page, from the quickest to the slowest.
func (c *compressor) candidates(page content) []candidate {
	if !c.best {
		return []candidate{{methodFast, 1}, {methodShaped, 0.97}, {methodDefault, 0.92}}
	}
	thorough := candidate{methodThorough, 0.99}
	if page.wkb { // most of a file, so a few percent would cost most of the time
		thorough.share = 0.94
	}
	return []candidate{{methodFast, 1}, {methodShaped, 1}, {methodDefault, 1}, thorough}
}

// choose tries each method on the start of a page. A slower one must win by a margin.
func (c *compressor) choose(scratch []byte, page content) (chosen method, err error) {
	const sample = 1 << 20
	if c.codec != format.Zstd {
		return methodFast, nil
	}
	page.data = page.data[:min(len(page.data), page.valuesAt+sample)]
	least := 0
	for _, tried := range c.candidates(page) {
		if tried.method == methodShaped && !page.isShaped() {
			continue
		}
		if scratch, err = c.compress(scratch, page, tried.method); err != nil {
			return methodFast, err
		}
		if chosen == 0 || float64(len(scratch)) < tried.share*float64(least) {
			chosen, least = tried.method, len(scratch)
		}
	}
	return chosen, nil
}
