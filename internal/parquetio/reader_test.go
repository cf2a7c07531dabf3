package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio/oracletest"
)

func openBytes(file []byte) (*bytes.Reader, *Footer) {
	data := bytes.NewReader(file)
	return data, must(ReadFooter(data, data.Size()))
}

func allFields(footer *Footer, scan Scan) Scan {
	for i := range footer.Fields {
		scan.Fields = append(scan.Fields, i)
	}
	return scan
}

// entriesOf uses up a leaf of a span, and returns its entries and their share of the span's size.
func entriesOf(span *Span, index int, leaf *Leaf) (entries []oracletest.Entry, size int) {
	cursor := &span.Leaves[index]
	for range span.Rows {
		for more := true; more; more = cursor.InRow() {
			repetition, definition, value := cursor.Entry()
			entries = append(entries, oracletest.Entry{
				Repetition: repetition, Definition: definition, Null: value == nil, Value: string(value),
			})
			size += len(value) + 1 + 2*int(min(leaf.MaxRepetition, 1))
		}
	}
	return entries, size
}

// readLeaves returns the entries of every leaf. It fails unless the spans follow each other and know their sizes.
func readLeaves(t *testing.T, file []byte, scan Scan) ([][]oracletest.Entry, error) {
	data := bytes.NewReader(file)
	footer, err := ReadFooter(data, data.Size())
	if err != nil || len(footer.Leaves) == 0 {
		return nil, err
	}
	leaves := make([][]oracletest.Entry, len(footer.Leaves))
	var rows int64
	for span, err := range Spans(data, footer, allFields(footer, scan)) {
		if err != nil {
			return nil, err
		}
		size := 0
		for i := range leaves {
			entries, share := entriesOf(span, i, &footer.Leaves[i])
			leaves[i] = append(leaves[i], entries...)
			size += share
		}
		if span.First != rows || span.Size() != size || size > 2*spanBytes && span.Rows > 1 {
			t.Fatalf("after %d rows, a span starts at %d and claims %d bytes of %d",
				rows, span.First, span.Size(), size)
		}
		if rows += int64(span.Rows); rows > oracletest.MaxRows {
			return nil, oracletest.ErrTooLarge
		}
	}
	return leaves, nil
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomLeaf returns a leaf of any physical type, in any encoding that it can have.
func randomLeaf(random *rand.Rand) parquet.Node {
	var plain, dictionary encoding.Encoding = &parquet.Plain, &parquet.RLEDictionary
	integers := []encoding.Encoding{plain, dictionary, &parquet.DeltaBinaryPacked, &parquet.ByteStreamSplit}
	floats := []encoding.Encoding{plain, dictionary, &parquet.ByteStreamSplit}
	texts := []encoding.Encoding{plain, dictionary, &parquet.DeltaLengthByteArray, &parquet.DeltaByteArray}
	type choice struct {
		physical  parquet.Type
		encodings []encoding.Encoding
	}
	c := oneOf(random,
		choice{parquet.BooleanType, []encoding.Encoding{plain, &parquet.RLE}},
		choice{parquet.Int32Type, integers},
		choice{parquet.Int64Type, integers},
		choice{parquet.Int96Type, []encoding.Encoding{plain, dictionary}},
		choice{parquet.FloatType, floats},
		choice{parquet.DoubleType, floats},
		choice{parquet.ByteArrayType, texts},
		choice{parquet.ByteArrayType, texts},
		choice{parquet.FixedLenByteArrayType(5), []encoding.Encoding{plain, dictionary, &parquet.DeltaByteArray}},
	)
	return parquet.Encoded(parquet.Leaf(c.physical), oneOf(random, c.encodings...))
}

func randomGroup(random *rand.Rand, depth int) parquet.Group {
	group := parquet.Group{}
	for i := range 1 + random.IntN(3) {
		node := randomLeaf(random)
		if depth > 0 && random.IntN(3) == 0 {
			node = randomGroup(random, depth-1)
		}
		group[fmt.Sprint("c", i)] = oneOf(random, parquet.Required, parquet.Optional, parquet.Repeated)(node)
	}
	return group
}

// rowMaker makes random rows of a schema. Values and nulls come in runs, as the encodings like them.
type rowMaker struct {
	random  *rand.Rand
	variety int // of values
	dice    int
	columns [][]parquet.Value
}

func (m *rowMaker) value(t parquet.Type) parquet.Value {
	n := uint64(m.random.IntN(m.variety))
	bits := binary.LittleEndian.AppendUint64(make([]byte, 0, 12), n*0x1_0001_0001)[:12]
	switch t.Kind() {
	case parquet.Boolean:
		return parquet.BooleanValue(n%2 == 0)
	case parquet.ByteArray:
		return parquet.ByteArrayValue([]byte(strings.Repeat("ab", int(n%40)) + fmt.Sprint(n)[1:]))
	case parquet.FixedLenByteArray:
		return t.Kind().Value(bits[:t.Length()])
	}
	return t.Kind().Value(bits[:t.Length()/8])
}

// fill adds a node's entries to its leaves, of which the first is given, and returns the leaf after them.
func (m *rowMaker) fill(node parquet.Node, leaf, repetition, definition, depth int, null bool) (next int) {
	count := 1
	if !null && !node.Required() {
		if count = m.dice; m.random.IntN(m.variety+1) > 1 {
			count = m.random.IntN(4)
		}
		if null = count == 0; !null {
			definition++
		}
	}
	if node.Repeated() {
		depth++
	}
	if null || !node.Repeated() {
		count = 1
	}
	for range count {
		next = leaf
		if node.Leaf() {
			var value parquet.Value
			if !null {
				value = m.value(node.Type())
			}
			m.columns[leaf] = append(m.columns[leaf], value.Level(repetition, definition, leaf))
			next++
		}
		for _, field := range node.Fields() {
			next = m.fill(field, next, repetition, definition, depth, null)
		}
		repetition = depth
	}
	return next
}

func randomFile(seed uint64, rows int) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	schema := parquet.NewSchema("rows", randomGroup(random, 2))
	codec := oneOf[compress.Codec](random,
		&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw, &parquet.Brotli)
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, schema,
		parquet.Compression(codec),
		parquet.DataPageVersion(oneOf(random, 1, 2)),
		parquet.PageBufferSize(oneOf(random, 2000, 20_000, 1<<20)),
		parquet.DictionaryMaxBytes(oneOf[int64](random, 500, 1<<20)),
		parquet.MaxRowsPerRowGroup(oneOf[int64](random, 1+int64(rows)/7, 1<<20)))
	maker := rowMaker{random: random, variety: oneOf(random, 1, 2, 20, 100_000)}
	for row := range rows {
		if row%300 == 0 {
			maker.dice = random.IntN(4)
		}
		maker.columns = make([][]parquet.Value, len(schema.Columns()))
		maker.fill(schema, 0, 0, 0, 0, false)
		must(writer.WriteRows([]parquet.Row{slices.Concat(maker.columns...)}))
	}
	must(0, writer.Close())
	return file.Bytes()
}

