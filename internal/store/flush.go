package store

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// flusher syncs a file now and then while it is written. A [writeback] brings it only as far as the disk's
// own cache, and that of a virtual disk can hold all of it until the final sync.
type flusher struct {
	unflushed int
	isBusy    atomic.Bool
	flushing  sync.WaitGroup
	err       error
}

// flushStep is so large that a spinning disk loses little by the seek to its journal.
const flushStep = 24 << 20

// wrote says that a file has got so many bytes more.
func (f *flusher) wrote(bytes int, syncFile func() error) {
	if f.unflushed += bytes; f.unflushed < flushStep || f.isBusy.Swap(true) {
		return
	}
	f.unflushed = 0
	f.flushing.Go(func() {
		defer f.isBusy.Store(false)
		f.err = cmp.Or(f.err, syncFile())
	})
}

// wait must come before the file is closed. Its error means that bytes were lost,
// which the system tells only once, so that a later sync would succeed.
func (f *flusher) wait() error {
	f.flushing.Wait()
	return f.err
}
