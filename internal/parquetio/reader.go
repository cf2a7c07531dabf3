package parquetio

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Scan says what to read of a file.
type Scan struct {
	// Fields are indexes in Footer.Fields.
	Fields []int
	// Groups are indexes of row groups, in ascending order; nil is all of them.
	Groups []int
	// Threads is how many pages are decoded at once; 0 is one for each core.
	Threads int
	// MaxPageSize bounds a page after decompression; 0 is Parquet's own limit.
	MaxPageSize int
	// BeforeLargePage, if set, is called from Reader.Next before a page of over an eighth of that is decoded, which is then not done ahead.
	BeforeLargePage func(size int) error
}

// Reader cuts a file into spans of rows that can be worked on side by side,
// however large its row groups are. It holds a few pages of each column at a time.
type Reader struct {
	file    io.ReaderAt
	footer  *Footer
	scan    Scan
	streams []*pageStream // by leaf; nil for those not read
	unzstd  *zstd.Decoder
	cores   chan struct{}
	busy    sync.WaitGroup

	groups      []int
	groupStarts []int64
	done        int64 // rows of the first group
}

const (
	spanBytes = 512 << 10
	spanRows  = 4096
)

// NewReader starts a scan. The Reader must be closed.
func NewReader(file io.ReaderAt, footer *Footer, scan Scan) (_ *Reader, err error) {
	scan.Threads, scan.MaxPageSize = parallel.Threads(scan.Threads), cmp.Or(scan.MaxPageSize, math.MaxInt32)
	r := &Reader{file: file, footer: footer, scan: scan, streams: make([]*pageStream, len(footer.Leaves)), cores: make(chan struct{}, scan.Threads)}
	start := int64(0)
	for i, g := range footer.RowGroups {
		if _, wanted := slices.BinarySearch(scan.Groups, i); g.NumRows > 0 && (wanted || scan.Groups == nil) {
			r.groups = append(r.groups, i)
		}
		r.groupStarts, start = append(r.groupStarts, start), start+g.NumRows
	}
	for _, field := range scan.Fields {
		for leaf := footer.Fields[field].FirstLeaf; leaf < footer.Fields[field].EndLeaf; leaf++ {
			r.streams[leaf] = &pageStream{reader: r, leaf: leaf, groups: r.groups}
		}
	}
	r.unzstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(scan.Threads), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderLowmem(false))
	return r, err
}

// Close waits for the pages that are being decoded.
func (r *Reader) Close() {
	r.busy.Wait()
	r.unzstd.Close()
}

func (r *Reader) decode(p *page) {
	p.waiting = false
	p.retain().decoded.Add(1)
	r.busy.Go(func() {
		if p.dictionary != nil {
			p.dictionary.decoded.Wait() // before taking a core that the dictionary may need
		}
		r.cores <- struct{}{}
		p.err = p.decode(r.file, r.unzstd)
		<-r.cores
		p.decoded.Done()
		p.release()
	})
}

// Next returns the next span, or io.EOF. Calls must not overlap.
func (r *Reader) Next() (*Span, error) {
	if len(r.groups) == 0 {
		return nil, io.EOF
	}
	number := r.groups[0]
	group, size := &r.footer.RowGroups[number], 1.0
	for leaf, s := range r.streams {
		if s != nil {
			size += math.Abs(float64(group.Columns[leaf].MetaData.TotalUncompressedSize))
		}
	}
	for leaf, s := range r.streams {
		if s != nil && r.done == 0 { // each column looks ahead by its share of a few spans for each core
			s.ahead = int64(4 * spanBytes * float64(r.scan.Threads) * float64(group.Columns[leaf].MetaData.TotalUncompressedSize) / size)
			s.fill()
		}
	}
	rows := min(int64(min(spanBytes*float64(group.NumRows)/size, spanRows))+1, group.NumRows-r.done)
	span := &Span{Group: number, First: r.groupStarts[number] + r.done, Rows: int(rows), Leaves: parallel.Private[Cursor](len(r.streams), len(r.streams))}
	r.done += rows
	last := r.done == group.NumRows
	for leaf, s := range r.streams {
		if s == nil {
			continue
		}
		start := len(span.segments)
		var err error
		if span.segments, err = s.take(span.segments, span.Rows, last); err != nil {
			return nil, fmt.Errorf("row group %d, column %q: %w", number, r.footer.Leaves[leaf].Path[0], err)
		}
		span.Leaves[leaf] = Cursor{rest: span.segments[start:], defined: r.footer.Leaves[leaf].MaxDefinition}
	}
	if last {
		r.groups, r.done = r.groups[1:], 0
	}
	return span, nil
}

// Span is some consecutive rows of one row group. Each leaf's cursor must be moved on by one row at a time, and at most Rows times.
type Span struct {
	Group int
	First int64 // the index of its first row in the file
	Rows  int
	// Leaves is indexed like Footer.Leaves. Only the cursors of the scan's fields can be used.
	Leaves []Cursor

	segments []segment
}

// Size returns about how many bytes the span's values take.
func (s *Span) Size() (size int) {
	for _, segment := range s.segments {
		size += int(int64(segment.page.header.UncompressedPageSize) * int64(segment.end-segment.entry) / int64(segment.page.entries))
	}
	return size
}

// Release gives the span's memory back, and with it that of the values read from it.
func (s *Span) Release() {
	for _, segment := range s.segments {
		segment.page.release()
	}
	s.segments, s.Leaves = nil, nil
}

// AppendNested appends the next row of a nested field, in the form that [geo.Row] describes.
func (s *Span) AppendNested(dst []byte, field *Field) []byte {
	for leaf := field.FirstLeaf; leaf < field.EndLeaf; leaf++ {
		c, start, count := &s.Leaves[leaf], len(dst), uint64(0)
		for dst = append(dst, 0); count == 0 || c.InRow(); count++ {
			repetition, definition, value := c.Entry()
			dst = geo.AppendEntry(dst, repetition, definition, value)
		}
		if dst[start] = byte(count); count >= 0x80 {
			dst = slices.Replace(dst, start, start+1, binary.AppendUvarint(nil, count)...)
		}
	}
	return dst
}

type segment struct {
	page       *page
	entry, end int
	value      int
}

// Cursor reads one leaf of a span. Values are as cells hold them, and nil for null.
type Cursor struct {
	segment
	rest    []segment
	defined uint8
}

// Next returns the next row's value of a leaf that does not repeat.
func (c *Cursor) Next() []byte {
	if c.entry == c.end {
		c.segment, c.rest = c.rest[0], c.rest[1:]
	}
	if c.entry++; c.defined > 0 && c.page.definitions[c.entry-1] != c.defined {
		return nil
	}
	c.value++
	return c.page.value(c.value - 1)
}

// Entry returns the next entry of any leaf, with its levels.
func (c *Cursor) Entry() (repetition, definition uint8, value []byte) {
	value = c.Next()
	if len(c.page.repetitions) > 0 {
		repetition = c.page.repetitions[c.entry-1]
	}
	if c.defined > 0 {
		definition = c.page.definitions[c.entry-1]
	}
	return repetition, definition, value
}

// InRow reports whether the next entry belongs to the same row as the last one.
func (c *Cursor) InRow() bool { return c.nextRepetition() != 0 }

// nextRepetition returns the repetition level of the next entry, or 0 if there is none.
func (c *Cursor) nextRepetition() uint8 {
	switch {
	case len(c.page.repetitions) == 0:
		return 0
	case c.entry < c.end:
		return c.page.repetitions[c.entry]
	case len(c.rest) > 0:
		return c.rest[0].page.repetitions[c.rest[0].entry]
	}
	return 0
}
