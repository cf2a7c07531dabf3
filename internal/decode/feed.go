// Package decode is what an input format needs to turn its bytes into rows, on every core.
//
// A format declares its columns in a [Feed], and calls [Run] with one function that cuts its input into chunks
// and one that turns a chunk into [Rows]. What becomes of the rows is the business of a [Stage].
package decode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/where"
)

// MaxColumns is the most columns that a text or FlatGeobuf input may have.
const MaxColumns = 20_000

// Format is an input format.
type Format struct {
	locate.Kind
	// Read sends the rows of a file to the feed.
	Read func(ctx context.Context, file *locate.File, feed *Feed) error
	// Part, if set, tells what is known of a file without opening it, or nil.
	Part func(file *locate.File) *Part
	// Splits says that Read heeds Feed.Split, for a file that is seekable.
	Splits bool
}

// Part is a file of a dataset whose files all have the same columns.
type Part struct {
	Dataset *dataset.Manifest
	// Columns are those in which all its rows have the same cell, and Cells holds that of each.
	Columns []geo.Column
	Cells   []geo.Cells
}

// Settings are what the user says about reading the bytes. See source.Options.
type Settings struct {
	Layer, Encoding, Delimiter string
	Header                     []string
	geomcolumn.Named
	CRS                 *crs.CRS
	NoQuotes, Linearize bool
	// Nulls and Decimal matter to a format only where it makes points of columns.
	Nulls   celltext.Nulls
	Decimal byte
	// NeedsCRS says that the CRS must be declared before the first row, and not be settled after the last.
	NeedsCRS bool
	// OneOfMany says that the input is one of many tables. It may then lack the columns in Named.
	OneOfMany bool
	// MayBePlain says that it need not have a geometry.
	MayBePlain bool
}

// Hints let a format skip work. One that ignores them is slower, and no less right.
type Hints struct {
	// BBox, if not nil, is a window in the input's own CRS that each row's box must meet.
	// A format that applies it exactly may clear it. To skip work, see [Stage.Windows].
	BBox *geo.Box
	// Where, if not nil, is the condition that each row must meet.
	Where *where.Binder
	// DropM says that M values are not needed.
	DropM bool
	// Alone says that no column is needed merely to complete one from elsewhere.
	Alone bool
}

// Feed takes the rows of one input.
type Feed struct {
	Settings
	Hints
	Limits
	Stage

	// Schema describes the cells of the rows. The format fills it in before [Run], and may amend it afterwards.
	Schema geo.Schema
	// Number goes into the header of each row.
	Number int
	// CollectsBadRows says that a bad row goes to the stage, and is no error.
	CollectsBadRows bool
	// Final is set by a format that will amend neither the names, the types nor the CRS of the columns in Schema.
	Final bool
	// Limit, if not 0, is how many more rows are wanted. Chunks are then decoded one at a time.
	Limit int64
	// Stopped says that [Run] has reached the limit, and left the rest of the input unread.
	Stopped bool
	// Split says which of the input's rows are read.
	Split Split
	// Tallies is filled in by [Run].
	Tallies Tallies

	columns sync.Mutex // guards Schema.Columns during Run
	names   []string
	taken   map[string]bool // the names in lower case
	flight  *flight
}

// Stage is what follows the decoding of one input.
type Stage interface {
	// Wants reports whether the column of this name, which is not the primary geometry, is needed. It is a hint.
	Wants(name string) bool
	// Keeps reports whether such a column is also to be written, and is not only needed by Hints.Where.
	Keeps(name string) bool
	// WantedType returns the type that the column is to get, or 0. It is a hint.
	WantedType(name string) geo.Type
	// Windows returns boxes that may wrap, of which every needed row meets one, or nil. It is a hint,
	// for geometries that are stored in the given CRS, and must be asked for before [Run].
	Windows(stored crs.CRS) ([]geo.Box, error)
	// PassedOver takes in the extent of rows that were skipped because of those windows.
	PassedOver(extent geo.Box)
	// Note tells the user of something that was done to the input, or that it lacks.
	Note(format string, args ...any)
	// Progress tells how much of the input has been read, in any unit.
	Progress(done, total int64)
	// Overridden is told, from any goroutine, of each CRS that Settings.CRS replaces.
	Overridden(declared crs.CRS)

	// The rest is for [Run].

	// Begin is called once the schema is declared.
	Begin() error
	// NewWorker returns the stage's part in one decoding worker.
	NewWorker() Worker
	// AwaitTurn returns when the input may take more than a little memory.
	AwaitTurn() error
	// MakeRoom frees the memory that a huge chunk will take. It follows AwaitTurn, and nothing else runs meanwhile.
	MakeRoom(size int64) error
	// Accept takes the rows of each chunk and their number, in the input's order.
	// The function that it returns is called next, beside other work; after that the batch is reused.
	Accept(batch geo.Batch, rows int, bad []*source.BadRow) (finish func(), err error)
}

