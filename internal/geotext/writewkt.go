package geotext

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// canonical is the unread part of WKB that a [geo.Walker] has accepted.
type canonical []byte

func (c *canonical) count() int {
	n := binary.LittleEndian.Uint32(*c)
	*c = (*c)[4:]
	return int(n)
}

func (c *canonical) header() geo.GeometryType {
	*c = (*c)[1:]
	return geo.GeometryType(c.count())
}

func (c canonical) peek(ordinate int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(c[8*ordinate:]))
}

func (c *canonical) skip(ordinates int) { *c = (*c)[8*ordinates:] }

// isEmptyPoint is for the place of a point's vertex.
func (c canonical) isEmptyPoint() bool { return math.IsNaN(c.peek(0)) && math.IsNaN(c.peek(1)) }

var writtenNames = func() (names [geo.TypeCollection + 1]string) {
	for t := geo.TypePoint; t <= geo.TypeCollection; t++ {
		names[t] = strings.ToUpper(t.String())
	}
	return names
}()

// WriteWKT appends the ISO WKT of canonical WKB, with as few digits as give every number back.
func WriteWKT(dst, wkb []byte) []byte { return WriteLongWKT(dst, wkb, nil) }

// LongText is the length past which text goes to a [Drain].
const LongText = 4 << 20

// Drain takes away the text so far, and returns what to append the rest to. A huge geometry is thus never held whole.
type Drain func(text []byte) []byte

func (d Drain) ifLong(text []byte) []byte {
	if len(text) > LongText && d != nil {
		return d(text)
	}
	return text
}

// WriteLongWKT is [WriteWKT] with a drain, which may be nil.
func WriteLongWKT(dst, wkb []byte, drain Drain) []byte {
	w := wktWriter{dst, wkb, drain}
	w.tagged()
	return w.text
}

type wktWriter struct {
	text []byte
	canonical
	drain Drain
}

func (w *wktWriter) tagged() {
	t := w.header()
	w.text = append(append(w.text, writtenNames[t.Flat()]...), ' ')
	w.text = append(w.text, [...]string{"", "Z ", "M ", "ZM "}[t/geo.WithZ]...)
	w.body(t)
}

func (w *wktWriter) body(t geo.GeometryType) {
	ordinates := t.Ordinates()
	switch t.Flat() {
	case geo.TypePoint:
		if w.isEmptyPoint() {
			w.skip(ordinates)
			w.path(0, ordinates)
		} else {
			w.path(1, ordinates)
		}
	case geo.TypeLineString:
		w.path(w.count(), ordinates)
	case geo.TypePolygon:
		w.list(w.count(), func() { w.path(w.count(), ordinates) })
	case geo.TypeCollection:
		w.list(w.count(), w.tagged)
	default:
		w.list(w.count(), func() { w.body(w.header()) })
	}
}

func (w *wktWriter) list(count int, member func()) {
	if count == 0 {
		w.text = append(w.text, "EMPTY"...)
		return
	}
	for i := range count {
		w.text = append(w.text, "(,"[min(i, 1)])
		member()
	}
	w.text = append(w.text, ')')
}

func (w *wktWriter) path(count, ordinates int) {
	if count == 0 {
		w.list(0, nil)
		return
	}
	text, rest := append(w.text, '('), w.canonical
	for range count {
		text = w.drain.ifLong(text)
		for i := range ordinates {
			text = append(celltext.AppendDouble(text, rest.peek(i)), ' ')
		}
		text[len(text)-1] = ','
		rest.skip(ordinates)
	}
	text[len(text)-1] = ')'
	w.text, w.canonical = text, rest
}
