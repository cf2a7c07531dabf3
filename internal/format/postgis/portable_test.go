package postgis_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/internal/outputtest"
)

func TestPortableExport(t *testing.T) {
	const key = "0190e2b4-7c1d-7abc-8def-0123456789ab"
	export := values("'" + key + "'::uuid AS id, ARRAY[NULL, '" + key + "']::uuid[] AS ids, " +
		"ARRAY['07:05:00.25']::time[] AS opens, (-1.5)::numeric(60, 2) AS wide")
	path := filepath.Join(t.TempDir(), "out.parquet")
	options := convert.Options{PostGIS: export.Options, Portable: true, Verify: true}
	if _, err := convert.Run(t.Context(), convert.From(server.Database(t, "").URL), path, options); err != nil {
		t.Fatal(err)
	}
	got := outputtest.Read(t, path).Rows("id", "ids.list.element", "opens.list.element", "wide")
	want := [][]string{{key, outputtest.Null + "," + key, "07:05:00.25", "-1.50"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
