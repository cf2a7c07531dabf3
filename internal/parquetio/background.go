package parquetio

import (
	"sync"

	"github.com/geoparq/geoparq/internal/parallel"
)

// background decodes pages ahead of their use. It has goroutines only while there is work, and never one for each page.
type background struct {
	threads int
	memory  *readerMemory

	mu      sync.Mutex
	pending []*page
	running int
	done    sync.WaitGroup
}

func (b *background) add(p *page) {
	p.work = parallel.NewMilestone()
	b.memory.countQueued(1)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = append(b.pending, p.retain())
	if b.running < b.threads {
		b.running++
		b.done.Go(b.work)
	}
}

func (b *background) work() {
	for p := b.next(); p != nil; p = b.next() {
		_ = p.ensureDecoded() // the page keeps its error for whoever needs it
		p.release()
		b.memory.countQueued(-1)
	}
}

// next returns nil if the goroutine is to end.
func (b *background) next() *page {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.pending) == 0 {
		b.running--
		return nil
	}
	p := b.pending[0]
	b.pending[0] = nil
	b.pending = b.pending[1:]
	return p
}

// stop drops the pages that have not been begun, and waits for the others.
func (b *background) stop() {
	b.mu.Lock()
	b.memory.countQueued(-len(b.pending))
	b.pending = nil
	b.mu.Unlock()
	b.done.Wait()
}
