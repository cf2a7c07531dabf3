package parquetio

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/parallel"
)

// page is one page of anyone's file, or a part of one.
// It is decoded once, shared by the spans that it reaches into, and then reused.
type page struct {
	entries int // with nulls
	pageBuffers

	// The values are those of holder, which is this page, its dictionary, or the page of which it is a part.
	holder     *page
	indexed    bool // through indexes
	firstValue int  // among the holder's

	// A holder has count values in data: at multiples of width, or else between offsets, after gap bytes.
	data              []byte
	count, width, gap int

	stream     *pageStream
	stored     storedPage
	dictionary *page
	// A page that would expand too far is inParts. Decoding it only prepares a splitter, which makes its parts.
	splitter *splitter
	whole    *page // of a part

	inParts, lastOfChunk bool
	opened               bool // for a span, and not merely decoded ahead
	// cost is about the memory that it takes, which is reserved before it is decoded: for a large one, by the caller.
	large, reserved bool
	cost            int64

	decoded  sync.Once
	work     parallel.Milestone // from when it is queued for the background
	users    atomic.Int32
	err      error
	nextIdle *page
}

// pageBuffers is the memory that a page hands on to the next.
type pageBuffers struct {
	repetitions, definitions []byte // a byte for each entry, or none where the leaf has no such level
	offsets                  []uint32
	indexes                  []int32
	unpacked, transcoded     []byte
}

const largestReusedBuffer = 16 << 20

func (b *pageBuffers) capacity() int64 {
	levels := cap(b.repetitions) + cap(b.definitions)
	tables := 4 * (cap(b.offsets) + cap(b.indexes))
	return pageOverhead + int64(levels) + int64(tables) + int64(cap(b.unpacked)) + int64(cap(b.transcoded))
}

func (b *pageBuffers) emptied() pageBuffers {
	return pageBuffers{
		b.repetitions[:0], b.definitions[:0], b.offsets[:0], b.indexes[:0], b.unpacked[:0], b.transcoded[:0],
	}
}

// bytesPerEntry returns what each entry of a page takes in levels and indexes, which runs can store in next to nothing.
func bytesPerEntry(leaf *Leaf, stored *storedPage) (n int64) {
	if stored.kind == format.DictionaryPage {
		return 0
	}
	if leaf.MaxRepetition > 0 {
		n++
	}
	if leaf.MaxDefinition > 0 {
		n++
	}
	if stored.isIndexed() {
		n += 4
	}
	return n
}

// valueTableBytes returns the most that the decoded values of a page take beside its bytes.
func valueTableBytes(leaf *Leaf, stored *storedPage) int64 {
	entries, size := int64(stored.entries), int64(stored.size)
	isPlain := stored.encoding == format.Plain
	switch {
	case stored.isIndexed():
		return 0
	case leaf.Type.V == format.Boolean && isPlain:
		return min(entries, 8*size)
	case leaf.Type.V == format.ByteArray && isPlain:
		return min(4*entries, size)
	case isPlain:
		return 0
	case stored.encoding == format.ByteStreamSplit:
		return size
	case stored.encoding == format.DeltaLengthByteArray:
		return size + 4*entries
	case stored.encoding == format.DeltaByteArray:
		return size + 8*entries
	}
	return entries * int64(leaf.Width())
}

func (p *page) value(i int) []byte {
	if p.indexed {
		i = int(p.indexes[i])
	}
	h := p.holder
	if h.width > 0 {
		return h.data[i*h.width : (i+1)*h.width]
	}
	return h.data[int(h.offsets[i])+h.gap : h.offsets[i+1]]
}

// endOfRows returns where so many rows end that begin at an entry, and how many of them do not begin in this page.
func (p *page) endOfRows(entry, rows int) (end, unbegun int) {
	if len(p.repetitions) == 0 {
		end = min(entry+rows, p.entries)
		return end, rows - (end - entry)
	}
	for rows >= 16 && entry+rows <= p.entries { // so many entries cannot begin more rows, and are counted at once
		entry, rows = entry+rows, rows-bytes.Count(p.repetitions[entry:entry+rows], []byte{0})
	}
	for i, repetition := range p.repetitions[entry:] {
		if repetition == 0 {
			if rows == 0 {
				return entry + i, 0
			}
			rows--
		}
	}
	return p.entries, rows
}

// countValues returns how many of a range of entries are not null.
func (p *page) countValues(entry, end int) int {
	if len(p.definitions) == 0 {
		return end - entry
	}
	return bytes.Count(p.definitions[entry:end], []byte{p.stream.leaf.MaxDefinition})
}

// expandedSize returns a segment's share of [Span.Size], given how many values it has.
func (p *page) expandedSize(s segment, values int) int64 {
	size := int64(s.end - s.entry)
	if len(p.repetitions) > 0 {
		size *= 3
	}
	h := p.holder
	switch {
	case values == 0:
		return size
	case h.width > 0:
		return size + int64(values)*int64(h.width)
	case p.indexed:
		offsets := h.offsets
		for _, i := range p.indexes[s.value : s.value+values] {
			size += int64(offsets[i+1] - offsets[i])
		}
	default:
		size += int64(h.offsets[s.value+values] - h.offsets[s.value])
	}
	return size - int64(values*h.gap)
}

// awaitsRoom reports whether the caller has yet to make room for the page or its dictionary.
func (p *page) awaitsRoom() bool {
	return p != nil && (p.large && !p.reserved || p.dictionary.awaitsRoom())
}

// unreservedCost returns what is yet to be reserved for the page and its dictionary.
func (p *page) unreservedCost() int64 {
	if p == nil || p.reserved {
		return 0
	}
	return p.cost + p.dictionary.unreservedCost()
}

func (p *page) retain() *page {
	p.users.Add(1)
	return p
}

func (p *page) release() {
	if p == nil || p.users.Add(-1) > 0 {
		return
	}
	p.dictionary.release()
	p.whole.release()
	p.dictionary, p.whole, p.holder, p.splitter = nil, nil, nil, nil
	p.stream.reader.memory.returnPage(p)
}
