package celltext

// VertexSyntax is a way to write the numbers of a vertex. Commas stand between vertices in both.
type VertexSyntax uint8

// The syntaxes.
const (
	Spaced    VertexSyntax = iota // 1.5 2.5, as in WKT
	Bracketed                     // [1.5, 2.5], as in GeoJSON
)
