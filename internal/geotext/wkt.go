package geotext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// AppendWKT appends the WKB of WKT or EWKT, and returns its SRID or 0.
// Triangles become polygons, and TINs and polyhedral surfaces multipolygons.
func AppendWKT(dst, text []byte) (wkb []byte, srid int, err error) {
	p := wktParser{parser: newParser("WKT", text, dst)}
	if p.takeWord("SRID=") {
		digits, _, found := bytes.Cut(text[p.At:], []byte(";"))
		code, ok := celltext.Int(bytes.TrimSpace(digits))
		if !found || !ok || code > math.MaxInt32 {
			return dst, 0, p.expected("a number and a semicolon")
		}
		srid = int(max(code, 0))
		p.At += len(digits) + len(";")
	}
	_, err = p.geometry(0, 0)
	return p.finish(dst, srid, err)
}

type wktParser struct {
	parser
	// ordinates is how many numbers each vertex of the current geometry has; 0 until a tag or its first vertex tells.
	ordinates int
	// wider is the Z and M with which to start again after errWider.
	wider geo.GeometryType
}

// takeWord moves past an upper-case word if it comes next, in any case.
func (p *wktParser) takeWord(word string) bool {
	if p.Peek()&^0x20 != word[0] || len(p.Text)-p.At < len(word) {
		return false
	}
	for i := range len(word) {
		if b := p.Text[p.At+i]; b != word[i] && b != word[i]|0x20 {
			return false
		}
	}
	p.At += len(word)
	return true
}

var wktNames = []struct {
	word string
	flat geo.GeometryType
}{
	{"POINT", geo.TypePoint},
	{"POLYGON", geo.TypePolygon},
	{"LINESTRING", geo.TypeLineString},
	{"MULTIPOLYGON", geo.TypeMultiPolygon},
	{"MULTILINESTRING", geo.TypeMultiLineString},
	{"MULTIPOINT", geo.TypeMultiPoint},
	{"GEOMETRYCOLLECTION", geo.TypeCollection},
	{"GEOMCOLLECTION", geo.TypeCollection},
	{"LINEARRING", geo.TypeLineString},
	{"TRIANGLE", geo.TypePolygon},
	{"TIN", geo.TypeMultiPolygon},
	{"POLYHEDRALSURFACE", geo.TypeMultiPolygon},
	{"CIRCULARSTRING", geo.TypeCircularString},
	{"COMPOUNDCURVE", geo.TypeCompoundCurve},
	{"CURVEPOLYGON", geo.TypeCurvePolygon},
	{"MULTICURVE", geo.TypeMultiCurve},
	{"MULTISURFACE", geo.TypeMultiSurface},
}

func (p *wktParser) name() (geo.GeometryType, error) {
	for _, name := range wktNames {
		if p.takeWord(name.word) {
			return name.flat, nil
		}
	}
	return 0, p.expected("a type such as POINT")
}

// tag reads any Z, M or ZM after a name.
func (p *wktParser) tag() (dimensions geo.GeometryType) {
	if p.takeWord("Z") {
		dimensions += geo.WithZ
	}
	if p.takeWord("M") {
		dimensions += geo.WithM
	}
	return dimensions
}

// geometry reads a named geometry, and returns its Z and M. Without a tag it has those of the collection around it.
func (p *wktParser) geometry(inherited geo.GeometryType, depth int) (dimensions geo.GeometryType, err error) {
	if depth > geo.MaxNesting {
		return 0, errNesting
	}
	flat, err := p.name()
	if err != nil {
		return 0, err
	}
	dimensions = cmp.Or(p.tag(), inherited)
	if flat == geo.TypeCollection {
		return p.collection(dimensions, depth)
	}
	p.ordinates = 0
	if dimensions != 0 {
		p.ordinates = dimensions.Ordinates()
	}
	at, written := p.At, len(p.out)
	err = p.body(flat + dimensions)
	if errors.Is(err, errWider) {
		p.At, p.out = at, p.out[:written]
		dimensions = p.wider
		err = p.body(flat + dimensions)
	}
	return dimensions, err
}

func (p *wktParser) collection(tagged geo.GeometryType, depth int) (geo.GeometryType, error) {
	p.out = geo.AppendHeader(p.out, geo.TypeCollection)
	typePlace := len(p.out) - 4
	all := tagged
	err := p.list(func() error {
		dimensions, err := p.geometry(tagged, depth+1)
		all = union(all, dimensions)
		return err
	})
	p.set(typePlace, uint32(geo.TypeCollection+all))
	return all, err
}

