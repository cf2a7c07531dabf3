package shapefile

import (
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/stream"
	"github.com/geoparq/geoparq/internal/typed"
)

// attributes yields the columns that become fields, with their places in a row. Each call makes its own.
func attributes(schema geo.Schema) iter.Seq2[int, *typed.Column] {
	return func(yield func(int, *typed.Column) bool) {
		columns := typed.Columns(schema)
		for i := range columns {
			if i != schema.Primary && !yield(i, &columns[i]) {
				return
			}
		}
	}
}

// geometryIn returns a row's WKB, or nil.
func geometryIn(values [][]byte, primary int) []byte {
	if primary == geo.NoGeometry {
		return nil
	}
	return values[primary]
}

// worker makes the records of a batch of rows.
type worker struct {
	to      *writer
	columns []typed.Column
	outline *outline
	shapes  *shapeRecords
	err     error // that keeps it from working

	records, index []byte // for the .dbf and the .shx
}

func (w *writer) NewWorker() stream.Worker {
	shapes, err := newShapeRecords()
	outline := newOutline(w.shapes.shapeType)
	return &worker{to: w, columns: typed.Columns(w.schema), outline: outline, shapes: shapes, err: err}
}

func (w *worker) Add(values [][]byte) error {
	if err := cmp.Or(w.err, w.outline.read(geometryIn(values, w.to.schema.Primary))); err != nil {
		return err
	}
	w.records = w.to.table.appendRecord(w.records, w.columns, values)
	w.shapes.add(w.outline)
	return nil
}

func (w *worker) Flush() error {
	shapes, to, first := w.shapes.take(), w.to, w.to.rows
	for at := 0; at < len(shapes); {
		to.rows++
		binary.BigEndian.PutUint32(shapes[at:], uint32(to.rows))
		length := shapes[at+4 : at+recordHeaderSize]
		w.index = append(appendWords(w.index, to.files.shp.size+int64(at)), length...)
		at += recordHeaderSize + words(length)
	}
	w.records = to.table.appendNumbers(w.records, first, to.rows)
	err := cmp.Or(to.files.shp.write(shapes), to.files.shx.write(w.index), to.files.dbf.write(w.records))
	w.records, w.index = w.records[:0], w.index[:0]
	return err
}
