package parquet_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/parquet"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/parquetio/oracletest"
)

// FuzzParquet wants every row of a file that is read to be either carried over or rejected,
// and its plain columns to hold what parquet-go finds in them.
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
	const metadata = `{"primary_column":"geometry","columns":{"geometry":{"encoding":"polygon"}}}`
	path := filepath.Join(f.TempDir(), "in.parquet")
	for _, version := range []int{1, 2} {
		var b bytes.Buffer
		err := library.Write(&b, rows, library.KeyValueMetadata("geo", metadata), library.DataPageVersion(version))
		if err != nil {
			f.Fatal(err)
		}
		if compared := compareWithLibrary(f, path, b.Bytes()); compared != 4 {
			f.Fatalf("%d cells of a sound file are compared, not 4", compared)
		}
		f.Add(b.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) { compareWithLibrary(t, path, data) })
}

// compareWithLibrary returns how many cells it has compared.
func compareWithLibrary(t testing.TB, path string, data []byte) (compared int) {
	footer, err := parquetio.ReadFooter(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return 0
	}
	var rows int64
	for _, group := range footer.Groups {
		rows += min(group.Rows, oracletest.MaxRows)
	}
	if rows >= oracletest.MaxRows {
		return 0
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	table, err := formattest.Read(t.Context(), parquet.Format(), path, source.Options{}, true)
	if err != nil {
		return 0
	}
	if got := len(table.Rows) + len(table.Rejected); int64(got) != rows {
		t.Fatalf("%d of %d rows are accounted for", got, rows)
	}
	leaves, err := oracletest.Read(data)
	if err != nil || len(leaves) != len(footer.Leaves) {
		return 0
	}
	for i, column := range table.Columns {
		if column.Parquet == nil || parquetio.IsNested(column.Parquet) {
			continue
		}
		// A name that is taken twice has been changed for all but the first.
		leaf := footer.Leaf([]string{column.Name})
		if leaf < 0 {
			continue
		}
		for r, want := range withoutRejected(leaves[leaf], table.Rejected) {
			got := table.Rows[r].Cells().At(i)
			if (got == nil) != want.Null || string(got) != want.Value {
				t.Fatalf("row %d of %q has %q, not %#v", r, column.Name, got, want)
			}
			compared++
		}
	}
	return compared
}

func withoutRejected(entries []oracletest.Entry, rejected []*source.BadRow) []oracletest.Entry {
	entries = slices.Clone(entries)
	for _, bad := range slices.Backward(rejected) {
		entries = slices.Delete(entries, int(bad.Position-1), int(bad.Position))
	}
	return entries
}