// body reads what follows the name of a geometry that is not a collection.
func (p *wktParser) body(t geo.GeometryType) error {
	p.out = geo.AppendHeader(p.out, t)
	switch t.Flat() {
	case geo.TypePoint:
		return p.point(t)
	case geo.TypeLineString, geo.TypeCircularString:
		return p.runs(p.vertices)
	case geo.TypePolygon:
		return p.list(func() error { return p.runs(p.vertices) })
	case geo.TypeCompoundCurve, geo.TypeCurvePolygon, geo.TypeMultiCurve, geo.TypeMultiSurface:
		return p.list(func() error { return p.curveMember(t) })
	}
	return p.list(func() error {
		if t.Flat() == geo.TypeMultiPoint && !p.atBody() {
			p.out = geo.AppendHeader(p.out, memberOf(t))
			return p.vertex()
		}
		return p.body(memberOf(t))
	})
}

// atBody reports whether a bracket or EMPTY comes next.
func (p *wktParser) atBody() bool {
	next := p.Peek()
	return next == '(' || next == 'E' || next == 'e'
}

// curveMember reads a member of a curve type. Only a plain one can go without its name.
func (p *wktParser) curveMember(parent geo.GeometryType) error {
	if p.atBody() {
		return p.body(parent.PlainMember())
	}
	flat, err := p.name()
	if err != nil {
		return err
	}
	tag := p.tag()
	if tag != 0 && p.ordinates == 0 {
		p.wider, p.ordinates = tag, tag.Ordinates()
		return errWider
	}
	member := flat + cmp.Or(tag, parent-parent.Flat())
	if !parent.CanHold(member) {
		return fmt.Errorf("not WKT: a %v holds a %v", parent, member)
	}
	return p.body(member)
}

func (p *wktParser) point(t geo.GeometryType) error {
	if !p.Take('(') {
		p.pad(t.Ordinates())
		return p.empty()
	}
	if err := p.vertex(); err != nil {
		return err
	}
	if !p.Take(')') {
		return p.expected(`")"`)
	}
	return nil
}

func (p *wktParser) empty() error {
	if !p.takeWord("EMPTY") {
		return p.expected(`"(" or EMPTY`)
	}
	return nil
}

// list reads EMPTY or items in brackets, and writes their count before them.
func (p *wktParser) list(item func() error) error { return p.runs(oneByOne(item)) }

// runs is list for items of which several may be read at once.
func (p *wktParser) runs(items func() (int, error)) error {
	place := p.reserveCount()
	if !p.Take('(') {
		return p.empty()
	}
	for n := uint32(0); ; {
		count, err := items()
		if err != nil {
			return err
		}
		n += uint32(count)
		if p.Take(',') {
			continue
		}
		p.set(place, n)
		if !p.Take(')') {
			return p.expected(`"," or ")"`)
		}
		return nil
	}
}

// vertices reads one or more of a list.
func (p *wktParser) vertices() (int, error) {
	ordinates := cmp.Or(p.ordinates, 2)
	if n := p.takeVertices(ordinates, celltext.Spaced); n > 0 {
		p.ordinates = ordinates
		return n, nil
	}
	return 1, p.vertex()
}

func (p *wktParser) vertex() error {
	p.SkipSpace()
	start := p.At
	n := 0
	for more := true; more && n < 4; n++ {
		v, length := celltext.FloatPrefix(p.Rest())
		if length > 0 {
			p.At += length
			p.out = geo.AppendOrdinate(p.out, v)
		} else if p.takeWord("NAN") {
			p.pad(1)
		} else {
			return p.expected("a number")
		}
		end := p.At
		next := p.Peek()
		more = p.At > end && next != ',' && next != ')' && next != 0
	}
	switch {
	case n == p.ordinates:
		return nil
	case n < 2:
		return p.expected("a space and a number")
	case p.ordinates != 0:
		return fmt.Errorf("not WKT: the vertex at character %d has %d numbers, not %d", start+1, n, p.ordinates)
	}
	p.ordinates = n
	switch n {
	case 2:
		return nil
	case 3:
		p.wider = geo.WithZ
	default:
		p.wider = geo.WithZ + geo.WithM
	}
	return errWider
}
