package shapefile

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/geoparq/geoparq/internal/decode"
)

// maxGap is the most unused bytes that are read to save a second read.
const maxGap = 4 << 10

var errMisplaced = errors.New("the .shx places it inside the header of the .shp")

// chunk is a run of records, with their shapes and attributes.
type chunk struct {
	decode.Buffer       // holds shapes and attributes
	first         int64 // how many records come before it
	records       []record
	spans         []span // what to read of the .shp

	shapes     []byte // the spans, one after the other
	attributes []byte
	// The parts that are left for the worker to read, or nil.
	shp *part
	dbf *dbfTable
}

// record is the place of one shape in chunk.shapes.
type record struct {
	at, size int
	fault    error // why it was not read
}

// content returns a record without its header.
func (c *chunk) content(r record) []byte {
	if r.size == 0 {
		return nil
	}
	content := c.shapes[r.at+recordHeaderSize : r.at+r.size]
	// Some writers overstate lengths in the .shx, and the surplus could pass for an M.
	if own := words(c.shapes[r.at+4:]); own > 0 && own < int64(len(content)) {
		return content[:own]
	}
	return content
}

// load reads what the planner left to the worker.
func (c *chunk) load() error {
	if c.shp != nil {
		if err := c.readShapes(c.shp.readAt); err != nil {
			return err
		}
	}
	if c.dbf != nil {
		return c.dbf.readAt(c.attributes, c.dbf.offset(c.first))
	}
	return nil
}

func (c *chunk) readShapes(read func(dst []byte, offset int64) error) error {
	rest := c.shapes
	for _, s := range c.spans {
		if err := read(rest[:s.size], s.offset); err != nil {
			return err
		}
		rest = rest[s.size:]
	}
	return nil
}

// planner cuts a layer into chunks.
type planner struct {
	layer   *layer
	table   *dbfTable // nil if attributes are not wanted
	index   index
	listing *listing // nil without a .shx

	records, bytes int64 // planned so far
	end            int64 // of the last record
	ended          error // what the index said after its last record
}

func (l *layer) newPlanner(ctx context.Context, attributes *dbfTable) (p *planner, err error) {
	p = &planner{layer: l, table: attributes}
	switch {
	case l.leftToFirstSplit:
		p.ended = io.EOF
	case l.shx == nil:
		p.index = l.scanRecords()
	default:
		if p.listing, err = l.followIndex(ctx); err == nil {
			p.index, p.records = p.listing.next, p.listing.done
		}
	}
	return p, err
}

// fill makes the next chunk, or returns io.EOF.
func (p *planner) fill(ctx context.Context, c *chunk) error {
	ascending := p.plan(ctx, c)
	if len(c.records) == 0 {
		return p.finish()
	}
	if p.layer.split.Thin {
		p.skip(ctx, len(c.records)*(decode.Thinning-1))
	}
	shp := p.layer.shp
	if !ascending && shp.object == nil {
		if err := shp.makeSeekable(ctx); err != nil {
			return err
		}
	}
	read := func(dst []byte, offset int64) error { return shp.read(ctx, dst, offset) }
	if shp.object != nil {
		c.shp = shp
	} else if err := c.readShapes(read); err != nil {
		return err
	}
	switch {
	case p.table == nil:
	case p.table.object != nil:
		c.dbf = p.table
	default:
		return p.table.read(ctx, c.attributes, p.table.offset(c.first))
	}
	return nil
}

func (p *planner) chunkSize() int {
	if p.layer.split.Thin { // so that the sample comes from many places
		return 32 << 10
	}
	return decode.ChunkSize
}

func (p *planner) skip(ctx context.Context, records int) {
	for ; records > 0 && p.ended == nil; records-- {
		if _, p.ended = p.index(ctx); p.ended == nil {
			p.records++
			p.layer.feed.Split.Skipped++
		}
	}
}

// plan lists the records of a chunk and makes room for them. It reports whether each lies after the one before.
func (p *planner) plan(ctx context.Context, c *chunk) (ascending bool) {
	*c = chunk{first: p.records, records: c.records[:0], spans: c.spans[:0]}
	const bookkeeping = 32 // keeps the list of records small when they are empty
	ascending = true
	size, rowSize := 0, 0
	if p.table != nil {
		rowSize = p.table.recordSize
	}
	perRecord := max(rowSize, bookkeeping)
	room := func() int { return p.chunkSize() - size - len(c.records)*perRecord }
	for p.ended == nil && room() > 0 {
		var s span
		if s, p.ended = p.index(ctx); p.ended != nil {
			break
		}
		if p.table != nil && p.records >= p.table.count {
			continue // the index will report both counts at its end
		}
		p.records, p.bytes = p.records+1, p.bytes+s.size
		var r record
		switch gap := s.offset - p.end; {
		case s.size == recordHeaderSize:
		case s.offset < fileHeaderSize:
			r.fault = errMisplaced
		case s.size > int64(p.layer.feed.MaxRowSize):
			r.fault = p.layer.feed.TooLarge(s.size)
		default:
			if len(c.spans) > 0 && gap >= 0 && gap <= maxGap {
				c.spans[len(c.spans)-1].size += gap + s.size
				size += int(gap)
			} else {
				c.spans = append(c.spans, s)
			}
			r = record{at: size, size: int(s.size)}
			size, p.end, ascending = size+r.size, s.end(), ascending && gap >= 0
		}
		c.records = append(c.records, r)
		if p.listing != nil && r.size > 0 {
			var packed int64
			c.records, packed = p.listing.appendPacked(c.records, p.end, size, room(), perRecord)
			c.spans[len(c.spans)-1].size += packed
			size += int(packed)
			p.records, p.bytes, p.end = p.listing.done, p.bytes+packed, p.end+packed
		}
	}
	total := size + len(c.records)*rowSize
	c.Reserve(total)
	c.Data = c.Data[:total]
	c.shapes, c.attributes = c.Data[:size], c.Data[size:]
	return ascending
}

func (p *planner) finish() error {
	if p.ended != io.EOF { //nolint:errorlint // a wrapped EOF is a read that failed
		return p.ended
	}
	if err := p.layer.shp.finish(); err != nil {
		return err
	}
	if p.table != nil {
		if err := p.table.finish(); err != nil {
			return err
		}
	}
	return io.EOF
}

// resize returns a slice of n elements, whatever they hold, in the memory of s if it is large enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
