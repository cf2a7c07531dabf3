package store

import (
	"os"
	"sync"
	"sync/atomic"
)

// writeback sends a file on to the disk while more of it is being made, so that the final sync is short.
// It does so in the background, since the writer may have many others waiting for their turn.
type writeback struct {
	// recycles has the system use the same few pages for all of a large file, which is then not cached.
	// Fresh ones can cost ten times the write itself, on a virtual machine.
	recycles bool

	sent    int64
	isBusy  atomic.Bool
	sending sync.WaitGroup
}

// writebackStep is the size of the largest pages in which a file is cached. One that is partly filled
// would be written twice.
const writebackStep = 2 << 20

// keptInCache is how far behind a page is recycled, which gives the disk time to take it.
const keptInCache = 16 * writebackStep

// advance says that the file has reached a size.
func (w *writeback) advance(file *os.File, size int64) {
	start, end := w.sent, size/writebackStep*writebackStep
	if end == start || w.isBusy.Swap(true) {
		return
	}
	w.sent = end
	w.sending.Go(func() {
		defer w.isBusy.Store(false)
		startWriteback(file, start, end-start)
		if from, to := max(start-keptInCache, 0), end-keptInCache; w.recycles && to > 0 {
			dropFromCache(file, from, to-from)
		}
	})
}

// finish sends the rest.
func (w *writeback) finish(file *os.File, size int64) {
	w.wait()
	if size > w.sent {
		startWriteback(file, w.sent, size-w.sent)
	}
}

// wait must come before the file is closed.
func (w *writeback) wait() { w.sending.Wait() }
