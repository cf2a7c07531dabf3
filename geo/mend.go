package geo

import (
	"encoding/binary"
	"errors"
	"math"
)

// largestReal divides ordinates from the marks for "no data", which are the extremes of a double or a float.
// The shapefile specification draws the line here.
const largestReal = 1e38

// RealPlaces returns the range of X and Y that do not stand for "no data".
func RealPlaces() Box { return Box{-largestReal, -largestReal, largestReal, largestReal} }

func isNoData(v float64) bool { return math.Abs(v) > largestReal && !math.IsInf(v, 0) }

// HasRealZM reports whether every Z and M is too small to stand for "no data".
func (e *Extent) HasRealZM() bool {
	return e.Types>>8 == 0 || RealPlaces().Contains(Box{e.Z.Min, e.M.Min, e.Z.Max, e.M.Max})
}

// Flaws is a set of faults that leave WKB canonical, but for which GEOS and JTS refuse to read it.
type Flaws uint8

// The members of [Flaws].
const (
	TooFewVertices Flaws = 1 << iota
	HoleWithoutShell
	RingStartsNowhere
)

// Err describes the gravest of the flaws, and is nil if there is none.
func (f Flaws) Err() error {
	switch {
	case f&HoleWithoutShell != 0:
		return errors.New("a polygon has a hole, and its outer ring is empty")
	case f&RingStartsNowhere != 0:
		return errors.New("a ring starts at a coordinate that is NaN, so it cannot be closed")
	case f&TooFewVertices != 0:
		return errors.New("a line has 1 vertex, or a ring fewer than 4")
	}
	return nil
}

// Mend is a change that a [Mender] makes.
type Mend uint8

// The changes.
const (
	// Nulled geometries had "no data" for the X or Y of their vertices.
	Nulled Mend = iota
	// Blanked ones had it for a Z or M, which is now NaN.
	Blanked
	// Lengthened ones had too few vertices in a line or ring, whose last is now repeated.
	Lengthened
	// Turned ones had a vertex outside [Globe], which is now the same place inside it.
	Turned
	// Placeless ones had NaN for the X or Y of every vertex, yet were not just empty points. They are null too.
	Placeless
	// MendCount is the number of changes.
	MendCount
)

// Mends says which changes were made to a geometry.
type Mends [MendCount]bool

var errPartlyPlaced = errors.New(
	`some of its vertices have "no data" (a number beyond ±1e38) for X or Y, and others have a place`)

// Mender makes canonical WKB fit for every reader, without allocating.
type Mender struct {
	walker Walker

	// The geometry at hand.
	in, out []byte
	copied  int // bytes of in
	turn    bool
	placed  bool // whether a vertex has a real X and Y
	lacking bool // whether one that is no empty point has NaN for either
	mends   Mends
}

// NewMender returns a Mender for one goroutine.
func NewMender() *Mender {
	m := &Mender{}
	m.walker = Walker{Unmeasured: true, Visit: m.path}
	return m
}

// Mend appends the mended geometry to dst, or nothing if it is [Nulled] or [Placeless].
// turn says that it lies on a sphere, within [Degrees], and must lie within [Globe].
func (m *Mender) Mend(dst, wkb []byte, turn bool) ([]byte, Mends, error) {
	*m = Mender{walker: m.walker, in: wkb, out: dst, turn: turn}
	err := m.walker.Walk(wkb)
	out := append(m.out, wkb[m.copied:]...)
	m.in, m.out = nil, nil // a huge geometry must not be kept alive
	switch {
	case err != nil:
		return dst, Mends{}, err
	case m.mends[Nulled] && m.placed: // a null would lose the real vertices, and any other mend invents a shape
		return dst, Mends{}, errPartlyPlaced
	case m.mends[Nulled]:
		return dst, Mends{Nulled: true}, nil
	case m.lacking && !m.placed:
		return dst, Mends{Placeless: true}, nil
	}
	return out, m.mends, (m.walker.Flaws &^ TooFewVertices).Err()
}

func (m *Mender) path(p Path) {
	end := p.Offset + len(p.Coords)
	m.out = append(m.out, m.in[m.copied:end]...)
	m.copied = end
	start := len(m.out) - len(p.Coords)
	stride := 8 * p.Ordinates
	for at := start; at < len(m.out); at += stride {
		m.vertex(m.out[at:at+stride], p.Role)
	}
	if missing := p.Role.missingVertices(p.Len()); missing > 0 {
		binary.LittleEndian.PutUint32(m.out[start-4:], uint32(p.Len()+missing))
		for range missing {
			m.out = append(m.out, m.out[len(m.out)-stride:]...)
		}
		m.mends[Lengthened] = true
	}
}

// vertex mends the ordinates of one vertex in place.
func (m *Mender) vertex(v []byte, role Role) {
	x, y := ordinate(v), ordinate(v[8:])
	if isNoData(x) || isNoData(y) {
		m.mends[Nulled] = true
		return
	}
	if !math.IsNaN(x + y) {
		m.placed = true
	} else if isEmptyPoint := role == RolePoint && math.IsNaN(x) && math.IsNaN(y); !isEmptyPoint {
		m.lacking = true
	}
	if m.turn && math.Abs(x) > 180 {
		AppendOrdinate(v[:0], x-math.Copysign(360, x)) // which is exact
		m.mends[Turned] = true
	}
	if m.turn && math.Abs(y) > 90 {
		AppendOrdinate(v[:8], math.Copysign(90, y))
		m.mends[Turned] = true
	}
	for at := 16; at < len(v); at += 8 {
		if isNoData(ordinate(v[at:])) {
			AppendNoOrdinate(v[:at])
			m.mends[Blanked] = true
		}
	}
}
