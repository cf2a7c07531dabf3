package shapefile

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
)

const (
	recordHeaderSize = 8
	indexEntrySize   = 8
)

var le = binary.LittleEndian

// words reads an offset or length, which the format counts in 16-bit words.
func words(b []byte) int64 { return 2 * int64(binary.BigEndian.Uint32(b)) }

// span is a run of bytes in the .shp.
type span struct{ offset, size int64 }

func (s span) end() int64 { return s.offset + s.size }

// An index returns where the next record lies, with its header, or io.EOF.
type index func(context.Context) (span, error)

func (l *layer) checkCount(shapes int64) error {
	if l.table != nil && l.table.count != shapes {
		return fmt.Errorf("the .shp has %d records and the .dbf has %d, "+
			"so shapes cannot be paired with their attributes", shapes, l.table.count)
	}
	return nil
}

const shxRemedy = "; without the .shx, the .shp is read from start to end"

// listing is the place that has been reached in a .shx.
type listing struct {
	layer            *layer
	shx              window
	done, end, count int64 // records: so far, to the end of the split, and in all
	listed           int64 // bytes
}

// followIndex lists the records as the .shx does. An editor may have left gaps between them, or moved some to the end.
func (l *layer) followIndex(ctx context.Context) (*listing, error) {
	if l.shx.size < fileHeaderSize {
		return nil, fmt.Errorf("%w%s", l.shx.failed(io.EOF), shxRemedy)
	}
	shx := window{part: l.shx}
	header, err := shx.peek(ctx, 0, fileHeaderSize)
	if err != nil {
		return nil, err
	}
	if !recognise(header) {
		return nil, fmt.Errorf("the .shx does not start with the file code 9994%s", shxRemedy)
	}
	count, declared := (shx.size-fileHeaderSize)/indexEntrySize, (words(header[24:])-fileHeaderSize)/indexEntrySize
	// Where the header and the size disagree, the .dbf breaks the tie.
	switch {
	case declared > count && (l.table == nil || l.table.count != count):
		return nil, fmt.Errorf("the .shx is cut short: it holds %d of its %d records%s", count, declared, shxRemedy)
	case l.table != nil && l.table.count == declared:
		count = min(count, declared)
	}
	first, end := l.split.Range(count)
	return &listing{layer: l, shx: shx, done: first, end: end, count: count}, l.checkCount(count)
}

// next is an [index].
func (l *listing) next(ctx context.Context) (span, error) {
	if l.done == l.end {
		return span{}, cmp.Or(l.shx.finish(), io.EOF)
	}
	entries, err := l.shx.peek(ctx, l.offset(), int(min(2, l.count-l.done))*indexEntrySize)
	if err != nil {
		return span{}, err
	}
	s, shp := firstSpan(entries), l.layer.shp
	if s.end() > shp.size {
		if s, err = l.layer.withOwnLength(ctx, s); err != nil {
			return s, err
		}
	}
	if s.end() > shp.size {
		return s, fmt.Errorf("the .shp is cut short: it ends after %d of its %d records", l.done, l.count)
	}
	// Entries that name the same bytes over and over would make a small file endless.
	if l.listed += s.size - recordHeaderSize; l.listed > shp.size {
		return s, fmt.Errorf("the records in the .shx overlap%s", shxRemedy)
	}
	l.done++
	return s, nil
}

func (l *listing) offset() int64 { return fileHeaderSize + l.done*indexEntrySize }

// appendPacked is a quick way to call next, for as long as each record starts where the one before it ends,
// as in any file that has not been edited. The first must start at an offset, and is to lie at a place in a chunk.
// It stops once they have used up the room, of which each takes its own size and some more.
func (l *listing) appendPacked(records []record, offset int64, at, room, more int) (_ []record, size int64) {
	entries := l.shx.data[l.offset()-l.shx.start:]
	entries = entries[:min(int64(len(entries)), (l.end-l.done)*indexEntrySize)]
	most := min(l.layer.shp.size-max(offset, l.listed), int64(l.layer.feed.MaxRowSize))
	before := len(records)
	for ; room > 0 && len(entries) >= 2*indexEntrySize; entries = entries[indexEntrySize:] {
		s := span{words(entries), recordHeaderSize + words(entries[4:])}
		isPacked := s.offset == offset+size && s.end() == words(entries[indexEntrySize:])
		if !isPacked || s.size == recordHeaderSize || size+s.size > most {
			break
		}
		records = append(records, record{at: at + int(size), size: int(s.size)})
		size, room = size+s.size, room-int(s.size)-more
	}
	added := int64(len(records) - before)
	l.done, l.listed = l.done+added, l.listed+size-added*recordHeaderSize
	return records, size
}

// firstSpan reads an entry of the .shx. Some writers overstate lengths there, so it ends where any next entry starts.
func firstSpan(entries []byte) span {
	s := span{words(entries), recordHeaderSize + words(entries[4:])}
	if len(entries) > indexEntrySize {
		if room := words(entries[indexEntrySize:]) - s.offset; room > recordHeaderSize {
			s.size = min(s.size, room)
		}
	}
	return s
}

// withOwnLength gives a record the length that its header in the .shp states, if it has both.
func (l *layer) withOwnLength(ctx context.Context, s span) (span, error) {
	if s.offset+recordHeaderSize > l.shp.size {
		return s, nil
	}
	if l.shp.object == nil {
		if err := l.shp.makeSeekable(ctx); err != nil {
			return s, err
		}
	}
	var header [recordHeaderSize]byte
	err := l.shp.readAt(header[:], s.offset)
	if own := words(header[4:]); own > 0 {
		s.size = recordHeaderSize + own
	}
	return s, err
}

// scanRecords lists the records by stepping from one header to the next.
func (l *layer) scanRecords() index {
	own := *l.shp // shares an open file, but not a stream
	own.stream, own.at = nil, 0
	shp := window{part: &own}
	done, offset := int64(0), int64(fileHeaderSize)
	return func(ctx context.Context) (span, error) {
		if offset+recordHeaderSize <= shp.size {
			header, err := shp.peek(ctx, offset, recordHeaderSize)
			if err != nil {
				return span{}, err
			}
			s := span{offset, recordHeaderSize + words(header[4:])}
			// Past the length in the file's header, only the right number tells a record from padding.
			if offset < l.length || int64(binary.BigEndian.Uint32(header)) == done+1 {
				if s.end() > shp.size {
					return s, l.cutShort(done, s.end())
				}
				done, offset = done+1, s.end()
				return s, nil
			}
		}
		if offset < l.length && (l.table == nil || l.table.count != done) {
			return span{}, l.cutShort(done, l.length)
		}
		if err := l.checkCount(done); err != nil {
			return span{}, err
		}
		return span{}, io.EOF
	}
}

func (l *layer) cutShort(records, needed int64) error {
	if l.table != nil {
		return fmt.Errorf("the .shp is cut short: it ends after %d records and the .dbf has %d", records, l.table.count)
	}
	return fmt.Errorf("the .shp is cut short: it ends after %d records, at %d of its %d bytes",
		records, l.shp.size, max(needed, l.length))
}
