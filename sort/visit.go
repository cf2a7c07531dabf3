package sort

import (
	"context"
	"io"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Visit calls f with every batch of the rows added so far, on several cores and in no particular order.
// It must not overlap with Add, nor follow [Sorter.Groups].
func (s *Sorter) Visit(ctx context.Context, f func(geo.Batch) error) error {
	return s.visit(ctx, func() func(geo.Batch) error { return f })
}

// Replay gives the batches back as [Sorter.Add] took them: calls to add are in order and do not overlap,
// and the function that one returns is called next, beside other work. It has the limits of [Sorter.Visit].
func (s *Sorter) Replay(ctx context.Context, add func(geo.Batch) (finish func(), err error)) error {
	return s.visitInTurns(ctx, func() visitor {
		return func(batch geo.Batch, _ int64, turn *parallel.Turn) error {
			var finish func()
			err := turn.Do(func() (err error) {
				finish, err = add(batch)
				return err
			})
			if err == nil {
				finish()
			}
			return err
		}
	})
}

// visit is [Sorter.Visit] with a function for each worker. Calls to newWorker do not overlap.
func (s *Sorter) visit(ctx context.Context, newWorker func() func(geo.Batch) error) error {
	return s.visitInTurns(ctx, func() visitor {
		f := newWorker()
		return func(batch geo.Batch, _ int64, _ *parallel.Turn) error { return f(batch) }
	})
}

func (s *Sorter) visitInTurns(ctx context.Context, newVisitor func() visitor) error {
	if s.spilled != nil {
		if err := s.spilled.disk.err(); err != nil {
			return err
		}
		o := &orderer{Options: s.options, ctx: ctx}
		return o.scan(s.spilled, false, newVisitor)
	}
	left := s.held.batches
	next := func() (b storedBatch, err error) {
		if len(left) == 0 {
			return b, io.EOF
		}
		b, left = left[0], left[1:]
		return b, nil
	}
	return parallel.Ordered(ctx, s.options.Threads, next, func() func(storedBatch, *parallel.Turn) error {
		visit := newVisitor()
		return func(b storedBatch, turn *parallel.Turn) error { return visit(s.held.batch(b), int64(b.firstRow), turn) }
	})
}
