// Package formattest runs an input format by itself, and shows its rows as text, for the formats' tests.
package formattest

import (
	"context"
	"fmt"
	"strings"

	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// Null is how [Table.Text] shows a null.
const Null = "<null>"

// Table is what a format read.
type Table struct {
	geo.Schema
	Rows     []geo.Row
	Notes    []string
	Rejected []*source.BadRow
}

// Feed returns a feed that fills the table. Bad rows are errors unless collectRejects is set.
func (t *Table) Feed(options source.Options, collectRejects bool) *decode.Feed {
	feed := &decode.Feed{
		Options: options, Threads: 2, MaxRowSize: geo.MaxRowSize,
		Note:     func(format string, args ...any) { t.Notes = append(t.Notes, fmt.Sprintf(format, args...)) },
		Progress: func(int64, int64) {},
		Accept: func(batch geo.Batch) (func(), error) {
			for row := range append(geo.Batch(nil), batch...).All() {
				t.Rows = append(t.Rows, row)
			}
			return func() {}, nil
		},
	}
	if collectRejects {
		feed.Reject = func(bad *source.BadRow) error {
			t.Rejected = append(t.Rejected, bad)
			return nil
		}
	}
	return feed
}

// Read reads the one input at a location, which may be packed.
func Read(ctx context.Context, format decode.Format, location string, options source.Options, collectRejects bool) (*Table, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inputs, err := locate.Locator{Kinds: []locate.Kind{format.Kind}, Layer: options.Layer}.Locate(ctx, location)
	if err != nil {
		return nil, err
	}
	var t Table
	options.Layer = inputs[0].Layer
	t.Schema, err = format.Read(ctx, inputs[0].File, t.Feed(options, collectRejects))
	return &t, err
}

// Types lists the columns as "name:type name:type".
func (t *Table) Types() string {
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name+":"+c.Type.String())
	}
	return strings.Join(columns, " ")
}

// Text returns each row as its values joined by "|", with geometries as WKT.
func (t *Table) Text() []string {
	var lines []string
	for _, row := range t.Rows {
		var values []string
		for i, c := range t.Columns {
			values = append(values, Show(c, row.Cells().At(i)))
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return lines
}

// Show returns the value of a cell as text.
func Show(c geo.Column, value []byte) string {
	if value == nil {
		return Null
	}
	if c.Type == geo.WKB {
		g, err := wkb.Unmarshal(value, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
		if err != nil {
			return err.Error()
		}
		text, err := wkt.Marshal(g)
		if err != nil {
			return err.Error()
		}
		return text
	}
	parse := celltext.Parser(c.Type)
	if c.Tagged {
		parse = celltext.TaggedParser(c.Type)
	}
	if c.Fits != 0 && parse != nil {
		var err error
		if value, err = parse(nil, value); err != nil {
			return err.Error()
		}
	}
	return string(celltext.AppendText(nil, c.Type, value))
}
