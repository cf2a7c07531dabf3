package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/outputtest"
)

func TestPartitionValuesKeepTheirTypes(t *testing.T) {
	for _, c := range []struct {
		typ    geo.Type
		values []string
		folder string
	}{
		{geo.Text, []string{"01", "06"}, "k_part=01"},
		{geo.Text, []string{"1.10", "1.1"}, "k_part=1.10"},
		{geo.Text, []string{"7", "8"}, "k_part=7"},
		{geo.Text, []string{"2020-1-2", "x"}, "k_part=x"},
		{geo.Text, []string{"true", "false"}, "k=true"},
		{geo.Text, []string{"1st Avenue", "FR"}, "k=FR"},
		{geo.Int16, []string{"1", "2"}, "k=1"},
		{geo.Int64, []string{"2020", "2021"}, "k=2020"},
		{geo.Int64, []string{"1", "5000000000"}, "k_part=1"},
		{geo.Float64, []string{"1", "2"}, "k_part=1"},
		{geo.Bool, []string{"true", "false"}, "k_part=true"},
		{geo.Date, []string{"2020-01-02", "2020-01-03"}, "k=2020-01-02"},
	} {
		from := fromText(t, fmt.Sprintf("lon,lat,k\n1,1,%s\n2,2,%s\n3,3,\n", c.values[0], c.values[1]))
		input := source.Options{Types: map[string]geo.Type{"k": c.typ}}
		whole, folder := run(t, from, convert.Options{Input: input}).Output, filepath.Join(t.TempDir(), "out")
		must(
			convert.Run(
				t.Context(),
				from,
				folder,
				convert.Options{Input: input, PartitionBy: []string{"k"}, Verify: true},
			),
		)
		if _, err := os.Stat(filepath.Join(folder, "data", c.folder)); err != nil {
			t.Errorf("%v: %v", c.values, err)
		}
		back := run(t, convert.From(folder), convert.Options{}).Output
		got := strings.Replace(columnTypes(back), " geometry:binary", "", 1)
		if got != "lon:double lat:double k:"+c.typ.String() {
			t.Errorf("%v came back as %s", c.values, got)
		}
		rows := func(path string) [][]string { return outputtest.Sorted(outputtest.Read(t, path).Rows("lon", "k")) }
		if diff := cmp.Diff(rows(whole), rows(back)); diff != "" {
			t.Errorf("%v: %s", c.values, diff)
		}
	}
}

func TestFoldersThatDifferGiveValuesThatDiffer(t *testing.T) {
	part := townsAsParquet(t)
	dir := files{"v=1.1/n=1/a.parquet": part, "v=1.10/n=2/a.parquet": part}.write(t)
	r := run(t, convert.From(dir), convert.Options{KeepOrder: true})
	want := [][]string{{"1.1", "1"}, {"1.1", "1"}, {"1.10", "2"}, {"1.10", "2"}}
	diff := cmp.Diff(want, outputtest.Read(t, r.Output).Rows("v", "n"))
	if diff != "" || !strings.Contains(columnTypes(r.Output), "v:text n:int64") {
		t.Error(columnTypes(r.Output), diff)
	}
}

func TestMoreThan65535InputsAreToldApart(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads 66,000 files")
	}
	const count = 66_000
	parts, part := files{}, content(run(t, fromText(t, "lon,lat\n1,2\n"), convert.Options{Compression: "none"}).Output)
	for i := range count {
		parts[fmt.Sprintf("k=%d/a.parquet", i)] = part
	}
	// This one's cells lie in another order, so its rows go wrong if they are taken for another input's.
	parts["z/a.parquet"] = content(run(t, fromText(t, "k,lat,lon\n-1,2,1\n"), convert.Options{}).Output)
	dir := files{"a.zip": parts.zipped()}.write(t)
	seen := map[string]bool{}
	zipped := run(t, convert.From(filepath.Join(dir, "a.zip")), convert.Options{})
	for _, row := range outputtest.Read(t, zipped.Output).Rows("k", "lon") {
		seen[row[0]] = row[1] == "1"
	}
	if len(seen) != count+1 || !seen["-1"] || !seen["65999"] {
		t.Errorf("%d keys came back", len(seen))
	}
}
