package convert_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/parquet"
)

func wantFound[Row any](t *testing.T, rows []Row, columns []string, want ...string) {
	t.Helper()
	path := filepath.Join(files{"in.parquet": parquetOf(rows)}.write(t), "in.parquet")
	table := must(formattest.Read(t.Context(), parquet.Format(), path, source.Options{Columns: columns}, false))
	_, code := table.Geometry().CRS.ID()
	if diff := cmp.Diff(want, append(table.Text(), code)); diff != "" {
		t.Error(diff)
	}
}

func TestPairsInPlainParquet(t *testing.T) {
	type row struct{ Name, At string }
	rows := []row{{"a", "2 Oak St"}, {"b", "1 Elm St (39.29, -76.61)"}}
	wantFound(t, rows, nil, "a|2 Oak St|<null>", "b|1 Elm St (39.29, -76.61)|POINT (-76.61 39.29)", "CRS84")
	wantFound(t, rows, []string{"Name"}, "a|<null>", "b|POINT (-76.61 39.29)", "CRS84")

	report := run(t, fromParquet(t, rows), convert.Options{})
	wantNote(t, report, "latitude, longitude, the usual order")
	wantCountInNote(t, report, "no pair of coordinates", 1)
}

func TestValuesDecideInPlainParquet(t *testing.T) {
	type beside struct {
		WKT      string
		Lon, Lat float64
	}
	wantFound(t, []beside{{"POINT (1 2)", 1, 2}}, []string{}, "POINT (1 2)", "CRS84")
	wantFound(t, []beside{{"POINT (1 2)", 2, 1}}, []string{}, "POINT (1 2)", "")

	type twice struct {
		Lon, Lat string
		X        float32 `parquet:"経度"`
		Y        int32   `parquet:"緯度"`
	}
	wantFound(t, []twice{{"1°E", "2°N", 1, 2}}, []string{}, "POINT (1 2)", "CRS84")
}
