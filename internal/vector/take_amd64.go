//go:build amd64 && !purego

package vector

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/simd"
)

// takeArrays is [Vector.takeShort], and goes on over long values while there is room for them.
func (v *Vector) takeArrays(rows []geo.Cells, definitions []byte) int {
	if !simd.HasAVX2 {
		return v.takeShort(rows, definitions)
	}
	v.Values = slices.Grow(v.Values, len(rows)*(4+geo.ShortCell))
	room := v.Values[len(v.Values):cap(v.Values)]
	taken, count, size := takeArraysAVX2(rows, room, definitions[:len(rows)], v.defined)
	v.Values, v.Count = v.Values[:len(v.Values)+size], v.Count+count
	return taken
}

//go:noescape
func takeArraysAVX2(rows []geo.Cells, room, definitions []byte, defined uint8) (taken, count, size int)

// Prefetch asks for the start of each row to be brought into the cache, and does not wait for it.
//
//go:noescape
func Prefetch(rows []geo.Row)
