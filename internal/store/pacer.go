package store

import (
	"context"
	"sync"
	"time"

	"github.com/geoparq/geoparq/internal/store/driver"
)

// pacer leaves [driver.WriteInterval] between the end of a write and the start of the next to the same key.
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
	time.AfterFunc(driver.WriteInterval, func() {
		p.resting.CompareAndDelete(key, rested)
		close(rested)
	})
}
