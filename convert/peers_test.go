package convert_test

import (
	_ "embed"
	"path/filepath"
	"testing"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/testenv"
)

//go:embed testdata/peers.py
var peersScript string

func TestPeersReadTheSameValues(t *testing.T) {
	from, input, _, _ := everyType(t, 300)
	args := []string{run(t, from, convert.Options{Input: input, RowGroupRows: 100}).Output}
	for name, write := range map[string]func(string, int, uint64) error{
		"parcels.shp": fixtures.WriteParcels, "roads.shp": fixtures.WriteRoads, "places.csv": fixtures.WritePlaces,
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := write(path, 8200, 1); err != nil {
			t.Fatal(err)
		}
		for _, compression := range []string{"zstd", "best"} { // the peers decode wkbzstd's frames with libzstd
			args = append(
				args,
				path,
				run(t, convert.From(path), convert.Options{RowGroupRows: 4100, Compression: compression}).Output,
			)
		}
	}
	testenv.Python(t, "duckdb, geopandas, pyarrow, pyogrio, shapely", peersScript, args...)
}