// readInLeastMemory follows the errors' advice from a single byte up, so that pages are decoded in parts.
func readInLeastMemory(t *testing.T, file []byte) ([][]oracletest.Entry, error) {
	scan := Scan{Memory: 1}
	for {
		leaves, err := readLeaves(t, file, scan)
		short, ok := errors.AsType[*MemoryError](err)
		if !ok {
			return leaves, err
		}
		if short.Need <= scan.Memory {
			t.Fatalf("%d bytes are too few, and %d are said to do", scan.Memory, short.Need)
		}
		scan.Memory = short.Need
	}
}

func TestTheReaderAgreesWithParquetGo(t *testing.T) {
	for seed := range uint64(120) {
		file := randomFile(seed, []int{1, 90, 2500, 9000}[seed%4])
		want := must(oracletest.Read(file))
		ample, err := readLeaves(t, file, Scan{})
		if difference := oracletest.Compare(ample, want); err != nil || difference != nil {
			t.Fatalf("seed %d: %v", seed, errors.Join(err, difference))
		}
		tight, err := readInLeastMemory(t, file)
		if difference := oracletest.Compare(tight, want); err != nil || difference != nil {
			t.Fatalf("seed %d, in little memory: %v", seed, errors.Join(err, difference))
		}
	}
}

func FuzzReader(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(randomFile(seed, 12))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		whole, wholeErr := readLeaves(t, file, Scan{MaxPageSize: 1 << 20})
		if wholeErr != nil {
			return
		}
		if tight, err := readInLeastMemory(t, file); err == nil {
			must(0, oracletest.Compare(tight, whole))
		}
		if want, err := oracletest.Read(file); err == nil {
			must(0, oracletest.Compare(whole, want))
		}
	})
}

