// Package formattest runs an input format through the shape stage, and shows its rows as text, for tests.
package formattest

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/shape"
)

// Null is how [Table.Text] shows a null.
const Null = "<null>"

// Table is what a format read.
type Table struct {
	geo.Schema
	// Rows have a cell for each column, of its type.
	Rows     []geo.Row
	Notes    []string
	Rejected []*source.BadRow
}

// Reader sends rows to a feed.
type Reader = func(context.Context, *decode.Feed) error

// collector is the sink of [Run].
type collector struct{ batch geo.Batch }

func (c *collector) Add(batch geo.Batch, _ int) (func(), error) {
	c.batch = append(c.batch, batch...)
	return func() {}, nil
}

func (*collector) MakeRoom(int64) error { return nil }
func (*collector) EndInput(geo.Schema)  {}

// Run reads one input. Bad rows are errors unless collectRejects is set. The table is never nil.
func Run(ctx context.Context, read Reader, options source.Options, collectRejects bool) (*Table, error) {
	const name = "input"
	t := new(Table)
	settings := shape.Options{
		Options:  options,
		Limits:   decode.Limits{Threads: 2, MaxRowSize: geo.MaxRowSize},
		Note:     func(text string) { t.Notes = append(t.Notes, strings.TrimPrefix(text, name+": ")) },
		Progress: func(float64) {},
	}
	if collectRejects {
		settings.Reject = func(bad *source.BadRow) error {
			t.Rejected = append(t.Rejected, bad)
			return nil
		}
	}
	var rows collector
	shaped, err := shape.Read(ctx, []shape.Input{{Name: name, Layer: options.Layer, Read: read}}, settings, &rows)
	if err != nil {
		return t, cmp.Or(errors.Unwrap(err), err) // without the name
	}
	t.Schema = shaped.Schema
	t.Rows, err = Typed(shaped, rows.batch)
	return t, err
}

// Typed returns rows with the table's columns and types, a value at a time.
func Typed(table *shape.Table, batch geo.Batch) (rows []geo.Row, err error) {
	var pickers []*shape.Picker
	for column := range table.Schema.Columns {
		pickers = append(pickers, table.Picker(column))
	}
	for row := range batch.All() {
		typed := make(geo.Row, geo.RowHeaderSize)
		for _, picker := range pickers {
			value, present, err := picker.Append([]byte{}, row)
			if err != nil {
				return nil, err
			} else if !present {
				value = nil
			}
			typed = geo.AppendValue(typed, value)
		}
		typed.Seal(row.Box(), row.Input())
		rows = append(rows, typed)
	}
	return rows, nil
}

// Read reads the one input at a location, which may be packed. adjust, if given, may change the feed first.
func Read(
	ctx context.Context, format decode.Format, location string, options source.Options, collectRejects bool,
	adjust ...func(*decode.Feed),
) (*Table, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inputs, err := locate.Locator{Kinds: []locate.Kind{format.Kind}, Layer: options.Layer}.Locate(ctx, location)
	if err != nil {
		return nil, err
	}
	options.Layer = inputs[0].Layer
	read := func(ctx context.Context, feed *decode.Feed) error {
		for _, change := range adjust {
			change(feed)
		}
		return shape.FileInput(inputs[0], &format).Read(ctx, feed)
	}
	return Run(ctx, read, options, collectRejects)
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
	return string(celltext.AppendText(nil, c.Type, value))
}
