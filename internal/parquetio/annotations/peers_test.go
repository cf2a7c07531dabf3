package annotations_test

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/testenv"
)

//go:embed testdata/peers.py
var peersScript string

func TestPeersReadTheSameTypes(t *testing.T) {
	const modules = "duckdb, geopandas, pyarrow, pyogrio"
	in := t.TempDir()
	out := filepath.Join(in, "out")
	testenv.Python(t, modules, peersScript, "write", in)
	if err := os.Mkdir(out, 0o700); err != nil {
		t.Fatal(err)
	}
	run := func(from, to string, options convert.Options) []byte {
		t.Helper()
		to = filepath.Join(out, to+".parquet")
		if _, err := convert.Run(t.Context(), convert.From(filepath.Join(in, from)), to, options); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(to)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	inputs := []string{"frame.parquet", "geoarrow.parquet", "range.parquet", "table.parquet", "hive", "bare"}
	for _, from := range inputs {
		name := strings.TrimSuffix(from, ".parquet")
		once := run(from, name, convert.Options{})
		again := run("out/"+name+".parquet", name+"-again", convert.Options{})
		if !bytes.Equal(once, again) {
			t.Errorf("%s changes when it is converted again", from)
		}
	}
	lonLat := crs.LonLat()
	for name, input := range map[string]source.Options{
		"columns": {Columns: []string{"key", "wait", "count"}},
		"noindex": {Columns: []string{"wait"}},
		"retyped": {Types: map[string]geo.Type{"count": geo.Text}},
		"crs":     {CRS: &lonLat},
	} {
		run("frame.parquet", name, convert.Options{Input: input})
	}
	run("frame.parquet", "version2", convert.Options{Version: "2.0"})
	testenv.Python(t, modules, peersScript, "check", out)

	units := convert.From(filepath.Join(in, "units"))
	_, err := convert.Run(t.Context(), units, filepath.Join(out, "units.parquet"), convert.Options{})
	if err == nil || !strings.Contains(err.Error(), `"wait"`) {
		t.Errorf("seconds merged with milliseconds: %v", err)
	}
}
