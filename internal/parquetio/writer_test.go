package parquetio

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// writeGroups returns a file that has the same rows in each of its row groups, and its footer.
// Each row has a point, and then the given cells of the columns.
func writeGroups(groups int, columns []geo.Column, cells ...[][]byte) ([]byte, *Footer) {
	geometry := geo.Column{Name: "geometry", Type: geo.WKB, Geometry: &geo.Geometry{Extent: geo.EmptyExtent()}}
	table := &Table{Version: geo.Version1, Covering: "bbox", Compression: "none", Inputs: []Mapping{nil}}
	table.Schema.Columns = append([]geo.Column{geometry}, columns...)
	for cell := range table.Schema.Columns {
		table.Inputs[0] = append(table.Inputs[0], Origin{Cell: cell})
	}
	must(0, table.Prepare())

	var rows []geo.Row
	var pageEnds []int
	origin := append(geo.AppendHeader(nil, geo.TypePoint), make([]byte, 16)...)
	for _, values := range cells {
		row := geo.Row(geo.AppendCell(make([]byte, geo.RowHeaderSize), origin))
		for _, value := range values {
			row = geo.AppendValue(row, value)
		}
		row.Seal(geo.Box{}, 0)
		rows = append(rows, row)
		pageEnds = append(pageEnds, len(rows))
	}
	var file bytes.Buffer
	writer, encoder, trials := NewWriter(&file, table), NewEncoder(table), Trials{Table: table}
	for range groups {
		must(0, writer.Add(must(encoder.Encode(rows, pageEnds, trials.Next()))))
	}
	must(0, writer.Close())
	return file.Bytes(), must(ReadFooter(bytes.NewReader(file.Bytes()), int64(file.Len())))
}

func decodeAt[T any](file []byte, offset int64) (v T) {
	must(0, thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(file[offset:])).Decode(&v))
	return v
}

func TestNaNsAreCounted(t *testing.T) {
	double := func(v float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)) }
	single := func(v float64) []byte { return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v))) }
	half := leafNode("", format.FixedLenByteArray, &format.Float16Type{})
	half.TypeLength.Set(2)
	columns := []geo.Column{
		{Name: "double", Type: geo.Float64},
		{Name: "single", Type: geo.Float32},
		{Name: "half", Type: geo.Other, Parquet: []Node{half}},
		{Name: "numbers", Type: geo.Float64},
		{Name: "integers", Type: geo.Int64},
	}
	nan, infinity := math.NaN(), math.Inf(1)
	rows := [][][]byte{
		{double(nan), single(1), {0x00, 0x7c}, double(infinity), double(nan)},
		{double(math.Copysign(nan, -1)), single(nan), {0x01, 0xfc}, double(1), nil},
		{double(2), nil, {0x00, 0x3c}, nil, nil},
	}
	for _, times := range []int{1, 100} { // without and with dictionaries
		file, footer := writeGroups(1, columns, slices.Repeat(rows, times)...)
		n := int64(times)
		for leaf, want := range map[int]thrift.Null[int64]{
			0: {}, 1: thrift.New(2 * n), 2: thrift.New(n), 3: thrift.New(n), 4: thrift.New[int64](0), 5: {},
			6: thrift.New[int64](0),
		} {
			chunk := footer.RowGroups[0].Columns[leaf].MetaData
			page := decodeAt[format.PageHeader](file, chunk.DataPageOffset).DataPageHeader.V
			if chunk.Statistics.NaNCount != want || page.Statistics.NaNCount != want {
				t.Errorf("%v: the chunk has %v and its page %v, not %v",
					chunk.PathInSchema, chunk.Statistics.NaNCount, page.Statistics.NaNCount, want)
			}
		}
		index := decodeAt[format.ColumnIndex](file, footer.RowGroups[0].Columns[6].ColumnIndexOffset)
		if !slices.Equal(index.NaNCounts, make([]int64, len(rows)*times)) {
			t.Errorf("the covering's pages have %v", index.NaNCounts)
		}
	}
}

func TestLocalTimesHaveConvertedTypes(t *testing.T) {
	millis := format.TimeUnit{Value: &format.MilliSeconds{}}
	nanos := format.TimeUnit{Value: &format.NanoSeconds{}}
	carried := func(name string, nodes ...Node) geo.Column {
		return geo.Column{Name: name, Type: geo.Other, Parquet: nodes}
	}
	_, footer := writeGroups(0, []geo.Column{
		{Name: "own", Type: geo.Time},
		carried("listed", ListNodes("", leafNode("", format.Int32, &format.TimeType{Unit: millis}))...),
		carried("stamp", leafNode("", format.Int64, &format.TimestampType{Unit: millis})),
		carried("nanos", leafNode("", format.Int64, &format.TimeType{Unit: nanos})),
	})
	for i, want := range []thrift.Null[deprecated.ConvertedType]{
		thrift.New(deprecated.TimeMicros), thrift.New(deprecated.TimeMillis), thrift.New(deprecated.TimestampMillis), {},
	} {
		if leaf := footer.Leaves[1+i]; leaf.ConvertedType != want {
			t.Errorf("%v has %v, not %v", leaf.Path, leaf.ConvertedType, want)
		}
	}
	if TypeOf(footer.Fields[1].Nodes) != geo.Time {
		t.Error("the time is no longer local")
	}
	if TypeOf([]Node{leafNode("", format.Int64, nil, deprecated.TimeMicros)}) == geo.Time {
		t.Error("a converted type alone means UTC")
	}
}

func TestOrdinalsAreTrueOrAbsent(t *testing.T) {
	type ordinals struct {
		RowGroups []struct {
			Ordinal thrift.Null[int16] `thrift:"7,optional"`
		} `thrift:"4,required"`
	}
	for groups, numbered := range map[int]bool{3: true, 32_769: false} {
		file, footer := writeGroups(groups, nil, nil)
		if meta := must(footer.Geo()); len(footer.RowGroups) != groups || meta == nil || len(footer.ColumnOrders) != 5 {
			t.Fatalf("the footer of %d groups is not whole", groups)
		}
		for i, g := range decodeAt[ordinals](file, footer.FileSize-footer.Size).RowGroups {
			if ordinal, stated := g.Ordinal.Get(); stated != numbered || stated && int(ordinal) != i {
				t.Fatalf("group %d of %d has the ordinal %v", i, groups, g.Ordinal)
			}
		}
	}
}
