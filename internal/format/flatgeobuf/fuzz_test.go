package flatgeobuf_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/format/flatgeobuf"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

// FuzzRead checks that every cell that is read is of its column's type.
func FuzzRead(f *testing.F) {
	f.Add(everyType().bytes())
	f.Add(file{count: 1, nodeSize: 16, indexEntries: 2, code: 4326, features: make([]feature, 1)}.bytes())
	for _, one := range shapes() {
		f.Add(one.bytes())
	}
	path := filepath.Join(f.TempDir(), "layer.fgb")
	sizes := map[geo.Type]int{
		geo.Bool:    1,
		geo.Int16:   4,
		geo.Int32:   4,
		geo.Float32: 4,
		geo.Int64:   8,
		geo.Uint64:  8,
		geo.Float64: 8,
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		table, err := formattest.Read(t.Context(), flatgeobuf.Format(), path, source.Options{}, true)
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			cells := row.Cells()
			for _, c := range table.Columns {
				var value []byte
				if value, cells = cells.Next(); value == nil {
					continue
				}
				ok := true
				switch c.Type {
				case geo.Binary:
				case geo.WKB:
					ok = new(geo.Walker).Walk(value) == nil
				case geo.Text:
					ok = utf8.Valid(value)
				case geo.JSON:
					ok = json.Valid(value)
				case geo.Date:
					ok = len(value) == 4
				case geo.Timestamp, geo.TimestampUTC:
					ok = len(value) == 8
				default:
					ok = len(value) == sizes[c.Type]
				}
				if !ok {
					t.Errorf("column %q of type %v holds %q", c.Name, c.Type, value)
				}
			}
		}
	})
}
