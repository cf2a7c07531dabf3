package store

import (
	"os"
	"sync"
	"sync/atomic"
)

// writeback sends a file on to the disk while more of it is being made, so that the final sync is short.
// It does so in the background, since the writer may have many others waiting for their turn.
type writeback struct {
	sent    int64
	isBusy  atomic.Bool
	sending sync.WaitGroup
}

// writebackStep is the size of the largest pages in which a file is cached. One that is partly filled
// would be written twice.
const writebackStep = 2 << 20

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
