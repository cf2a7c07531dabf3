package validate_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/validate"
)

type box struct {
	XMin *float64 `parquet:"xmin"`
	YMin *float64 `parquet:"ymin"`
	XMax *float64 `parquet:"xmax"`
	YMax *float64 `parquet:"ymax"`
}

func boxOf(xmin, ymin, xmax, ymax float64) *box { return &box{&xmin, &ymin, &xmax, &ymax} }

type row struct {
	ID       int64   `parquet:"id"`
	Name     *string `parquet:"name"`
	Geometry []byte  `parquet:"geometry,optional"`
	BBox     *box    `parquet:"bbox"`
}

// The leaves of a row.
const (
	idLeaf = iota
	nameLeaf
	geometryLeaf
)

// file is a recipe for a file that is written by another library than ours.
type file struct {
	rows      []row
	metadata  geo.Metadata
	column    geo.ColumnMetadata
	groupRows int64
	codec     parquet.WriterOption
	footer    func(*format.FileMetaData)
	bytes     func([]byte) []byte
}

// sound returns a recipe that breaks no rule.
func sound() *file {
	return &file{
		rows:     []row{shape("POINT (1 2)"), shape("POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 1 2, 2 2, 1 1))"), {}},
		metadata: geo.Metadata{Version: "1.1.0", PrimaryColumn: "geometry"},
		column: geo.ColumnMetadata{
			Encoding: "WKB", GeometryTypes: []string{"Point", "Polygon"}, Orientation: "counterclockwise",
			BBox: []float64{-180, -90, 180, 90}, Covering: geo.CoveringIn("bbox"),
		},
		groupRows: math.MaxInt64, codec: parquet.Compression(&parquet.Zstd),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shape(text string) row { return rowOf(must(wkt.Unmarshal(text)), binary.LittleEndian) }

func point(x, y float64) row {
	return rowOf(geom.NewPointFlat(geom.XY, []float64{x, y}), binary.LittleEndian)
}

func rowOf(g geom.T, order binary.ByteOrder) row {
	b := g.Bounds()
	return row{Geometry: must(wkb.Marshal(g, order)), BBox: boxOf(b.Min(0), b.Min(1), b.Max(0), b.Max(1))}
}

// native makes the file GeoParquet 2.0, with the given type and statistics.
func (f *file) native(t format.LogicalTypeValue, s format.GeospatialStatistics) {
	f.metadata.Version = "2.0.0"
	f.footer = func(m *format.FileMetaData) {
		m.Schema[1+geometryLeaf].LogicalType.Value = t
		m.RowGroups[0].Columns[geometryLeaf].MetaData.GeospatialStatistics = s
	}
}

func (f *file) geoKey(text string) {
	f.footer = func(m *format.FileMetaData) { m.KeyValueMetadata[0].Value = text }
}

func (f *file) statistics(leaf int, change func(*format.Statistics)) {
	f.footer = func(m *format.FileMetaData) { change(&m.RowGroups[0].Columns[leaf].MetaData.Statistics) }
}

func (f *file) build(t testing.TB) []byte {
	t.Helper()
	if f.metadata.Columns == nil {
		f.metadata.Columns = map[string]geo.ColumnMetadata{}
	}
	f.metadata.Columns["geometry"] = f.column
	for i := range f.rows {
		f.rows[i].ID = int64(i)
	}
	var out bytes.Buffer
	key := parquet.KeyValueMetadata("geo", string(must(json.Marshal(f.metadata))))
	if err := parquet.Write(&out, f.rows, f.codec, parquet.MaxRowsPerRowGroup(f.groupRows), key); err != nil {
		t.Fatal(err)
	}
	data := out.Bytes()
	if f.footer != nil {
		footer := must(parquet.OpenFile(bytes.NewReader(data), int64(len(data)))).Metadata()
		f.footer(footer)
		encoded := must(thrift.Marshal(new(thrift.CompactProtocol), footer))
		end := len(data) - 8
		data = append(data[:end-int(binary.LittleEndian.Uint32(data[end:]))], encoded...)
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(encoded))), "PAR1"...)
	}
	if f.bytes != nil {
		data = f.bytes(data)
	}
	return data
}

func check(t testing.TB, data []byte, options validate.Options) validate.Report {
	t.Helper()
	report, err := validate.File(t.Context(), bytes.NewReader(data), int64(len(data)), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func failed(report validate.Report) (rules []validate.Rule) {
	for _, rule := range report.Rules {
		if rule.Outcome == validate.Failed {
			rules = append(rules, rule)
		}
	}
	return rules
}
