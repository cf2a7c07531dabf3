package flatgeobuf_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func everyType() file {
	f := file{features: []feature{{properties: slices.Concat(
		value(
			14,
			"\xff",
		),
		value(0, int8(-128)),
		value(1, uint8(255)),
		value(2, uint8(7)),
		value(3, int16(-32768)),
		value(4, uint16(65535)),
		value(
			5,
			int32(math.MinInt32),
		),
		value(6, uint32(math.MaxUint32)),
		value(7, int64(math.MinInt64)),
		value(8, uint64(math.MaxUint64)),
		value(
			9,
			float32(0.1),
		),
		value(10, 0.1),
		value(11, ""),
		value(12, `{"a": 1}`),
		value(13, "2020-02-29T12:34:56.5+01:00"),
		[]byte{0},
	)}, {}}}
	for kind := range byte(tBinary + 1) {
		f.columns = append(f.columns, column{string('a' + kind), kind})
	}
	return f
}

func TestColumnTypes(t *testing.T) {
	table := everyType().read(t, source.Options{})
	same(
		t,
		table.Types(),
		"a:int16 b:int16 c:boolean d:int16 e:int32 f:int32 g:int64 h:int64 i:uint64 "+
			"j:float k:double l:text m:json n:timestamptz o:binary geometry:geometry",
	)
	same(t, table.Text(), []string{
		`-128|255|true|-32768|65535|-2147483648|4294967295|-9223372036854775808|18446744073709551615|` +
			`0.1|0.1||{"a": 1}|2020-02-29T11:34:56.5Z|` + "\xff|<null>",
		strings.Repeat("<null>|", 15) + "<null>",
	})
	same(
		t,
		everyType().read(t, source.Options{Columns: []string{"n", "b"}}).Text()[0],
		"255|2020-02-29T11:34:56.5Z|<null>",
	)
}

func TestTypesFollowTheValues(t *testing.T) {
	for _, c := range []struct {
		kind   byte
		values []string
		want   geo.Type
	}{
		{tJSON, []string{"[1]", "X"}, geo.Text},
		{tDateTime, nil, geo.Timestamp},
		{tDateTime, []string{"2020-01-02"}, geo.Date},
		{tDateTime, []string{"2020-01-02T03:04:05"}, geo.Timestamp},
		{tDateTime, []string{"2020-01-02T03:04:05", "2020-01-02T03:04:05Z"}, geo.Text},
		{tDateTime, []string{"2020-01-02T03:04:05.123456789Z"}, geo.Text},
		{tDateTime, []string{"2020"}, geo.Text},
	} {
		f := file{columns: []column{{"v", c.kind}}}
		var want []string
		for _, v := range c.values {
			f.features, want = append(f.features, feature{properties: value(0, v)}), append(want, v+"|<null>")
		}
		table := f.read(t, source.Options{})
		same(t, table.Columns[0].Type, c.want)
		same(t, table.Text(), want)
		same(t, len(table.Notes) > 0, c.want == geo.Text)
	}
}

func TestNamesAndEncoding(t *testing.T) {
	f := file{
		columns:  []column{{"caf\xe9", tString}, {"geometry", tString}, {"Geometry", tString}},
		features: []feature{{properties: slices.Concat(value(0, "\xe9"), value(1, ""), value(2, "\xfc"))}},
	}
	table := f.read(t, source.Options{Encoding: "latin1"})
	same(t, table.Names(), []string{"café", "geometry", "Geometry_2", "geometry_3"})
	same(t, table.Text(), []string{"é||ü|<null>"})
}

var ring = numbers{0, 0, 4, 0, 0, 4, 0, 0}

