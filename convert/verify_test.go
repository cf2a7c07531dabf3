package convert

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// pricedInput returns a schema and its one row, which has a struct of the given fields. Each value is its own name.
func pricedInput(number int, fields ...string) (geo.Schema, geo.Row) {
	nodes := []parquetio.Node{{
		RepetitionType: thrift.New(format.Optional),
		NumChildren:    thrift.New(int32(len(fields))),
	}}
	var price []byte
	for _, name := range fields {
		nodes = append(nodes, parquetio.NodeOf(name, geo.Text))
		price = geo.AppendEntry(binary.AppendUvarint(price, 1), 0, 2, []byte(name))
	}
	row := make(geo.Row, geo.RowHeaderSize)
	for _, cell := range [][]byte{nil, []byte("buyer"), []byte("seller"), price} {
		row = geo.AppendValue(row, cell)
	}
	row.Seal(geo.EmptyBox(), number)
	return geo.Schema{Columns: []geo.Column{
		{Name: "geometry", Type: geo.WKB, Geometry: &geo.Geometry{Extent: geo.EmptyExtent()}},
		{Name: "buyer", Type: geo.Text},
		{Name: "seller", Type: geo.Text},
		{Name: "price", Type: geo.Other, Parquet: nodes},
	}}, row
}

type memoryObject struct{ *bytes.Reader }

func (memoryObject) Close() error { return nil }

// verifyWith merges two inputs, lets a fault change the mapping of the second, and returns the verifier's verdict.
func verifyWith(t *testing.T, fault func(parquetio.Mapping)) error {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	v := &verifier{seed: maphash.MakeSeed(), threads: 1}
	var merged merger
	var rows []geo.Row
	for i, fields := range [][]string{{"net", "tax"}, {"tax", "net"}} {
		schema, row := pricedInput(i, fields...)
		v.noteRead(geo.Batch(row))
		v.noteInput(schema)
		check(merged.add("input", schema))
		rows = append(rows, row)
	}
	schema, mappings, err := merged.finish(nil)
	check(err)
	fault(mappings[1])
	table := &parquetio.Table{Schema: schema, Inputs: mappings, Version: geo.Version1, Covering: "bbox"}
	check(table.Prepare())
	v.noteOutput(schema, nil)

	trials := parquetio.Trials{Table: table}
	group, err := parquetio.NewEncoder(table).Encode(rows, []int{len(rows)}, trials.Next())
	check(err)
	check(v.noteWritten(rows))
	var file bytes.Buffer
	writer := parquetio.NewWriter(&file, table)
	check(writer.Add(group))
	check(writer.Close())
	check(v.readFile(t.Context(), memoryObject{bytes.NewReader(file.Bytes())}))
	return v.compare()
}

func TestVerifySeesAWrongMapping(t *testing.T) {
	const buyer, seller, price = 1, 2, 3
	if err := verifyWith(t, func(parquetio.Mapping) {}); err != nil {
		t.Fatal(err)
	}
	for name, fault := range map[string]func(parquetio.Mapping){
		"fields by position": func(m parquetio.Mapping) { m[price].Convert = nil },
		"columns swapped":    func(m parquetio.Mapping) { m[buyer], m[seller] = m[seller], m[buyer] },
		"a column lost":      func(m parquetio.Mapping) { m[buyer].Cell = -1 },
		"a column doubled":   func(m parquetio.Mapping) { m[seller] = m[buyer] },
		"a value changed": func(m parquetio.Mapping) {
			m[buyer].Convert = func(dst, value []byte) ([]byte, error) { return append(dst, value[1:]...), nil }
		},
	} {
		if verifyWith(t, fault) == nil {
			t.Errorf("%s: it passed", name)
		}
	}
}
