//go:build amd64 && !purego

package textcursor

import "github.com/geoparq/geoparq/internal/simd"

// closing returns the end of the object or array that starts at an offset, or [NotClosed].
// It is most of GeoJSON's serial stage.
func closing(text []byte, at int, opener, closer byte) int {
	n := nesting{at: at}
	if simd.HasAVX2 && followBlocks(&n, text, opener, closer) {
		return n.at
	}
	return n.follow(text, opener, closer)
}

// followBlocks is [nesting.follow] for as many blocks of 64 bytes as the text has. It reports whether it found the end.
//
//go:noescape
func followBlocks(n *nesting, text []byte, opener, closer byte) (closed bool)
