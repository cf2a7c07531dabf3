package parquet_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/parquet"
)

func FuzzParquet(f *testing.F) {
	type vertex struct {
		X float64 `parquet:"x"`
		Y float64 `parquet:"y"`
	}
	type row struct {
		ID    int32      `parquet:"id,delta"`
		Name  *string    `parquet:"name,dict"`
		Flags []bool     `parquet:"flags,list"`
		Rings [][]vertex `parquet:"geometry,list"`
	}
	rows := []row{{1, new("a"), []bool{true, false}, [][]vertex{{{0, 0}, {1, 0}, {0, 1}, {0, 0}}}}, {ID: 2}}
	for _, version := range []int{1, 2} {
		var b bytes.Buffer
		geo := library.KeyValueMetadata("geo", `{"primary_column":"geometry","columns":{"geometry":{"encoding":"polygon"}}}`)
		if err := library.Write(&b, rows, geo, library.DataPageVersion(version)); err != nil {
			f.Fatal(err)
		}
		f.Add(b.Bytes())
	}
	path := filepath.Join(f.TempDir(), "in.parquet")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		if table, err := formattest.Read(t.Context(), parquet.Format(), path, source.Options{}, true); err == nil && len(table.Text()) != len(table.Rows) {
			t.Error("the rows do not follow the schema")
		}
	})
}
