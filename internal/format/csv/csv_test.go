package csv_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/csv"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

type options = source.Options

func save(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// show returns the types, the rows and the CRS's code, a line each.
func show(table *formattest.Table) string {
	_, code := table.Geometry().CRS.ID()
	return strings.TrimSpace(table.Types() + "\n" + strings.Join(table.Text(), "\n") + "\n" + code)
}

// expect reads text in large and in tiny chunks. want is what show gives, or "error: " and the start of a message.
func expect(t *testing.T, text string, o options, want string) {
	t.Helper()
	path := save(t, text)
	for _, format := range []decode.Format{csv.Format(), csv.FormatWithChunks(3)} {
		table, err := formattest.Read(t.Context(), format, path, o, false)
		if err != nil {
			if !strings.HasPrefix(want, "error: ") || !strings.HasPrefix("error: "+err.Error(), want) {
				t.Fatalf("got error: %v\nwant %s", err, want)
			}
		} else if diff := cmp.Diff(want, show(table)); diff != "" {
			t.Fatal(diff)
		}
	}
}

type example struct {
	name, text string
	options    options
	want       string
}

func expectAll(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { expect(t, e.text, e.options, e.want) })
	}
}

const (
	clean     = "name,lon,lat,n\nZürich,8.5,47.25,1\nLima,-77,-12,\n"
	cleanRead = "name:text lon:double lat:double n:int64 geometry:geometry\n" +
		"Zürich|8.5|47.25|1|POINT (8.5 47.25)\nLima|-77|-12|<null>|POINT (-77 -12)\nCRS84"
)

