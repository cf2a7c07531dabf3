package convert

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// output is what a conversion writes: one file, or a dataset of several. None of it is seen before commit.
type output struct {
	*job
	name    string
	draft   *dataset.Draft // nil for one file
	rejects *rejects       // nil if bad rows are errors

	table     *parquetio.Table
	emptySize int64 // at least that of a file without rows
	folders   folderNames
	plan      json.RawMessage // for the next release

	// In a task of a cluster, district goes into the names of the files, and each is listed in finished.
	district *int
	finished []finishedFile

	// The file being written, and how many have been begun.
	outputFile
	begun int
	// committing, if not nil, waits for the commit of the file before, which is what counts it as finished.
	committing func() error

	rows, size int64
	files      int
	layout     inspect.Layout // of the finished files
	url        string         // to query a dataset
}

type finishedFile struct {
	Layout inspect.Layout
	Size   int64
}

func (j *job) newOutput() *output {
	return &output{job: j, name: suggest.Line(store.Display(j.destination)), folders: folderNames{}}
}

// publishing returns the options for a dataset or a catalogue.
func (j *job) publishing() dataset.Options {
	note := func(text string) { j.note("%s", text) }
	return dataset.Options{Release: j.Release, Keep: j.Keep, Note: note, CreateOptions: store.CreateOptions{
		Overwrite: j.Overwrite,
		ReadBack:  j.Verify,
		TempDir:   j.TempDir,
		Buffer:    j.memory.upload(),
		Note:      note,
	}}
}

// createOutput comes before any reading, so that a destination that cannot be written fails at once.
func (j *job) createOutput(ctx context.Context) (_ *output, err error) {
	destination := j.destination
	out := j.newOutput()
	if err := j.checkDestination(ctx); err != nil {
		return nil, out.explain(err)
	}
	if j.isDataset() && j.Release == "" && j.Rejects != "" && store.Same(store.Join(j.Rejects, ".."), destination) {
		return nil, out.explain(errors.New("Options.Rejects needs a place outside the dataset's folder"))
	}
	if j.isDataset() {
		out.draft, err = dataset.Begin(ctx, destination, j.publishing())
	} else {
		out.file, err = store.CreateWith(ctx, destination, j.publishing().CreateOptions)
	}
	if err != nil {
		return nil, out.explain(err)
	}
	if err := j.recall(ctx, out.draft); err != nil {
		out.abort()
		return nil, out.explain(err)
	}
	if j.Rejects != "" {
		if out.rejects, err = j.createRejects(ctx); err != nil {
			out.abort()
			return nil, err
		}
	}
	return out, nil
}

func (o *output) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", o.name, err)
}

func (o *output) begin(table *parquetio.Table) (err error) {
	if o.table = table; o.MaxFileBytes > 0 {
		const extents = 2048 // the types and boxes in the metadata, which an empty file lacks
		empty := parquetio.NewWriter(io.Discard, table)
		err = empty.Close()
		o.emptySize = empty.Size() + extents
	}
	return err
}

func (o *output) fitsAlone(g *parquetio.RowGroup) bool {
	return o.MaxFileBytes == 0 || o.emptySize+g.SizeInFile() <= o.MaxFileBytes
}

// add writes a row group, in a new file if it starts one or would make this one too large.
// likelyUnchanged says that the previous release may well have that file.
func (o *output) add(
	ctx context.Context, g *parquetio.RowGroup, startsFile bool, partition string, likelyUnchanged bool,
) error {
	if o.writer != nil && (startsFile || o.MaxFileBytes > 0 && o.emptySize+o.writer.SizeWith(g) > o.MaxFileBytes) {
		if err := o.closeAside(ctx); err != nil {
			return o.explain(err)
		}
	}
	if err := o.openFile(ctx, partition, likelyUnchanged); err != nil {
		return o.explain(err)
	}
	o.rows += g.Rows()
	o.lookups.add(g)
	return o.explain(o.writer.Add(g))
}

func (o *output) openFile(ctx context.Context, partition string, likelyUnchanged bool) error {
	if o.writer != nil {
		return nil
	}
	if o.draft != nil {
		folder, err := o.folders.of(partition)
		if err != nil {
			return err
		}
		o.path = fmt.Sprintf("%spart-%05d.parquet", folder, o.begun)
		if o.district != nil {
			o.path = fmt.Sprintf("%spart-%05d-%04d.parquet", folder, *o.district, o.begun)
		}
		file, err := o.draft.Create(ctx, o.path, likelyUnchanged)
		if err != nil {
			return err
		}
		o.file = file
		o.begun++
	}
	o.writer = parquetio.NewWriter(o.file, o.table)
	o.writer.TempDir = o.TempDir
	return nil
}

// commit finishes the last file, checks that it all holds the rows that were read, and makes it visible.
func (o *output) commit(ctx context.Context, rows int64) error {
	if err := o.closeLast(ctx, rows); err != nil || o.draft == nil {
		return err
	}
	return o.publish(ctx)
}

func (o *output) closeLast(ctx context.Context, rows int64) error {
	if err := o.awaitCommit(); err != nil {
		return o.explain(err)
	}
	if err := o.openFile(ctx, "", true); err != nil { // without rows there is still a schema
		return o.explain(err)
	}
	return o.explain(o.closeFile(ctx, o.takeFile(), func() error {
		if err := cmp.Or(o.checkRows(rows), o.verifier.compare()); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if o.draft != nil {
			return nil
		}
		return o.rejects.commit() // first, so that no output lacks its list of what is missing
	}))
}

func (o *output) checkRows(read int64) error {
	if o.rows != read {
		return fmt.Errorf("%d rows were read and %d written", read, o.rows)
	}
	return nil
}

// publish makes a dataset of the finished files. A table of a catalogue is only staged, for the catalogue's commit.
func (o *output) publish(ctx context.Context) (err error) {
	o.collection.Plan = o.plan
	if o.draft.InCatalog() {
		o.url = o.draft.URL()
		return o.explain(o.draft.Stage(ctx, o.collection))
	}
	if err := o.draft.CheckRepeat(ctx); err != nil { // one that is refused must leave the release's list alone
		return o.explain(err)
	}
	if err := o.rejects.commit(); err != nil {
		return o.explain(err)
	}
	o.url, err = o.draft.Publish(ctx, o.collection)
	return o.explain(err)
}

// transfers tells how the files came to be in their places.
func (o *output) transfers() dataset.Transfers {
	if o.draft == nil {
		return dataset.Transfers{BytesUploaded: o.size}
	}
	return o.draft.Transfers()
}

func (o *output) abort() {
	_ = o.awaitCommit()
	o.takeFile().discard()
	if o.draft != nil {
		o.draft.Abort()
	}
	if o.rejects != nil && o.catalog == nil {
		o.rejects.file.Abort()
	}
}
