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

// takeNumbers is [Vector.takeWords], and asks for the cells that come next.
func (v *Vector) takeNumbers(rows []geo.Cells, definitions []byte) int {
	if !simd.HasAVX2 {
		return v.takeWords(rows, definitions)
	}
	v.Values = slices.Grow(v.Values, len(rows)*8)
	room := v.Values[len(v.Values):cap(v.Values)]
	taken, count := takeWordsAssembly(rows, room, definitions[:len(rows)], v.defined, v.ValueSize)
	v.Values, v.Count = v.Values[:len(v.Values)+count*v.ValueSize], v.Count+count
	return taken
}

// takeWordsAssembly needs room for eight bytes from each row.
//
//go:noescape
func takeWordsAssembly(rows []geo.Cells, room, definitions []byte, defined uint8, width int) (taken, count int)

// Prefetch asks for the start of each row to be brought into the cache, and does not wait for it.
//
//go:noescape
func Prefetch(rows []geo.Row)