func TestOtherFormsOfTheCleanFile(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	in := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var gzipped, zipped bytes.Buffer
	g, z := gzip.NewWriter(&gzipped), zip.NewWriter(&zipped)
	member, _ := z.Create("data/places.csv")
	fmt.Fprint(g, clean)
	fmt.Fprint(member, clean)
	g.Close()
	z.Close()
	zstandard, _ := zstd.NewWriter(nil)
	_, body, _ := strings.Cut(clean, "\n")
	for _, e := range []example{
		{name: "clean", text: clean},
		{name: "semicolon", text: with(",", ";")},
		{name: "decimal commas", text: with(",", ";", ".", ",")},
		{name: "quoted decimal commas", text: with("8.5", `"8,5"`, "47.25", `"47,25"`)},
		{name: "tab", text: with(",", "\t")},
		{name: "bar", text: with(",", "|")},
		{name: "sep line", text: "sep=:\r\n" + with(",", ":")},
		{name: "Options.Input.Delimiter", text: with(",", " "), options: options{Delimiter: " "}},
		{name: "Options.Input.Delimiter tab", text: with(",", "\t"), options: options{Delimiter: "tab"}},
		{name: "Options.Input.Delimiter escape", text: with(",", "\t"), options: options{Delimiter: `\t`}},
		{name: "CRLF", text: with("\n", "\r\n")},
		{name: "CR", text: with("\n", "\r")},
		{name: "CRCRLF", text: with("\n", "\r\r\n")},
		{name: "no last newline", text: strings.TrimSpace(clean)},
		{name: "Ctrl-Z", text: clean + "\x1a"},
		{name: "BOM", text: "\ufeff" + clean},
		{name: "UTF-16LE", text: in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		{name: "UTF-16BE", text: in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		{
			name:    "UTF-16BE named loosely",
			text:    in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
			options: options{Encoding: "UTF-16"},
		},
		{name: "Options.Input.Encoding", text: in(charmap.Windows1252), options: options{Encoding: "latin1"}},
		{name: "gzip", text: gzipped.String()},
		{name: "zstd", text: string(zstandard.EncodeAll([]byte(clean), nil))},
		{name: "zip", text: zipped.String()},
		{name: "titles", text: "Towns, large and small; 2024\n\n# a, b, c, d\n" + clean},
		{name: "padded title", text: "Towns,,,\n,,,\n" + clean},
		{name: "empty rows", text: "\n" + with("\n", "\n\n,,,\n \n")},
		{name: "trailing delimiter", text: with("\n", ",\n")},
		{name: "trailing delimiters", text: with("\n", ",,,\n")},
		{name: "trailing delimiter in the header", text: with(",n\n", ",n,\n")},
		{name: "trailing delimiter in the rows", text: "name,lon,lat,n\n" + strings.ReplaceAll(body, "\n", ",\n")},
		{name: "spaces", text: with(",", " ,\t ", "Lima", ` "Lima" `, "8.5", `" 8.5 "`)},
		{name: "all quoted", text: `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`)},
		{name: "Options.Input.Header", text: body, options: options{Header: []string{"name", "lon", "lat", "n"}}},
	} {
		t.Run(e.name, func(t *testing.T) { expect(t, e.text, e.options, cleanRead) })
	}
}

func TestStandardInput(t *testing.T) {
	f, err := os.Open(save(t, clean))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = f
	table, err := formattest.Read(t.Context(), csv.Format(), "-", options{}, false)
	if err != nil || show(table) != cleanRead {
		t.Fatal(table, err)
	}
}

func TestRecognise(t *testing.T) {
	for head, want := range map[string]bool{
		clean: true, "Z\xfcrich": true, "\xff\xfea\x00": true, "PAR1\x00": false, "\x01\x02\x03ab": false,
	} {
		if csv.Format().Recognise([]byte(head)) != want {
			t.Errorf("%q: want %v", head, want)
		}
	}
}

func TestLayout(t *testing.T) {
	const aXY, header = "a:text x:double y:double geometry:geometry\n", "a,x,y\n"
	expectAll(t, []example{
		{
			"commas in a semicolon header",
			"a, b, c, d;x;y\nq;1,5;2,5\n",
			options{},
			"a, b, c, d:text x:double y:double geometry:geometry\nq|1.5|2.5|POINT (1.5 2.5)",
		},
		{
			"title over an unknown name",
			"Parks, 2024\nid,kind,outline\n1,a,POINT (1 2)\n2,b,\n",
			options{},
			"id:int64 kind:text geometry:geometry\n1|a|POINT (1 2)\n2|b|<null>",
		},
		{"one unquoted column", "wkt\nLINESTRING (0 0, 1 1)\n", options{}, "geometry:geometry\nLINESTRING (0 0, 1 1)"},
		{"header only", header, options{}, strings.TrimSpace(aXY)},
		{
			"repeated names",
			",a,A,x,y,\n1,2,3,4,5,6\n",
			options{},
			"column_1:int64 a:int64 A_2:int64 x:double y:double column_6:int64 geometry:geometry\n" +
				"1|2|3|4|5|6|POINT (4 5)",
		},
		{
			"quotes and newlines",
			header + "\" a,\r\n\"\"b\"\"\n\",1,2\n",
			options{},
			aXY + " a,\r\n\"b\"\n|1|2|POINT (1 2)",
		},
		{"line feed in a CR file", "a,x,y\r\"b\nc\",1,2\r", options{}, aXY + "b\nc|1|2|POINT (1 2)"},
		{"stray quotes", header + "5\" pipe,1,2\n\"Big\" Apple,1,2\n\"open,1,2\n\"q\",1,2\n", options{},
			aXY + "5\" pipe|1|2|POINT (1 2)\n\"Big\" Apple|1|2|POINT (1 2)\n\"open|1|2|POINT (1 2)\nq|1|2|POINT (1 2)"},
		{
			"stray quotes that pair up",
			"\"a\t1\t2\nb\t3\t4\nc\"\t5\t6\n",
			options{Header: []string{"a", "x", "y"}},
			"error: line 1: a quote that opens here",
		},
		{
			"prose that is no row",
			"n,a,wkt\n1,\"Sir,\nthanks, bye\",POINT (1 2)\n",
			options{},
			"n:int64 a:text geometry:geometry\n1|Sir,\nthanks, bye|POINT (1 2)",
		},
		{
			"unclosed quote",
			header + "\"a\nb\",1,2\n\"c,1,2\nd,1,2\n",
			options{},
			"error: line 4: a cell starts with a quote that is never closed",
		},
		{"too many cells", header + "a,1,2\n\na,b,1,2\n", options{}, "error: line 4: too many cells: 4, not 3"},
		{"too few cells", header + "\"a\n\",1,2\n1,2\n", options{}, "error: line 4: too few cells: 2, not 3"},
		{
			"shifted onto an empty cell",
			"x,y,a,b\n1,2,a,\n1,2,a,\n1,2,a,a,\n",
			options{},
			"error: line 4: too many cells",
		},
		{"short with a trailing delimiter", "x,y,a,b,\n1,2,a,b,\n1,2,b,\n", options{}, "error: line 3: too few cells"},
		{
			"no header",
			"1\tSoldeu\t42.5\t1.6\n2\tOrdino\t42.5\t1.5\n",
			options{},
			"error: it has no header: line 1 holds \"1\", \"Soldeu\", \"42.5\", \"1.6\"; " +
				"name its 4 columns with Options.Input.Header",
		},
		{"no header over WKT", "a,POINT (1 2)\nb,POINT (3 4)\n", options{}, "error: it has no header"},
		{"empty", "\n\n", options{}, "error: it is empty"},
		{
			"not UTF-8",
			header + "a,1,2\nZ\xfcrich,1,2\n",
			options{},
			`error: line 3, column "a": the text is not valid UTF-8; ` +
				`name the file's character set with Options.Input.Encoding`,
		},
		{"header not UTF-8", "\xfc,x,y\n", options{}, "error: line 1: the text is not valid UTF-8"},
		{"UTF-16 without a mark", "x\x00,\x00y\x00", options{}, "error: it starts with NUL bytes"},
		{"long delimiter", clean, options{Delimiter: "||"}, "error: Options.Input.Delimiter"},
		{
			"too many columns",
			strings.Repeat("a,", decode.MaxColumns) + "x,y\n",
			options{},
			"error: it has more than 20000 columns",
		},
	})
}

func TestGeometry(t *testing.T) {
	grid, err := crs.Parse("EPSG:27700")
	if err != nil {
		t.Fatal(err)
	}
	const point, hexPoint = "geometry:geometry\nPOINT (1 2)", "000000000000F03F0000000000000040"
	none := []string{}
	expectAll(t, []example{
		{"affixes", "stop_LAT,stop_Lon\n2,1\n", options{Columns: none}, point + "\nCRS84"},
		{
			"plainest pair",
			"dme_lat_deg,dme_lon_deg,latitude_deg,longitude_deg\n9,9,2,1\n",
			options{Columns: none},
			point + "\nCRS84",
		},
		{
			"tie",
			"from_lon,from_lat,to_lon,to_lat\n1,2,3,4\n",
			options{},
			`error: found more than one geometry: "from_lon" and "from_lat", or "to_lon" and "to_lat"; ` +
				`pick a pair with Options.Input.X and Options.Input.Y`,
		},
		{"easting", "Easting,Northing\n1,2\n", options{Columns: none, CRS: &grid}, point + "\n27700"},
		{
			"Options.Input.X Options.Input.Y Options.Input.Z",
			"a,b,c\n1,2,3\n1,2,\n,,3\n",
			options{X: "a", Y: "b", Z: "c", Columns: none},
			"geometry:geometry\nPOINT Z (1 2 3)\nPOINT (1 2)\n<null>",
		},
		{
			"mistyped Options.Input.X",
			"east,north\n1,2\n",
			options{X: "eats", Y: "north"},
			`error: Options.Input.X: there is no column "eats"; did you mean "east"?`,
		},
		{
			"name taken",
			"geometry,x,y\nround,1,2\n",
			options{},
			"geometry:text x:double y:double geometry_2:geometry\nround|1|2|POINT (1 2)",
		},
		{
			"one coordinate",
			"lon,lat\n1,\n",
			options{},
			"lon:double lat:double geometry:geometry\n1|<null>|<null>\nCRS84",
		},
		{"not a number", "lon,lat\n1,2\n?,2\n", options{}, `error: line 3, column "lon": "?" is not a number`},
		{
			"swapped",
			"lon,lat\n35,139\n",
			options{},
			"error: line 2: longitude 35, latitude 139 is out of range; the axes may be swapped",
		},
		{"three decimals of a degree", "lon;lat\n1,000;2,000\n", options{Columns: none}, point + "\nCRS84"},
		{"thousands or decimals", "x;y\n300,400;202,800\n", options{}, `error: column "x": the mark in coordinates`},
		{
			"decimals, says the user",
			"x;y\n1,000;2,000\n",
			options{Columns: none, Types: map[string]geo.Type{"x": geo.Float64, "y": geo.Float64}},
			point,
		},
		{"no geometry", "a,b\n1,2\n", options{}, `error: found no geometry among the columns "a", "b"`},
		{
			"WKT in its place",
			"a,outline,b\n1,POINT (1 2),2\n3,,4\n",
			options{},
			"a:int64 geometry:geometry b:int64\n1|POINT (1 2)|2\n3|<null>|4",
		},
		{
			"unclosed ring",
			"wkt\n\"POLYGON ((0 0, 1 0, 0 1))\"\n",
			options{},
			"geometry:geometry\nPOLYGON ((0 0, 1 0, 0 1, 0 0))",
		},
		{"EWKT", "g\nSRID=27700;POINT(1 2)\n", options{}, point + "\n27700"},
		{"hex WKB", "g\n0101000000" + hexPoint + "\n", options{}, point},
		{"hex EWKB", "g\n0101000020346C0000" + hexPoint + "\n", options{}, point + "\n27700"},
		{"GeoJSON", "g\n\"{\"\"type\"\":\"\"Point\"\",\"\"coordinates\"\":[1,2]}\"\n", options{}, point + "\nCRS84"},
		{"Options.Input.CRS over an SRID", "g\nSRID=999999;POINT(1 2)\n", options{CRS: &grid}, point + "\n27700"},
		{
			"two SRIDs",
			"a,g\n1,SRID=4326;POINT(1 2)\n2,SRID=3857;POINT(1 2)\n",
			options{},
			`error: line 3, column "g": its SRID is 3857, but that of earlier rows is 4326`,
		},
		{
			"late SRID",
			"a,wkt\n" + strings.Repeat("1,\n", 6000) + "2,SRID=3857;POINT(1 2)\n",
			options{},
			`error: line 6002, column "wkt": its SRID is 3857, but the first rows have none`,
		},
		{
			"two geometries",
			"a,b\nPOINT (3 4),POINT (1 2)\n",
			options{},
			`error: found more than one geometry: "a", "b"; pick one with Options.Input.Geometry`,
		},
		{
			"Options.Input.Geometry",
			"geometry,b\nPOINT (3 4),POINT (1 2)\n",
			options{Geometry: "b"},
			"geometry:text b:geometry\nPOINT (3 4)|POINT (1 2)",
		},
		{
			"curve",
			"g\n\"CIRCULARSTRING (0 0, 1 1, 2 0)\"\n",
			options{},
			`error: line 2, column "g": GeoParquet cannot hold curves; turn them`,
		},
		{"Options.Input.DropM", "g\nPOINT M (1 2 3)\n", options{DropM: true}, point},
	})
}

func TestTypes(t *testing.T) {
	for cells, want := range map[string]string{
		"true FALSE":                     "boolean true false",
		"yes no":                         "text yes no",
		"1 0 -9223372036854775808":       "int64 1 0 -9223372036854775808",
		"1 2.5 1e3":                      "double 1 2.5 1000",
		"2,35 1,234":                     "double 2.35 1.234",
		"1,234 12":                       "text 1,234 12",
		"1.234 12":                       "double 1.234 12",
		"21220.770000000000437":          "double 21220.77",
		"007 12":                         "text 007 12",
		"9223372036854775809":            "text 9223372036854775809",
		"0.12345678901234567890123":      "text 0.12345678901234567890123",
		"9007199254740993 0.5":           "text 9007199254740993 0.5",
		"ZA NA":                          "text ZA NA",
		"03/04/2020":                     "text 03/04/2020",
		"2020-02-29":                     "date 2020-02-29",
		"2020-02-29 2020-03-01T12:30":    "timestamp 2020-02-29T00:00:00 2020-03-01T12:30:00",
		"2020-03-01T12:30:00.5+01:00":    "timestamptz 2020-03-01T11:30:00.5Z",
		strings.Repeat("1.50 ", 9) + "x": "text " + strings.Repeat("1.50 ", 9) + "x",
	} {
		t.Run(cells, func(t *testing.T) {
			kind, values, _ := strings.Cut(want, " ")
			expect(t, "v;wkt\n"+strings.ReplaceAll(cells+" ", " ", ";\n"), options{},
				"v:"+kind+" geometry:geometry\n"+strings.TrimSpace(strings.ReplaceAll(values+" ", " ", "|<null>\n")))
		})
	}
	const numbered = "v,wkt\n007,POINT (1 2)\n1.5,POINT (50 50)\n"
	as := func(t geo.Type) options { return options{Types: map[string]geo.Type{"v": t}} }
	expectAll(t, []example{
		{
			"Options.Input.Types",
			numbered,
			as(geo.Float64),
			"v:double geometry:geometry\n7|POINT (1 2)\n1.5|POINT (50 50)",
		},
		{"Options.Input.Types text", "v,wkt\n1.50,\n", as(geo.Text), "v:text geometry:geometry\n1.50|<null>"},
		{
			"Options.Input.Types that does not fit",
			numbered,
			as(geo.Int32),
			`error: line 3, column "v": "1.5" is not of type int32`,
		},
		{
			"filtered rows",
			numbered,
			options{BBox: &geo.Box{XMin: 9, YMin: 9, XMax: 99, YMax: 99}},
			"v:double geometry:geometry\n1.5|POINT (50 50)",
		},
		{
			"points beside decimal commas",
			"v;w;lon;lat\n1.234;1.5;2,5;3\n",
			options{Columns: []string{"v", "w"}},
			"v:text w:double geometry:geometry\n1.234|1.5|POINT (2.5 3)\nCRS84",
		},
	})
}

func TestRejects(t *testing.T) {
	path := save(t, "Title\nn,lon,lat\n1,1,2\nx,1,999\r\n\xff,1,2\n2,3\n\"x,1,2\n3,5,6\n")
	table, err := formattest.Read(t.Context(), csv.FormatWithChunks(16), path, options{}, true)
	if err != nil {
		t.Fatal(err)
	}
	got := append([]string{show(table)}, table.Notes...)
	for _, bad := range table.Rejected {
		got = append(got, fmt.Sprintf("%s %d %s", bad.Unit, bad.Position, bad.Raw))
	}
	if diff := cmp.Diff([]string{
		"n:int64 lon:double lat:double geometry:geometry\n1|1|2|POINT (1 2)\n3|5|6|POINT (5 6)\nCRS84",
		"the header is on line 2; the text above it was skipped",
		"line 4 x,1,999", "line 5 \xff,1,2", "line 6 2,3", `line 7 "x,1,2`,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestHugeCell(t *testing.T) {
	repeats := 100 << 20 / 100
	if testing.Short() {
		repeats /= 50
	}
	line := strings.Repeat("a", 97) + ",\"\n"
	path := save(t, "a,x,y\n\""+strings.Repeat(strings.Replace(line, `"`, `""`, 1), repeats)+"\",1,2\nb,3,4\n")
	table, err := formattest.Read(t.Context(), csv.Format(), path, options{}, false)
	if err != nil {
		t.Fatal(err)
	}
	if len(table.Rows) != 2 || !bytes.Equal(table.Rows[0].Cells().At(0), bytes.Repeat([]byte(line), repeats)) {
		t.Error("the cell changed")
	}
}

func TestRowSizeLimit(t *testing.T) {
	for row, want := range map[string]string{
		strings.Repeat("a", 3<<20) + ",1,2\n":    "line 3: a row is larger than 1.0 MiB",
		`"` + strings.Repeat("a,1,2\n", 500_000): "line 3: a quote is never closed, or a row is larger than 1.0 MiB",
	} {
		limit := func(feed *decode.Feed) { feed.MaxRowSize = 1 << 20 }
		_, err := formattest.Read(t.Context(), csv.Format(), save(t, "a,x,y\na,1,2\n"+row), options{}, false, limit)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
