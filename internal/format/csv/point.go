package csv

import (
	"bytes"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/suggest"
)

// readPoint leaves no WKB if X or Y is empty.
func (w *worker) readPoint(rows *decode.Rows) (column int, err error) {
	point := [3]float64{math.NaN(), math.NaN(), math.NaN()}
	for axis, i := range w.axes {
		s := &w.spans[i]
		v, ok := celltext.Float(w.text[s.start:s.end])
		if !ok { // blanks inside quotes, perhaps; they go from the kept cell too, which is a double
			value := bytes.TrimLeft(w.text[s.start:s.end], " \t")
			s.start = s.end - len(value)
			value = bytes.TrimRight(value, " \t")
			if s.end = s.start + len(value); len(value) == 0 {
				continue
			}
			if v, ok = celltext.Float(value); !ok {
				return i, fmt.Errorf("%s is not a number", suggest.Quote(w.value(i)))
			}
		}
		point[axis] = v
	}
	w.wkb = geomcolumn.AppendPoint(w.wkb[:0], point)
	return geomcolumn.None, nil
}

// pointReading says how the coordinates are written.
type pointReading struct{}
