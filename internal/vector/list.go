package vector

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// List collects the values of a flat leaf that many rows may lack. Those rows cost neither time nor memory.
type List struct {
	values []byte
	places []uint32
}

// Add adds the value of a row, which must come after those added before. convert may be nil.
func (l *List) Add(row int, value []byte, valueSize int, convert geo.Conversion) (err error) {
	if l.values, err = appendValue(l.values, value, valueSize, convert); err == nil {
		l.places = append(l.places, uint32(row))
	}
	return unlessNull(err)
}

// Clear empties the list, and keeps its memory.
func (l *List) Clear() { l.values, l.places = l.values[:0], l.places[:0] }

// Fill puts the values in a vector that has just been reset, with pages that end at the given rows.
// The vector lasts until the list is changed.
func (l *List) Fill(v *Vector, pageEnds []int) error {
	rows := pageEnds[len(pageEnds)-1]
	if v.defined == 0 && len(l.places) < rows {
		return ErrNullInRequired
	}
	v.Values = append(v.Values, l.values...)
	at := Headroom
	for _, end := range pageEnds {
		for ; v.Count < len(l.places) && int(l.places[v.Count]) < end; v.Count++ {
			_, at = v.Next(at)
		}
		v.Marks = append(v.Marks, Mark{Rows: end, Entries: end, Count: v.Count, Bytes: at})
	}
	const sparseGap = 32 // from which two runs for each value take less than a bit for each row
	if v.Count*sparseGap < rows {
		v.Sparse, v.Places = true, l.places
		return nil
	}
	v.Definitions = slices.Grow(v.Definitions, rows)[:rows]
	clear(v.Definitions)
	for _, row := range l.places {
		v.Definitions[row] = v.defined
	}
	return nil
}
