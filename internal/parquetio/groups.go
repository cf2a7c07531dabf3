package parquetio

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// Group is a row group of a file that is read.
type Group struct {
	// First is the index of its first row in the file.
	First, Rows int64
	// Bytes is its size in the file, and UncompressedBytes what its writer gives as its size before compression.
	Bytes, UncompressedBytes int64

	entryStart, entryEnd int64 // where its entry in the footer lies in the file
	columns              int
	chunks               []byte // see appendChunk
}

// Chunk is what is kept of the footer's entry for one leaf of one row group.
type Chunk struct {
	// Offset is that of its first page.
	Offset, Bytes, UncompressedBytes int64
	// Entries counts its values and nulls.
	Entries int64
	Codec   format.CompressionCodec
	// StatesNulls says that its statistics count its nulls. The library's own type cannot tell 0 from no count.
	StatesNulls bool

	allNull   bool
	elsewhere bool // in another file
}

// The flags that share a number with a chunk's codec.
const (
	chunkStatesNulls = 1 << iota
	chunkAllNull
	chunkElsewhere
	codecShift = iota
)

// appendChunk packs a chunk into five varints. They are small, since a chunk is much like the one before it.
func appendChunk(dst []byte, c, before *Chunk) []byte {
	flags := int64(c.Codec) << codecShift
	if c.StatesNulls {
		flags |= chunkStatesNulls
	}
	if c.allNull {
		flags |= chunkAllNull
	}
	if c.elsewhere {
		flags |= chunkElsewhere
	}
	dst = binary.AppendVarint(dst, c.Offset-(before.Offset+before.Bytes))
	dst = binary.AppendVarint(dst, c.Bytes)
	dst = binary.AppendVarint(dst, c.UncompressedBytes-c.Bytes)
	dst = binary.AppendVarint(dst, c.Entries-before.Entries)
	return binary.AppendVarint(dst, flags)
}

// Chunks yields each leaf's chunk in a row group.
func (f *Footer) Chunks(group int) iter.Seq2[int, Chunk] {
	return func(yield func(int, Chunk) bool) {
		packed := f.Groups[group].chunks
		next := func() int64 {
			value, n := binary.Varint(packed)
			packed = packed[n:]
			return value
		}
		var c Chunk
		for leaf := range f.Leaves {
			c.Offset += c.Bytes + next()
			c.Bytes = next()
			c.UncompressedBytes = c.Bytes + next()
			c.Entries += next()
			flags := next()
			c.Codec = format.CompressionCodec(flags >> codecShift)
			c.StatesNulls = flags&chunkStatesNulls != 0
			c.allNull = flags&chunkAllNull != 0
			c.elsewhere = flags&chunkElsewhere != 0
			if !yield(leaf, c) {
				return
			}
		}
	}
}

// Chunk returns one of [Footer.Chunks]. It has to pass those before it.
func (f *Footer) Chunk(group, leaf int) Chunk {
	for i, chunk := range f.Chunks(group) {
		if i == leaf {
			return chunk
		}
	}
	return Chunk{}
}

// NativeStatistics returns the geospatial statistics of a chunk, which are zero if it has none.
func (f *Footer) NativeStatistics(group, leaf int) *format.GeospatialStatistics {
	if kept := f.natives[leaf]; group < len(kept) {
		return &kept[group]
	}
	return &format.GeospatialStatistics{}
}

// RowGroup decodes all that the footer says of a row group. Of a large footer it reads that part again.
func (f *Footer) RowGroup(group int) (*format.RowGroup, error) {
	g := &f.Groups[group]
	var entry []byte
	if start := f.FileSize - f.Size; f.encoded != nil {
		entry = f.encoded[g.entryStart-start : g.entryEnd-start]
	} else {
		entry = make([]byte, g.entryEnd-g.entryStart)
		if err := readFull(f.file, entry, g.entryStart); err != nil {
			return nil, err
		}
	}
	decoded := &format.RowGroup{Columns: make([]format.ColumnChunk, 0, g.columns)}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(entry)).Decode(decoded); err != nil {
		return nil, damagedFooter(err)
	}
	if len(decoded.Columns) != g.columns {
		return nil, damagedFooter(errors.New("the entry of a row group has changed since it was read"))
	}
	return decoded, nil
}

// chunkEntry is the part of format.ColumnChunk that is summarized. Decoding it allocates nothing for most chunks.
type chunkEntry struct {
	FilePath   []byte `thrift:"1,optional"`
	FileOffset int64  `thrift:"2,required"`
	MetaData   struct {
		Type format.Type `thrift:"1,required"`
		// These need only be there. The library skips a list whose items are of another type.
		Encodings []struct{} `thrift:"2,required"`
		Path      []struct{} `thrift:"3,required"`

		Codec                 format.CompressionCodec `thrift:"4,required"`
		NumValues             int64                   `thrift:"5,required"`
		TotalUncompressedSize int64                   `thrift:"6,required"`
		TotalCompressedSize   int64                   `thrift:"7,required"`
		DataPageOffset        int64                   `thrift:"9,required"`
		DictionaryPageOffset  int64                   `thrift:"11,optional"`
		Statistics            struct {
			Max       []byte             `thrift:"1,optional"`
			Min       []byte             `thrift:"2,optional"`
			NullCount thrift.Null[int64] `thrift:"3,optional"`
			MaxValue  []byte             `thrift:"5,optional"`
			MinValue  []byte             `thrift:"6,optional"`
		} `thrift:"12,optional"`
		GeospatialStatistics thrift.Null[format.GeospatialStatistics] `thrift:"17,optional"`
	} `thrift:"3,optional"`
}