func shapes() map[string]file {
	one := func(header file, s shape) file {
		header.features = []feature{{shape: &s}}
		return header
	}
	two := slices.Concat(ring, numbers{1, 1, 1, 2, 2, 1, 1, 1})
	const first, second = "(0 0, 4 0, 0 4, 0 0)", "(1 1, 1 2, 2 1, 1 1)"
	return map[string]file{
		"<null>":          one(file{}, shape{}),
		"POINT EMPTY":     one(file{kind: point}, shape{}),
		"POLYGON Z EMPTY": one(file{kind: polygon, z: true}, shape{}),
		"POINT (1 2)":     one(file{kind: point, z: true}, shape{xy: numbers{1, 2}}),
		"POINT Z (1 2 3)": one(file{}, shape{kind: point, xy: numbers{1, 2}, z: numbers{3}}),
		"LINESTRING M (1 2 5, 3 4 6)": one(
			file{kind: line, m: true},
			shape{xy: numbers{1, 2, 3, 4}, m: numbers{5, 6}},
		),
		"MULTIPOINT ZM (1 2 3 4)": one(
			file{kind: multiPoint, z: true, m: true},
			shape{xy: numbers{1, 2}, z: numbers{3}, m: numbers{4}},
		),
		"POLYGON (" + first + ")":        one(file{kind: triangle}, shape{xy: ring[:6]}),
		"MULTIPOLYGON ((" + first + "))": one(file{kind: surface}, shape{parts: []*shape{{xy: ring}}}),

		"POLYGON (" + first + ", " + second + ")": one(
			file{kind: polygon},
			shape{xy: two, ends: []uint32{4, 8}},
		),
		"MULTILINESTRING (" + first + ", " + second + ")": one(
			file{kind: multiLine},
			shape{xy: two, ends: []uint32{4, 8}},
		),
		"MULTIPOLYGON ((" + first + "), (" + second + "))": one(file{kind: tin}, shape{xy: two, ends: []uint32{4, 8}}),
		"GEOMETRYCOLLECTION (POINT (1 2), MULTIPOLYGON ((" + second + ")))": one(
			file{kind: collection},
			shape{parts: []*shape{
				{kind: point, xy: numbers{1, 2}}, {kind: multiPolygon, parts: []*shape{{xy: two[8:]}}},
			}},
		),
	}
}

func TestGeometries(t *testing.T) {
	for want, f := range shapes() {
		table := f.read(t, source.Options{})
		same(t, table.Text(), []string{want})
		same(t, table.Geometry().DeclaresM, f.m)
	}
}

func TestCRS(t *testing.T) {
	const wkt = `GEOGCS["NAD83",DATUM["North_American_Datum_1983",SPHEROID["GRS 1980",6378137,298.257222101]],` +
		`PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]`
	for _, c := range []struct {
		header file
		want   string
	}{
		{file{}, ": 0"},
		{file{code: 27700}, "EPSG:27700 0"},
		{file{org: "esri", code: 102003}, "ESRI:102003 0"},
		{file{org: "OGC", named: "CRS84"}, "OGC:CRS84 0"},
		{file{wkt: wkt}, "EPSG:4269 0"},
		{file{org: "OURS", code: 1, wkt: wkt}, "EPSG:4269 0"},
		{file{wkt: "COORDINATEMETADATA[" + wkt + ",EPOCH[2021.3]]"}, "EPSG:4269 2021.3"},
	} {
		g := c.header.read(t, source.Options{}).Geometry()
		authority, code := g.CRS.ID()
		same(t, fmt.Sprintf("%s:%s %v", authority, code, g.Epoch), c.want)
	}
}

func TestIndexIsSkipped(t *testing.T) {
	for _, f := range []file{
		{count: 1, nodeSize: 16, indexEntries: 2}, {count: 16, nodeSize: 16, indexEntries: 17},
		{count: 17, nodeSize: 16, indexEntries: 20}, {count: 5, nodeSize: 2, indexEntries: 11}, {nodeSize: 16},
	} {
		f.features = make([]feature, max(f.count, 1))
		same(t, len(f.read(t, source.Options{}).Rows), len(f.features))
	}
}

