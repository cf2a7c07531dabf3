package parquetio

import (
	"cmp"
	"encoding/binary"
	"io"
	"iter"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/twpayne/go-geom/encoding/wkb"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
)

// parcelRecord is the schema of parcelRows as parquet-go takes it, with dictionaries where they pay.
type parcelRecord struct {
	Geometry []byte  `parquet:"geometry,optional,plain"`
	ID       int64   `parquet:"id,optional,plain"`
	Address  string  `parquet:"address,optional,plain"`
	Town     string  `parquet:"town,optional,dict"`
	LandUse  string  `parquet:"land_use,optional,dict"`
	Area     float64 `parquet:"area,optional,plain"`
	Value    int64   `parquet:"value,optional,plain"`
	Box      *struct {
		XMin float32 `parquet:"xmin,optional,plain"`
		YMin float32 `parquet:"ymin,optional,plain"`
		XMax float32 `parquet:"xmax,optional,plain"`
		YMax float32 `parquet:"ymax,optional,plain"`
	} `parquet:"bbox,optional"`
}

// parcelRows returns generated parcels, in strips so that neighbours are near each other as after a sort.
func parcelRows(count int) (geo.Schema, []geo.Row) {
	var rows []geo.Row
	for parcel := range fixtures.Parcels(count, 1) {
		bounds := parcel.Geometry.Bounds()
		box := geo.Box{XMin: bounds.Min(0), YMin: bounds.Min(1), XMax: bounds.Max(0), YMax: bounds.Max(1)}
		rows = append(rows, rowOf(box, [][]byte{
			must(wkb.Marshal(parcel.Geometry, wkb.NDR)),
			binary.LittleEndian.AppendUint64(nil, uint64(parcel.ID)),
			[]byte(parcel.Address),
			[]byte(parcel.Town),
			[]byte(parcel.LandUse),
			plainDouble(parcel.Area),
			binary.LittleEndian.AppendUint64(nil, uint64(parcel.Value)),
		}))
	}
	byCorner := func(corner int) func(a, b geo.Row) int {
		return func(a, b geo.Row) int { return cmp.Compare(a.Corner(corner), b.Corner(corner)) }
	}
	slices.SortFunc(rows, byCorner(0))
	for strip := range slices.Chunk(rows, 1000) {
		slices.SortFunc(strip, byCorner(1))
	}
	return withGeometry(
		geo.Column{Name: "id", Type: geo.Int64},
		geo.Column{Name: "address", Type: geo.Text},
		geo.Column{Name: "town", Type: geo.Text},
		geo.Column{Name: "land_use", Type: geo.Text},
		geo.Column{Name: "area", Type: geo.Float64},
		geo.Column{Name: "value", Type: geo.Int64},
	), rows
}

// writeWithParquetGo writes parcelRows a column at a time, which spares the library from taking rows apart.
func writeWithParquetGo(out io.Writer, groups iter.Seq[[]geo.Row], codec compress.Codec) error {
	writer := parquet.NewWriter(out,
		parquet.SchemaOf(parcelRecord{}),
		parquet.Compression(codec),
		parquet.DataPageVersion(1),
		parquet.PageBufferSize(GeometryPageBytes),
		parquet.SkipPageBounds("geometry"))
	columns := writer.ColumnWriters()
	var kinds []parquet.Kind
	for _, field := range writer.Schema().Fields()[:len(columns)-geo.Corners] {
		kinds = append(kinds, field.Type().Kind())
	}
	values := make([][]parquet.Value, len(columns))
	for rows := range groups {
		for batch := range slices.Chunk(rows, 256) {
			for _, row := range batch {
				appendValues(values, row, kinds)
			}
			for leaf, column := range columns {
				if _, err := column.WriteRowValues(values[leaf]); err != nil {
					return err
				}
				values[leaf] = values[leaf][:0]
			}
		}
		if err := writer.Flush(); err != nil {
			return err
		}
	}
	return writer.Close()
}

// appendValues adds a row without nulls to the values of each leaf.
func appendValues(values [][]parquet.Value, row geo.Row, kinds []parquet.Kind) {
	cells := row.Cells()
	for leaf, kind := range kinds {
		var cell []byte
		cell, cells = cells.Next()
		values[leaf] = append(values[leaf], kind.Value(cell).Level(0, 1, leaf))
	}
	for corner := range geo.Corners {
		leaf := len(kinds) + corner
		values[leaf] = append(values[leaf], parquet.FloatValue(row.Corner(corner)).Level(0, 2, leaf))
	}
}

// BenchmarkWrite races parquet-go's own writer on the same rows, on one core.
func BenchmarkWrite(b *testing.B) {
	schema, rows := parcelRows(400_000)
	groups := slices.Chunk(rows, 20_000)
	run := func(name string, write func(io.Writer) error) {
		b.Run(name, func(b *testing.B) {
			var out countingWriter
			for b.Loop() {
				out = countingWriter{to: io.Discard}
				if err := write(&out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(out.size)/float64(len(rows)), "B/row")
		})
	}
	for _, compression := range []Compression{"zstd", "none"} {
		options := fileOptions{compression: compression, pageRows: 2000}
		run("geoparq-"+string(compression), func(out io.Writer) error {
			return encodeFile(out, schema, groups, options)
		})
	}
	library := func(name string, codec compress.Codec) {
		run("library-"+name, func(out io.Writer) error { return writeWithParquetGo(out, groups, codec) })
	}
	library("zstd-fastest", &zstd.Codec{Level: zstd.SpeedFastest})
	library("zstd-default", &zstd.Codec{Level: zstd.SpeedDefault})
	library("none", &parquet.Uncompressed)
}

// BenchmarkFooter writes files that are mostly metadata.
func BenchmarkFooter(b *testing.B) {
	schema, row := wideRow(1000)
	options := fileOptions{compression: "none", pageRows: 1, tempDir: b.TempDir()}
	for b.Loop() {
		if err := encodeFile(io.Discard, schema, repeatGroup(100, row), options); err != nil {
			b.Fatal(err)
		}
	}
}
