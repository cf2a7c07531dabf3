package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Rows builds the rows of one chunk. A decoder adds a cell for each column, in order, and then calls [Rows.End].
type Rows struct {
	// SRID is that of the last geometry added, if it was extended WKB with one, else 0.
	SRID int

	feed   *Feed
	worker Worker
	buffer Buffer
	start  int    // of the row at hand
	place  *Place // of the row at hand, if it has been asked for
	count  int    // of those before it

	// What is known of the row at hand, and counts only if it is kept.
	narrowings []Narrowing
	notes      []string

	geometries      []geometryColumn
	lastGeometry    int // its size
	mender          *geo.Mender
	scratch, mended []byte

	bad     []*source.BadRow
	tallies Tallies
}

// Narrowing says which types the value in a cell fits.
type Narrowing struct {
	Cell int
	Fits geo.Types
}

func newRows(feed *Feed, geometries []describedGeometry) *Rows {
	r := &parallel.Private[Rows](1, 1)[0]
	*r = Rows{
		feed:       feed,
		worker:     feed.NewWorker(),
		narrowings: parallel.Private[Narrowing](0, 16),
		geometries: parallel.Private[geometryColumn](len(geometries), len(geometries)),
		mender:     geo.NewMender(),
		scratch:    Scratch(),
	}
	for i, g := range geometries {
		r.geometries[i] = newGeometryColumn(g)
	}
	if len(geometries) == 0 { // a stand-in gives plain rows their empty box, with no test in each row
		r.geometries = parallel.Private[geometryColumn](1, 1)
		r.geometries[0].walker.Extent = geo.EmptyExtent()
	}
	r.buffer.Reserve(0)
	r.reset()
	return r
}

func (r *Rows) reset() {
	r.start, r.count, r.bad, r.tallies = 0, 0, nil, nil
	for i := range r.geometries {
		r.geometries[i].kept = geo.EmptyExtent()
	}
	r.begin()
}

func (r *Rows) dropScratch() { r.scratch, r.mended = nil, nil }

func (r *Rows) close() {
	r.worker.Close()
	r.buffer.Release()
}

func (r *Rows) begin() {
	r.buffer.Data = r.buffer.Data[:r.start]
	r.Room(geo.RowHeaderSize) // all of which Seal fills in
	r.Wrote(geo.RowHeaderSize)
	r.narrowings, r.notes = r.narrowings[:0], r.notes[:0]
}

// Null adds a null.
func (r *Rows) Null() { r.buffer.Data = geo.AppendNull(r.buffer.Data) }

// Bytes adds text, binary data, or any value that is already in a cell's form.
func (r *Rows) Bytes(value []byte) { r.buffer.Data = geo.AppendCell(r.buffer.Data, value) }

// Cells adds cells that are already encoded.
func (r *Rows) Cells(cells geo.Cells) { r.buffer.Data = append(r.buffer.Data, cells...) }

// Room returns the memory after the cells so far, which has at least a size, for a loop to write cells to.
// It is good until anything is added.
func (r *Rows) Room(size int) []byte {
	if cap(r.buffer.Data)-len(r.buffer.Data) < size {
		r.buffer.Data = slices.Grow(r.buffer.Data, size)
	}
	return r.buffer.Data[len(r.buffer.Data):cap(r.buffer.Data)]
}

// Wrote adds the cells in the first bytes of [Rows.Room].
func (r *Rows) Wrote(size int) { r.buffer.Data = r.buffer.Data[:len(r.buffer.Data)+size] }

// Bool adds a boolean.
func (r *Rows) Bool(v bool) { r.buffer.Data = geo.AppendBool(r.buffer.Data, v) }

// Int32 adds a value of type Int16, Int32 or Date.
func (r *Rows) Int32(v int32) { r.buffer.Data = geo.AppendInt32(r.buffer.Data, v) }

// Int64 adds a value of type Int64, Uint64, Time, Timestamp or TimestampUTC.
func (r *Rows) Int64(v int64) { r.buffer.Data = geo.AppendInt64(r.buffer.Data, v) }

// Float64 adds a double.
func (r *Rows) Float64(v float64) { r.buffer.Data = geo.AppendFloat64(r.buffer.Data, v) }

