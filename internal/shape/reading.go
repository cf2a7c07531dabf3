package shape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/where"
)

// reading is the [decode.Stage] of one input.
type reading struct {
	ctx   context.Context
	job   *job
	input Input
	feed  *decode.Feed
	turn  <-chan struct{} // closed when the inputs before it are done

	held []heldBatch // decoded before its turn

	// What is settled before the first row.
	begun      bool
	hasPassed  bool     // any batch on
	stored     *crs.CRS // in which the input holds its geometries
	passedOver geo.Box  // the extent of the rows that the format skipped
	areas      []area
	moves      []move // by geometry column

	mutex       sync.Mutex // guards the rest
	notes       []string
	overridden  []crs.CRS
	findings    []finding // by cell
	coordinates coordinateFindings
	tested      *where.Findings // nil without a condition
}

type heldBatch struct {
	rows  geo.Batch
	count int
	bad   []*source.BadRow
}

func newReading(ctx context.Context, j *job, number int, turn <-chan struct{}) *reading {
	r := &reading{ctx: ctx, job: j, input: j.inputs[number], turn: turn, passedOver: geo.EmptyBox()}
	if r.input.ruledOut != nil {
		r.passedOver = *r.input.ruledOut
	}
	r.feed = &decode.Feed{
		Settings: decode.Settings{
			Layer:     r.input.Layer,
			Encoding:  j.Encoding,
			Delimiter: j.Delimiter,
			Header:    j.Header,
			Named:     geomcolumn.Named{Geometry: j.Geometry, X: j.X, Y: j.Y, Z: j.Z},
			CRS:       j.CRS,
			NoQuotes:  j.NoQuotes,
			Linearize: j.Linearize,
			Nulls:     celltext.NewNulls(j.Nulls),
			Decimal:   j.selection.decimal,
			NeedsCRS:  j.needsCRS(),
			OneOfMany: j.OneOfMany,

			MayBePlain: j.OneOfMany || j.MayBePlain,
		},
		Hints: decode.Hints{
			BBox:  j.plainWindow(),
			Where: j.selection.binder(),
			DropM: j.DropM,
			Alone: len(j.inputs) == 1,
		},
		Limits:          j.Limits,
		Stage:           r,
		Number:          number,
		CollectsBadRows: j.Reject != nil,
	}
	if j.Limit > 0 {
		r.feed.Limit = j.left
	}
	return r
}

// run reads the input, and in its turn makes it part of the table.
func (r *reading) run() error {
	if !r.input.Small {
		if err := r.AwaitTurn(); err != nil {
			return err
		}
	}
	readErr := r.input.Read(r.ctx, r.feed)
	if err := r.AwaitTurn(); err != nil { // an earlier input's error comes first
		if r.hasPassed { // whoever has stopped the reading may have used those rows
			r.tellNotes()
		}
		return err
	}
	r.claimBadRow(readErr)
	if err := cmp.Or(r.release(), readErr); err != nil {
		return err
	}
	return r.join()
}

// claimBadRow gives the input's name to the bad row that an error may be.
func (r *reading) claimBadRow(err error) {
	if bad, ok := errors.AsType[*source.BadRow](err); ok {
		bad.Input = r.input.Name
	}
}

func (r *reading) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", r.input.Name, err)
}

func (r *reading) join() error {
	j := r.job
	if !r.begun { // a format need not decode an input without rows
		if err := r.Begin(); err != nil {
			return err
		}
	}
	schema, err := r.settle()
	if err != nil {
		return err
	}
	if !schema.IsPlain() {
		if err := r.joinGeometry(schema); err != nil {
			return err
		}
	}
	r.tellNotes()
	j.selection.found(r.feed.Names(), schema)
	if err := j.selection.rename(schema); err != nil {
		return err
	}
	if j.Limit > 0 {
		j.left = r.feed.Limit
	}
	j.sink.EndInput(schema)
	return j.merger.add(schema, r.findings)
}

func (r *reading) tellNotes() {
	for _, note := range r.notes {
		r.job.note(r.input.Name, note)
	}
	for _, tally := range r.feed.Tallies {
		r.job.note(r.input.Name, fmt.Sprintf(tally.Note, tally.Count))
	}
}

