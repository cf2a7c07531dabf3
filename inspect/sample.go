package inspect

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

const (
	// sampleBoxes is about how many boxes stand for the data.
	sampleBoxes = 1 << 15
	// sampleBytes bounds what is decoded to find them.
	sampleBytes = 512 << 20
)

// sample is what reading rows has shown. The zero value has read none.
type sample struct {
	boxes     []geo.Box
	groups    []int // those read, in ascending order
	rows, bad int64
	extent    geo.Extent
}

// sampleIfAsked notes rows that cannot be read in the report. The file is that part of all the data, from 0 to 1.
func (f *file) sampleIfAsked(ctx context.Context, when Sampling, part float64, report *Report) (sample, error) {
	if when == SampleNever || when == SampleIfNeeded && f.layout.blindGroups() == 0 {
		return sample{}, nil
	}
	rows, err := f.sample(ctx, part)
	if err != nil {
		report.note("its rows cannot be read: %v", err)
	}
	return rows, context.Cause(ctx)
}

// sample reads row groups spread evenly through the file, or the head of one that is too large.
// It reads the covering if there is one, since that is much smaller than the geometry.
func (f *file) sample(ctx context.Context, part float64) (sample, error) {
	field, next := f.boxReader()
	if next == nil || f.layout.Rows() <= 0 {
		return sample{}, nil
	}
	share := min(part*sampleBytes/float64(max(f.layout.Columns[field].UncompressedBytes, 1)), 1)
	s, limit := sample{extent: geo.EmptyExtent()}, int64(share*float64(f.layout.Rows()))+1
	count := max(int(share*float64(len(f.layout.Groups))), 1)
	for i := range count {
		s.groups = append(s.groups, (2*i+1)*len(f.layout.Groups)/(2*count))
	}
	odds := part * sampleBoxes / float64(f.layout.Rows())
	if f.layout.blindGroups() > 0 { // nothing will stand in for the groups that are not read
		odds /= share
	}
	reader, err := parquetio.NewReader(f.data, f.footer, parquetio.Scan{Fields: []int{field}, Groups: s.groups, MaxPageSize: 2 * sampleBytes})
	if err != nil {
		return sample{}, err
	}
	defer reader.Close()
	random, read := rand.New(rand.NewPCG(1, 1)), 0
	for s.rows < limit && ctx.Err() == nil {
		span, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return sample{}, err
		}
		for range span.Rows {
			extent, err := next(span)
			if err != nil {
				s.bad++
			} else if s.extent.Add(extent); random.Float64() < odds && bounded(extent.Box) {
				s.boxes = append(s.boxes, extent.Box)
			}
		}
		s.rows += int64(span.Rows)
		read, _ = slices.BinarySearch(s.groups, span.Group+1)
		span.Release()
	}
	s.groups = s.groups[:read]
	return s, nil
}

// boxReader returns the field to scan, and a function that measures its next row. That is nil if there is no geometry.
func (f *file) boxReader() (field int, next func(*parquetio.Span) (*geo.Extent, error)) {
	if field, leaves, ok := f.flatCovering(); ok {
		extent := geo.EmptyExtent()
		return field, func(span *parquetio.Span) (*geo.Extent, error) {
			corner := func(i int) float64 { return parquetio.Float(span.Leaves[leaves[i]].Next()) }
			extent.Box = geo.Box{XMin: corner(0), YMin: corner(1), XMax: corner(2), YMax: corner(3)}.Unwrapped()
			if !bounded(extent.Box) {
				extent.Box = geo.EmptyBox()
			}
			return &extent, nil
		}
	}
	if f.field < 0 {
		return -1, nil
	}
	var built, mended []byte
	walker, null := geo.Walker{}, geo.EmptyExtent()
	if g := f.geometry; g != nil {
		walker.Spherical, walker.Oriented = g.Edges() != "", g.Metadata.CounterClockwise()
	}
	return f.field, func(span *parquetio.Span) (_ *geo.Extent, err error) {
		var wkb []byte
		if f.geometry != nil {
			wkb, err = f.geometry.Next(span, &built)
		} else {
			wkb = span.Leaves[f.footer.Fields[f.field].FirstLeaf].Next()
		}
		if wkb == nil || err != nil {
			return &null, err
		}
		_, _, err = walker.WalkAny(wkb, &mended)
		return &walker.Extent, err
	}
}

// flatCovering finds a covering that is four leaves of one field, with one value a row.
func (f *file) flatCovering() (field int, leaves [4]int, ok bool) {
	if f.covering == nil {
		return -1, leaves, false
	}
	leaves, _ = f.footer.CoveringLeaves(f.covering)
	field = slices.IndexFunc(f.footer.Fields, func(c parquetio.Field) bool {
		return c.FirstLeaf <= slices.Min(leaves[:]) && slices.Max(leaves[:]) < c.EndLeaf
	})
	for i, leaf := range leaves {
		if f.footer.Leaves[leaf].MaxRepetition > 0 || slices.Contains(leaves[:i], leaf) {
			return -1, leaves, false
		}
	}
	return field, leaves, field >= 0
}

// complete returns the sample's boxes, and for each group that was not read its share of points spread evenly over its box.
func (s sample) complete(layout Layout) []geo.Box {
	boxes, random, rows := s.boxes, rand.New(rand.NewPCG(2, 2)), 0.0
	for _, g := range layout.Groups {
		rows += float64(g.Rows)
	}
	due, odds := 0.0, min(sampleBoxes/rows, 1)
	for i, g := range layout.Groups {
		if _, read := slices.BinarySearch(s.groups, i); read || !bounded(g.Box) {
			continue
		}
		for due += odds * float64(g.Rows); due >= 1; due-- {
			x := g.Box.XMin + random.Float64()*(g.Box.XMax-g.Box.XMin)
			y := g.Box.YMin + random.Float64()*(g.Box.YMax-g.Box.YMin)
			boxes = append(boxes, geo.Box{XMin: x, YMin: y, XMax: x, YMax: y})
		}
	}
	return boxes
}

// learn fills in what the footer left out.
func (r *Report) learn(s sample) {
	if r.SampledRows = s.rows; s.rows == 0 {
		return
	}
	if s.bad > 0 {
		r.note("%s of the %s rows read hold no valid geometry; geoparq validate tells which", comma(s.bad), comma(s.rows))
	}
	learned := false
	if r.BBox == nil && !s.extent.Box.IsEmpty() {
		r.BBox, learned = corners(s.extent.Box), true
	}
	if len(r.GeometryTypes) == 0 && s.extent.Types != 0 {
		r.GeometryTypes, learned = s.extent.Types.Names(), true
	}
	if learned && s.rows < r.Rows {
		r.note("where the footer gives no extent or geometry types, they are those of %s of the rows", comma(s.rows))
	}
}
