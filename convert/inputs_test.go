package convert_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/parquetio"
)

type files map[string]string

// write puts the files in a new folder, and returns that.
func (f files) write(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		must(0, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

func (f files) zipped() string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, content := range f {
		must(must(w.Create(name)).Write([]byte(content)))
	}
	must(0, w.Close())
	return b.String()
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return b.String()
}

func content(path string) string { return string(must(os.ReadFile(path))) }

func wantError(t *testing.T, from convert.Source, options convert.Options, parts ...string) {
	t.Helper()
	dir := t.TempDir()
	_, err := convert.Run(t.Context(), from, filepath.Join(dir, "out.parquet"), options)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, and should say %q", err, part)
		}
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func footerOf(path string) *parquetio.Footer {
	data := must(os.ReadFile(path))
	return must(parquetio.ReadFooter(bytes.NewReader(data), int64(len(data))))
}

func columnTypes(path string) string {
	var columns []string
	for _, field := range footerOf(path).Fields {
		columns = append(columns, field.Name+":"+parquetio.TypeName(field.Nodes))
	}
	return strings.Join(columns[:len(columns)-1], " ")
}

const towns = "name,lon,lat\nLima,-77,-12\nOslo,10.75,59.9\n"

func TestContainersGiveTheSameFile(t *testing.T) {
	want := content(run(t, fromText(t, towns), convert.Options{}).Output)
	dir := files{
		"a.csv.gz":         gzipped(towns),
		"a.CSV.zst":        string(must(zstd.NewWriter(nil)).EncodeAll([]byte(towns), nil)),
		"no-extension":     gzipped(towns),
		"a.zip":            files{"data/a.csv": towns, "__MACOSX/data/._a.csv": "junk", "README.txt": "about"}.zipped(),
		"twice.zip":        files{"a.txt.gz": gzipped(towns)}.zipped(),
		"folder/sub/a.csv": towns,
	}.write(t)
	for _, name := range []string{"a.csv.gz", "a.CSV.zst", "no-extension", "a.zip", "twice.zip", "folder"} {
		if content(run(t, convert.From(filepath.Join(dir, name)), convert.Options{}).Output) != want {
			t.Errorf("%s gives another file", name)
		}
	}
}

func TestBadContainers(t *testing.T) {
	packed := gzipped(towns + strings.Repeat("Rome,12.5,41.9\n", 1000))
	bomb := []byte(files{"a.csv": towns}.zipped())
	copy(bomb[bytes.LastIndex(bomb, []byte("PK\x01\x02"))+24:], "\xf0\xff\xff\xff") // the size that it claims
	dir := files{
		"cut.csv.gz": packed[:len(packed)-12],
		"bomb.zip":   string(bomb),
		"image.png":  "\x89PNG\r\n\x1a\n\x00\x00\x00\x00",
		"two.zip": files{
			"rivers.csv": towns,
			"towns.csv":  towns + "Rome,12.5,41.9\n",
		}.zipped(),
		"none.zip": files{"a.pdf": ""}.zipped(),
	}.write(t)
	in := func(name string) convert.Source { return convert.From(filepath.Join(dir, name)) }
	wantError(t, in("cut.csv.gz"), convert.Options{}, "cut.csv.gz", "cannot decompress")
	wantError(t, in("bomb.zip"), convert.Options{}, "800 times")
	wantError(t, in("image.png"), convert.Options{}, "none of the formats")
	wantError(t, in("none.zip"), convert.Options{}, "holds no file")
	wantError(t, in("two.zip"), convert.Options{}, `"rivers"`, `"towns"`, "Options.Input.Layer")
	wantError(t, in("two.zip"), convert.Options{Input: source.Options{Layer: "twons"}}, `did you mean "towns"`)
	if r := run(t, in("two.zip"), convert.Options{Input: source.Options{Layer: "towns"}}); r.Rows != 3 {
		t.Errorf("the layer has %d rows", r.Rows)
	}
}

func TestMergeWidensWithoutLoss(t *testing.T) {
	a := fromTextPath(t, "lon,lat,n,code,big,day,blank,only\n1,1,1,10,9007199254740993,2020-01-01,,a\n")
	b := fromTextPath(t, "LAT,lon,code,N,big,day,blank\n2,2,007,2.5,0.5,2020-01-02 03:00,7\n")
	r := run(t, convert.From(a, b), convert.Options{KeepOrder: true, Verify: true})
	const types = "lon:double lat:double n:double code:text big:text day:timestamp blank:int64 only:text " +
		"geometry:binary"
	if got := columnTypes(r.Output); got != types {
		t.Errorf("got  %s\nwant %s", got, types)
	}
	want := [][]string{
		{"1", "1", "10", "9007199254740993", "1577836800000000", outputtest.Null, "a"},
		{"2", "2.5", "007", "0.5", "1577934000000000", "7", outputtest.Null},
	}
	got := outputtest.Read(t, r.Output).Rows("lat", "n", "code", "big", "day", "blank", "only")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func fromTextPath(t *testing.T, text string) string {
	return filepath.Join(files{"in.csv": text}.write(t), "in.csv")
}

func TestMergeTypedWithText(t *testing.T) {
	shp := filepath.Join(t.TempDir(), "parcels.shp")
	must(0, fixtures.WriteParcels(shp, 1, 1))
	r := run(
		t,
		convert.From(shp, fromTextPath(t, "sold,area_m2,wkt\nlong ago,12,SRID=4326;POINT (1 2)\n")),
		convert.Options{KeepOrder: true, Verify: true},
	)
	for p := range fixtures.Parcels(1, 1) {
		want := [][]string{{p.Sold.Format("2006-01-02"), p.Town}, {"long ago", outputtest.Null}}
		if diff := cmp.Diff(want, outputtest.Read(t, r.Output).Rows("sold", "town")); diff != "" {
			t.Error(diff)
		}
	}
	if column := must(footerOf(r.Output).Geo()).Columns["geometry"]; column.Orientation != "" ||
		len(column.GeometryTypes) != 2 {
		t.Errorf("the metadata is %+v", column)
	}
	wantError(
		t,
		convert.From(shp, fromTextPath(t, "wkt\nSRID=27700;POINT (1 2)\n")),
		convert.Options{},
		"EPSG:27700",
		"EPSG:4326",
	)
}

func TestRejects(t *testing.T) {
	in := fromTextPath(
		t,
		"name,lon,lat\nLima,-77,-12\nswapped,35,139\nfar,500000,400000\nshort,1\nM\xfcnchen,11,48\nOslo,10.75,59.9\n",
	)
	wantError(t, convert.From(in), convert.Options{}, "in.csv: line 3", "swapped", "Options.Rejects")
	list := filepath.Join(t.TempDir(), "bad.jsonl")
	r := run(t, convert.From(in), convert.Options{Rejects: list, MaxRejects: &convert.RejectLimit{Rows: 4}})
	if r.Rows != 2 || r.RejectedRows != 4 {
		t.Errorf("%d rows and %d bad ones", r.Rows, r.RejectedRows)
	}
	decoder := json.NewDecoder(strings.NewReader(content(list)))
	for i, want := range [][2]string{
		{"swapped,35,139", "swapped"},
		{"far,500000,400000", "Options.Input.CRS"},
		{"short,1", "too few"},
		{"M\xfcnchen,11,48", "Options.Input.Encoding"},
	} {
		var got struct {
			Position    int
			Reason, Raw string
			Bytes       []byte `json:"raw_base64"`
		}
		must(0, decoder.Decode(&got))
		if got.Position != i+3 || got.Raw+string(got.Bytes) != want[0] || !strings.Contains(got.Reason, want[1]) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
	precious := fromTextPath(t, towns)
	wantError(t, convert.From(in), convert.Options{Rejects: precious, Overwrite: true}, "Options.Rejects")
	if content(precious) != towns {
		t.Error("a file that was no list of bad rows was replaced")
	}
}

func TestLongitudesThatAreInRange(t *testing.T) {
	if r := run(t, fromText(t, "lon,lat\n359.5,0\n-180.005,90.005\n"), convert.Options{}); r.Rows != 2 {
		t.Errorf("%d rows", r.Rows)
	}
}

func TestMValuesAndVersions(t *testing.T) {
	in := convert.From(fromTextPath(t, "wkt\n\"SRID=27700;LINESTRING ZM (1 20 300 4000, 2 30 400 5000)\"\n"))
	r := run(t, in, convert.Options{Verify: true})
	footer := footerOf(r.Output)
	if r.Version != geo.Version2 || !strings.Contains(r.Notes[0], "Options.Input.DropM") ||
		r.GeometryTypes[0] != "LineString ZM" {
		t.Errorf("the report is %+v", r)
	}
	name, _, _ := parquetio.NativeType(footer.Fields[0].Nodes[0])
	if !must(crs.Parse(name)).Equal(must(crs.Parse("EPSG:27700"))) || name[0] != '{' {
		t.Errorf("the native CRS is %.40s", name)
	}
	s := footer.NativeStatistics(0, 0)
	if b := s.BBox; [...]float64{
		b.XMin,
		b.XMax,
		b.YMin,
		b.YMax,
		b.ZMin.V,
		b.ZMax.V,
		b.MMin.V,
		b.MMax.V,
	} != [...]float64{
		1,
		2,
		20,
		30,
		300,
		400,
		4000,
		5000,
	} ||
		s.GeoSpatialTypes[0] != 3002 {
		t.Errorf("the statistics are %+v", s)
	}
	dropM := convert.Options{Input: source.Options{DropM: true}}
	if r := run(t, in, dropM); r.Version != geo.Version1 || r.GeometryTypes[0] != "LineString Z" {
		t.Errorf("with Options.Input.DropM the report is %+v", r)
	}
	wantError(t, in, convert.Options{Version: "1.1"}, "Options.Input.DropM")
	for text, want := range map[string]string{towns: "", "wkt\nPOINT (1 2)\n": "srid:0"} {
		options := convert.Options{Version: "2.0", Input: source.Options{Columns: []string{}}}
		node := footerOf(run(t, fromText(t, text), options).Output).Fields[0].Nodes[0]
		if native, ok := node.LogicalType.Value.(*format.GeometryType); !ok || native.CRS != want {
			t.Errorf("the type is %v, and should have CRS %q", node.LogicalType.Value, want)
		}
	}
}

func TestAssignedCRS(t *testing.T) {
	in := fromText(t, "x,y\n400000,300000\n")
	r := run(t, in, convert.Options{})
	written := must(footerOf(r.Output).Geo()).Columns["geometry"].CRS
	if string(written) != "null" || !strings.Contains(r.Notes[0], "Options.Input.CRS") {
		t.Errorf("without a CRS the report is %+v", r)
	}
	r = run(t, in, convert.Options{Input: source.Options{CRS: new(must(crs.Parse("EPSG:27700")))}})
	written = must(footerOf(r.Output).Geo()).Columns["geometry"].CRS
	if !bytes.Contains(written, []byte(`"code":27700`)) || len(r.Notes) > 0 {
		t.Errorf("the CRS is %s, and the notes %q", written, r.Notes)
	}
}
