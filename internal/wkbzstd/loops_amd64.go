//go:build !purego

package wkbzstd

import "github.com/geoparq/geoparq/internal/simd"

func tops(f *ordinateFinder, at, end int) int {
	if simd.HasAVX2 {
		return topsAssembly(f, at, end)
	}
	return topsPlain(f, at, end)
}

func link(t *textFinder, page []byte, start, end int) {
	if simd.HasAVX2 {
		linkAssembly(t, page, start, end)
	} else {
		linkPlain(t, page, start, end)
	}
}

func pick(t *textFinder, page []byte, start, end int) int {
	if simd.HasAVX2 {
		return pickAssembly(t, page, start, end)
	}
	return pickPlain(t, page, start, end)
}

func matchUsual(f *frameWriter, matches []match) int {
	if simd.HasAVX2 {
		return matchUsualAssembly(f, matches)
	}
	return 0
}

func encodeLiterals(t *huffmanTable, to *stream, out, literals []byte) {
	if simd.HasAVX2 {
		encodeLiteralsAssembly(t, to, out, literals)
	} else {
		encodeLiteralsPlain(t, to, out, literals)
	}
}

func encodeSequences(s *sequences, to *stream, out []byte, n int) {
	if simd.HasAVX2 {
		encodeSequencesAssembly(s, to, out, n)
	} else {
		encodeSequencesPlain(s, to, out, n)
	}
}

//go:noescape
func topsAssembly(f *ordinateFinder, at, end int) int

//go:noescape
func linkAssembly(t *textFinder, page []byte, start, end int)

//go:noescape
func pickAssembly(t *textFinder, page []byte, start, end int) int

//go:noescape
func matchUsualAssembly(f *frameWriter, matches []match) int

//go:noescape
func encodeLiteralsAssembly(t *huffmanTable, to *stream, out, literals []byte)

//go:noescape
func encodeSequencesAssembly(s *sequences, to *stream, out []byte, n int)
