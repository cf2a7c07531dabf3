package csv

import (
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geotext"
)

// HoldsGeometry reports whether at least half of the first values in a column are geometries.
func (l *layout) HoldsGeometry(column int) bool {
	values, geometries := 0, 0
	for _, r := range l.sample {
		if column >= len(r.values) || geotext.IsMissing(r.values[column]) {
			continue
		}
		if geotext.IsGeometry(r.values[column]) {
			geometries++
		}
		if values++; values == 10 {
			break
		}
	}
	return geometries > 0 && 2*geometries >= values
}

// Cells returns a column of the sample.
func (l *layout) Cells(column int) [][]byte {
	cells := make([][]byte, len(l.sample))
	for i, r := range l.sample {
		if column < len(r.values) {
			cells[i] = r.values[column]
		}
	}
	return cells
}

// WKB returns the geometry in a cell.
func (l *layout) WKB(cell []byte) []byte {
	wkb, _, err := geotext.Append(nil, cell)
	if err != nil {
		return nil
	}
	return wkb
}

// isPlace reports whether a cell holds a geometry or a pair of coordinates, as no header does.
func isPlace[T string | []byte](cell T) bool {
	return geotext.IsGeometry([]byte(cell)) || geomcolumn.EndsWithPair([]byte(cell))
}
