package decode

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/parallel"
)

// ChunkSize is about how much input a source should put in one chunk:
// enough to make the hand-over cheap, and little enough to stay in a core's cache.
const ChunkSize = 512 << 10

// Feed takes the rows of one input to the next stage.
type Feed struct {
	source.Options
	// Threads is how many chunks are decoded at once. It is at least 1.
	Threads int
	// TempDir is where scratch files go; "" is the system's choice.
	TempDir string
	// MaxRowSize is the size of the largest row or record that the memory bound allows.
	MaxRowSize int
	// AllowsM says that the output is GeoParquet 2.0, and so can hold M values, whatever the schema declares.
	AllowsM bool
	// Input numbers the input among those that are merged. Alone says that there are no others.
	Input int
	Alone bool

	// Accept is called with each batch, in the input's order. The function that it
	// returns is called next, beside other work; after that the batch is reused.
	Accept func(geo.Batch) (finish func(), err error)
	// MakeRoom, if set, is called before a huge chunk is decoded, with the memory that this will take. Nothing else runs meanwhile.
	MakeRoom func(size int64) error
	// Reject is called with each bad row, in the input's order. If it is nil, a bad row is an error.
	Reject func(*source.BadRow) error
	// Note tells the user of something that was done to the input, or that it lacks.
	Note func(format string, args ...any)
	// Overridden, if set, is told from any goroutine of each CRS that Options.CRS replaces.
	Overridden func(declared crs.CRS)
	// Progress tells how much of the input has been read, in any unit.
	Progress func(done, total int64)

	names        []string
	awaitEarlier func() error
}

// hugeSize is the most input that is in flight at once, unless one chunk is larger.
func (f *Feed) hugeSize() int64 { return int64(max(f.MaxRowSize/4, 1)) }

// Expect clears the memory for a chunk of a size, if that is huge. [Run] calls it for each
// chunk, and a next function that learns of a huge one should, before it takes the memory for it.
func (f *Feed) Expect(size int) error {
	if int64(size) < f.hugeSize() || f.MakeRoom == nil || f.awaitEarlier == nil {
		return nil
	}
	if err := f.awaitEarlier(); err != nil {
		return err
	}
	defer runtime.GC() // the last huge chunk must be gone before this one is copied
	return f.MakeRoom(5 * int64(size))
}

// Names returns the names of all the input's columns, as [Feed.UniqueNames] gave them.
func (f *Feed) Names() []string { return f.names }

// Sized is a chunk of input. Its size in bytes, which need not be exact, lets [Run] bound its memory.
type Sized interface{ Size() int }

// Run decodes chunks of input in parallel, and passes their rows on in order.
//
// next returns the next chunk or io.EOF; calls to it never overlap. newDecoder is
// called once for each worker, never for two at a time, and the decoder turns one chunk at a time into rows.
// geometries describes the geometry columns, the primary one first. Run fills in their extents,
// and notes what was mended in them.
func Run[Chunk Sized](ctx context.Context, feed *Feed, geometries []*geo.Geometry, next func() (Chunk, error), newDecoder func() func(Chunk, *Rows) error) error {
	if feed.Alone && feed.names != nil { // a mistyped name need not wait for the last row
		if err := feed.CheckNames(append(slices.Clip(feed.names), geo.FreeName("geometry", feed.names))); err != nil {
			return err
		}
	}
	if feed.BBox != nil {
		if err := geo.CheckWindow(*feed.BBox, geometries[0].CRS); err != nil {
			return err
		}
	}
	for _, g := range geometries {
		g.Extent = geo.EmptyExtent()
	}
	mended := make([]mendCounts, len(geometries))
	limit := feed.hugeSize()
	inFlight := semaphore.NewWeighted(limit)
	feed.awaitEarlier = func() error {
		err := inFlight.Acquire(ctx, limit)
		if err == nil {
			inFlight.Release(limit)
		}
		return err
	}
	admit := func() (Chunk, error) {
		chunk, err := next()
		if err != nil {
			return chunk, err
		}
		if err := feed.Expect(chunk.Size()); err != nil {
			return chunk, err
		}
		return chunk, inFlight.Acquire(ctx, min(int64(chunk.Size()), limit))
	}
	err := parallel.Ordered(ctx, feed.Threads, admit, func() func(Chunk, *parallel.Turn) error {
		rows, decode := newRows(feed, geometries), newDecoder()
		rows.reset()
		return func(chunk Chunk, turn *parallel.Turn) error {
			defer inFlight.Release(min(int64(chunk.Size()), limit))
			defer rows.reset()
			if err := decode(chunk, rows); err != nil {
				return err
			}
			if int64(len(rows.data)) >= limit {
				runtime.GC() // the chunk must be gone before the rows are copied
			}
			var finish func()
			err := turn.Do(func() (err error) {
				for _, bad := range rows.bad {
					if err := feed.Reject(bad); err != nil {
						return err
					}
				}
				for i, g := range geometries {
					g.Extent.Add(&rows.geometries[i].kept)
					mended[i].add(&rows.geometries[i].mended)
				}
				finish, err = feed.Accept(rows.data[:rows.start])
				return err
			})
			if err == nil {
				finish()
			}
			return err
		}
	})
	if err == nil {
		feed.noteMends(geometries, mended)
	}
	return err
}

// UniqueNames returns the names with empty and repeated ones replaced, and notes each change.
// Names that differ only in letter case count as repeated, as they do in SQL.
func (f *Feed) UniqueNames(names []string) []string {
	taken, seen := make(map[string]bool, len(names)), make(map[string]int, len(names))
	for _, name := range names {
		taken[strings.ToLower(name)] = true
	}
	unique := make([]string, len(names))
	for i, name := range names {
		key := strings.ToLower(name)
		seen[key]++
		if unique[i] = name; name != "" && seen[key] == 1 {
			continue
		}
		n := seen[key]
		if name == "" {
			name, n = "column", i+1
		}
		for ; unique[i] == names[i] || taken[strings.ToLower(unique[i])]; n++ {
			unique[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[strings.ToLower(unique[i])] = true
		f.Note("column %d, named %q, is now %q", i+1, names[i], unique[i])
	}
	f.names = append(f.names, unique...)
	return unique
}
