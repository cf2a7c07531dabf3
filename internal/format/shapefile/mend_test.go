package shapefile_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert/source"
)

func TestMendedShapes(t *testing.T) {
	const lowest = -math.MaxFloat64
	for want, c := range map[string]struct {
		content []byte
		note    string
	}{
		null:                             {pointAt(lowest, lowest), "made null"},
		"POINT Z (1 2 NaN)":              {pack(11, xy{1, 2, lowest}), "became NaN"},
		"LINESTRING (1 2, 1 2)":          {parts(3, nil, xy{1, 2}), "repeated"},
		"POLYGON ((0 0, 1 1, 0 0, 0 0))": {parts(5, nil, xy{0, 0, 1, 1}), "repeated"},
		"MULTILINESTRING ((1 2, 1 2), (3 4, 5 6))": {parts(3, nil, xy{1, 2}, xy{3, 4, 5, 6}), "repeated"},
	} {
		table, err := shapes(c.content).read(t, source.Options{})
		if err != nil {
			t.Fatal(err)
		}
		noted := slices.ContainsFunc(table.Notes, func(note string) bool {
			return strings.Contains(note, c.note) && strings.HasSuffix(note, ": 1")
		})
		if got := table.Text(); len(got) != 1 || !strings.HasSuffix(got[0], want) || !noted {
			t.Errorf("got %q with the notes %q; want %s", got, table.Notes, want)
		}
	}
}
