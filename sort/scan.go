package sort

import (
	"context"
	"io"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// visitor gets a batch, and the position of its first row.
type visitor func(batch geo.Batch, position int64, turn *parallel.Turn) error

// scan reads a bucket on several cores. With last, its blocks are free afterwards.
func (o *orderer) scan(b *bucket, last bool, newVisitor func() visitor) error {
	type job struct {
		segment
		position int64
		done     chan<- struct{}
	}
	inFlight := window{limit: o.cellLimit() / 4}
	left := b.segments
	var position int64
	next := func() (j job, err error) {
		if len(left) == 0 {
			return job{}, io.EOF
		}
		j = job{segment: left[0], position: position}
		left = left[1:]
		position += int64(j.rows)
		j.done, err = inFlight.enter(o.ctx, int64(j.size))
		return j, err
	}
	return parallel.Ordered(o.ctx, o.Threads, next, func() func(job, *parallel.Turn) error {
		var buffer []byte
		visit := newVisitor()
		return func(j job, turn *parallel.Turn) error {
			defer close(j.done)
			batch := slices.Grow(buffer[:0], int(j.size))[:j.size]
			if len(batch) <= 8*bufferSize { // a huge one must not stay
				buffer = batch
			}
			if err := b.disk.read(j.segment, batch, last); err != nil {
				return err
			}
			return visit(batch, j.position, turn)
		}
	})
}

// window bounds the bytes from the earliest unfinished job to the latest. So huge rows come one at a time,
// and the rows that wait in memory for a slow job are few.
type window struct {
	limit, size int64
	jobs        []windowJob
}

type windowJob struct {
	size int64
	done chan struct{}
}

// enter waits for room for the next job, which must close the channel when it ends.
func (w *window) enter(ctx context.Context, size int64) (chan<- struct{}, error) {
	for ; len(w.jobs) > 0 && w.size+size > w.limit; w.jobs = w.jobs[1:] {
		select {
		case <-w.jobs[0].done:
			w.size -= w.jobs[0].size
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	done := make(chan struct{})
	w.jobs, w.size = append(w.jobs, windowJob{size, done}), w.size+size
	return done, nil
}