func TestBadFiles(t *testing.T) {
	three := make([]feature, 3)
	whole, uncounted := file{count: 3, features: three}.bytes(), file{features: three}.bytes()
	for want, data := range map[string][]byte{
		"not FlatGeobuf":                           []byte("x,y\n1,2\n"),
		"version 2":                                []byte("fgb\x02fgb\x00"),
		"inside its header":                        whole[:20],
		"over the limit":                           []byte("fgb\x03fgb\x00\xff\xff\xff\xff"),
		"header is malformed":                      []byte("fgb\x03fgb\x00\x04\x00\x00\x00\x40\x00\x00\x00"),
		"counts 2 features, but it has 3":          file{count: 2, features: three}.bytes(),
		"counts 4 features, but it has 3":          file{count: 4, features: three}.bytes(),
		"counts 3 features, but it has 2 and part": whole[:len(whole)-1],
		"inside feature 3":                         uncounted[:len(uncounted)-1],
		"inside feature 4": slices.Concat(uncounted, []byte("\xff\xff\xff\x3f"),
			make([]byte, 2*decode.ChunkSize)),
		"inside its index":  file{count: 1 << 50, nodeSize: 2}.bytes(),
		"node size of 1":    file{count: 1, nodeSize: 1}.bytes(),
		"T or TM":           file{t: true}.bytes(),
		"have times":        file{tm: true}.bytes(),
		"unknown type 15":   file{columns: []column{{"a", 15}}}.bytes(),
		"Options.Input.CRS": file{code: 99}.bytes(),
	} {
		_, err := read(t, "layer.fgb", data, source.Options{}, true)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestBadFeatures(t *testing.T) {
	dot := &shape{kind: point, xy: ring[:2]}
	deep, vast := dot, dot
	for i := range 100 {
		if deep = (&shape{kind: collection, parts: []*shape{deep}}); i < 50 {
			vast = &shape{kind: collection, parts: []*shape{vast, vast}}
		}
	}
	for want, bad := range map[string]feature{
		"Input.Linearize":       {shape: &shape{kind: circularString, xy: []float64{0, 0, 1, 1, 2, 0}}},
		"T or TM":               {shape: &shape{kind: point, xy: ring[:2], t: numbers{2020}}},
		"gives a geometry type": {shape: &shape{xy: ring}},
		"unknown type 99":       {shape: &shape{kind: 99}},
		"do not make a Point":   {shape: &shape{kind: point, xy: ring}},
		"no whole vertices":     {shape: &shape{kind: line, xy: ring, z: numbers{1}}},
		"from vertex 2 to 9":    {shape: &shape{kind: multiLine, xy: ring, ends: []uint32{2, 9}}},
		"from vertex 2 to 3":    {shape: &shape{kind: multiLine, xy: ring, ends: []uint32{2, 3}}},
		"others do not": {
			shape: &shape{kind: collection, parts: []*shape{dot, {kind: point, xy: ring[:2], z: numbers{1}}}},
		},
		"nested":                   {shape: deep},
		"malformed":                {shape: vast},
		"value for column 2":       {properties: value(1, "a")},
		`"a": its value runs past`: {properties: value(0, uint32(math.MaxUint32))},
		`"a": it has two values`:   {properties: slices.Concat(value(0, ""), value(0, ""))},
		"Options.Input.Encoding":   {properties: value(0, "\xff")},
		"columns of its own":       {columns: []column{{"b", tJSON}}},
	} {
		f := file{columns: []column{{"a", tJSON}}}
		if bad.properties == nil {
			bad.properties = value(0, "not JSON")
		}
		good := feature{dot, value(0, "1"), f.columns}
		f.features = []feature{good, bad, good}
		_, err := read(t, "layer.fgb", f.bytes(), source.Options{}, false)
		if err == nil || !strings.HasPrefix(err.Error(), "feature 2") || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		table, err := read(t, "layer.fgb", f.bytes(), source.Options{}, true)
		if err != nil || len(table.Rejected) != 1 {
			t.Fatalf("%s: %v", want, err)
		}
		same(t, table.Text(), []string{"1|POINT (0 0)", "1|POINT (0 0)"})
		same(t, table.Columns[0].Type, geo.JSON)
	}
}

// TestFeaturesSurviveChunking has features of all sizes around that of a chunk, and runs of tiny ones.
func TestFeaturesSurviveChunking(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		f := file{kind: point, columns: []column{{"text", tString}}}
		var want []string
		size := rapid.OneOf(
			rapid.IntRange(0, 50),
			rapid.IntRange(decode.ChunkSize-200, decode.ChunkSize+200),
			rapid.IntRange(0, 2*decode.ChunkSize),
		)
		for i, n := range rapid.SliceOfN(size, 0, 4).Draw(r, "sizes") {
			text := strings.Repeat("x", n)
			f.features = append(
				f.features,
				feature{shape: &shape{xy: numbers{float64(i), 1}}, properties: value(0, text)},
			)
			want = append(want, fmt.Sprintf("%s|POINT (%d 1)", text, i))
		}
		tiny := rapid.SampledFrom([]int{0, 1, 20_000}).Draw(r, "tiny")
		f.features = append(f.features, make([]feature, tiny)...)
		want = append(want, slices.Repeat([]string{"<null>|<null>"}, tiny)...)
		if rapid.Bool().Draw(r, "counted") {
			f.count = uint64(len(want))
		}
		data := f.bytes()
		if rapid.Bool().Draw(r, "packed") {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
			if _, err := w.Write(data); err != nil || w.Close() != nil {
				r.Fatal(err)
			}
			data = packed.Bytes()
		}
		table, err := read(t, "unnamed", data, source.Options{}, false)
		if err != nil || !slices.Equal(table.Text(), want) {
			r.Fatalf("the rows differ: %v", err)
		}
	})
}
