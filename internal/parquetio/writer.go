package parquetio

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

const magic = "PAR1"

// Writer writes encoded row groups as one file, from start to end.
type Writer struct {
	table      *Table
	out        countingWriter
	footer     format.FileMetaData
	indexes    [][]pageIndex
	extents    []geo.Extent
	groupBytes int64
}

type countingWriter struct {
	*bufio.Writer
	size int64
}

func (w *countingWriter) Write(b []byte) (int, error) {
	w.size += int64(len(b))
	return w.Writer.Write(b)
}

// NewWriter starts a file.
func NewWriter(out io.Writer, t *Table) *Writer {
	w := &Writer{table: t, out: countingWriter{Writer: bufio.NewWriterSize(out, 64<<10)}, extents: make([]geo.Extent, len(t.Schema.Columns))}
	for i := range w.extents {
		w.extents[i] = geo.EmptyExtent()
	}
	_, _ = w.out.Write([]byte(magic)) // it goes no further than the buffer
	return w
}

// Rows returns the number of rows added.
func (w *Writer) Rows() int64 { return w.footer.NumRows }

// Extent returns that of the primary geometry of the rows added.
func (w *Writer) Extent() geo.Extent { return w.extents[w.table.Schema.Primary] }

// SizeWith returns at most how many bytes the groups added so far take with one more, if the table is Partial.
func (w *Writer) SizeWith(g *RowGroup) int64 { return w.groupBytes + g.SizeInFile() }

// Size returns how many bytes have been written, which after Close is the size of the file.
func (w *Writer) Size() int64 { return w.out.size }

// Add appends a row group.
func (w *Writer) Add(g *RowGroup) error {
	if w.table.Partial {
		w.groupBytes += g.SizeInFile()
	}
	base := w.out.size
	g.meta.FileOffset = base
	for i := range g.meta.Columns {
		m := &g.meta.Columns[i].MetaData
		if m.DictionaryPageOffset += base; m.DictionaryPageOffset == m.DataPageOffset+base {
			m.DictionaryPageOffset = 0
		}
		m.DataPageOffset += base
		for p := range g.indexes[i].offsets.PageLocations {
			g.indexes[i].offsets.PageLocations[p].Offset += base
		}
	}
	for _, e := range g.extents {
		w.extents[e.column].Add(&e.extent)
	}
	w.footer.RowGroups, w.indexes = append(w.footer.RowGroups, g.meta), append(w.indexes, g.indexes)
	w.footer.NumRows += g.meta.NumRows
	_, err := w.out.Write(g.Data)
	return err
}

// Close writes the page index and the footer.
func (w *Writer) Close() (err error) {
	// The wrapper hides the buffer's other methods, which would write past the count.
	encoder := thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(struct{ io.Writer }{&w.out}))
	put := func(v any) (offset int64, length int32) {
		offset = w.out.size
		if err == nil {
			err = encoder.Encode(v)
		}
		return offset, int32(w.out.size - offset)
	}
	// Readers fetch each kind of index in one range, so each is kept together.
	for g, indexes := range w.indexes {
		for i, index := range indexes {
			if c := &w.footer.RowGroups[g].Columns[i]; index.bounds != nil {
				c.ColumnIndexOffset, c.ColumnIndexLength = put(index.bounds)
			}
		}
	}
	for g, indexes := range w.indexes {
		for i := range indexes {
			c := &w.footer.RowGroups[g].Columns[i]
			c.OffsetIndexOffset, c.OffsetIndexLength = put(&indexes[i].offsets)
		}
	}
	if err != nil {
		return err
	}
	f := &w.footer
	f.Version, f.Schema, f.CreatedBy = 1, w.table.nodes, w.table.CreatedBy
	if f.RowGroups == nil {
		f.RowGroups = []format.RowGroup{} // the list is required, and a nil one is left out
	}
	for range w.table.leaves {
		f.ColumnOrders = append(f.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	if f.KeyValueMetadata, err = w.table.footerKeys(w.extents); err != nil {
		return err
	}
	_, length := put(withOrdinals(f))
	if err != nil {
		return err
	}
	if _, err := w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(length)), magic...)); err != nil {
		return err
	}
	return w.out.Flush()
}
