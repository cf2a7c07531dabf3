package convert

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/internal/typed"
)

// Column is a column of a source, as a conversion would write it.
type Column struct {
	Name string `json:"name"`
	// Type is for people, such as "int64" or "list<text>".
	Type string `json:"type"`
	// Kind tells which methods of a [Value] read it.
	Kind Kind `json:"-"`
}

func columnsOf(schema geo.Schema) []Column {
	columns := make([]Column, len(schema.Columns))
	for i, c := range typed.Columns(schema) {
		columns[i] = Column{Name: c.Name, Type: geo.WKB.String(), Kind: Kind(c.Kind)}
		if c.Kind != typed.Geometry {
			columns[i].Type = parquetio.TypeName(parquetio.NodesOf(schema.Columns[i]))
		}
	}
	return columns
}

// Feature is one row. It may be kept, and read from any goroutine.
// It shares memory with its neighbours, so copy the values out to keep a few features of many.
type Feature struct {
	// Geometry is the primary one, or nil.
	Geometry geom.T

	table *featureTable
	data  []byte
	cells []featureCell // those that are not null
}

// featureCell is a value in [Feature.data], which starts where the one before ends.
type featureCell struct{ column, end uint32 }

// At returns the value in a column, by its place in [Reader.Columns].
func (f Feature) At(column int) Value {
	if f.table == nil || column < 0 || column >= len(f.table.columns) {
		return Value{missing: fmt.Errorf("there is no column %d", column)}
	}
	v := Value{column: &f.table.readers[column]}
	i, found := column, true
	if len(f.cells) < len(f.table.columns) {
		i, found = slices.BinarySearchFunc(f.cells, uint32(column), func(c featureCell, column uint32) int {
			return cmp.Compare(c.column, column)
		})
	}
	if !found {
		v.missing = ErrNull
		return v
	}
	start, end := uint32(0), f.cells[i].end
	if i > 0 {
		start = f.cells[i-1].end
	}
	v.data = f.data[start:end:end]
	return v
}

// Get returns the value in a column, by its name. If there is none such, the value's methods say so.
func (f Feature) Get(name string) Value {
	column, err := cmp.Or(f.table, &featureTable{}).index(name)
	if err != nil {
		return Value{missing: err}
	}
	return f.At(column)
}

// featureTable is what the features of one reader share.
type featureTable struct {
	schema  geo.Schema
	columns []Column
	readers []columnReader
	byName  map[string]int
}

type columnReader struct {
	typed.Column
	typeName string
	buffers  sync.Mutex // guards those in Column
}

func newFeatureTable(schema geo.Schema) *featureTable {
	t := &featureTable{schema: schema, columns: columnsOf(schema), byName: map[string]int{}}
	t.readers = make([]columnReader, len(t.columns))
	for i, c := range typed.Columns(schema) {
		t.readers[i].Column, t.readers[i].typeName = c, t.columns[i].Type
		t.byName[c.Name] = i
	}
	return t
}

func (t *featureTable) index(name string) (int, error) {
	if i, ok := t.byName[name]; ok {
		return i, nil
	}
	return suggest.Find("column", "the features", name, t.schema.Names())
}

// featureBuilder makes features of rows. They get new memory a block at a time, so that a caller may keep them.
type featureBuilder struct {
	table      *featureTable
	columns    []typed.Column
	geometries *geometryBuilder
	data       blocks[byte]
	cells      blocks[featureCell]
	features   []Feature
}

func newFeatureBuilder(table *featureTable) *featureBuilder {
	return &featureBuilder{table: table, columns: typed.Columns(table.schema), geometries: newGeometryBuilder()}
}

func (b *featureBuilder) Add(values [][]byte) (err error) {
	size, count := 0, 0
	for _, value := range values {
		if value != nil {
			size, count = size+len(value), count+1
		}
	}
	data, cells := b.data.take(size, 32<<10)[:0], b.cells.take(count, 4<<10)[:0]
	for i, value := range values {
		if !b.columns[i].IsNull(value) {
			data = append(data, value...)
			cells = append(cells, featureCell{uint32(i), uint32(len(data))})
		}
	}
	f := Feature{table: b.table, data: data, cells: cells}
	if schema := &b.table.schema; !schema.IsPlain() && values[schema.Primary] != nil {
		f.Geometry, err = b.geometries.build(values[schema.Primary])
	}
	b.features = append(b.features, f)
	return err
}

// take returns the features that have been added since it was last called, and adds the next ones to spare.
func (b *featureBuilder) take(spare []Feature) []Feature {
	taken := b.features
	b.features = spare[:0]
	return taken
}
