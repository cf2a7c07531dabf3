// Package parallel runs jobs on several cores while their results stay in order,
// so that neither the output nor the first error depends on thread timing.
package parallel

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Threads returns the given number of threads, or one for each core if it is not positive.
func Threads(n int) int {
	if n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// Workers returns how many workers [Ordered] may make for a number of threads.
// The spare ones keep the cores busy while a worker waits for its turn.
func Workers(threads int) int {
	if threads == 1 {
		return 1
	}
	return threads + (threads+3)/4
}

// Turn is a job's place in the order.
type Turn struct {
	before <-chan struct{}
	done   chan struct{}
	run    *run
	taken  bool
}

type run struct {
	ctx   context.Context
	fail  context.CancelCauseFunc
	cores chan struct{}

	handedOut, turns, ends Milestone
}

// takeCore waits for a core. With enough of them it would not, so a trace is told to overlook that.
func (r *run) takeCore() {
	before := NewMilestone()
	r.cores <- struct{}{}
	before.Resume()
}

// Do calls f when every earlier job has had its turn. A job has one turn.
func (t *Turn) Do(f func() error) error {
	t.taken = true
	select {
	case <-t.before:
	default:
		// Lend the core out, and ask for it back only after the turn, on which later jobs wait.
		<-t.run.cores
		defer t.run.takeCore()
		<-t.before
	}
	defer close(t.done)
	t.run.turns.Follow()
	defer t.run.turns.Reach()
	defer Step("in turn").End()
	if t.run.ctx.Err() != nil {
		return context.Cause(t.run.ctx)
	}
	err := f()
	if err != nil {
		t.run.fail(err)
	}
	return err
}

// Ordered takes jobs from next until it returns io.EOF, and works on up to threads of them at once.
// Calls to next never overlap, nor do those to newWorker. Each worker comes from newWorker and gets one job
// at a time, so it can keep buffers. The error is that of the earliest job to fail.
func Ordered[Job any](
	ctx context.Context, threads int, next func() (Job, error), newWorker func() func(Job, *Turn) error,
) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	c := &crew[Job]{
		run:       run{ctx, fail, make(chan struct{}, threads), NewMilestone(), NewMilestone(), NewMilestone()},
		next:      next,
		newWorker: newWorker,
		vacancies: Workers(threads) - 1,
		last:      make(chan struct{}),
	}
	close(c.last)
	c.members.Go(c.work)
	c.members.Wait()
	c.handedOut.Follow()
	c.ends.Follow()
	return context.Cause(ctx)
}

// crew is the goroutines of one call to [Ordered].
type crew[Job any] struct {
	run
	members sync.WaitGroup

	hiring    sync.Mutex
	newWorker func() func(Job, *Turn) error

	queue     sync.Mutex // guards the rest
	next      func() (Job, error)
	vacancies int
	last      chan struct{} // closed when the latest job has had its turn
	ended     bool
}

// take returns the next job with a core for it, or no turn if there is none.
func (c *crew[Job]) take() (job Job, turn *Turn, err error) {
	c.queue.Lock()
	defer c.queue.Unlock()
	if c.ended || c.ctx.Err() != nil {
		return job, nil, nil
	}
	c.handedOut.Resume()
	step := Step("handing out")
	job, err = c.next()
	step.End()
	c.handedOut.Reach()
	c.ended = err != nil
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a read that failed
		return job, nil, nil
	}
	if c.vacancies > 0 { // one more for each job, so that a short run on many cores starts few
		c.vacancies--
		c.members.Go(c.work)
	}
	turn = &Turn{before: c.last, done: make(chan struct{}), run: &c.run}
	c.last = turn.done
	// Jobs get their cores in order, and none is held while next waits for earlier jobs.
	c.takeCore()
	return job, turn, err
}

func (c *crew[Job]) work() {
	var worker func(Job, *Turn) error
	for {
		job, turn, err := c.take()
		if turn == nil {
			return
		}
		if err == nil && worker == nil {
			c.hiring.Lock()
			worker = c.newWorker()
			c.hiring.Unlock()
		}
		if err == nil {
			err = worker(job, turn)
		}
		if !turn.taken {
			err = turn.Do(func() error { return err })
		}
		c.ends.Reach()
		<-c.cores
		if err != nil {
			c.fail(err)
			return
		}
	}
}

// For calls f for 0 to n-1 on up to threads cores, in no particular order.
func For(threads, n int, f func(i int) error) error {
	var (
		workers    sync.WaitGroup
		taken      atomic.Int64
		errs       = make([]error, min(threads, n))
		start, end = NewMilestone(), NewMilestone()
	)
	work := func(w int) {
		for errs[w] == nil {
			i := int(taken.Add(1)) - 1
			if i >= n {
				return
			}
			start.Resume()
			errs[w] = f(i)
			end.Reach()
		}
	}
	for w := 1; w < len(errs); w++ {
		workers.Go(func() { work(w) })
	}
	if len(errs) > 0 {
		work(0)
	}
	workers.Wait()
	end.Follow()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Private returns a slice that shares no cache line with other memory. Small
// allocations lie side by side, and two workers that write to neighbours slow each other down severalfold.
func Private[T any](length, capacity int) []T {
	var item T
	pad := 128/int(max(unsafe.Sizeof(item), 1)) + 1
	return make([]T, capacity+2*pad)[pad : pad+length : pad+capacity]
}
