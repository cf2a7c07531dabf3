package convert_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/testenv"
)

// convertGeometries converts a file, and returns the path of the output.
func convertGeometries(t *testing.T, input string, options source.Options) (string, convert.Report, error) {
	output := filepath.Join(t.TempDir(), "out.parquet")
	report, err := convert.Run(t.Context(), convert.From(input), output, convert.Options{Input: options})
	return output, report, err
}

func wktFile(t *testing.T, texts ...string) string {
	dir := files{"in.csv": "wkt\n\"" + strings.Join(texts, "\"\n\"") + "\"\n"}.write(t)
	return filepath.Join(dir, "in.csv")
}

func wantGeometry(t *testing.T, input, want string) convert.Report {
	t.Helper()
	output, report, err := convertGeometries(t, input, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{want}, writtenWKT(t, output)); diff != "" {
		t.Error(diff)
	}
	return report
}

func TestCurveTypesWithoutArcs(t *testing.T) {
	for text, want := range map[string]string{
		"COMPOUNDCURVE ((0 0, 1 1), EMPTY, LINESTRING (1 1, 2 0))": "LINESTRING (0 0, 1 1, 2 0)",
		"COMPOUNDCURVE ((0 0 1, 1 1 1), (1 1 5, 2 0 5))":           "LINESTRING Z (0 0 1, 1 1 1, 1 1 5, 2 0 5)",
		"CIRCULARSTRING (0.1 0.3, 0.3 0.9, 0.2 0.6)":               "LINESTRING (0.1 0.3, 0.3 0.9, 0.2 0.6)",
		"CIRCULARSTRING (1 1, 1 1, 1 1)":                           "LINESTRING (1 1, 1 1, 1 1)",
		"CURVEPOLYGON (COMPOUNDCURVE ((0 0, 1 0), (1 0, 0 1)))":    "POLYGON ((0 0, 1 0, 0 1, 0 0))",
		"MULTICURVE (COMPOUNDCURVE M ((0 0 1, 1 1 2)))":            "MULTILINESTRING M ((0 0 1, 1 1 2))",
		"MULTISURFACE (((0 0, 1 0, 0 1, 0 0)))":                    "MULTIPOLYGON (((0 0, 1 0, 0 1, 0 0)))",
		"MULTISURFACE ZM EMPTY":                                    "MULTIPOLYGON ZM EMPTY",
		"CIRCULARSTRING EMPTY":                                     "LINESTRING EMPTY",
		"00000000090000000100000000020000000200000000000000000000000000000000" +
			"3ff00000000000004000000000000000": "LINESTRING (0 0, 1 2)",

		"GEOMETRYCOLLECTION (POINT (1 2), CURVEPOLYGON EMPTY)": "GEOMETRYCOLLECTION (POINT (1 2), POLYGON EMPTY)",
	} {
		t.Run(text, func(t *testing.T) { wantGeometry(t, wktFile(t, text), want) })
	}
}

func TestCurvesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"MULTICURVE ((0 0, 1 1), CIRCULARSTRING (0 0, 1 1, 2 0))": "Options.Input.Linearize",
		"CIRCULARSTRING (0 0, 1 1, 2 2, 3 3)":                     "an odd number of vertices",
		"COMPOUNDCURVE (COMPOUNDCURVE EMPTY)":                     "a CompoundCurve holds a CompoundCurve",
		"MULTICURVE Z (LINESTRING M EMPTY)":                       "a MultiCurve Z holds a LineString M",
	} {
		_, _, err := convertGeometries(t, wktFile(t, text), source.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

const writeCurves = `
ogr.UseExceptions()
folder, shapes = sys.argv[1], [ogr.CreateGeometryFromWkt(text) for text in sys.argv[2:]]
for driver, name in ("GPKG", "in.gpkg"), ("FlatGeobuf", "in.fgb"):
    with ogr.GetDriverByName(driver).CreateDataSource(f"{folder}/{name}") as file:
        layer = file.CreateLayer("curves", options=["SPATIAL_INDEX=NO"])
        layer.CreateField(ogr.FieldDefn("n", ogr.OFTInteger))
        for n, shape in enumerate(shapes):
            feature = ogr.Feature(layer.GetLayerDefn())
            feature["n"] = n
            feature.SetGeometry(shape)
            layer.CreateFeature(feature)
table = pyarrow.table({"n": range(len(shapes)), "geometry": [bytes(shape.ExportToWkb()) for shape in shapes]})
pyarrow.parquet.write_table(table, f"{folder}/in.parquet")
with open(f"{folder}/in.csv", "w") as file:
    file.write("n,wkt\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(sys.argv[2:])))
`

const compareCurves = `
ogr.UseExceptions()
outputs, texts = sys.argv[1].split("\n"), sys.argv[2:]
for output in outputs:
    rows = pyarrow.parquet.read_table(output).to_pylist()
    assert len(rows) == len(texts), output
    for row in rows:
        text = texts[row["n"]]
        got = shapely.from_wkb(row.get("geometry") or row["geom"])
        want = shapely.from_wkt(ogr.CreateGeometryFromWkt(text).GetLinearGeometry(0.5).ExportToIsoWkt())
        assert got.geom_type == want.geom_type, (output, text)
        assert got.hausdorff_distance(want) < 0.002 and abs(got.length / want.length - 1) < 2e-4, (output, text)
`

func TestArcsAgreeWithGDAL(t *testing.T) {
	const modules = "osgeo.ogr as ogr, pyarrow.parquet, shapely"
	texts := []string{ // no radius is over 5
		"CIRCULARSTRING (0 0, 1 1, 2 0, 5 -1, 3 -4)",
		"CIRCULARSTRING Z (5 0 1, -3 -4 2, 3 4 9)",
		"CURVEPOLYGON (CIRCULARSTRING (-4 0, 4 0, -4 0), (0 0, 1 0, 0 1, 0 0))",
		"MULTICURVE ((7 7, 8 8), COMPOUNDCURVE ((-1 0, 0 0), CIRCULARSTRING (0 0, 1 1, 2 0)))",
		"MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 1, 2 0), (2 0, 0 0))))",
		"GEOMETRYCOLLECTION (POINT (9 9), CIRCULARSTRING (0 0, 1 -1, 2 0))",
		"MULTISURFACE (((0 0, 1 0, 0 1, 0 0)), CURVEPOLYGON ((5 5, 6 5, 5 6, 5 5)))",
	}
	dir := t.TempDir()
	testenv.Python(t, modules, writeCurves, append([]string{dir}, texts...)...)
	var outputs []string
	for _, name := range []string{"in.gpkg", "in.fgb", "in.parquet", "in.csv"} {
		output, report, err := convertGeometries(t, filepath.Join(dir, name), source.Options{Linearize: true})
		if err != nil {
			t.Fatal(err)
		}
		wantCountInNote(t, report, "arcs became lines", len(texts)-1)
		outputs = append(outputs, output)
	}
	testenv.Python(t, modules, compareCurves, append([]string{strings.Join(outputs, "\n")}, texts...)...)
}