func TestRunsAreReadInAnySteps(t *testing.T) {
	// The examples in Parquet's description of its encodings, the second after a run of five 6s.
	want := []byte{0, 1, 2, 3, 4, 5, 6, 7}
	for _, c := range []struct {
		levels levelRuns
		want   []byte
	}{
		{levelRuns{[]byte{0b00000101, 0b00111001, 0b01110111}, 7, true}, want},
		{
			levelRuns{[]byte{5 << 1, 6, 1<<1 | 1, 0b10001000, 0b11000110, 0b11111010}, 7, false},
			append([]byte{6, 6, 6, 6, 6}, want...),
		},
	} {
		for step := 1; step <= len(c.want); step++ {
			reader := c.levels.reader()
			for part := range slices.Chunk(c.want, step) {
				if got, err := reader.readLevels(nil, len(part), 7); err != nil || !bytes.Equal(got, part) {
					t.Fatalf("in steps of %d, %v is read as %v: %v", step, part, got, err)
				}
			}
			if _, err := reader.readLevels(nil, 1, 7); err == nil {
				t.Fatal("there is a level after the last")
			}
		}
	}
}

// uniformFile has so many columns of one node, each with the value that a function gives for the row.
func uniformFile(
	node parquet.Node, columns, rows int, value func(int) parquet.Value, more ...parquet.WriterOption,
) []byte {
	group := parquet.Group{}
	for i := range columns {
		group[fmt.Sprint("c", i)] = node
	}
	var file bytes.Buffer
	options := []parquet.WriterOption{parquet.NewSchema("rows", group), parquet.Compression(&parquet.Snappy)}
	writer := parquet.NewWriter(&file, append(options, more...)...)
	row := make(parquet.Row, columns)
	for r := range rows {
		v := value(r)
		for i := range row {
			row[i] = v.Level(0, v.DefinitionLevel(), i)
		}
		must(writer.WriteRows([]parquet.Row{row}))
	}
	must(0, writer.Close())
	return file.Bytes()
}

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // which also empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestWhatExpandsIsReadInLittleMemory(t *testing.T) {
	const memory = 4 << 20
	polygon := bytes.Repeat([]byte("a vertex. "), 19_000)
	heavy := func(row int) parquet.Value { return parquet.ByteArrayValue(append(polygon[:189_999], byte(row%4))) }
	text := func(e encoding.Encoding) parquet.Node { return parquet.Encoded(parquet.String(), e) }
	onePage := parquet.PageBufferSize(64 << 20)
	null := func(int) parquet.Value { return parquet.NullValue() }
	short := func(int) parquet.Value { return parquet.ByteArrayValue([]byte("ab")) }
	for name, c := range map[string]struct {
		file []byte
		size int
	}{
		"dictionary": {uniformFile(text(&parquet.RLEDictionary), 1, 3000, heavy), 3000 * 190_001},
		"prefixes":   {uniformFile(text(&parquet.DeltaByteArray), 1, 100, heavy, onePage), 100 * 190_001},
		"indexes":    {uniformFile(text(&parquet.RLEDictionary), 20, 100_000, short, onePage), 20 * 100_000 * 3},
		"nulls":      {uniformFile(parquet.Optional(parquet.Int(64)), 500, 16_000, null, onePage), 500 * 16_000},
	} {
		data, footer := openBytes(c.file)
		before := heapInUse()
		size, spans := 0, 0
		for span, err := range Spans(data, footer, allFields(footer, Scan{Memory: memory})) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if span.Size() > 2*spanBytes {
				t.Fatalf("%s: a span has %d bytes", name, span.Size())
			}
			size += span.Size()
			if spans++; spans != 3 {
				continue
			}
			if held := heapInUse() - before; held > memory {
				t.Errorf("%s: the reader holds %d bytes", name, held)
			}
		}
		if size != c.size || spans < 3 {
			t.Errorf("%s: %d spans have %d bytes, not %d", name, spans, size, c.size)
		}
	}
}

