package inspect

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/store"
)

// Layout is what a reader can learn from a footer about where a file's rows lie.
type Layout struct {
	Groups      []Group
	FooterBytes int64
	Columns     []Column
	// PageIndex is that of the groups, or of a sample of them if they are many. It is nil unless it was read.
	PageIndex []IndexedGroup

	parts []part // the files that were added
	// cells counts those of the added files' PageIndex, which has been halved so many times.
	cells, thinning int
}

// part is one file's share of a layout.
type part struct {
	groups      int
	footerBytes int64
}

// Column is a root column, with its size over all row groups.
type Column struct {
	Name              string `json:"name"`
	Type              string `json:"type"`
	Bytes             int64  `json:"bytes"`
	UncompressedBytes int64  `json:"uncompressed_bytes"`
}

// Group is a row group. Its box is geo.Everywhere if the file has no statistics for it.
type Group struct {
	Box         geo.Box
	Rows, Bytes int64
}

// Cost is what a reader fetches for one window: every column of the row groups that it meets, and the footer.
type Cost struct {
	RowGroups int   `json:"row_groups"`
	Bytes     int64 `json:"bytes"`
	// PagedBytes is what a reader fetches that uses the page index: the footer, the indexes of those groups,
	// and the pages and dictionaries that it then needs. It is 0 if no group is known to have several pages.
	PagedBytes int64 `json:"bytes_with_page_index,omitempty"`
}

// Query returns the cost of a window, which may cross the antimeridian.
func (l Layout) Query(window geo.Box) Cost {
	cost := l.wholeGroups(window)
	cost.PagedBytes = l.withPages(cost.Bytes, window)
	return cost
}

func (l Layout) wholeGroups(window geo.Box) Cost {
	cost := Cost{Bytes: l.FooterBytes}
	for i := range l.Groups {
		if g := &l.Groups[i]; g.Box.Meets(window) {
			cost.RowGroups++
			cost.Bytes += g.Bytes
		}
	}
	return cost
}

// ReadLayout reads the layout of a file from its footer.
func ReadLayout(ctx context.Context, location string) (Layout, error) {
	return readLayout(ctx, location, LayoutOf)
}

// ReadPagedLayout reads the layout of a file from its footer and its page index, if it has one.
func ReadPagedLayout(ctx context.Context, location string) (Layout, error) {
	return readLayout(ctx, location, PagedLayoutOf)
}

func readLayout(ctx context.Context, location string, read func(io.ReaderAt, int64) (Layout, error)) (Layout, error) {
	file, err := store.Open(ctx, location)
	if err != nil {
		return Layout{}, err
	}
	defer file.Close()
	layout, err := read(file, file.Size())
	if err != nil {
		return Layout{}, fmt.Errorf("%s: %w", store.Display(location), err)
	}
	return layout, nil
}

// LayoutOf is [ReadLayout] for a file that is open.
func LayoutOf(file io.ReaderAt, size int64) (Layout, error) {
	f, err := fromFooter(file, size)
	if err != nil {
		return Layout{}, err
	}
	return f.layout, nil
}

// PagedLayoutOf is [ReadPagedLayout] for a file that is open.
func PagedLayoutOf(file io.ReaderAt, size int64) (Layout, error) {
	f, err := fromFooter(file, size)
	if err != nil {
		return Layout{}, err
	}
	return f.withPageIndex(geo.Everywhere(), 1)
}

func fromFooter(data io.ReaderAt, size int64) (*file, error) {
	footer, err := parquetio.ReadFooter(data, size)
	if err != nil {
		return nil, err
	}
	if _, err := footer.Geo(); err != nil {
		return nil, err
	}
	return newFile(data, footer, SampleNever), nil
}

func layoutOf(footer *parquetio.Footer, column string, covering *geo.Covering) Layout {
	layout := Layout{FooterBytes: footer.Size, Columns: columnsOf(footer)}
	for i, box := range footer.GroupBoxes(column, covering) {
		layout.Groups = append(layout.Groups, Group{box, footer.Groups[i].Rows, footer.Groups[i].Bytes})
	}
	return layout
}

func columnsOf(footer *parquetio.Footer) []Column {
	columns := make([]Column, len(footer.Fields))
	for i, field := range footer.Fields {
		columns[i] = Column{Name: field.Name, Type: parquetio.TypeName(field.Nodes)}
	}
	for group := range footer.Groups {
		field := 0
		for leaf, chunk := range footer.Chunks(group) {
			if leaf == footer.Fields[field].EndLeaf {
				field++
			}
			columns[field].Bytes += chunk.Bytes
			columns[field].UncompressedBytes += chunk.UncompressedBytes
		}
	}
	return columns
}

// extent returns the box around the groups that have statistics.
func (l Layout) extent() geo.Box {
	extent := geo.EmptyBox()
	for _, g := range l.Groups {
		if bounded(g.Box) {
			extent = extent.Union(g.Box)
		}
	}
	return extent
}

// blindGroups counts the groups that have no statistics, and so are fetched by every query.
func (l Layout) blindGroups() (n int) {
	for _, g := range l.Groups {
		if g.Rows > 0 && !g.Box.IsEmpty() && !bounded(g.Box) {
			n++
		}
	}
	return n
}

// Rows returns the number of rows in all groups.
func (l Layout) Rows() (rows int64) {
	for _, g := range l.Groups {
		rows += g.Rows
	}
	return rows
}

// bytes is what a query fetches that meets every group.
func (l Layout) bytes() int64 {
	bytes := l.FooterBytes
	for _, g := range l.Groups {
		bytes += g.Bytes
	}
	return bytes
}

// Add takes in another file with the same columns. A query on all the files fetches every footer.
func (l *Layout) Add(file Layout) {
	l.addPageIndex(file.PageIndex)
	l.Groups = append(l.Groups, file.Groups...)
	l.FooterBytes += file.FooterBytes
	l.parts = append(l.parts, part{len(file.Groups), file.FooterBytes})
	for i := range min(len(l.Columns), len(file.Columns)) {
		l.Columns[i].Bytes += file.Columns[i].Bytes
		l.Columns[i].UncompressedBytes += file.Columns[i].UncompressedBytes
	}
	if l.Columns == nil {
		l.Columns = slices.Clone(file.Columns)
	}
}
