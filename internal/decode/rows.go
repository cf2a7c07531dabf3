package decode

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Rows builds the rows of one chunk. A decoder adds a cell for each column in the
// schema's order, and then calls [Rows.End], or [Rows.Reject] at any point.
// The rules that hold for every format are applied here.
type Rows struct {
	// SRID is that of the last geometry added, if it was extended WKB with one, else 0.
	SRID int

	feed         *Feed
	data         []byte
	start        int // of the row being built
	geometries   []geometryColumn
	scratch      []byte
	mender       *geo.Mender
	mended       []byte
	lastGeometry int // its size
	bad          []*source.BadRow
}

func newRows(feed *Feed, geometries []*geo.Geometry) *Rows {
	r := &parallel.Private[Rows](1, 1)[0]
	r.feed, r.geometries, r.scratch = feed, parallel.Private[geometryColumn](len(geometries), len(geometries)), Scratch()
	r.mender, r.mended = geo.NewMender(), Scratch()
	for i, g := range geometries {
		r.geometries[i] = newGeometryColumn(feed, g)
	}
	return r
}

// Scratch returns an empty buffer for a decoder to write to row after row, clear of other workers' memory.
func Scratch() []byte { return parallel.Private[byte](0, 1024) }

func (r *Rows) reset() {
	r.start, r.bad = 0, nil
	if cap(r.data) > 8*ChunkSize { // one huge row must not pin its memory in every worker
		r.data, r.scratch, r.mended = nil, nil, nil
	}
	for i := range r.geometries {
		r.geometries[i].kept, r.geometries[i].mended = geo.EmptyExtent(), mendCounts{}
	}
	r.begin()
}

func (r *Rows) begin() {
	r.data = append(r.data[:r.start], make([]byte, geo.RowHeaderSize)...)
}

// Null adds a null.
func (r *Rows) Null() { r.data = geo.AppendNull(r.data) }

// Bytes adds text, binary data, or any value that is already in a cell's form.
func (r *Rows) Bytes(value []byte) { r.data = geo.AppendCell(r.data, value) }

// Cells adds cells that are already encoded.
func (r *Rows) Cells(cells geo.Cells) { r.data = append(r.data, cells...) }

// Bool adds a boolean.
func (r *Rows) Bool(v bool) {
	r.data = append(r.data, 1+1, 0)
	if v {
		r.data[len(r.data)-1] = 1
	}
}

// Int32 adds a value of type Int16, Int32 or Date.
func (r *Rows) Int32(v int32) {
	r.data = binary.LittleEndian.AppendUint32(append(r.data, 4+1), uint32(v))
}

// Int64 adds a value of type Int64, Uint64, Time, Timestamp or TimestampUTC.
func (r *Rows) Int64(v int64) {
	r.data = binary.LittleEndian.AppendUint64(append(r.data, 8+1), uint64(v))
}

// Float64 adds a double.
func (r *Rows) Float64(v float64) { r.Int64(int64(math.Float64bits(v))) }

// Pending returns the cells of the row being built.
func (r *Rows) Pending() geo.Cells { return geo.Row(r.data[r.start:]).Cells() }

// End completes the row, and reports whether it is kept: it is not if it lies outside Options.BBox.
// An error makes the row a bad one.
func (r *Rows) End() (kept bool, err error) {
	row := geo.Row(r.data[r.start:])
	if len(row) > r.feed.MaxRowSize {
		return false, r.feed.TooLarge()
	}
	if kept = r.feed.BBox == nil || r.Box().Meets(*r.feed.BBox); kept {
		row.Seal(r.geometries[0].walker.Extent.Box, r.feed.Input)
		for i := range r.geometries {
			r.geometries[i].keep()
		}
		r.start = len(r.data)
	}
	r.begin()
	return kept, nil
}

// Reject discards the row being built. It returns an error, which the decoder must
// return, unless the user collects bad rows. bad.Raw is copied.
func (r *Rows) Reject(bad source.BadRow) error {
	r.begin()
	if r.feed.Reject == nil {
		bad.Raw = nil
		return &bad
	}
	bad.Raw = bytes.Clone(bad.Raw)
	r.bad = append(r.bad, &bad)
	return nil
}

// TooLarge returns the error for a row or record of more than MaxRowSize bytes.
func (f *Feed) TooLarge() error {
	limit := humanize.IBytes(uint64(f.MaxRowSize))
	if f.MaxRowSize < geo.MaxRowSize {
		return fmt.Errorf("a row is larger than %s, the most that fits this memory bound; raise --memory", limit)
	}
	return fmt.Errorf("a row is larger than the limit of %s", limit)
}
