package shapefile_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jonas-p/go-shp"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/convert/source"
)

const noData = -1e39

func drawn(name string, content []byte, want string) outcome {
	return outcome{name: name, files: shapes(content), rows: rows(want)}
}

func shapeTypes() []outcome {
	line, triangle := xy{1, 2, 3, 4}, xy{0, 0, 0, 1, 1, 0, 0, 0}
	points := func(kind int) []byte { return pack(kind, [4]float64{}, 2, line) }
	patch := func(types []int32, paths ...xy) []byte {
		return block(parts(31, types, paths...), make(xy, len(slices.Concat(paths...))/2)...)
	}
	const face = "(0 0 0, 0 1 0, 1 0 0, 0 0 0)"
	return []outcome{
		drawn("null", pack(0), null),
		drawn("point", pointAt(1, 2), "POINT (1 2)"),
		drawn("point Z", pack(11, xy{1, 2, 3}), "POINT Z (1 2 3)"),
		drawn("point ZM", pack(11, xy{1, 2, 3, 4}), "POINT ZM (1 2 3 4)"),
		drawn("point M", pack(21, xy{1, 2, 4}), "POINT M (1 2 4)"),
		drawn("multipoint", points(8), "MULTIPOINT (1 2, 3 4)"),
		drawn("multipoint Z", block(points(18), 5, 6), "MULTIPOINT Z (1 2 5, 3 4 6)"),
		drawn("multipoint M", block(points(28), 5, 6), "MULTIPOINT M (1 2 5, 3 4 6)"),
		drawn("line", parts(3, nil, line), "LINESTRING (1 2, 3 4)"),
		drawn("lines", parts(3, nil, line, nil, line), "MULTILINESTRING ((1 2, 3 4), (1 2, 3 4))"),
		drawn("line ZM", block(block(parts(13, nil, line), 5, 6), 7, 8), "LINESTRING ZM (1 2 5 7, 3 4 6 8)"),
		drawn("line M", block(parts(23, nil, line), 7, 8), "LINESTRING M (1 2 7, 3 4 8)"),
		drawn("line M without M", parts(23, nil, line), "LINESTRING (1 2, 3 4)"),
		drawn("no vertices", parts(15, nil), null),
		drawn("polygon", parts(5, nil, triangle), "POLYGON ((0 0, 1 0, 0 1, 0 0))"),
		drawn("polygon Z", block(parts(15, nil, triangle), 5, 6, 7, 5), "POLYGON Z ((0 0 5, 1 0 7, 0 1 6, 0 0 5))"),
		drawn("polygon M", block(parts(25, nil, triangle), 5, 6, 7, 8), "POLYGON M ((0 0 8, 1 0 7, 0 1 6, 0 0 5))"),
		drawn(
			"strip",
			patch([]int32{0}, xy{0, 0, 0, 1, 1, 0, 1, 1}),
			"MULTIPOLYGON Z (("+face+"), ((0 1 0, 1 1 0, 1 0 0, 0 1 0)))",
		),
		drawn(
			"fan",
			patch([]int32{1}, xy{0, 0, 0, 1, 1, 0, 0, -1}),
			"MULTIPOLYGON Z (("+face+"), ((0 0 0, 1 0 0, 0 -1 0, 0 0 0)))",
		),
		drawn("faces", patch([]int32{5, 5, 2, 3, 4, 5}, slices.Repeat([]xy{triangle}, 6)...),
			"MULTIPOLYGON Z (("+face+"), ("+face+"), ("+face+", "+face+"), ("+face+", "+face+"))"),
	}
}

func TestShapeTypes(t *testing.T) { check(t, shapeTypes()) }

func TestBadShapes(t *testing.T) {
	lines := shapes(parts(3, nil, xy{1, 2, 3, 4}, xy{5, 6, 7, 8}))
	check(t, []outcome{
		{name: "type", files: shapes(pointAt(1, 2), pack(7)), err: "record 2: its shape has the unknown type 7"},
		{
			name:  "huge count",
			files: lines.patched(".shp", 108+40, pack(-1)...),
			err:   "needs 68719476772 bytes and the record has 116",
		},
		{name: "part out of range", files: lines.patched(".shp", 108+48, 9), err: "from vertex 0 to 9 of 4"},
		{name: "vertices in no part", files: lines.patched(".shp", 108+44, 1), err: "no part starts at the first"},
		{name: "no Z", files: shapes(pack(11, xy{1, 2})), err: "needs 28 bytes"},
		{name: "infinite", files: shapes(pointAt(math.Inf(1), 0)), err: "infinite"},
		{name: "part type", files: shapes(block(parts(31, []int32{6}, xy{0, 0}), 0)), err: "unknown type 6"},
	})
}

