//go:build amd64 && !purego

package geo

// planarBox is [portableBox]. Every amd64 processor has the instructions that it uses.
func planarBox(coords []byte, stride int) Box {
	b, touchesZero := boxSSE2(coords, stride)
	if touchesZero { // the instructions do not put -0 below 0
		return portableBox(coords, stride)
	}
	return b
}

//go:noescape
func boxSSE2(coords []byte, stride int) (box Box, touchesZero bool)

// twiceArea is [portableTwiceArea], to the last bit, for at least two vertices.
//
//go:noescape
func twiceArea(coords []byte, stride int) float64
