package shapefile_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/shapefile"
)

// FuzzSHP checks that whatever is read has a geometry or a null in each row, and loses no record.
func FuzzSHP(f *testing.F) {
	for _, o := range slices.Concat(shapeTypes(), ringCases()) {
		f.Add(o.files[".shp"], o.files[".shx"])
		f.Add(o.files[".shp"], []byte{})
	}
	stem := filepath.Join(f.TempDir(), "layer")
	f.Fuzz(func(t *testing.T, shp, shx []byte) {
		if index := write(t, stem+".shx", shx); len(shx) == 0 {
			os.Remove(index)
		}
		table, err := formattest.Read(
			t.Context(),
			shapefile.Format(),
			write(t, stem+".shp", shp),
			source.Options{},
			true,
		)
		if err != nil {
			return
		}
		if got := len(table.Rows) + len(table.Rejected); len(shx) > 0 && got != (len(shx)-100)/8 {
			t.Errorf("%d records came of a .shx of %d bytes", got, len(shx))
		}
		for _, row := range table.Rows {
			if wkb, rest := row.Cells().Next(); len(rest) > 0 || wkb != nil && new(geo.Walker).Walk(wkb) != nil {
				t.Errorf("bad row %x", row)
			}
		}
	})
}

// FuzzDBF checks that every cell that is read is of its column's type.
func FuzzDBF(f *testing.F) {
	plain := attributes(
		[]field{{"c", 'C', 4, 0}, {"n", 'N', 5, 0}, {"f", 'F', 5, 2}, {"d", 'D', 8, 0}, {"l", 'L', 1, 0}},
		"éa +01,5 1e-320240229T",
		"",
	)
	fox := attributes(
		[]field{{"i", 'I', 4, 0}, {"t", 'T', 8, 0}, {"y", 'Y', 8, 0}, {"flags", '0', 1, 0}},
		string(pack(1, 2440589, 0, 5, 0)),
		"",
	)
	f.Add(plain[".dbf"])
	f.Add(plain.patched(".dbf", 29, 0x13)[".dbf"])
	f.Add(fox.patched(".dbf", 0, 0x30).patched(".dbf", 32+18, 2)[".dbf"])
	path := plain.stored(f)
	f.Fuzz(func(t *testing.T, dbf []byte) {
		write(t, filepath.Join(filepath.Dir(path), "layer.dbf"), dbf)
		table, err := formattest.Read(t.Context(), shapefile.Format(), path, source.Options{}, true)
		if err != nil {
			return
		}
		sizes := map[geo.Type]int{
			geo.Bool:      1,
			geo.Int32:     4,
			geo.Date:      4,
			geo.Int64:     8,
			geo.Float64:   8,
			geo.Timestamp: 8,
		}
		for _, row := range table.Rows {
			for i, c := range table.Columns[:table.Primary] {
				value, err := row.Cells().At(i), error(nil)
				if value == nil {
					continue
				}
				if parse := celltext.Parser(c.Type); c.Fits != 0 && parse != nil {
					value, err = parse(nil, value)
				}
				if err != nil || c.Type == geo.Text && !utf8.Valid(value) ||
					c.Type != geo.Text && len(value) != sizes[c.Type] {
					t.Errorf("column %q of type %v holds %q: %v", c.Name, c.Type, value, err)
				}
			}
		}
	})
}
