package convert

import (
	"encoding/binary"
	"math"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"

	"github.com/geoparq/geoparq/geo"
)

var emptyPointsAsNaN = wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN)

func geometryOf(canonical []byte) (geom.T, error) { return wkb.Unmarshal(canonical, emptyPointsAsNaN) }

// blocks hands out new memory, of which it allocates a block at a time.
type blocks[T any] []T

// take returns room for so many elements. Appending to it never reaches a neighbour's.
func (b *blocks[T]) take(count, blockLength int) []T {
	if count > len(*b) {
		if count > blockLength/8 { // or much of a block would be left over
			return make([]T, count)
		}
		*b = make([]T, blockLength)
	}
	taken := (*b)[:count:count]
	*b = (*b)[count:]
	return taken
}

func (b *blocks[T]) hold(value T) *T {
	held := &b.take(1, 256)[0]
	*held = value
	return held
}

// geometryBuilder makes the common geometries without go-geom's decoder, which allocates for every count and ring.
type geometryBuilder struct {
	walker geo.Walker
	paths  []geo.Path

	ordinates blocks[float64]
	ends      blocks[int]
	points    blocks[geom.Point]
	lines     blocks[geom.LineString]
	polygons  blocks[geom.Polygon]
}

func newGeometryBuilder() *geometryBuilder {
	b := new(geometryBuilder)
	b.walker = geo.Walker{Unmeasured: true, Visit: func(p geo.Path) { b.paths = append(b.paths, p) }}
	return b
}

// build gives what [geometryOf] does.
func (b *geometryBuilder) build(canonical []byte) (geom.T, error) {
	b.paths = b.paths[:0]
	if b.walker.Walk(canonical) != nil {
		return geometryOf(canonical)
	}
	kind := geo.GeometryType(binary.LittleEndian.Uint32(canonical[1:]))
	layout := [...]geom.Layout{geom.XY, geom.XYZ, geom.XYM, geom.XYZM}[kind/geo.WithZ]
	flat, ends := b.flatten()
	if len(flat) == 0 || math.IsNaN(flat[0]) { // go-geom has its own ways to be empty
		return geometryOf(canonical)
	}
	switch kind.Flat() {
	case geo.TypePoint:
		return b.points.hold(*geom.NewPointFlat(layout, flat)), nil
	case geo.TypeLineString:
		return b.lines.hold(*geom.NewLineStringFlat(layout, flat)), nil
	case geo.TypePolygon:
		return b.polygons.hold(*geom.NewPolygonFlat(layout, flat, ends)), nil
	case geo.TypeMultiLineString:
		return geom.NewMultiLineStringFlat(layout, flat, ends), nil
	case geo.TypeMultiPolygon:
		// A member without rings has no path to tell of it.
		if members := b.byPolygon(ends); len(members) == int(binary.LittleEndian.Uint32(canonical[5:])) {
			return geom.NewMultiPolygonFlat(layout, flat, members), nil
		}
	}
	return geometryOf(canonical)
}

// flatten returns the ordinates of all the paths, and where each path ends.
func (b *geometryBuilder) flatten() (flat []float64, ends []int) {
	ends = b.ends.take(len(b.paths), 1<<10)
	count := 0
	for i := range b.paths {
		count += len(b.paths[i].Coords) / 8
		ends[i] = count
	}
	flat = b.ordinates.take(count, 4<<10)
	for i := range b.paths {
		coords := b.paths[i].Coords
		for at := ends[i] - len(coords)/8; len(coords) >= 8; at, coords = at+1, coords[8:] {
			flat[at] = math.Float64frombits(binary.LittleEndian.Uint64(coords))
		}
	}
	return flat, ends
}

func (b *geometryBuilder) byPolygon(ends []int) (members [][]int) {
	start := 0
	for next := 1; next <= len(ends); next++ {
		if next == len(ends) || b.paths[next].Role == geo.RoleShell {
			members, start = append(members, ends[start:next:next]), next
		}
	}
	return members
}
