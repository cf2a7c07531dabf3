package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// splitter decodes a page in parts. A few bytes of runs can stand for millions of levels or indexes,
// and DELTA_BYTE_ARRAY can repeat a long prefix for each value.
type splitter struct {
	repetitions, definitions, indexes runReader

	entriesLeft int
	valuesDone  int

	// For DELTA_BYTE_ARRAY: how much each value shares with the one before it. The page holds the suffixes.
	prefixes []int32
	previous []byte
}

const (
	splitterOverhead = int64(unsafe.Sizeof(splitter{}))
	largestPart      = 128 << 10
)

// partBytes returns about how much memory the entries of a part take.
func (r *Reader) partBytes() int64 { return min(r.pageShare/2, largestPart) }

// newSplitter decodes what does not expand much: the values of the whole page, or their suffixes.
func newSplitter(p *page, body pageBody) (s *splitter, err error) {
	if p.stored.kind == format.DataPageV2 { // they lie in the unpacker's buffer
		body.repetitions.data = slices.Clone(body.repetitions.data)
		body.definitions.data = slices.Clone(body.definitions.data)
	}
	s = &splitter{
		repetitions: body.repetitions.reader(),
		definitions: body.definitions.reader(),
		entriesLeft: p.entries,
	}
	if p.stored.isIndexed() {
		if len(body.values) > 0 { // a page of nulls needs none
			s.indexes = runReader{data: body.values[1:], width: int(body.values[0])}
		}
		return s, nil
	}
	if p.count, err = countDefined(body.definitions, p.entries); err != nil {
		return nil, err
	}
	if p.stored.encoding == format.DeltaByteArray && p.count > 0 {
		return s, s.decodeDeltas(p, body.values)
	}
	return s, p.decodeValues(body.values)
}

// countDefined returns how many of a page's entries are not null.
func countDefined(definitions levelRuns, entries int) (count int, err error) {
	if definitions.most == 0 {
		return entries, nil
	}
	reader := definitions.reader()
	var buffer [1024]byte
	for ; entries > 0; entries -= len(buffer) {
		levels := buffer[:min(entries, len(buffer))]
		if err := readRuns(&reader, levels); err != nil {
			return 0, err
		}
		count += bytes.Count(levels, []byte{definitions.most})
	}
	return count, nil
}

// next returns the next part of the page, decoded and with one user.
func (s *splitter) next(whole *page) (*page, error) {
	reader, leaf := whole.stream.reader, whole.stream.leaf
	perEntry := max(bytesPerEntry(leaf, &whole.stored), 1)
	entries := int(min(int64(s.entriesLeft), reader.partBytes()/perEntry))
	valueBytes := int64(0)
	if s.prefixes != nil {
		entries, valueBytes = s.limitByPrefixes(whole, entries, reader.partBytes())
	}
	part := reader.memory.takePage(whole.stream, pageOverhead+int64(entries)*perEntry+valueBytes).retain()
	reader.memory.reserve(part.cost)
	part.reserved = true
	part.whole = whole.retain()
	part.entries = entries
	part.decoded.Do(func() { part.err = s.decodePart(part) })
	s.entriesLeft -= entries
	s.valuesDone += part.count
	return part, part.err
}

func (s *splitter) decodePart(part *page) (err error) {
	whole, leaf := part.whole, part.stream.leaf
	part.repetitions, err = s.repetitions.readLevels(part.repetitions, part.entries, leaf.MaxRepetition)
	if err != nil {
		return err
	}
	part.definitions, err = s.definitions.readLevels(part.definitions, part.entries, leaf.MaxDefinition)
	if err != nil {
		return err
	}
	part.count = part.countValues(0, part.entries)
	switch {
	case part.count == 0:
		return nil
	case whole.stored.isIndexed():
		return s.decodeIndexes(part)
	case s.prefixes != nil:
		s.expandPrefixes(part)
		return nil
	}
	part.holder = whole
	part.firstValue = s.valuesDone
	return nil
}

func (s *splitter) decodeIndexes(part *page) error {
	dictionary := part.whole.dictionary
	if dictionary == nil || s.indexes.data == nil || s.indexes.width > 32 {
		return errNoDictionary
	}
	part.indexes = slices.Grow(part.indexes, part.count)[:part.count]
	if s.indexes.width == 0 {
		clear(part.indexes)
	} else if err := readRuns(&s.indexes, part.indexes); err != nil {
		return err
	}
	return part.referTo(dictionary)
}

