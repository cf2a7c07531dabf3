package convert_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/convert/source/features"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/outputtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func run(t *testing.T, from convert.Source, options convert.Options) convert.Report {
	t.Helper()
	report, err := convert.Run(t.Context(), from, filepath.Join(t.TempDir(), "out.parquet"), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func fromText(t *testing.T, csv string) convert.Source {
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(csv), 0o666); err != nil {
		t.Fatal(err)
	}
	return convert.From(path)
}

func wkbText(g geom.T) string {
	if g == nil {
		return outputtest.Null
	}
	return string(must(wkb.Marshal(g, wkb.NDR, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))))
}

// samples holds, for each type that text can become, pairs of a cell and its physical value.
var samples = map[geo.Type][][2]string{
	geo.Bool:         {{"true", "true"}, {"false", "false"}},
	geo.Int16:        {{"-32768", "-32768"}, {"32767", "32767"}},
	geo.Int32:        {{"-2147483648", "-2147483648"}, {"7", "7"}},
	geo.Int64:        {{"-1", "-1"}, {"9223372036854775807", "9223372036854775807"}},
	geo.Uint64:       {{"1", "1"}, {"18446744073709551615", "-1"}},
	geo.Float32:      {{"-1.5", "-1.5"}, {"0", "0"}},
	geo.Float64:      {{"0.1", "0.1"}, {"-1e300", "-1e+300"}},
	geo.Date:         {{"1969-12-31", "-1"}, {"1971-01-01", "365"}},
	geo.Time:         {{"00:00:01.5", "1500000"}, {"23:00:00", "82800000000"}},
	geo.Timestamp:    {{"1969-12-31T23:59:59", "-1000000"}, {"1970-01-02T00:00:00.000001", "86400000001"}},
	geo.TimestampUTC: {{"1970-01-01T01:00:00+01:00", "0"}, {"1970-01-01T00:01:00Z", "60000000"}},
	geo.UUID: {
		{"30313233-3435-3637-3839-616263646566", "0123456789abcdef"},
		{"ff313233-3435-3637-3839-616263646566", "\xff123456789abcdef"},
	},
	geo.JSON: {{"[1]", "[1]"}, {"{}", "{}"}},
	geo.Text: {
		{strings.Repeat("東", 20), strings.Repeat("東", 20)},
		{"a" + strings.Repeat("é", 20), "a" + strings.Repeat("é", 20)},
	},
}

// everyType returns a table with nulls in each column, which is named after its type. Its first column is id.
func everyType(t *testing.T, rows int) (from convert.Source, input source.Options, names []string, want [][]string) {
	names, input.Types = []string{"id"}, map[string]geo.Type{}
	for typ := geo.Bool; typ <= geo.Text; typ++ {
		names, input.Types[typ.String()] = append(names, typ.String()), typ
	}
	lines := []string{strings.Join(names, ",") + ",longitude,latitude"}
	for id := range rows {
		line, row := strconv.Itoa(id), []string{strconv.Itoa(id)}
		for typ := geo.Bool; typ <= geo.Text; typ++ {
			pair := append(slices.Clip(samples[typ]), [2]string{"", outputtest.Null})[(id/int(typ)+id/50)%3]
			line, row = line+","+pair[0], append(row, pair[1])
		}
		lines, want = append(lines, fmt.Sprintf("%s,%d.1,%d.3", line, id*7%170, id*13%80)), append(want, row)
	}
	return fromText(t, strings.Join(lines, "\n")), input, names, outputtest.Sorted(want)
}

func TestEveryTypeSurvives(t *testing.T) {
	for _, rows := range []int{2, 1000} { // without dictionaries, and with them
		from, input, names, want := everyType(t, rows)
		for _, compression := range []string{"zstd", "best", "snappy", "gzip", "none"} {
			f := outputtest.Read(
				t,
				run(
					t,
					from,
					convert.Options{Input: input, Compression: compression, RowGroupRows: 400, Threads: 1},
				).Output,
			)
			if diff := cmp.Diff(want, outputtest.Sorted(f.Rows(names...))); diff != "" {
				t.Fatalf("%s: %s", compression, diff)
			}
			codec := map[string]string{"best": "zstd", "none": "uncompressed"}[compression]
			got := strings.ToLower(f.Metadata().RowGroups[0].Columns[0].MetaData.Codec.String())
			if got != compression && got != codec {
				t.Errorf("%s wrote %s", compression, got)
			}
			checkStatistics(t, f)
		}
	}
}

