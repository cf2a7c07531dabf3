package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/convert/source/postgis"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/option"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Options adjust a conversion. The zero value gives the best file for most uses.
type Options struct {
	// Input says how the source is read.
	Input source.Options
	// PostGIS says what to export from an input that is a database.
	PostGIS postgis.Options
	// Tables holds the names and psql patterns, such as cad.*, of the tables that [RunCatalog] takes from a database.
	// Without any it takes them all.
	Tables []string
	// MinRows makes it an error to have fewer rows, so that a failed load upstream does not replace a good file.
	MinRows int64
	// Rejects names a file that takes bad rows as JSON Lines. Without it a bad row is an error.
	// With Release it replaces an earlier list, which is kept beside it under the name of its release.
	Rejects string
	// MaxRejects makes it an error to have more bad rows. Without it there may be as many as there are rows kept.
	MaxRejects *RejectLimit

	// Overwrite allows the destination and Rejects to be replaced.
	Overwrite bool
	// Verify reads the finished file back before it is put in place:
	// it must pass every rule of package validate, and hold the rows that were read.
	Verify bool
	// Version is "1.1" or "2.0". The default is 1.1, unless the data has M values.
	Version string
	// Portable writes nothing that a common reader refuses: values such as UUIDs and times of day become text,
	// at any depth, and data that needs GeoParquet 2.0 is an error.
	Portable bool
	// Compression is "zstd" (the default), "best" (a smaller and slower zstd), "snappy", "gzip" or "none".
	Compression string
	// SortBy names columns by which the rows are ordered before their place counts.
	SortBy []string
	// KeepOrder writes the rows in the input's order, as far as SortBy leaves it open.
	KeepOrder bool
	// Bloom names the columns that get Bloom filters, for lookups by value.
	Bloom []string
	// RowGroupRows is the most rows in a row group. RowGroupBytes is about how large
	// one is in the file. With neither, the size that makes queries cheapest is chosen.
	RowGroupRows  int
	RowGroupBytes int64
	// PageRows is the most rows in a page, and at least [MinPageRows]. Smaller pages make a larger file, from which
	// a reader that uses the page index fetches less. Without it, pages are made as small as is worth their cost.
	PageRows int

	// MaxFileBytes caps the size of a file, and PartitionBy names the columns whose values make hive folders.
	// It also takes year(COLUMN), month(COLUMN) and day(COLUMN), of a date or timestamp.
	// With either, or with Release, the destination is a folder: a dataset.
	MaxFileBytes int64
	PartitionBy  []string
	// ForcePartitions accepts a partitioning that makes thousands of tiny files.
	ForcePartitions bool
	// Release puts a dataset in a new folder of this name below the destination, and makes it the latest.
	// Keep, if not 0, then removes all but that many of the newest releases.
	Release string
	Keep    int
	// Recut chooses the files and sizes afresh, where a release would keep those of the one before.
	Recut bool
	// AcceptSchemaChange publishes a release that would otherwise stop with [ErrSchemaChanged].
	AcceptSchemaChange bool

	// These describe the data, in the files and the manifest. One that is nil has the value that an earlier release
	// was given, or else the input's. One that is empty clears that. License is an SPDX identifier, a URL or free text.
	Title, Description, License, Attribution *string

	// Memory bounds the conversion's memory; 0 is [DefaultMemory]. Rows beyond it go to TempDir.
	// Only with a bound of its own does a conversion ever force a garbage collection.
	// For the bound to hold for a whole process, the garbage collector must be told too: see [HeapLimit].
	Memory int64
	// Threads is how many cores to use; 0 is all. It has no effect on the output.
	Threads int
	// TempDir is where scratch files go; "" is the system's choice.
	TempDir string
	// Progress is called as work is done, from any goroutine but never from two at once.
	Progress func(Progress) `json:"-"`
	// Cluster, if set, does the work, and needs a dataset to write. Memory, Threads and TempDir are then those of
	// each task, and the default for Memory is 1 GiB.
	Cluster *Cluster `json:"-"`

	onBadRow func(*source.BadRow) error // that of [ReadOptions]
}

// MinPageRows is the least Options.PageRows. Below it, the page index would cost a query more than it spares.
const MinPageRows = 100

// Progress tells how far a stage has come.
type Progress struct {
	// Stage is "reading" or "writing".
	Stage string
	// Fraction runs from 0 to 1, or is -1 if the size of the input is not known.
	Fraction float64
}

