package geojson_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

func TestPropertiesSurvive(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("{}[]\"\\,:\n\x1e 1aé😀")))
	values := rapid.OneOf(text.AsAny(), rapid.Int32().AsAny(), rapid.Bool().AsAny(), rapid.SliceOfN(text, 1, 2).AsAny())
	names := rapid.SampledFrom([]string{"a", "b", `c"}`, "features", "type", "é"})
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.SliceOfN(rapid.MapOfN(names, values, 0, 3), 1, 20).Draw(r, "rows")
		var features []string
		for _, row := range rows {
			properties, _ := json.MarshalIndent(row, "", " ")
			features = append(features, feature(string(properties[1:len(properties)-1])))
		}
		path, size := save(t, "in.geojson", collection(features...)), rapid.IntRange(1, 400).Draw(r, "chunk size")
		table, err := read(t, path, size, source.Options{}, false)
		if err != nil {
			r.Fatal(err)
		}
		again, err := read(t, path, size, source.Options{}, false)
		if err != nil || !reflect.DeepEqual(table.Rows, again.Rows) {
			r.Fatalf("a second reading gave other rows, or %v", err)
		}
		for i, row := range rows {
			for name, v := range row {
				cell := slices.Index(table.Names(), name)
				want, _ := json.Marshal(v)
				if s, ok := v.(string); ok && table.Columns[cell].Type != geo.JSON {
					want = []byte(s)
				}
				if got := formattest.Show(table.Columns[cell], table.Rows[i].Cells().At(cell)); got != string(want) {
					r.Fatalf("row %d, %s: got %q, want %q", i, name, got, want)
				}
			}
		}
	})
}

// FuzzRead checks that where the input is cut makes no difference, and that JSON columns hold JSON.
func FuzzRead(f *testing.F) {
	f.Add(collection(feature(`"a":1.5,"b":"\u00e9"`), feature(`"b":[{}],"c":NaN`)), uint8(9))
	f.Add("\x1e"+point+"\n{\"id\":\n"+feature(`"a":true`), uint8(1))
	f.Add(`{"features":[`+projected+`],`+british+`}`, uint8(30))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		path := save(t, "in.seq", text)
		whole, err := read(t, path, decode.ChunkSize, source.Options{}, true)
		cut, cutErr := read(t, path, int(size)+1, source.Options{}, true)
		if err != nil || cutErr != nil ||
			!whole.Geometry().CRS.Equal(cut.Geometry().CRS) { // a shorter survey may miss a CRS
			return
		}
		if diff := cmp.Diff(show(whole), show(cut)); diff != "" {
			t.Fatal(diff)
		}
		for cell, c := range whole.Columns {
			for _, row := range whole.Rows {
				if v := row.Cells().
					At(cell); v != nil && c.Type == geo.JSON &&
					!json.Valid([]byte(formattest.Show(c, v))) {
					t.Fatalf("%q is not JSON", v)
				}
			}
		}
	})
}
