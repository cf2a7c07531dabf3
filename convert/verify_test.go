package convert

import (
	"bytes"
	"context"
	"encoding/binary"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/sort"
)

// pricedInput returns an input of one row, which has a struct of the given fields. Each value is its own name.
func pricedInput(fields ...string) shape.Input {
	nodes := []parquetio.Node{{
		RepetitionType: thrift.New(format.Optional),
		NumChildren:    thrift.New(int32(len(fields))),
	}}
	var price []byte
	for _, name := range fields {
		nodes = append(nodes, parquetio.NodeOf(name, geo.Text))
		price = geo.AppendEntry(binary.AppendUvarint(price, 1), 0, 2, []byte(name))
	}
	return shape.Input{Read: func(_ context.Context, feed *decode.Feed) error {
		feed.AddGeometry(&geo.Geometry{Extent: geo.EmptyExtent()})
		feed.AddColumn(geo.Column{Name: "buyer", Type: geo.Text})
		feed.AddColumn(geo.Column{Name: "seller", Type: geo.Text})
		feed.AddColumn(geo.Column{Name: "price", Type: geo.Other, Parquet: nodes})
		row := make(geo.Row, geo.RowHeaderSize)
		for _, cell := range [][]byte{nil, []byte("1.50"), []byte("seller"), price} {
			row = geo.AppendValue(row, cell)
		}
		row.Seal(geo.EmptyBox(), feed.Number)
		finish, err := feed.Accept(geo.Batch(row), 1, nil)
		finish()
		return err
	}}
}

type memoryObject struct{ *bytes.Reader }

func (memoryObject) Close() error { return nil }

// verifyWith merges two inputs, lets a fault change the mapping of the second, and returns the verifier's verdict.
func verifyWith(t *testing.T, fault func([]shape.Destination)) error {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var inputs []shape.Input
	for _, fields := range [][]string{{"net", "tax"}, {"tax", "net"}} {
		inputs = append(inputs, pricedInput(fields...))
	}
	sorter := sort.New(sort.Options{})
	defer sorter.Close()
	j := newJob(t.Context(), "", Options{Verify: true, Threads: 1})
	v := j.verifier
	from := Source{open: func(context.Context, *job) ([]shape.Input, error) { return inputs, nil }}
	shaped, err := j.read(t.Context(), from, sorter, nil)
	check(err)
	fault(shaped.Layouts[1].Cells)
	table, err := j.prepare(shaped, nil)
	check(err)

	rows := sorter.Census().Sample()
	group, err := newGroupEncoder(table).encode(rows, []int{len(rows)})
	check(err)
	check(v.noteWritten(rows))
	var file bytes.Buffer
	writer := parquetio.NewWriter(&file, table.Table)
	check(writer.Add(group))
	check(writer.Close())
	check(v.readFile(t.Context(), memoryObject{bytes.NewReader(file.Bytes())}))
	return v.compare()
}

func TestVerifySeesAWrongMapping(t *testing.T) {
	const buyer, seller, price = 1, 2, 3
	type cells = []shape.Destination
	if err := verifyWith(t, func(cells) {}); err != nil {
		t.Fatal(err)
	}
	for name, fault := range map[string]func(cells){
		"fields by position": func(c cells) { c[price].Cast.Leaves = nil },
		"columns swapped":    func(c cells) { c[buyer], c[seller] = c[seller], c[buyer] },
		"a column lost":      func(c cells) { c[buyer].Column = shape.Nowhere },
		"a value changed":    func(c cells) { c[buyer].Cast.From = shape.Storage{Type: geo.Int32} },
	} {
		if verifyWith(t, fault) == nil {
			t.Errorf("%s: it passed", name)
		}
	}
}