// Check reports options that make no sense, whatever the input.
func (o *Options) Check() error {
	switch {
	case len(o.Tables) > 0:
		return errors.New("Options.Tables is for RunCatalog; Run takes Options.PostGIS.Table")
	case o.Compression != "" && !slices.Contains(parquetio.Compressions(), o.Compression):
		return suggest.NotFound("compression", "Options.Compression", o.Compression, parquetio.Compressions())
	case !slices.Contains([]string{"", "1.1", "1.1.0", "2.0", "2.0.0"}, o.Version):
		return fmt.Errorf("Options.Version is 1.1 or 2.0, not %q", o.Version)
	case o.Portable && strings.HasPrefix(o.Version, "2"):
		return errors.New("give either Options.Portable or Options.Version 2.0, which not every common reader opens")
	case o.Threads < 0 || o.RowGroupRows < 0 || o.RowGroupBytes < 0 || o.MaxFileBytes < 0:
		return errors.New("Options.Threads, Options.RowGroupRows, " +
			"Options.RowGroupBytes and Options.MaxFileBytes cannot be negative")
	case o.PageRows != 0 && o.PageRows < MinPageRows:
		return fmt.Errorf("Options.PageRows must be at least %d, not %d", MinPageRows, o.PageRows)
	case o.Memory != 0 && o.Memory < MinMemory:
		return fmt.Errorf("Options.Memory must be at least %s", humanize.IBytes(MinMemory))
	case o.Recut && o.Release == "":
		return errors.New("Options.Recut goes with Options.Release; any other dataset is cut afresh anyway")
	case o.Cluster != nil && o.MaxFileBytes == 0 && len(o.PartitionBy) == 0:
		return errors.New("Options.Cluster needs Options.MaxFileBytes or Options.PartitionBy, " +
			"since each file is written by one task")
	case o.MaxRejects != nil && o.Rejects == "":
		return errors.New("Options.MaxRejects goes with Options.Rejects")
	case o.MaxRejects != nil && !(o.MaxRejects.Rows >= 0 && o.MaxRejects.Percent >= 0 && o.MaxRejects.Percent <= 100):
		return errors.New("Options.MaxRejects is a number of rows, or from 0% to 100%")
	case o.Input.Z != "" && o.Input.Geometry != "":
		return errors.New("Options.Input.Z goes with Options.Input.X and Options.Input.Y")
	case o.Input.X+o.Input.Y != "" && o.Input.Geometry != "":
		return errors.New("give either Options.Input.Geometry or Options.Input.X and Options.Input.Y")
	}
	if err := shape.CheckOptions(o.Input); err != nil {
		return err
	}
	return cmp.Or(o.PostGIS.Check(), o.checkTexts(), dataset.Options{Release: o.Release, Keep: o.Keep}.Check())
}

// job is one conversion's options, and what it has to tell the user.
type job struct {
	Options
	began         time.Time
	catalog       *catalogJob    // nil unless the job is part of one
	unlisted      *unlistedFiles // nil unless it is a survey of every layer
	destination   string
	spell         func(message string) string // words those that are stored
	notes         []string
	memory        budget
	collect       func() // forces a garbage collection; nil unless the caller set a bound
	readsDatabase bool
	givenThreads  int
	isTask        bool  // of a cluster
	aids          *aids // nil until they are read
	verifier      *verifier
	partitioner   partitioner
	earlier       *earlierRelease    // nil unless this is a release that follows another
	collection    dataset.Collection // what the manifest is to say
	lookups       lookups
}

func newJob(ctx context.Context, destination string, options Options) *job {
	collect, givenThreads := runtime.GC, options.Threads
	if options.Memory == 0 && options.Cluster != nil {
		options.Memory = taskMemory
	} else if options.Memory == 0 {
		options.Memory, collect = DefaultMemory(), nil
	}
	memory := budget(options.Memory - programMemory)
	options.Threads = min(parallel.Threads(options.Threads), memory.threads())
	if options.Progress == nil {
		options.Progress = func(Progress) {}
	}
	j := &job{Options: options, destination: destination, memory: memory, collect: collect, spell: option.Speller(ctx)}
	j.began, j.givenThreads = time.Now(), givenThreads
	if options.Verify {
		j.verifier = &verifier{seed: maphash.MakeSeed(), threads: options.Threads}
	}
	return j
}

func (j *job) isDataset() bool {
	return j.catalog != nil || j.isTask || j.MaxFileBytes > 0 || len(j.PartitionBy) > 0 || j.Release != ""
}

func (j *job) note(format string, args ...any) {
	j.notes = append(j.notes, j.spell(suggest.Line(fmt.Sprintf(format, args...))))
}
