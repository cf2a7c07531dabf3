package csv

import (
	"encoding/binary"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parallel"
)

// block is how many bytes of a text the vector loops look at in one step.
const block = 64

// records takes the records of a chunk apart, one at a time.
//
// Most records are tidy: one line of the usual width, with no blanks around a cell, and quotes only around whole cells.
// Vector instructions find and copy the cells of those. [dialect.split] reads the rest, and all on other processors.
type records struct {
	grammar *dialect
	text    []byte

	// The cells of the record at hand. If it is tidy, they lie between the ends.
	tidy  bool
	ends  []int32
	spans []span

	unescaped []byte
}

// columnRun is a range of columns.
type columnRun struct{ first, end int }

// runsOf returns the ranges that make up a sorted list of columns.
func runsOf(columns []int) (runs []columnRun) {
	for _, column := range columns {
		if last := len(runs) - 1; last >= 0 && runs[last].end == column {
			runs[last].end++
		} else {
			runs = append(runs, columnRun{column, column + 1})
		}
	}
	return runs
}

func newRecords(d *dialect, width int) records {
	return records{
		grammar:   d,
		ends:      parallel.Private[int32](width+1, width+1+block),
		spans:     parallel.Private[span](width+1, width+1),
		unescaped: decode.Scratch(),
	}
}

func (r *records) start(text []byte) { r.text = slices.Grow(text, block) }

// read makes the record at an offset the one at hand.
func (r *records) read(at int) record {
	if end := r.findTidy(at); end > 0 {
		r.tidy = true
		return record{start: at, end: end, cells: len(r.ends) - 1}
	}
	r.tidy = false
	return r.grammar.split(r.text, at, r.spans)
}

// span returns the place of a cell's value.
func (r *records) span(column int) span {
	if !r.tidy {
		return r.spans[column]
	}
	start, end := int(r.ends[column])+1, int(r.ends[column+1])
	if r.text[start] == '"' && r.grammar.quotes {
		return span{start: start + 1, end: end - 1}
	}
	return span{start: start, end: end}
}

// setSpan changes the place of a cell's value.
func (r *records) setSpan(column int, s span) {
	if r.tidy {
		r.tidy = false
		r.grammar.split(r.text, int(r.ends[0])+1, r.spans)
	}
	r.spans[column] = s
}

// value returns a cell's value. It lasts until the next call.
func (r *records) value(column int) []byte {
	s := r.span(column)
	if !s.escaped {
		return r.text[s.start:s.end]
	}
	r.unescaped = s.appendValue(r.unescaped[:0], r.text)
	return r.unescaped
}

// room returns how much memory [records.encode] needs.
func (r *records) room(run columnRun) int {
	size := r.spans[run.end-1].end - r.spans[run.first].start
	if r.tidy {
		size = int(r.ends[run.end] - r.ends[run.first])
	}
	return size + binary.MaxVarintLen32*(run.end-run.first) + block
}

// encode writes some columns as the cells of a row, and returns their size.
func (r *records) encode(out []byte, run columnRun) (n int) {
	if r.tidy {
		return r.encodeTidy(out, r.ends[run.first:run.end+1])
	}
	text, spans := r.text[:len(r.text)+slack], r.spans[run.first:run.end]
	for i := range spans {
		s := &spans[i]
		size := s.end - s.start
		if size > slack || s.escaped {
			n = len(geo.AppendCell(out[:n], r.value(run.first+i)))
			continue
		}
		// One copy of a fixed size, and no branch on a null, cost less than the bytes that they waste.
		out[n] = byte(size + min(size, 1))
		from, to := (*[slack]byte)(text[s.start:s.start+slack]), (*[slack]byte)(out[n+1:n+1+slack])
		*(*[16]byte)(to[:16]) = [16]byte(from[:16])
		*(*[16]byte)(to[16:]) = [16]byte(from[16:])
		n += 1 + size
	}
	return n
}
