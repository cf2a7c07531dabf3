package decode

import (
	"context"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Chunk is a pointer to a format's type for chunks, which embeds [Buffer].
type Chunk[T any] interface {
	*T
	Size() int
	Release()
}

// Run decodes chunks of input in parallel, and passes their rows on in order.
//
// fill makes the next chunk of one that is new or used, whose Buffer is empty, or returns io.EOF.
// Calls to it never overlap. A decoder from newDecoder turns one chunk at a time into rows.
// It may keep buffers, but nothing else that matters: it is replaced after a huge chunk.
//
// Run fills in the extents of the schema's geometries.
func Run[T any, C Chunk[T]](
	ctx context.Context, feed *Feed, fill func(C) error, newDecoder func() func(C, *Rows) error,
) error {
	if err := feed.Begin(); err != nil {
		return err
	}
	r := &run[T, C]{feed: feed, fill: fill, newDecoder: newDecoder}
	for _, i := range feed.Schema.GeometryColumns() {
		g := feed.Schema.Columns[i].Geometry
		g.Extent = geo.EmptyExtent()
		r.geometries = append(r.geometries, describedGeometry{g, i, *g})
	}
	feed.flight = &flight{ctx, feed.hugeSize(), semaphore.NewWeighted(feed.hugeSize())}
	err := parallel.Ordered(ctx, feed.decoders(), r.next, r.newWorker)
	for _, w := range r.workers {
		w.retire()
	}
	return err
}

type run[T any, C Chunk[T]] struct {
	feed       *Feed
	fill       func(C) error
	newDecoder func() func(C, *Rows) error
	geometries []describedGeometry

	spare   sync.Pool // of chunks
	filled  int       // bytes
	workers []*worker[C]
}

// describedGeometry is a geometry column, with a copy of its description that no worker changes.
type describedGeometry struct {
	*geo.Geometry
	cell     int
	declared geo.Geometry
}

type worker[C any] struct {
	rows   *Rows // nil until it is needed
	decode func(C, *Rows) error
}

func (w *worker[C]) retire() {
	if w.rows != nil {
		w.rows.close()
	}
	*w = worker[C]{}
}

func (r *run[T, C]) next() (C, error) {
	if r.feed.Stopped {
		return nil, io.EOF
	}
	if r.filled >= smallSize {
		if err := r.feed.AwaitTurn(); err != nil {
			return nil, err
		}
	}
	chunk, reused := r.spare.Get().(C)
	if !reused {
		chunk = new(T)
	}
	if err := r.fill(chunk); err != nil {
		chunk.Release()
		return nil, err
	}
	r.filled += chunk.Size()
	if err := r.feed.Expect(chunk.Size()); err != nil {
		return nil, err
	}
	return chunk, r.feed.flight.enter(chunk.Size())
}

func (r *run[T, C]) newWorker() func(C, *parallel.Turn) error {
	w := new(worker[C])
	r.workers = append(r.workers, w)
	return func(chunk C, turn *parallel.Turn) error {
		if w.rows == nil {
			w.rows, w.decode = newRows(r.feed, r.geometries), r.newDecoder()
		}
		size := chunk.Size()
		defer r.feed.flight.leave(size)
		err := w.decode(chunk, w.rows)
		chunk.Release()
		if max(size, len(w.rows.buffer.Data)) <= largestKept {
			r.spare.Put(chunk)
			defer w.rows.reset()
		} else {
			*chunk, w.decode = *new(T), nil
			w.rows.dropScratch()
			defer w.retire()
		}
		if err != nil && !r.feed.Stopped {
			return err
		}
		if int64(len(w.rows.buffer.Data)) >= r.feed.hugeSize() {
			r.feed.collect() // the chunk must be gone before the rows are copied
		}
		return r.passOn(w.rows, turn)
	}
}

func (r *run[T, C]) passOn(rows *Rows, turn *parallel.Turn) error {
	var finish func()
	err := turn.Do(func() (err error) {
		for i, g := range r.geometries {
			g.Extent.Add(&rows.geometries[i].kept)
			if rows.geometries[i].moved {
				g.Covering = nil // the input's own boxes are true no more
			}
		}
		r.feed.Tallies.Merge(rows.tallies)
		finish, err = r.feed.Accept(rows.buffer.Data[:rows.start], rows.count, rows.bad)
		return err
	})
	if err == nil {
		finish()
	}
	return err
}