func TestFeaturesSurvive(t *testing.T) {
	shapes := append(fixtures.Awkward(), fixtures.Named{Name: ""})
	size := func(n fixtures.Named) int { return len(n.Name) }
	layer := features.Layer[fixtures.Named]{
		CRS:      crs.LonLat(),
		Geometry: func(n fixtures.Named) geom.T { return n.Geometry },
		Fields: []features.Field[fixtures.Named]{
			features.Column("text", func(n fixtures.Named) string { return n.Name }),
			features.Column(
				"bytes",
				func(n fixtures.Named) []byte { return []byte(strings.Repeat("\xff", size(n)*2)) },
			),
			features.Column("int", size),
			features.Optional("int32", func(n fixtures.Named) (int32, bool) { return -4, size(n) > 0 }),
			features.Column("bool", func(n fixtures.Named) bool { return size(n) > 9 }),
			features.Column("float32", func(fixtures.Named) float32 { return 0.5 }),
			features.Column("float64", func(n fixtures.Named) float64 { return math.Sqrt(float64(size(n) - 9)) }),
			features.Column("time", func(n fixtures.Named) time.Time { return time.UnixMicro(int64(size(n))) }),
		},
	}
	var want [][]string
	for _, n := range shapes {
		want = append(want, []string{
			n.Name,
			strings.Repeat("\xff", size(n)*2),
			fmt.Sprint(size(n)),
			map[bool]string{true: "-4", false: outputtest.Null}[size(n) > 0],
			fmt.Sprint(
				size(n) > 9,
			),
			"0.5",
			fmt.Sprint(math.Sqrt(float64(size(n) - 9))),
			fmt.Sprint(size(n)),
			wkbText(n.Geometry),
		})
	}
	report := run(t, convert.FromFeatures(layer, slices.Values(shapes)), convert.Options{RowGroupRows: 6})
	f := outputtest.Read(t, report.Output)
	diff := cmp.Diff(outputtest.Sorted(want), outputtest.Sorted(f.Rows(f.Columns[:9]...)))
	if diff != "" || report.Version != geo.Version2 {
		t.Errorf("version %s: %s", report.Version, diff)
	}
	checkStatistics(t, f)
}

func TestFailureLeavesNothing(t *testing.T) {
	layer := features.Layer[geom.T]{CRS: crs.LonLat(), Geometry: func(g geom.T) geom.T { return g }}
	for want, values := range map[string]func(func(geom.T, error) bool){
		"EOF": func(yield func(geom.T, error) bool) { _ = yield(nil, nil) && yield(nil, io.EOF) },
		"feature 2": func(yield func(geom.T, error) bool) {
			_ = yield(nil, nil) && yield(geom.NewPointFlat(geom.XY, []float64{0, 99}), nil)
		},
	} {
		dir := t.TempDir()
		_, err := convert.Run(
			t.Context(),
			convert.FromFeatureStream(layer, values),
			filepath.Join(dir, "out.parquet"),
			convert.Options{},
		)
		if left := must(os.ReadDir(dir)); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and %v, want an error with %q", err, left, want)
		}
	}
}

// checkStatistics compares the bounds and null counts of chunks and pages, and the offset index, with the rows.
func checkStatistics(t *testing.T, f *outputtest.File) {
	t.Helper()
	for g, group := range f.RowGroups() {
		for c, chunk := range group.ColumnChunks() {
			check := func(rows []parquet.Row, low, high parquet.Value, nulls int64, exact bool) {
				var values []parquet.Value
				for _, row := range rows {
					if !row[c].IsNull() {
						values = append(values, row[c])
					}
				}
				if int(nulls) != len(rows)-len(values) {
					t.Fatalf("%s, group %d: claims %d nulls and has %d", f.Columns[c], g, nulls, len(rows)-len(values))
				}
				if len(values) == 0 ||
					low.IsNull() && slices.Contains([]string{"geometry", "bytes", "float64"}, f.Columns[c]) {
					return // WKB, a run of 0xff and NaN have no bounds
				}
				order := chunk.Type().Compare
				below, above := order(low, slices.MinFunc(values, order)), order(high, slices.MaxFunc(values, order))
				if low.IsNull() || below > 0 || above < 0 || exact && (below != 0 || above != 0) {
					t.Fatalf("%s, group %d: wrong bounds %q to %q", f.Columns[c], g, low, high)
				}
			}
			rows := f.Groups[g]
			low, high, _ := chunk.(*parquet.FileColumnChunk).Bounds()
			check(
				rows,
				low,
				high,
				chunk.(*parquet.FileColumnChunk).NullCount(),
				chunk.Type().Kind() != parquet.ByteArray,
			)

			offsets := must(chunk.OffsetIndex())
			bounds, err := chunk.ColumnIndex()
			if err != nil &&
				(strings.HasPrefix(f.Columns[c], "bbox.") || !errors.Is(err, parquet.ErrMissingColumnIndex)) {
				t.Fatal(f.Columns[c], err)
			}
			pages := chunk.Pages()
			for p, end := offsets.NumPages()-1, int64(len(rows)); p >= 0; p, end = p-1, offsets.FirstRowIndex(p) {
				start := offsets.FirstRowIndex(p)
				if err := pages.SeekToRow(start); err != nil || must(pages.ReadPage()).NumRows() != end-start {
					t.Fatalf("%s, group %d: page %d is not where the index says: %v", f.Columns[c], g, p, err)
				}
				if err == nil {
					check(rows[start:end], bounds.MinValue(p), bounds.MaxValue(p), bounds.NullCount(p), true)
				}
			}
			pages.Close()
		}
	}
}