func (r *reading) joinGeometry(schema geo.Schema) error {
	j, g := r.job, schema.Geometry()
	relabelled, err := j.labels.settle(r.input.Name, r.overridden, g.CRS, r.extentAsRead(g))
	if err != nil {
		return err
	}
	if err := cmp.Or(r.joinPlaces(g), r.endMoves(schema)); err != nil {
		return err
	}
	j.rounding.Step = cmp.Or(j.rounding.Step, r.moves[0].step)
	j.rounding.Bytes += r.coordinates.sampler.bytes
	r.notes = append(r.notes, relabelled...)
	return nil
}

func (r *reading) Wants(name string) bool {
	return r.Keeps(name) || r.job.selection.condition.Uses(name)
}
func (r *reading) Keeps(name string) bool          { return r.job.selection.wants(name) }
func (r *reading) WantedType(name string) geo.Type { return r.job.selection.typeOf(name) }

func (r *reading) Note(format string, args ...any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reading) Overridden(declared crs.CRS) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.ContainsFunc(r.overridden, declared.Equal) {
		r.overridden = append(r.overridden, declared)
	}
}

func (r *reading) Progress(done, total int64) {
	switch {
	case !r.hasTurn():
	case total <= 0:
		r.job.Progress(-1)
	default:
		share := min(float64(done)/float64(total), 1)
		r.job.Progress((float64(r.feed.Number) + share) / float64(len(r.job.inputs)))
	}
}

var errNoColumns = errors.New("it has no geometry and no other column to write, " +
	"after any Options.Input.Columns and Options.Input.Exclude")

// Begin refuses what need not wait for the last row.
func (r *reading) Begin() error {
	r.begun = true
	schema := r.feed.Schema
	if r.feed.Alone && schema.SparseFrom == 0 { // else more columns may come
		r.job.selection.found(r.feed.Names(), schema)
		if err := r.job.selection.checkFound(); err != nil {
			return err
		}
	}
	for _, c := range schema.Columns {
		if err := checkCastable(c, r.WantedType(c.Name)); err != nil {
			return err
		}
	}
	if err := r.showDeclared(); err != nil {
		return err
	}
	if schema.IsPlain() {
		if !slices.ContainsFunc(schema.Names(), r.Keeps) {
			return errNoColumns
		}
		if !r.job.OneOfMany && r.job.filtersByPlace() {
			return errors.New("it has no geometry for Options.Input.BBox or Options.Input.Intersects to test")
		}
		return r.beginCondition(schema)
	}
	if name := schema.Columns[schema.Primary].Name; r.job.selection.excluded[fold(name)] {
		return fmt.Errorf("Options.Input.Exclude: column %q is the geometry, which the output needs", name)
	}
	if err := r.beginCondition(schema); err != nil {
		return err
	}
	if err := cmp.Or(r.preparePlaces(schema.Geometry().CRS), r.planMoves(schema)); err != nil {
		return err
	}
	r.coordinates = r.newCoordinateFindings()
	return nil
}

func (r *reading) hasTurn() bool {
	select {
	case <-r.turn:
		return true
	default:
		return false
	}
}

func (r *reading) AwaitTurn() error {
	<-r.turn // the input before ends soon after any cancellation
	return context.Cause(r.ctx)
}

func (r *reading) MakeRoom(size int64) error { return r.job.sink.MakeRoom(size) }

func (r *reading) Accept(batch geo.Batch, rows int, bad []*source.BadRow) (finish func(), err error) {
	if !r.hasTurn() {
		r.held = append(r.held, heldBatch{slices.Clone(batch), rows, bad})
		return func() {}, nil
	}
	if err := r.AwaitTurn(); err != nil {
		return nil, err
	}
	if err := r.release(); err != nil {
		return nil, err
	}
	return r.passOn(batch, rows, bad)
}

// release passes on what was decoded before the input's turn.
func (r *reading) release() error {
	all := r.held
	r.held = nil
	for _, held := range all {
		finish, err := r.passOn(held.rows, held.count, held.bad)
		if err != nil {
			return err
		}
		finish()
	}
	return nil
}

func (r *reading) passOn(batch geo.Batch, rows int, bad []*source.BadRow) (finish func(), err error) {
	if !r.hasPassed {
		r.hasPassed = true
		if err := r.foresee(); err != nil {
			return nil, err
		}
	}
	for _, row := range bad {
		row.Input = r.input.Name
		if err := r.job.Reject(row); err != nil {
			return nil, err
		}
	}
	return r.job.sink.Add(batch, rows)
}