// Worker sees each row as soon as it is decoded.
type Worker interface {
	// Shape may change the row at hand, and reports whether it is kept. An error makes it a bad row.
	Shape(*Rows) (keep bool, err error)
	// Close says that no row follows. Calls to it may overlap with other workers'.
	Close()
}

// AddColumn declares one more column, also while rows are being decoded, and returns its index.
func (f *Feed) AddColumn(c geo.Column) int {
	f.columns.Lock()
	defer f.columns.Unlock()
	f.Schema.Columns = append(f.Schema.Columns, c)
	return len(f.Schema.Columns) - 1
}

// AddGeometry declares the primary geometry as the next column, under a name that no other has.
func (f *Feed) AddGeometry(g *geo.Geometry) {
	f.Schema.Primary = f.AddColumn(geo.Column{Name: geo.FreeName("geometry", f.names), Type: geo.WKB, Geometry: g})
}

// FitNamed forgets the geometry that the user names, if the input is one of many tables and has no such columns.
func (f *Feed) FitNamed(columns []string) {
	if !f.OneOfMany {
		return
	}
	lacks := func(name string) bool {
		isIt := func(column string) bool { return strings.EqualFold(column, name) }
		return name != "" && !slices.ContainsFunc(columns, isIt)
	}
	if lacks(f.Geometry) || lacks(f.X) || lacks(f.Y) {
		f.Named = geomcolumn.Named{}
	}
	if lacks(f.Z) {
		f.Z = ""
	}
}

// TakesAsPlain reports whether an error of [geomcolumn.Find] only makes the input a plain table.
func (f *Feed) TakesAsPlain(err error) bool {
	return f.MayBePlain && errors.Is(err, geomcolumn.ErrNoGeometry)
}

// HasFixedTypes reports whether no row has a say in the type of a column that has been declared.
func (f *Feed) HasFixedTypes() bool {
	return !slices.ContainsFunc(f.Schema.Columns, func(c geo.Column) bool { return c.Fits != 0 })
}

// ColumnsFrom returns the columns that have been declared so far, from an index on.
func (f *Feed) ColumnsFrom(first int) []geo.Column {
	f.columns.Lock()
	defer f.columns.Unlock()
	return slices.Clip(f.Schema.Columns[first:])
}

// Names returns the names of all the input's columns, wanted or not, as [Feed.UniqueNames] gave them.
func (f *Feed) Names() []string { return f.names }

// UniqueNames returns the names with empty and repeated ones replaced, and notes each change. It remembers those
// of earlier calls. Names that differ only in letter case count as repeated, as they do in SQL.
func (f *Feed) UniqueNames(names ...string) []string {
	if f.taken == nil {
		f.taken = make(map[string]bool, len(names))
	}
	first := len(f.names)
	var clashes []int
	for i, name := range names { // those that can stay as they are come first
		if name == "" || f.taken[strings.ToLower(name)] {
			clashes = append(clashes, i)
		}
		f.taken[strings.ToLower(name)] = true
	}
	f.names = append(f.names, names...)
	lastNumber := map[string]int{}
	for _, i := range clashes {
		stem, number := names[i], max(lastNumber[strings.ToLower(names[i])]+1, 2)
		if stem == "" {
			stem, number = "column", first+i+1
		}
		for f.taken[strings.ToLower(fmt.Sprint(stem, "_", number))] {
			number++
		}
		unique := fmt.Sprint(stem, "_", number)
		lastNumber[strings.ToLower(names[i])] = number
		f.taken[strings.ToLower(unique)] = true
		f.names[first+i] = unique
		f.Note("column %d, named %q, is now %q", first+i+1, names[i], unique)
	}
	return slices.Clip(f.names[first:])
}
