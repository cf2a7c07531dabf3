package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

const (
	// A band aims at bandBytes, so that it stays in a core's cache.
	bandBytes = 96 << 10
	bandRows  = 256
	// copyBlock is how much is copied for any short value, since its length cannot be predicted.
	copyBlock = 32
)

// Band turns columns into rows, some rows of a span at a time. It goes through one leaf after the other,
// which keeps each loop short, and adds each value to the end of its row. The zero value has no strips.
type Band struct {
	strips []strip
	rows   int

	// Each row of each strip has a stretch of data, which is more than large enough.
	data         []byte
	starts, ends []int // by strip, then row

	pieces   []segment // of every leaf in turn
	piecesOf []int     // how many each has
	places   [pieceEntries]place
	counts   [bandRows]int
}

// strip is either the cells of some leaves, or the value of one nested cell.
type strip struct {
	leaves []int
	nested bool
}

// AddCells adds a strip that holds a cell for each of some flat leaves, and returns its number.
func (b *Band) AddCells(leaves []int) int {
	b.strips = append(b.strips, strip{leaves: leaves})
	return len(b.strips) - 1
}

// AddNested adds a strip that holds what [Span.AppendNested] would give, and returns its number.
func (b *Band) AddNested(field *Field) int {
	s := strip{nested: true}
	for leaf := field.FirstLeaf; leaf < field.EndLeaf; leaf++ {
		s.leaves = append(s.leaves, leaf)
	}
	b.strips = append(b.strips, s)
	return len(b.strips) - 1
}

// At returns one row of a strip.
func (b *Band) At(strip, row int) []byte {
	return b.data[b.starts[strip*b.rows+row]:b.ends[strip*b.rows+row]]
}

// Fill takes some of the rows that are left of a span from the cursors of its leaves, and returns how many.
func (b *Band) Fill(span *Span, left int) int {
	perRow := span.size/span.Rows + copyBlock*len(b.strips)
	b.rows = min(left, bandRows, 1+bandBytes/(1+perRow))
	b.layOut(span)
	pieces, piecesOf := b.pieces, b.piecesOf
	for i, s := range b.strips {
		ends := b.ends[i*b.rows:][:b.rows]
		for _, count := range piecesOf[:len(s.leaves)] {
			if s.nested {
				b.writeEntries(pieces[:count], ends)
			} else {
				b.writeCells(pieces[:count], ends)
			}
			pieces = pieces[count:]
		}
		piecesOf = piecesOf[len(s.leaves):]
	}
	clear(b.pieces) // or they would keep their pages alive
	return b.rows
}

// layOut cuts the pieces of every leaf, and gives each row of each strip its stretch.
func (b *Band) layOut(span *Span) {
	stretches := len(b.strips) * b.rows
	b.starts = slices.Grow(b.starts[:0], stretches)[:stretches]
	b.ends = slices.Grow(b.ends[:0], stretches)[:stretches]
	b.pieces, b.piecesOf = b.pieces[:0], b.piecesOf[:0]
	total := 0
	for i, s := range b.strips {
		sizes, common := b.starts[i*b.rows:][:b.rows], copyBlock
		clear(sizes)
		for _, leaf := range s.leaves {
			first := len(b.pieces)
			b.pieces = span.Leaves[leaf].cut(b.pieces, b.rows)
			b.piecesOf = append(b.piecesOf, len(b.pieces)-first)
			common += b.measure(b.pieces[first:], sizes, s.nested)
		}
		for row, size := range sizes {
			sizes[row] = total
			total += common + size
		}
	}
	copy(b.ends, b.starts)
	b.data = slices.Grow(b.data[:0], total)[:total]
}

// measure bounds what a leaf takes in each row: it returns what is common to all, and adds the rest to sizes.
func (b *Band) measure(pieces []segment, sizes []int, nested bool) (common int) {
	const levelsSize, countSize = 2, binary.MaxVarintLen32
	leaf, perEntry := pieces[0].page.stream.leaf, 0
	if nested {
		common, perEntry = countSize, levelsSize
	}
	if width := leaf.Width(); width > 0 && leaf.MaxRepetition == 0 {
		return common + perEntry + 1 + width + tagExcess(width)
	}
	row := -1
	for _, piece := range pieces {
		places, _ := piece.locate(&b.places)
		repetitions := piece.levels(piece.page.repetitions)[:len(places)]
		for i, p := range places {
			row += oneIf(repetitions[i] == 0)
			sizes[row] += perEntry + 1 + p.tag() + tagExcess(p.tag())
		}
	}
	return common
}

