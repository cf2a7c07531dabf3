package convert

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/stream"
)

// Reader gives the features of a source, in their order. It is for one goroutine, and must be closed.
type Reader struct {
	table   *featureTable
	batches chan []Feature
	spares  chan []Feature // batches that have been yielded, for use again
	stop    context.CancelFunc
	isUsed  bool

	ended chan struct{} // closed when the reading has let go of everything, and has set the rest
	err   error
	notes []string
}

// Open starts to read a source, and returns once its columns are known. A table without a geometry is read too.
//
// An input that declares its types, such as GeoParquet or a database, is read only a little ahead of the caller.
// Where the values tell the types, as in CSV, Open first reads all the rows, or [ReadOptions.Limit] of them,
// into memory or a scratch file.
func Open(ctx context.Context, from Source, options ReadOptions) (*Reader, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	ctx, stop := jobContext(ctx, options.TempDir)
	j := newJob(ctx, "", options.forJob())
	if err := j.checkLocations(from.locations); err != nil {
		stop()
		return nil, err
	}
	r := &Reader{batches: make(chan []Feature, 1), stop: stop, ended: make(chan struct{})}
	r.spares = make(chan []Feature, cap(r.batches)+1)
	maker := &featureMaker{ctx: ctx, batches: r.batches, spares: r.spares, begun: make(chan struct{})}
	go func() {
		_, r.err = j.stream(ctx, from, streaming{limit: options.Limit, looks: true}, maker)
		r.notes = j.notes
		stop()
		close(r.ended)
		close(r.batches)
	}()
	select {
	case <-maker.begun:
	case <-r.ended:
	}
	if r.table = maker.table; r.table == nil {
		return nil, r.err
	}
	return r, nil
}

// Columns returns the columns, with those that hold geometries.
func (r *Reader) Columns() []Column { return slices.Clone(r.table.columns) }

// Index returns the place of a column, for [Feature.At]. Letter case matters only to break a tie.
func (r *Reader) Index(name string) (int, error) { return r.table.index(name) }

// Primary returns the place of the column that gives [Feature.Geometry], or -1 if the table has none.
func (r *Reader) Primary() int { return r.table.schema.Primary }

// CRS returns that of the primary geometry.
func (r *Reader) CRS() crs.CRS { return r.table.schema.Geometry().CRS }

var errReaderUsed = errors.New("the reader is closed, or its features have been asked for before")

// All yields each feature, and then any error. It can be used once, and closes the reader when the loop ends.
func (r *Reader) All() iter.Seq2[Feature, error] {
	return func(yield func(Feature, error) bool) {
		if r.isUsed {
			yield(Feature{}, errReaderUsed)
			return
		}
		r.isUsed = true
		defer r.Close()
		for batch := range r.batches {
			for _, feature := range batch {
				if !yield(feature, nil) {
					return
				}
			}
			clear(batch)
			select {
			case r.spares <- batch:
			default:
			}
		}
		if r.err != nil {
			yield(Feature{}, r.err)
		}
	}
}

// Close stops the reading, and waits until its files and connections are closed. It may be called again.
func (r *Reader) Close() {
	r.isUsed = true
	r.stop()
	<-r.ended
}

// Notes tell what was done to the input, and what it lacks. They are there once the reader is closed.
func (r *Reader) Notes() []string {
	select {
	case <-r.ended:
		return slices.Clone(r.notes)
	default:
		return nil
	}
}

// featureMaker is the [stream.Consumer] of a [Reader].
type featureMaker struct {
	ctx     context.Context
	batches chan<- []Feature
	spares  <-chan []Feature
	table   *featureTable
	begun   chan struct{} // closed when table is set
}

func (m *featureMaker) Begin(table stream.Table) error {
	m.table = newFeatureTable(table.Schema)
	close(m.begun)
	return nil
}

func (m *featureMaker) NewWorker() stream.Worker {
	return &featureWorker{maker: m, featureBuilder: newFeatureBuilder(m.table)}
}

type featureWorker struct {
	*featureBuilder
	maker *featureMaker
}

func (w *featureWorker) Flush() error {
	var spare []Feature
	select {
	case spare = <-w.maker.spares:
	default:
	}
	select {
	case w.maker.batches <- w.take(spare):
		return nil
	case <-w.maker.ctx.Done():
		return context.Cause(w.maker.ctx)
	}
}
