package parquetio

// pieceEntries is the most entries in a piece, which is a segment that is worked on at once.
const pieceEntries = 256

// cut moves the cursor on by some rows, and appends the pieces that hold them.
func (c *Cursor) cut(pieces []segment, rows int) []segment {
	for c.entry < c.end || len(c.rest) > 0 {
		if c.entry == c.end {
			c.segment, c.rest = c.rest[0], c.rest[1:]
		}
		var end int
		if end, rows = c.page.endOfRows(c.entry, rows); end == c.entry {
			break
		}
		for c.entry < end {
			piece := c.segment
			piece.end = min(end, c.entry+pieceEntries)
			pieces = append(pieces, piece)
			c.entry, c.value = piece.end, c.value+c.page.countValues(piece.entry, piece.end)
		}
	}
	return pieces
}

var zeros [pieceEntries]byte

// levels returns a piece's share of one kind of its page's levels, which are 0 if the page has none.
func (s segment) levels(all []byte) []byte {
	if len(all) == 0 {
		return zeros[:s.end-s.entry]
	}
	return all[s.entry:s.end]
}

// place is where a value starts and, above that, the tag of its cell. A null is 0.
type place uint64

func placeAt(start, size uint32) place { return place(start) | place(size+1)<<32 }

func (p place) start() int { return int(uint32(p)) }
func (p place) tag() int   { return int(p >> 32) }

// locate returns the place of each entry of a piece, in the memory of room, and the data in which those lie.
func (s segment) locate(room *[pieceEntries]place) (places []place, values []byte) {
	p := s.page
	places = room[:s.end-s.entry]
	count := p.countValues(s.entry, s.end)
	if count == 0 {
		clear(places)
		return places, zeros[:0]
	}
	if p.indexed {
		p.holder.locateIndexed(room[:count], p.indexes[s.value:])
	} else {
		p.holder.locateFrom(room[:count], s.value)
	}
	if count < len(places) {
		spread(room, count, p.definitions[s.entry:s.end], p.stream.leaf.MaxDefinition)
	}
	return places, p.holder.data
}

// locateIndexed finds the values that indexes pick from a dictionary.
func (p *page) locateIndexed(places []place, indexes []int32) {
	indexes = indexes[:len(places)]
	if width := uint32(p.width); width > 0 {
		for i, index := range indexes {
			places[i] = placeAt(uint32(index)*width, width)
		}
		return
	}
	offsets, gap := p.offsets, uint32(p.gap)
	for i, index := range indexes {
		start := offsets[index] + gap
		places[i] = placeAt(start, offsets[index+1]-start)
	}
}

// locateFrom finds consecutive values.
func (p *page) locateFrom(places []place, first int) {
	if width := uint32(p.width); width > 0 {
		next := placeAt(uint32(first)*width, width)
		for i := range places {
			places[i], next = next, next+place(width)
		}
		return
	}
	start, gap := p.offsets[first], uint32(p.gap)
	for i, end := range p.offsets[first+1:][:len(places)] {
		places[i], start = placeAt(start+gap, end-start-gap), end
	}
}

// spread moves the places of so many values apart, to those of their entries. It does not branch on a null.
func spread(places *[pieceEntries]place, count int, definitions []byte, defined uint8) {
	for i := len(definitions) - 1; i >= 0; i-- {
		present := oneIf(definitions[i] == defined)
		count -= present
		places[uint8(i)] = places[uint8(count)] & -place(present)
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
