//go:build !purego

package wkbzstd

import "golang.org/x/sys/cpu"

// useAssembly is a variable for the test that compares both ways. Every CPU with these has LZCNT too.
var useAssembly = cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasAVX2

func tops(f *ordinateFinder, at, end int) int {
	if useAssembly {
		return topsAssembly(f, at, end)
	}
	return topsPlain(f, at, end)
}

func link(t *textFinder, page []byte, start, end int) {
	if useAssembly {
		linkAssembly(t, page, start, end)
	} else {
		linkPlain(t, page, start, end)
	}
}

func pick(t *textFinder, page []byte, start, end int) int {
	if useAssembly {
		return pickAssembly(t, page, start, end)
	}
	return pickPlain(t, page, start, end)
}

func matchUsual(f *frameWriter, matches []match) int {
	if useAssembly {
		return matchUsualAssembly(f, matches)
	}
	return 0
}

func encodeLiterals(t *huffmanTable, to *stream, out, literals []byte) {
	if useAssembly {
		encodeLiteralsAssembly(t, to, out, literals)
	} else {
		encodeLiteralsPlain(t, to, out, literals)
	}
}

func encodeSequences(s *sequences, to *stream, out []byte, n int) {
	if useAssembly {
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