// Sparse says to which column the next value belongs, from [geo.Schema.SparseFrom] on.
func (r *Rows) Sparse(column int) {
	r.buffer.Data = binary.AppendUvarint(r.buffer.Data, uint64(column))
}

// Narrow says that the text in a cell fits only some of the types that its column may get.
func (r *Rows) Narrow(cell int, fits geo.Types) {
	r.narrowings = append(r.narrowings, Narrowing{cell, fits})
}

// Narrowings returns what [Rows.Narrow] has said of the row at hand.
func (r *Rows) Narrowings() []Narrowing { return r.narrowings }

// Count counts a change to the row at hand. The note has a %d for how often it was made to rows that were kept.
func (r *Rows) Count(note string) { r.notes = append(r.notes, note) }

// Skip counts a record that is no row, under a note as for [Rows.Count].
func (r *Rows) Skip(note string) { r.tallies.add(note, 1) }

// Pending returns the cells of the row at hand.
func (r *Rows) Pending() geo.Cells { return geo.Row(r.buffer.Data[r.start:]).Cells() }

// ReplaceCells gives the row at hand other cells, with the same geometries. Those cannot be replaced afterwards.
func (r *Rows) ReplaceCells(cells geo.Cells) {
	r.buffer.Data = append(r.buffer.Data[:r.start+geo.RowHeaderSize], cells...)
}

// BadRows returns how many the chunk has had.
func (r *Rows) BadRows() int { return len(r.bad) }

// Place is where a row is in its input, as [source.BadRow] has it.
type Place struct {
	Unit     string
	Position int64
	Input    int // its number, which a decoder need not give
}

// Place returns that of the row at hand. It is filled in when the row ends.
func (r *Rows) Place() *Place {
	if r.place == nil {
		r.place = &Place{}
	}
	return r.place
}

// End completes the row at hand, which is a bad one if there is a fault. The decoder must return any error.
// place is called for few rows, and raw, which gives the row as the input has it, only for a bad one.
func (r *Rows) End(fault error, place func() Place, raw func() []byte) error {
	if size := len(r.buffer.Data) - r.start; fault == nil && size > r.feed.MaxRowSize {
		fault = r.feed.TooLarge(int64(size))
	}
	keep := false
	if fault == nil {
		keep, fault = r.worker.Shape(r)
	}
	if r.place != nil {
		*r.place = place()
		r.place.Input = r.feed.Number
		r.place = nil
	}
	if fault != nil {
		at := place()
		return r.reject(fault, source.BadRow{Unit: at.Unit, Position: at.Position, Raw: raw()})
	}
	if keep {
		geo.Row(r.buffer.Data[r.start:]).Seal(r.Box(), r.feed.Number)
		for i := range r.geometries {
			g := &r.geometries[i]
			g.kept.Add(&g.walker.Extent)
		}
		for _, note := range r.notes {
			r.tallies.add(note, 1)
		}
		r.start = len(r.buffer.Data)
		r.count++
	}
	r.begin()
	if keep && r.feed.Limit > 0 {
		return r.feed.countDown()
	}
	return nil
}

func (r *Rows) reject(fault error, bad source.BadRow) error {
	if fatal, ok := errors.AsType[Fatal](fault); ok {
		return fatal.Err
	}
	bad.Reason = fault
	if inColumn, ok := errors.AsType[*columnError](fault); ok {
		bad.Column, bad.Reason = inColumn.name, inColumn.error
	}
	bad.Raw = bytes.Clone(bad.Raw)
	r.begin()
	if !r.feed.CollectsBadRows {
		return &bad
	}
	r.bad = append(r.bad, &bad)
	return nil
}

// Fatal is a fault in a row that ends the reading, even if bad rows are collected.
type Fatal struct{ Err error }

func (f Fatal) Error() string { return f.Err.Error() }

type columnError struct {
	name string
	error
}

// InColumn says in which column a row's fault lies. The name may be "", and the fault nil.
func InColumn(name string, fault error) error {
	if fault == nil || name == "" {
		return fault
	}
	return &columnError{name, fault}
}
