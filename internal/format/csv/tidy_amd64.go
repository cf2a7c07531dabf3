//go:build amd64 && !purego

package csv

import "github.com/geoparq/geoparq/internal/simd"

// findTidy finds the ends of the cells of the record at an offset. It returns the record's end, or 0 if it is not tidy.
func (r *records) findTidy(at int) (end int) {
	d, width := r.grammar, len(r.ends)-1
	if !simd.HasAVX2 || d.delimiter == '"' || d.delimiter == '\r' {
		return 0
	}
	r.ends[0] = int32(at - 1)
	padded := r.text[:len(r.text)+block]
	if findEnds(padded, at, r.ends[1:width+1+block], d.delimiter, d.newline, d.quotes) != width {
		return 0
	}
	end = int(r.ends[width])
	if padded[end] != d.newline { // but a carriage return
		end++
	}
	if end >= len(r.text) || r.text[end] != d.newline {
		return 0
	}
	return end + 1
}

func (r *records) encodeTidy(out []byte, ends []int32) int {
	quote := -1
	if r.grammar.quotes {
		quote = '"'
	}
	return encodeCells(out, r.text[:len(r.text)+block], ends, quote)
}

// findEnds writes where each cell of a line ends, and returns how many there are, or 0 if the line is not tidy.
// A carriage return ends the line too. Both text and ends have a block to spare.
//
//go:noescape
func findEnds(text []byte, at int, ends []int32, delimiter, newline byte, quotes bool) (cells int)

// encodeCells writes the cells between some ends, without any quote around them, and returns their size.
// Both dst and text have a block to spare.
//
//go:noescape
func encodeCells(dst, text []byte, ends []int32, quote int) (size int)
