//go:build !amd64 || purego

package celltext

// AppendVertices takes none: without vector instructions, [FloatPrefix] reads every number.
func AppendVertices(dst, _ []byte, at, _ int, _ VertexSyntax) (_ []byte, vertices, end int) {
	return dst, 0, at
}
