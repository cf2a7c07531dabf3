package postgis

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// displayGeometry turns extended WKB into extended WKT. It knows curves, which are a common reason for a bad row.
func displayGeometry(value []byte) string {
	w := ewktWriter{data: value}
	w.geometry("", 0)
	if w.malformed {
		return displayBytes(value)
	}
	return string(w.text)
}

// content is what a type of geometry is a list of.
type content int

const (
	oneVertex content = iota
	vertices
	rings
	members
)

type geometryKind struct {
	name    string
	content content
	implied string // the type of member that goes without its name
}

// geometryKinds is by the code in WKB.
var geometryKinds = map[uint32]geometryKind{
	1:  {"POINT", oneVertex, ""},
	2:  {"LINESTRING", vertices, ""},
	3:  {"POLYGON", rings, ""},
	4:  {"MULTIPOINT", members, "POINT"},
	5:  {"MULTILINESTRING", members, "LINESTRING"},
	6:  {"MULTIPOLYGON", members, "POLYGON"},
	7:  {"GEOMETRYCOLLECTION", members, ""},
	8:  {"CIRCULARSTRING", vertices, ""},
	9:  {"COMPOUNDCURVE", members, "LINESTRING"},
	10: {"CURVEPOLYGON", members, "LINESTRING"},
	11: {"MULTICURVE", members, "LINESTRING"},
	12: {"MULTISURFACE", members, "POLYGON"},
	15: {"POLYHEDRALSURFACE", members, "POLYGON"},
	16: {"TIN", members, "TRIANGLE"},
	17: {"TRIANGLE", rings, ""},
}

type ewktWriter struct {
	data      []byte // that is not yet read
	order     binary.ByteOrder
	text      []byte
	malformed bool
}

// take returns zeros once the data runs out.
func (w *ewktWriter) take(size int) (taken []byte) {
	if len(w.data) < size {
		w.malformed = true
		return make([]byte, size)
	}
	taken, w.data = w.data[:size], w.data[size:]
	return taken
}

func (w *ewktWriter) integer() uint32 { return w.order.Uint32(w.take(4)) }

func (w *ewktWriter) geometry(implied string, depth int) {
	const (
		hasZ     = 1 << 31
		hasM     = 1 << 30
		hasSRID  = 1 << 29
		maxDepth = 200
	)
	w.order = le
	if w.take(1)[0] == 0 {
		w.order = be
	}
	code := w.integer()
	kind, known := geometryKinds[code&^(hasZ|hasM|hasSRID)]
	if !known || depth > maxDepth {
		w.malformed = true
		return
	}
	if code&hasSRID != 0 {
		w.text = fmt.Appendf(w.text, "SRID=%d;", w.integer())
	}
	axes := ""
	if code&hasZ != 0 {
		axes += "Z"
	}
	if code&hasM != 0 {
		axes += "M"
	}
	if kind.name != implied {
		w.text = append(w.text, kind.name+" "...)
		if axes != "" {
			w.text = append(w.text, axes+" "...)
		}
	}
	vertex := func() { w.vertex(2 + len(axes)) }
	switch kind.content {
	case oneVertex:
		w.list(w.verticesOfPoint(2+len(axes)), vertex)
	case vertices:
		w.list(w.integer(), vertex)
	case rings:
		w.list(w.integer(), func() { w.list(w.integer(), vertex) })
	case members:
		w.list(w.integer(), func() { w.geometry(kind.implied, depth+1) })
	}
}

// verticesOfPoint returns 1, or passes over the NaNs of an empty point and returns 0.
func (w *ewktWriter) verticesOfPoint(ordinates int) uint32 {
	isNaN := func(at int) bool { return math.IsNaN(math.Float64frombits(w.order.Uint64(w.data[at:]))) }
	if len(w.data) < 16 || !isNaN(0) || !isNaN(8) {
		return 1
	}
	w.take(8 * ordinates)
	return 0
}

func (w *ewktWriter) list(count uint32, item func()) {
	if count == 0 {
		w.text = append(w.text, "EMPTY"...)
		return
	}
	separator := "("
	for ; count > 0 && !w.malformed; count-- {
		w.text = append(w.text, separator...)
		item()
		separator = ", "
	}
	w.text = append(w.text, ')')
}

func (w *ewktWriter) vertex(ordinates int) {
	for i := range ordinates {
		if i > 0 {
			w.text = append(w.text, ' ')
		}
		ordinate := le.AppendUint64(nil, w.order.Uint64(w.take(8)))
		w.text = celltext.AppendText(w.text, geo.Float64, ordinate)
	}
}
