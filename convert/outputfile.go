package convert

import (
	"context"
	"fmt"
	"sync"

	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/store"
)

// outputFile is a file on its way to its commit. The zero value is none.
type outputFile struct {
	file   store.Pending
	path   string
	writer *parquetio.Writer
}

// discard does nothing after the commit.
func (f outputFile) discard() {
	if f.writer != nil {
		f.writer.Abort()
	}
	if f.file != nil {
		f.file.Abort()
	}
}

// takeFile returns the file being written, which the caller must close.
func (o *output) takeFile() (f outputFile) {
	f, o.outputFile = o.outputFile, f
	return f
}

// closeAside closes a file that is not the last. If there is memory for two, it does so while the next is written.
func (o *output) closeAside(ctx context.Context) error {
	if err := o.awaitCommit(); err != nil {
		return err
	}
	var (
		f       = o.takeFile()
		closing sync.WaitGroup
		closed  = parallel.NewMilestone()
		err     error
	)
	closing.Go(func() {
		err = o.closeFile(ctx, f, func() error { return nil })
		closed.Reach()
	})
	o.committing = func() error {
		closing.Wait()
		closed.Follow()
		return err
	}
	if o.memory.fitsTwoUploads() {
		return nil
	}
	return o.awaitCommit()
}

// awaitCommit returns the outcome of the latest [output.closeAside], once.
func (o *output) awaitCommit() error {
	wait := o.committing
	if o.committing = nil; wait == nil {
		return nil
	}
	return wait()
}

// closeFile reads the footer back and checks it, calls lastCheck, and puts the file in place.
func (o *output) closeFile(ctx context.Context, f outputFile, lastCheck func() error) error {
	defer f.discard()
	f.file.KeepTail()
	if err := f.writer.Close(); err != nil {
		return err
	}
	err := f.file.Commit(func(written store.Object) error {
		layout, err := inspect.PagedLayoutOf(written, written.Size())
		if err != nil {
			return fmt.Errorf("what was written cannot be read back: %w", err)
		}
		if layout.Rows() != f.writer.Rows() || o.MaxFileBytes > 0 && written.Size() > o.MaxFileBytes {
			return fmt.Errorf("a file of %d rows came out with %d, in %d bytes",
				f.writer.Rows(), layout.Rows(), written.Size())
		}
		o.count(finishedFile{layout, written.Size()})
		if err := o.verifier.readFile(ctx, written); err != nil {
			return err
		}
		return lastCheck()
	})
	if err == nil && o.draft != nil {
		o.draft.Describe(f.path, f.writer.Extent().Box, f.writer.Rows())
	}
	return err
}

func (o *output) count(f finishedFile) {
	o.layout.Add(f.Layout)
	o.files, o.size = o.files+1, o.size+f.Size
	if o.district != nil {
		o.finished = append(o.finished, f)
	}
}
