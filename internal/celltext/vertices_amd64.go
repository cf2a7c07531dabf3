//go:build amd64 && !purego

package celltext

import (
	"slices"

	"github.com/geoparq/geoparq/internal/simd"
)

// AppendVertices appends the doubles of some of the vertices that follow an offset, each of so many ordinates.
// It returns how many it took, and the end of the last. It leaves to [FloatPrefix] any vertex with other white space
// than single spaces, or a number with a plus, an exponent or more than 19 digits.
func AppendVertices(dst, text []byte, at, ordinates int, syntax VertexSyntax) (_ []byte, vertices, end int) {
	if !simd.HasAVX2 || at == 0 {
		return dst, 0, at
	}
	dst = slices.Grow(dst, 8*ordinates)
	vertices, end = readVertices(dst[len(dst):cap(dst)], text, at, ordinates, syntax)
	return dst[:len(dst)+8*ordinates*vertices], vertices, end
}

// readVertices looks at, but does not use, the byte before the offset and some between the length and capacity of text.
//
//go:noescape
func readVertices(room, text []byte, at, ordinates int, syntax VertexSyntax) (vertices, end int)
