package store

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// cleanupTime is how long a request may take that must be made even though the job was stopped.
	cleanupTime = 30 * time.Second
	// writeInterval is the least time between two writes to one key. R2 and Google refuse more.
	writeInterval = time.Second
)

func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
}

// commitGate passes the end of a job on to its upload, until the request that makes the object visible.
// That one gets time to finish: cut short, it might land after the job has reported a failure.
type commitGate struct {
	job    context.Context
	mu     sync.Mutex
	passed bool
}

type commitGateKey struct{}

// newCommitGate returns the context for an upload's requests, and a function that ends it at once.
func newCommitGate(job context.Context) (*commitGate, context.Context, func()) {
	gate := &commitGate{job: job}
	ctx, cancel := context.WithCancelCause(context.WithValue(context.WithoutCancel(job), commitGateKey{}, gate))
	detach := context.AfterFunc(job, func() {
		if gate.wasPassed() && !errors.Is(job.Err(), context.DeadlineExceeded) {
			select {
			case <-ctx.Done():
			case <-time.After(cleanupTime):
			}
		}
		cancel(context.Cause(job))
	})
	return gate, ctx, func() {
		detach()
		cancel(context.Cause(job))
	}
}

// beginCommit returns an error if the upload that ctx belongs to may no longer be committed.
func beginCommit(ctx context.Context) error {
	gate := ctx.Value(commitGateKey{}).(*commitGate)
	gate.mu.Lock()
	defer gate.mu.Unlock()
	if err := errors.Join(gate.job.Err(), ctx.Err()); err != nil {
		return err
	}
	gate.passed = true
	return nil
}

func (g *commitGate) wasPassed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.passed
}

// pacer leaves [writeInterval] between the end of a write and the start of the next to the same key.
type pacer struct {
	resting sync.Map // of key to a channel that is closed when the time is up
}

func (p *pacer) await(ctx context.Context, key string) error {
	rested, ok := p.resting.Load(key)
	if !ok {
		return nil
	}
	select {
	case <-rested.(chan struct{}):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *pacer) wrote(key string) {
	rested := make(chan struct{})
	p.resting.Store(key, rested)
	time.AfterFunc(writeInterval, func() {
		p.resting.CompareAndDelete(key, rested)
		close(rested)
	})
}