// watchedReads notes what is read of a file.
type watchedReads struct {
	io.ReaderAt
	mu             sync.Mutex
	bytes, largest int
}

func (w *watchedReads) ReadAt(b []byte, offset int64) (int, error) {
	w.mu.Lock()
	w.bytes += len(b)
	w.largest = max(w.largest, len(b))
	w.mu.Unlock()
	return w.ReaderAt.ReadAt(b, offset)
}

func TestAWideFileIsRefusedByItsHeadersAndFitsInWhatItNeeds(t *testing.T) {
	const columns, rows, pageSize = 100, 10_000, 16 << 10
	number := func(row int) parquet.Value { return parquet.Int64Value(int64(row)) }
	data, footer := openBytes(uniformFile(parquet.Int(64), columns, rows, number, parquet.PageBufferSize(pageSize)))
	watched := &watchedReads{ReaderAt: data}
	reader := must(NewReader(watched, footer, allFields(footer, Scan{Memory: 1 << 20})))
	_, err := reader.Next()
	reader.Close()
	short, ok := errors.AsType[*MemoryError](err)
	if !ok || short.Need > columns*pageSize*3/2 || watched.largest > usualHeaderSize {
		t.Fatalf("got %v, after a read of %d bytes", err, watched.largest)
	}

	reader = must(NewReader(data, footer, allFields(footer, Scan{Memory: short.Need, Threads: 4})))
	defer reader.Close()
	err = parallel.Ordered(t.Context(), 4, reader.Next, func() func(*Span, *parallel.Turn) error {
		return func(span *Span, _ *parallel.Turn) error {
			defer span.Release()
			reader.memory.mu.Lock()
			held := reader.memory.held
			reader.memory.mu.Unlock()
			if held > short.Need {
				return fmt.Errorf("it holds %d bytes of %d", held, short.Need)
			}
			for row := span.First; row < span.First+int64(span.Rows); row++ {
				if got := binary.LittleEndian.Uint64(span.Leaves[columns-1].Next()); got != uint64(row) {
					return fmt.Errorf("row %d has %d", row, got)
				}
			}
			return nil
		}
	})
	if err != nil || reader.groupsDone != 1 {
		t.Error(err)
	}
}

func TestLargePagesAreAnnouncedAndHugeOnesRefused(t *testing.T) {
	long := func(row int) parquet.Value { return parquet.ByteArrayValue(bytes.Repeat([]byte{byte(row)}, 1000)) }
	node := parquet.Encoded(parquet.String(), &parquet.Plain)
	file := uniformFile(node, 1, 1000, long, parquet.PageBufferSize(8<<20), parquet.MaxRowsPerRowGroup(500))
	var sizes []int
	announce := func(size int) error {
		sizes = append(sizes, size)
		return nil
	}
	_, err := readLeaves(t, file, Scan{Memory: 100_000, MaxPageSize: 1 << 20, BeforeLargePage: announce})
	if err != nil || !slices.Equal(sizes, []int{502_000, 502_000}) {
		t.Errorf("pages of %v were announced: %v", sizes, err)
	}
	_, err = readLeaves(t, file, Scan{MaxPageSize: 400_000})
	if err == nil || !strings.Contains(err.Error(), `row group 0, column "c0": a page is larger than`) {
		t.Errorf("got %v", err)
	}
}