var errLongPrefix = errors.New("a page is damaged: a value shares more with the one before it than that has")

// decodeDeltas reads DELTA_BYTE_ARRAY, which is the lengths of the prefixes, and then
// the suffixes as DELTA_LENGTH_BYTE_ARRAY. The library would put all the values together at once.
func (s *splitter) decodeDeltas(p *page, values []byte) error {
	if t := p.stream.leaf.Type.V; t != format.ByteArray && t != format.FixedLenByteArray {
		return errors.New("a page has an encoding that its column cannot have")
	}
	end, err := deltasLength(values, p.entries)
	if err != nil {
		return err
	}
	if s.prefixes, err = encodingOf(format.DeltaBinaryPacked).DecodeInt32(nil, values[:end]); err != nil {
		return err
	}
	if err := p.transcodeByteArrays(values[end:], encodingOf(format.DeltaLengthByteArray)); err != nil {
		return err
	}
	if len(s.prefixes) < p.count || len(p.offsets) <= p.count {
		return errShortPage
	}
	s.prefixes = s.prefixes[:p.count]
	width, length := p.stream.leaf.Width(), 0
	for i, prefix := range s.prefixes {
		if prefix < 0 || int(prefix) > length {
			return errLongPrefix
		}
		length = int(prefix) + int(p.offsets[i+1]-p.offsets[i])
		if width > 0 && length != width {
			return errors.New("a page is damaged: a value does not have its column's length")
		}
	}
	return nil
}

// deltasLength returns how many bytes the DELTA_BINARY_PACKED numbers take with which data starts.
// There must not be more than so many.
func deltasLength(data []byte, most int) (int, error) {
	in := bytes.NewReader(data)
	var header [4]uint64
	for i := range header {
		var err error
		if header[i], err = binary.ReadUvarint(in); err != nil {
			return 0, errShortPage
		}
	}
	blockSize, miniblocks, count := header[0], header[1], header[2]
	if miniblocks == 0 || miniblocks > blockSize || blockSize > 1<<24 || count > uint64(most) {
		return 0, errors.New("a page is damaged: its deltas have an impossible header")
	}
	perMiniblock := int64(blockSize / miniblocks)
	at := int64(len(data) - in.Len())
	for left := int64(count) - 1; left > 0; { // the header holds the first
		_, n := binary.Varint(data[at:]) // the block's least delta
		at += int64(n) + int64(miniblocks)
		if n <= 0 || at > int64(len(data)) {
			return 0, errShortPage
		}
		for _, width := range data[at-int64(miniblocks) : at] {
			if left > 0 { // the last block leaves out the miniblocks that it does not need
				at += perMiniblock * int64(width) / 8
				left -= perMiniblock
			}
		}
		if at > int64(len(data)) {
			return 0, errShortPage
		}
	}
	return int(at), nil
}

// limitByPrefixes returns how many of so many entries surely expand to about a limit or less, and to how much at most.
func (s *splitter) limitByPrefixes(whole *page, entries int, limit int64) (_ int, size int64) {
	first := s.valuesDone
	for i := first; i < min(first+entries, len(s.prefixes)); i++ {
		size += 4 + int64(s.prefixes[i]) + int64(whole.offsets[i+1]-whole.offsets[i])
		if size >= limit {
			return i + 1 - first, size
		}
	}
	return entries, size
}

// expandPrefixes puts the values of a part together.
func (s *splitter) expandPrefixes(part *page) {
	whole := part.whole
	data := slices.Grow(part.transcoded, int(part.cost-pageOverhead))
	part.offsets = append(slices.Grow(part.offsets, part.count+1), 0)
	previous := s.previous
	for i := s.valuesDone; i < s.valuesDone+part.count; i++ {
		start := len(data)
		data = append(data, previous[:s.prefixes[i]]...)
		data = append(data, whole.transcoded[whole.offsets[i]:whole.offsets[i+1]]...)
		previous = data[start:]
		part.offsets = append(part.offsets, uint32(len(data)))
	}
	s.previous = append(s.previous[:0], previous...)
	part.transcoded = data
	part.data = data
	part.holder = part
}
