// Package shapefile reads ESRI shapefiles: the .shp, and any .shx, .dbf, .prj and .cpg beside it.
//
// Records go straight from their bytes to WKB and cells. The go-shp reader is not used because
// it misreads a PointZ that has no M, ignores deletion flags and read errors, and builds an object for each row.
package shapefile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/parallel"
)

const (
	fileCode       = "\x00\x00\x27\x0a"
	fileHeaderSize = 100
)

var siblings = []string{".shx", ".dbf", ".prj", ".cpg"}

// Format returns the shapefile format.
func Format() decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name:       "shapefile",
			Extensions: []string{".shp"},
			Siblings:   siblings,
			Recognise:  recognise,
		},
		Read:   read,
		Splits: true,
	}
}

func recognise(head []byte) bool { return bytes.HasPrefix(head, []byte(fileCode)) }

// layer is the files of one shapefile.
type layer struct {
	feed     *decode.Feed
	shp, shx *part     // shx may be nil
	table    *dbfTable // nil without a .dbf
	kind     shapeType
	length   int64 // of the .shp, by its header
	measured bool  // some vertex has a real M
	// searchedInPart says that only the first records were searched for one.
	searchedInPart bool

	split            decode.Split
	leftToFirstSplit bool // the layer cannot be divided, and this is another
}

func read(ctx context.Context, file *locate.File, feed *decode.Feed) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	file = file.WithSiblings(ctx, siblings...)
	l := &layer{feed: feed}
	defer l.close()
	if err := l.open(ctx, file); err != nil {
		return err
	}
	system, err := feed.ChooseCRS(func() (crs.CRS, error) { return declaredCRS(ctx, file) })
	if err != nil {
		return err
	}
	isDivisible := l.shx != nil && (!l.kind.mayHaveM() || feed.DropM) // whether it has M is for all records to say
	if isDivisible {
		l.split = feed.Split
	} else if feed.Split.Index > 0 {
		l.leftToFirstSplit = true
	}
	if l.kind.mayHaveM() && !feed.DropM && !l.leftToFirstSplit {
		if l.measured, err = l.findMeasure(ctx); err != nil {
			return err
		}
	}
	// The order of a face's vertices tells its outside from its inside, so multipatches keep theirs.
	geometry := &geo.Geometry{CRS: system, CounterClockwise: l.kind != multiPatch, DeclaresM: l.measured}
	feed.AddGeometry(geometry)
	plan, err := l.newPlanner(ctx, l.table)
	if err != nil {
		return err
	}
	fill := func(c *chunk) error {
		feed.Progress(min(plan.bytes, l.shp.size), l.shp.size)
		return plan.fill(ctx, c)
	}
	return decode.Run(ctx, feed, fill, func() func(*chunk, *decode.Rows) error {
		return newDecoder(l, geometry.CounterClockwise).decode
	})
}

func (l *layer) open(ctx context.Context, file *locate.File) (err error) {
	if l.shp, err = openPart(ctx, file, ".shp", l.feed.TempDir); err != nil {
		return err
	}
	var header [fileHeaderSize]byte
	if err := l.shp.read(ctx, header[:], 0); err != nil {
		return err
	}
	if !recognise(header[:]) {
		return errors.New("it is not a shapefile: it does not start with the file code 9994")
	}
	if l.kind, l.length = shapeType(le.Uint32(header[32:])), words(header[24:]); !l.kind.known() {
		return fmt.Errorf("its header gives the unknown shape type %d", l.kind)
	}
	if l.shx, err = openSibling(ctx, file, ".shx", l.feed.TempDir); err != nil {
		return err
	}
	dbf, err := openSibling(ctx, file, ".dbf", l.feed.TempDir)
	if err != nil {
		return err
	}
	if dbf == nil {
		l.feed.Note("there is no .dbf beside it, so only the geometry is read")
		return nil
	}
	l.table = &dbfTable{part: dbf}
	return l.table.readHeader(ctx, file, l.feed)
}

func (l *layer) close() {
	l.shp.close()
	l.shx.close()
	if l.table != nil {
		l.table.close()
	}
}

func declaredCRS(ctx context.Context, file *locate.File) (crs.CRS, error) {
	text, err := siblingText(ctx, file, ".prj")
	if err != nil {
		return crs.CRS{}, err
	}
	system, err := crs.Parse(text)
	if err != nil {
		return system, fmt.Errorf("its .prj: %w", err)
	}
	return system, nil
}

// findMeasure reads ahead to the first real M. Many writers give every Z shape an M block full of "no data".
func (l *layer) findMeasure(ctx context.Context) (bool, error) {
	plan, err := l.newPlanner(ctx, nil)
	if err = cmp.Or(err, l.feed.Expect(int(min(l.shp.size, 4*decode.ChunkSize)))); err != nil {
		return false, err
	}
	errFound := errors.New("found a measure")
	search := func(c *chunk, _ *parallel.Turn) error {
		defer c.Release()
		if err := c.load(); err != nil {
			return err
		}
		var s shape
		for _, r := range c.records {
			if r.fault == nil && s.parse(c.content(r)) == nil && s.hasMeasure() {
				return errFound
			}
		}
		return nil
	}
	next := func() (*chunk, error) {
		if l.searchedInPart = l.feed.Limit > 0 && plan.records >= l.feed.Limit; l.searchedInPart {
			return nil, io.EOF
		}
		c := new(chunk)
		return c, plan.fill(ctx, c)
	}
	err = parallel.Ordered(ctx, l.feed.Threads, next, func() func(*chunk, *parallel.Turn) error { return search })
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}