func (e *chunkEntry) summary() Chunk {
	m := &e.MetaData
	c := Chunk{
		Offset:            m.DataPageOffset,
		Bytes:             m.TotalCompressedSize,
		UncompressedBytes: m.TotalUncompressedSize,
		Entries:           m.NumValues,
		Codec:             m.Codec,
		StatesNulls:       m.Statistics.NullCount.Valid,
		allNull:           m.Statistics.NullCount.V == m.NumValues,
		elsewhere:         len(e.FilePath) > 0,
	}
	if first := m.DictionaryPageOffset; first > 0 && (first < c.Offset || c.Offset == 0) {
		c.Offset = first
	}
	return c
}

// floatRange returns the bounds in the statistics of floats. One that is missing is NaN.
func floatRange(s *format.Statistics) geo.Range {
	if s.MinValue == nil {
		return geo.Range{Min: Float(s.Min), Max: Float(s.Max)}
	}
	return geo.Range{Min: Float(s.MinValue), Max: Float(s.MaxValue)}
}

// groupSummarizer fills a footer's Groups while their entries stream by.
type groupSummarizer struct {
	footer *Footer
	stream *thriftStream

	fewestColumns int // of the groups so far

	group  Group
	entry  chunkEntry
	before Chunk
	packed []byte
}

// The fields of Parquet's RowGroup that are needed.
var (
	chunksField     = thrift.Field{ID: 1, Type: thrift.LIST}
	groupBytesField = thrift.Field{ID: 2, Type: thrift.I64}
	groupRowsField  = thrift.Field{ID: 3, Type: thrift.I64}
)

func (s *groupSummarizer) readGroup() error {
	f := s.footer
	s.group = Group{entryStart: s.stream.offset()}
	s.before = Chunk{}
	s.packed = s.packed[:0]
	if n := len(f.Groups); n > 0 {
		s.group.First = f.Groups[n-1].First + f.Groups[n-1].Rows
	}
	err := s.stream.eachField([]thrift.Field{chunksField, groupBytesField, groupRowsField}, s.readField)
	if err != nil {
		return err
	}
	s.group.entryEnd = s.stream.offset()
	s.group.chunks = slices.Clone(s.packed)
	if len(f.Groups) == 0 || s.group.columns < s.fewestColumns {
		s.fewestColumns = s.group.columns
	}
	f.Groups = append(f.Groups, s.group)
	return nil
}

func (s *groupSummarizer) readField(field thrift.Field) error {
	switch field {
	case chunksField:
		return s.stream.eachStruct(s.readChunk)
	case groupBytesField:
		return s.stream.decode(&s.group.UncompressedBytes)
	case groupRowsField:
		return s.stream.decode(&s.group.Rows)
	}
	return s.stream.skip(field.Type)
}

func (s *groupSummarizer) readChunk() error {
	s.entry = chunkEntry{}
	if err := s.stream.decode(&s.entry); err != nil {
		return err
	}
	s.keepPlace(s.group.columns)
	chunk := s.entry.summary()
	s.packed = appendChunk(s.packed, &chunk, &s.before)
	s.before = chunk
	s.group.Bytes += chunk.Bytes
	s.group.columns++
	return nil
}

// keepPlace keeps those statistics of a chunk that may tell where its rows lie. The geo key, which
// says which do, comes only after the row groups, and a second pass over a remote footer is dear.
func (s *groupSummarizer) keepPlace(leaf int) {
	f, m := s.footer, &s.entry.MetaData
	// A leaf that an earlier group lacks is damage, for which no room is made.
	expected := len(f.Groups) == 0 || leaf < s.fewestColumns
	if native, ok := m.GeospatialStatistics.Get(); ok && expected {
		without := make([]format.GeospatialStatistics, len(f.Groups)-len(f.natives[leaf]))
		f.natives[leaf] = append(append(f.natives[leaf], without...), native)
	}
	if leaf < len(f.Leaves) && mayBeCorner(&f.Leaves[leaf]) {
		b := &m.Statistics
		bounds := format.Statistics{Min: b.Min, Max: b.Max, MinValue: b.MinValue, MaxValue: b.MaxValue}
		f.corners[leaf] = append(f.corners[leaf], floatRange(&bounds))
	}
}

func mayBeCorner(leaf *Leaf) bool {
	switch leaf.Name {
	case "xmin", "ymin", "xmax", "ymax", "minx", "miny", "maxx", "maxy", "x", "y":
		return leaf.Order() == Floating
	}
	return false
}
