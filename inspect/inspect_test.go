package inspect_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
)

type corners struct {
	XMin float64 `parquet:"xmin"`
	YMin float64 `parquet:"ymin"`
	XMax float64 `parquet:"xmax"`
	YMax float64 `parquet:"ymax"`
}

// foreignFile returns a file from another writer, with two row groups and the given footer keys.
func foreignFile(t testing.TB, options ...parquet.WriterOption) []byte {
	type row struct {
		Box corners `parquet:"box"`
	}
	var file bytes.Buffer
	rows := []row{{corners{1, 2, 3, 4}}, {corners{-1, 3, 2, 5}}, {corners{7, 7, 8, 8}}}
	if err := parquet.Write(&file, rows, append(options, parquet.MaxRowsPerRowGroup(2))...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

var declaresCovering = parquet.KeyValueMetadata("geo", `{"primary_column":"g","columns":{"g":{"covering":{"bbox":
	{"xmin":["box","xmin"],"ymin":["box","ymin"],"xmax":["box","xmax"],"ymax":["box","ymax"]}}}}}`)

func TestReadLayout(t *testing.T) {
	for want, file := range map[geo.Box][]byte{
		{XMin: -1, YMin: 2, XMax: 3, YMax: 5}: foreignFile(t, declaresCovering),
		geo.Everywhere():                      foreignFile(t),
	} {
		path := filepath.Join(t.TempDir(), "in.parquet")
		if err := os.WriteFile(path, file, 0o666); err != nil {
			t.Fatal(err)
		}
		layout, err := inspect.ReadLayout(t.Context(), path)
		if err != nil || layout.Rows() != 3 || layout.Groups[0].Box != want {
			t.Errorf("got %+v, %v; want a first box of %v", layout, err, want)
		}
		if _, err := inspect.LayoutOf(bytes.NewReader(file), int64(len(file)-1)); err == nil {
			t.Error("a file that is cut short passed")
		}
	}
}

func TestWindowsHaveTheirSizeInMetres(t *testing.T) {
	for _, kilometre := range []float64{1000, 1 / 111.32} { // in metres, and in degrees
		layout := inspect.Layout{FooterBytes: 7}
		for _, away := range []float64{0.2, 0.3, 4, 6, 90, 110} {
			y := away * kilometre
			box := geo.Box{XMin: kilometre, YMin: y, XMax: kilometre, YMax: y}
			layout.Groups = append(layout.Groups, inspect.Group{Box: box, Bytes: 100})
		}
		var got []int64
		for _, cost := range (inspect.Windows{Centres: []geo.Point{{X: kilometre}}}).Measure(layout, nil) {
			got = append(got, cost.Bytes)
		}
		if want := []int64{107, 307, 507}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func FuzzLayoutOf(f *testing.F) {
	f.Add(foreignFile(f, declaresCovering))
	f.Add(stripFile(f, 1))
	f.Fuzz(func(t *testing.T, file []byte) {
		layout, err := inspect.PagedLayoutOf(bytes.NewReader(file), int64(len(file)))
		layout.Query(geo.Everywhere())
		if err == nil && layout.FooterBytes > int64(len(file)) {
			t.Errorf("a footer of %d bytes in a file of %d", layout.FooterBytes, len(file))
		}
	})
}