func TestMeasures(t *testing.T) {
	blank, real := pack(11, xy{1, 2, 3, noData}), pack(11, xy{1, 2, 3, 4})
	const gaps = 30_000
	check(t, []outcome{
		{
			name:  "all no-data",
			files: shapes(blank, pack(11, xy{1, 2, 3, math.NaN()})),
			rows:  rows("POINT Z (1 2 3)", "POINT Z (1 2 3)"),
		},
		{name: "no block", files: shapes(real[:28], real), rows: rows("POINT ZM (1 2 3 NaN)", "POINT ZM (1 2 3 4)")},
		{
			name: "late", files: shapes(append(slices.Repeat([][]byte{blank}, gaps), real)...),
			rows: append(slices.Repeat(rows("POINT ZM (1 2 3 NaN)"), gaps), "POINT ZM (1 2 3 4)"),
		},
		{name: "dropped", files: shapes(real), options: source.Options{DropM: true}, rows: rows("POINT Z (1 2 3)")},
		{name: "in a flat layer", files: shapes(pointAt(1, 2), real), rows: rows("POINT (1 2)", "POINT ZM (1 2 3 4)")},
		{
			name:  "overstated length",
			files: shapes(real[:28], real[:28]).patched(".shx", 100, words(100, 36)...),
			rows:  rows("POINT Z (1 2 3)", "POINT Z (1 2 3)"),
		},
	})
}

func TestDeclarations(t *testing.T) {
	for _, c := range []struct {
		content            []byte
		measured, oriented bool
	}{
		{pack(21, xy{1, 2, 3}), true, true},
		{pack(21, xy{1, 2, noData}), false, true},
		{parts(31, nil), false, false},
	} {
		table, err := shapes(c.content).read(t, source.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if g := table.Geometry(); g.DeclaresM != c.measured || g.CounterClockwise != c.oriented {
			t.Errorf("%x: got %+v", c.content, g)
		}
	}
}

func TestReadsWhatGoShpWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lines.shp")
	ordinate := rapid.Float64Range(-1e9, 1e9)
	rapid.Check(t, func(r *rapid.T) {
		w, err := shp.Create(path, shp.POLYLINEZ)
		if err != nil {
			r.Fatal(err)
		}
		var want []*geom.MultiLineString
		for range rapid.IntRange(1, 5).Draw(r, "records") {
			var line shp.PolyLineZ
			var flat []float64
			var ends []int
			for _, n := range rapid.SliceOfN(rapid.IntRange(2, 5), 2, 4).Draw(r, "parts") {
				line.Parts = append(line.Parts, line.NumPoints)
				line.NumParts, line.NumPoints = line.NumParts+1, line.NumPoints+int32(n)
				for v := range slices.Chunk(rapid.SliceOfN(ordinate, 4*n, 4*n).Draw(r, "ordinates"), 4) {
					line.Points = append(line.Points, shp.Point{X: v[0], Y: v[1]})
					line.ZArray = append(line.ZArray, v[2])
					line.MArray = append(line.MArray, v[3])
					flat = append(flat, v...)
				}
				ends = append(ends, len(flat))
			}
			w.Write(&line)
			want = append(want, geom.NewMultiLineStringFlat(geom.XYZM, flat, ends))
		}
		w.Close()
		table, err := readPath(t, path, source.Options{})
		if err != nil || len(table.Rows) != len(want) {
			r.Fatalf("got %d rows, %v", len(table.Rows), err)
		}
		for i, row := range table.Rows {
			if encoded, _ := wkb.Marshal(want[i], wkb.NDR); !slices.Equal(row.Cells().At(table.Primary), encoded) {
				r.Fatalf("record %d is %s", i+1, table.Text()[i])
			}
		}
	})
}
