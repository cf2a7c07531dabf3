//go:build !amd64 || purego

package wkbzstd

func tops(f *ordinateFinder, at, end int) int { return topsPlain(f, at, end) }

func link(t *textFinder, page []byte, start, end int) { linkPlain(t, page, start, end) }

func pick(t *textFinder, page []byte, start, end int) int { return pickPlain(t, page, start, end) }

func matchUsual(*frameWriter, []match) int { return 0 }

func encodeLiterals(t *huffmanTable, to *stream, out, literals []byte) {
	encodeLiteralsPlain(t, to, out, literals)
}

func encodeSequences(s *sequences, to *stream, out []byte, n int) {
	encodeSequencesPlain(s, to, out, n)
}