// tagExcess bounds the bytes beyond one that the tag of a value takes.
func tagExcess(size int) int { return oneIf(size >= 0x7f) * (binary.MaxVarintLen32 - 1) }

// writeCells adds the cell of a flat leaf to each row.
func (b *Band) writeCells(pieces []segment, ends []int) {
	for _, piece := range pieces {
		places, values := piece.locate(&b.places)
		if width := piece.page.holder.width; width > 0 && width <= 8 && hasSlack(values) {
			writeWords(b.data, ends, places, values[:cap(values)])
		} else {
			writeAny(b.data, ends, places, values)
		}
		ends = ends[len(places):]
	}
}

func hasSlack(values []byte) bool { return cap(values)-len(values) >= 8 }

// writeWords is [writeAny] for values of up to eight bytes, after each of which a word can be read.
func writeWords(data []byte, ends []int, places []place, values []byte) {
	ends = ends[:len(places)]
	for i, p := range places {
		at, from := ends[i], p.start()
		cell := data[at : at+9 : at+9]
		cell[0] = byte(p.tag())
		*(*[8]byte)(cell[1:]) = [8]byte(values[from : from+8 : from+8])
		ends[i] = at + max(p.tag(), 1)
	}
}

// writeAny writes a cell at each of the ends, and moves them on.
func writeAny(data []byte, ends []int, places []place, values []byte) {
	ends = ends[:len(places)]
	for i, p := range places {
		if at := ends[i]; p.isShortIn(values) {
			ends[i] = at + p.writeShort(data[at:at+1+copyBlock], values)
		} else {
			ends[i] = at + p.write(data[at:], values)
		}
	}
}

// writeEntries adds the entries of a nested leaf to each row, after their count.
func (b *Band) writeEntries(pieces []segment, ends []int) {
	data := b.data
	for row, count := range b.countEntries(pieces) {
		ends[row] += binary.PutUvarint(data[ends[row]:], uint64(count))
	}
	row := -1
	for _, piece := range pieces {
		places, values := piece.locate(&b.places)
		repetitions := piece.levels(piece.page.repetitions)[:len(places)]
		definitions := piece.levels(piece.page.definitions)[:len(places)]
		for i, p := range places {
			row += oneIf(repetitions[i] == 0)
			at := ends[row]
			entry := data[at : at+3+copyBlock : at+3+copyBlock]
			entry[0], entry[1] = repetitions[i], definitions[i]
			if p.isShortIn(values) {
				ends[row] = at + 2 + p.writeShort(entry[2:], values)
			} else {
				ends[row] = at + 2 + p.write(data[at+2:], values)
			}
		}
	}
}

// countEntries returns how many of a leaf's entries each row has.
func (b *Band) countEntries(pieces []segment) []int {
	counts, row, count := b.counts[:b.rows], -1, 0
	for _, piece := range pieces {
		for _, repetition := range piece.levels(piece.page.repetitions) {
			begins := oneIf(repetition == 0)
			row, count = row+begins, count&(begins-1)+1
			counts[row] = count
		}
	}
	return counts
}

// isShortIn reports whether a value suits [place.writeShort].
func (p place) isShortIn(values []byte) bool {
	return p.tag() <= 1+copyBlock && p.start()+copyBlock <= cap(values)
}

// writeShort writes a cell, and whatever follows its value to the end of a block. It returns the cell's size.
func (p place) writeShort(cell, values []byte) int {
	value := (*[copyBlock]byte)(values[p.start() : p.start()+copyBlock])
	cell[0] = byte(p.tag())
	*(*[16]byte)(cell[1:17]) = [16]byte(value[:16])
	*(*[16]byte)(cell[17:33]) = [16]byte(value[16:])
	return max(p.tag(), 1)
}

// write writes a cell, and returns its size.
func (p place) write(cell, values []byte) int {
	if p.tag() == 0 {
		return len(geo.AppendNull(cell[:0]))
	}
	return len(geo.AppendCell(cell[:0], values[p.start():][:p.tag()-1]))
}
