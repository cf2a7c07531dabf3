// Package validate checks a file or a dataset against GeoParquet 1.0, 1.1 or 2.0, and against good practice.
//
// The footer is checked first, and then every row in one parallel pass. No URL is ever fetched for a schema.
package validate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/store/network"
)

// Options adjust a validation. The zero value checks every row, on all cores.
type Options struct {
	// MetadataOnly reads the footer alone, and skips the rules about rows.
	MetadataOnly bool
	// Topology also asks that every geometry with straight edges be valid under OGC's Simple Features,
	// as GEOS judges it. It needs the rows.
	Topology bool
	// Strict makes a file with warnings invalid.
	Strict bool
	// Plain accepts Parquet without a geometry. A dataset's manifest says so itself.
	Plain bool
	// Threads is how many cores to use; 0 is all. It has no effect on the report.
	Threads int

	sum *parquetio.FileSum // or nil
}

// check reports options that contradict each other.
func (o Options) check() error {
	if o.Topology && o.MetadataOnly {
		return errors.New("topology is in the rows: Options.Topology cannot go with Options.MetadataOnly")
	}
	return nil
}

// Run validates a file, or a dataset by its folder or manifest. Whatever is wrong with a file's content is in
// the report, even if it is not Parquet at all. An error means that it could not be read.
func Run(ctx context.Context, location string, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	ctx = network.WithJob(ctx)
	d, err := dataset.FindOrFile(ctx, location)
	if err != nil {
		return Report{}, err
	}
	var report Report
	if d != nil {
		report, err = runDataset(ctx, d, options)
	} else {
		var file store.Object
		if file, err = store.Open(ctx, location); err != nil {
			return Report{}, err
		}
		defer file.Close()
		report, err = File(ctx, file, file.Size(), options)
	}
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", store.Display(location), err)
	}
	report.File = store.Display(location)
	return report, nil
}

// File is [Run] for a file that is open.
func File(ctx context.Context, file io.ReaderAt, size int64, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	c, err := checkFile(ctx, file, size, options)
	if err != nil {
		return Report{}, err
	}
	report := Report{Version: c.version.text, Rows: c.rows(), Refusals: refusalsOf(c.obstacles())}
	report.judge(c.findings[:firstDatasetRule], options)
	return report, nil
}

// Written is [File] for one that convert has just written, and sums the hashes of its rows in the same pass.
// It is for convert's Options.Verify, and programs need not call it.
func Written(ctx context.Context, file store.Object, options Options, sum *parquetio.FileSum) (Report, error) {
	options.sum = sum
	return File(ctx, file, file.Size(), options)
}

func checkFile(ctx context.Context, file io.ReaderAt, size int64, options Options) (*check, error) {
	c := &check{file: &watchedFile{file: file, size: size}, options: options}
	if err := c.run(ctx); err != nil {
		return nil, err
	}
	if err := c.file.err.Load(); err != nil {
		return nil, *err
	}
	return c, context.Cause(ctx)
}

// check is the validation of one file.
type check struct {
	file    *watchedFile
	options Options
	findings

	footer   *parquetio.Footer
	metadata *geo.Metadata // nil if there is none that can be read
	version  version
	columns  []column
	groups   []groupSummary // nil unless every row was read
}

func (c *check) run(ctx context.Context) error {
	if !c.checkFooter() {
		return nil
	}
	if err := c.checkMetadata(); err != nil {
		return err
	}
	c.checkColumns()
	if !c.options.MetadataOnly {
		c.checkRows(ctx)
	}
	c.checkPractice()
	return nil
}

func (c *check) rows() int64 {
	if c.footer == nil {
		return 0
	}
	return c.footer.NumRows
}

func (c *check) checkFooter() (readable bool) {
	c.apply(isParquet)
	footer, err := parquetio.ReadFooter(c.file, c.file.size)
	if err != nil {
		c.fail(isParquet, "", "%v", err)
		return false
	}
	c.footer = footer
	rows := int64(0)
	for _, group := range footer.Groups {
		rows += group.Rows
	}
	if rows != footer.NumRows {
		c.fail(isParquet, "", "its footer counts %d rows, and its row groups hold %d", footer.NumRows, rows)
	}
	return true
}

// watchedFile remembers a read that failed, which tells trouble with the storage from damage to the file.
type watchedFile struct {
	file io.ReaderAt
	size int64
	err  atomic.Pointer[error]
}

func (f *watchedFile) ReadAt(b []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(b, offset)
	if n < len(b) && offset >= 0 && offset+int64(n) < f.size {
		cause := err
		if cause == nil || errors.Is(cause, io.EOF) {
			cause = io.ErrUnexpectedEOF
		}
		f.err.CompareAndSwap(nil, &cause)
		return n, cause
	}
	return n, err
}
