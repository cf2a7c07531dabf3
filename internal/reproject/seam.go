package reproject

import (
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/geodesy"
)

// nearPole is the latitude from which a longitude is mere rounding noise.
const nearPole = math.Pi/2 - rounding

// fitQuickly counts longitudes in the turn that the target's map shows, if they are all well clear of its edges.
func (t *Transformer) fitQuickly(places []point) bool {
	box := geo.Path{Ordinates: 2, Coords: unsafecast.Slice[byte](places)}.Box()
	if box.YMin <= -nearPole || box.YMax >= nearPole {
		return false
	}
	west, east := box.XMin-t.to.centre, box.XMax-t.to.centre
	const clear = math.Pi - rounding
	if east-west >= math.Pi {
		return false
	}
	if west > -clear && east < clear {
		return true
	}
	by := -turn * math.Round(west/turn)
	if west+by > -clear && east+by < clear {
		rotate(places, by)
		return true
	}
	return false
}

// fitPath does so for any path, and puts vertices on the seam on the side of their neighbours.
// It reports whether the path is still in one piece.
func (t *Transformer) fitPath(places []point, role geo.Role) bool {
	if len(places) == 0 {
		return true
	}
	if role < geo.RoleShell {
		return t.fitBetweenPoles(places)
	}
	last := len(places) - 1
	// A ring is turned to start just after a pole, so that no stretch between poles is in two parts.
	start := 0
	for i := 1; i <= last; i++ {
		if t.atPole(places[i-1]) && !t.atPole(places[i]) {
			start = i % last
		}
	}
	if last == 0 || !slices.ContainsFunc(places, t.atPole) {
		// One that ends a turn from where it began has gone round a pole.
		whole := t.fitStretch(places) && math.Abs(places[last].X-places[0].X) < math.Pi
		places[last] = places[0]
		return whole
	}
	open := places[:last]
	startAt(open, start)
	whole := t.fitBetweenPoles(open) && t.leavePole(open, open[0])
	startAt(open, last-start)
	places[last] = places[0]
	return whole
}

// startAt turns the vertices of a ring that is not closed, so that the one at an index comes first.
func startAt(ring []point, index int) {
	slices.Reverse(ring[:index])
	slices.Reverse(ring[index:])
	slices.Reverse(ring)
}

func (t *Transformer) atPole(p point) bool { return t.from.pointedPoles && math.Abs(p.Y) >= nearPole }

func (t *Transformer) offPole(p point) bool { return !t.atPole(p) }

// fitBetweenPoles fits each stretch between poles by itself, since a line may leave a pole in any direction.
// Vertices at a pole get the longitudes of their neighbours, so that the edges follow meridians.
func (t *Transformer) fitBetweenPoles(places []point) bool {
	if !slices.ContainsFunc(places, t.offPole) {
		return t.fitStretch(places)
	}
	for start := 0; start < len(places); {
		end := start
		for end < len(places) && !t.atPole(places[end]) {
			end++
		}
		if end > start && (!t.fitStretch(places[start:end]) || !t.leavePole(places[:start], places[start])) {
			return false
		}
		for start = end; start < len(places) && t.atPole(places[start]); start++ {
			if start > 0 {
				places[start].X = places[start-1].X
			}
		}
	}
	return true
}

// leavePole moves the last of the vertices at a pole to the meridian of the next vertex.
// It reports false if that one vertex would have to be on both sides of the map.
func (t *Transformer) leavePole(before []point, next point) bool {
	last := len(before) - 1
	if !slices.ContainsFunc(before, t.offPole) {
		for i := range before {
			before[i].X = next.X
		}
		return true
	}
	if !t.atPole(before[last-1]) {
		return math.Abs(before[last].X-next.X) <= math.Pi+rounding
	}
	before[last].X = next.X
	return true
}

// fitStretch fits vertices that are joined by edges, or reports that one crosses the seam.
func (t *Transformer) fitStretch(places []point) bool {
	west, east := places[0].X, places[0].X
	for i := 1; i < len(places); i++ {
		// On a map with a seam, longitudes already run on along every edge. On any other, an edge goes the short way.
		if !t.from.cut {
			places[i].X -= turn * math.Round((places[i].X-places[i-1].X)/turn)
		}
		west, east = min(west, places[i].X), max(east, places[i].X)
	}
	low, high := t.to.centre-math.Pi, t.to.centre+math.Pi
	var by float64
	if west < low-rounding || east > high+rounding {
		by = -turn * math.Round(((west+east)/2-t.to.centre)/turn)
	}
	if west+by < low-rounding || east+by > high+rounding {
		return false
	}
	for i, p := range places {
		places[i].X = min(max(p.X+by, low), high)
	}
	return true
}

func (t *Transformer) tornError(role geo.Role) error {
	where := "the antimeridian"
	if seam := math.Remainder(t.to.centre+math.Pi, turn); math.Abs(seam) < math.Pi-rounding {
		where = fmt.Sprintf("longitude %.6g", seam/geodesy.Degree)
	}
	if role >= geo.RoleShell {
		return fmt.Errorf("a ring crosses %s or goes round a pole, and %s would tear it there", where, t.to.name)
	}
	return fmt.Errorf("a line crosses %s, and %s would tear it there", where, t.to.name)
}
