package parquetio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

func TestParquetGoReadsAnyFileBack(t *testing.T) {
	var seen struct{ dictionary, repeated, cutBound, severalPages bool }
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			maker := tableMaker{Rand: rand.New(rand.NewPCG(seed, 0)), heavy: seed%21 == 0}
			schema := maker.schema()
			var groups [][]geo.Row
			var want []groupEntries
			for range maker.IntN(4) {
				rows, entries := maker.group()
				groups = append(groups, rows)
				want = append(want, entries)
			}
			options := fileOptions{
				version:     pick(maker.Rand, geo.Version1, geo.Version2),
				compression: Compression(Compressions()[int(seed)%len(Compressions())]),
				pageRows:    pick(maker.Rand, 1, 7, 128, 129, 1000),
			}
			var file bytes.Buffer
			if err := encodeFile(&file, schema, slices.Values(groups), options); err != nil {
				t.Fatal(err)
			}
			checkFile(t, file.Bytes(), want, options.pageRows)

			for _, group := range decodeAt[format.FileMetaData](footerOf(file.Bytes()), 0).RowGroups {
				for _, chunk := range group.Columns[1 : len(group.Columns)-geo.Corners] {
					pages := decodeAt[format.OffsetIndex](file.Bytes(), chunk.OffsetIndexOffset).PageLocations
					seen.severalPages = seen.severalPages || len(pages) > 1
					seen.dictionary = seen.dictionary || chunk.MetaData.DictionaryPageOffset != 0
					seen.repeated = seen.repeated || chunk.MetaData.NumValues > group.NumRows
					seen.cutBound = seen.cutBound || chunk.MetaData.Statistics.IsMaxValueExact.Valid
				}
			}
		})
	}
	if !seen.dictionary || !seen.repeated || !seen.cutBound || !seen.severalPages {
		t.Errorf("the files lack a feature: %+v", seen)
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// tableMaker makes a random schema and rows of it.
type tableMaker struct {
	*rand.Rand
	// heavy asks for a column of text that fills several pages.
	heavy   bool
	columns []*madeNode
	leaves  []*madeNode
}

// madeNode is a node of the schema, with the habits of its values.
type madeNode struct {
	node     Node
	children []*madeNode
	// absence is the chance that an optional node is null, or that a repeated one is empty.
	absence float64
	// A leaf has these.
	value   func() []byte
	entries []leafEntry // of the current row
}

var flatTypes = []geo.Type{
	geo.Bool, geo.Int16, geo.Int32, geo.Int64, geo.Uint64, geo.Float32, geo.Float64, geo.Date, geo.Time,
	geo.Timestamp, geo.TimestampUTC, geo.UUID, geo.JSON, geo.Text, geo.Binary,
}

func (m *tableMaker) schema() geo.Schema {
	var columns []geo.Column
	for i := range m.IntN(7) {
		root := m.node(fmt.Sprint("column", i), pick(m.Rand, 0, 0, 3))
		column := geo.Column{Name: root.node.Name, Type: geo.Other, Parquet: root.flatten()}
		if !IsNested(column.Parquet) {
			column.Type = TypeOf(column.Parquet)
		}
		m.columns = append(m.columns, root)
		columns = append(columns, column)
	}
	if m.heavy {
		essay := &madeNode{node: NodeOf("essay", geo.Text), absence: 0.1}
		essay.value = func() []byte { return []byte(strings.Repeat(fmt.Sprint(m.Uint64(), " "), 200)) }
		m.columns = append(m.columns, essay)
		m.leaves = append(m.leaves, essay)
		columns = append(columns, geo.Column{Name: "essay", Type: geo.Text})
	}
	return withGeometry(columns...)
}

func (m *tableMaker) node(name string, depth int) *madeNode {
	made := &madeNode{absence: pick(m.Rand, 0, 0.1, 0.1, 0.6, 1)}
	repetition := pick(m.Rand, format.Optional, format.Optional, format.Optional, format.Required, format.Repeated)
	for i := range m.IntN(depth + 1) {
		made.children = append(made.children, m.node(fmt.Sprint("part", i), depth-1))
	}
	if made.children != nil {
		made.node = groupNode(name, repetition, len(made.children))
		return made
	}
	valueType := pick(m.Rand, flatTypes...)
	made.node = NodeOf(name, valueType)
	made.value = func() []byte { return m.value(valueType) }
	if m.IntN(10) == 0 {
		made.node = DecimalNode(38, 2)
		made.node.Name = name
		made.value = func() []byte { return m.value(geo.UUID) } // any 16 bytes
	}
	made.node.RepetitionType.Set(repetition)
	if m.IntN(2) == 0 { // few enough for a dictionary
		few := make([][]byte, 1+m.IntN(20))
		for i := range few {
			few[i] = made.value()
		}
		made.value = func() []byte { return pick(m.Rand, few...) }
	}
	m.leaves = append(m.leaves, made)
	return made
}

func (n *madeNode) flatten() []Node {
	nodes := []Node{n.node}
	for _, child := range n.children {
		nodes = append(nodes, child.flatten()...)
	}
	return nodes
}

func (m *tableMaker) value(t geo.Type) []byte {
	integer := pick(m.Rand, m.Uint64(), m.Uint64N(1000), -m.Uint64N(1000), 1<<63, 1<<31)
	plain := binary.LittleEndian.AppendUint64(nil, integer)
	switch t {
	case geo.Bool:
		return []byte{byte(m.IntN(2))}
	case geo.Int16:
		return binary.LittleEndian.AppendUint32(nil, uint32(int16(integer)))
	case geo.Int32, geo.Date:
		return plain[:4]
	case geo.Float32:
		return plainFloat(m.number())
	case geo.Float64:
		return plainDouble(m.number())
	case geo.UUID:
		return binary.LittleEndian.AppendUint64(plain, m.Uint64())
	case geo.Text, geo.JSON:
		return m.text("a", "b", "é", "語", "\U0010ffff")
	case geo.Binary:
		return m.text("\x00", "a", "\x80", "\xff")
	}
	return plain
}

func (m *tableMaker) number() float64 {
	if m.IntN(200) == 0 {
		return pick(m.Rand, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	return pick(m.Rand, m.NormFloat64(), m.NormFloat64()*1e9, 0, math.Copysign(0, -1))
}

// text has lengths around those at which a cell and a bound change their form.
func (m *tableMaker) text(letters ...string) []byte {
	text := []byte{}
	for length := pick(m.Rand, 0, 1, 8, 9, 31, 32, 33, 127, 300); len(text) < length; {
		text = append(text, pick(m.Rand, letters...)...)
	}
	return text
}

// group returns the rows of a row group, and what its leaves must give.
func (m *tableMaker) group() (rows []geo.Row, want groupEntries) {
	want = make(groupEntries, 1+len(m.leaves)+geo.Corners)
	count := pick(m.Rand, 1, 2, 9, 130, 300)
	if m.heavy {
		count = 400
	}
	for range count {
		geometry, box := m.geometry()
		cells := [][]byte{geometry}
		for _, column := range m.columns {
			m.fill(column, leafEntry{}, 0)
			cells = append(cells, column.cell())
		}
		for len(cells) > 1 && cells[len(cells)-1] == nil && m.IntN(2) == 0 { // nulls at the end may be left out
			cells = cells[:len(cells)-1]
		}
		row := rowOf(box, cells)
		rows = append(rows, row)
		want.addGeometry(row)
		for i, leaf := range m.leaves {
			want[1+i] = append(want[1+i], leaf.entries...)
			leaf.entries = nil
		}
	}
	return rows, want
}

// geometry returns a point, an empty collection or a null.
func (m *tableMaker) geometry() ([]byte, geo.Box) {
	switch m.IntN(8) {
	case 0:
		return nil, geo.EmptyBox()
	case 1:
		return append(geo.AppendHeader(nil, geo.TypeMultiPoint), 0, 0, 0, 0), geo.EmptyBox()
	}
	point := rowAt(m.NormFloat64(), m.NormFloat64())
	return point.Cells().At(0), point.Box()
}

// fill makes up what a node holds, as entries of its leaves. at has the levels
// of the node's parent, and lists is how many repeated nodes lie above it.
func (m *tableMaker) fill(n *madeNode, at leafEntry, lists uint8) {
	repetition, count := n.node.RepetitionType.V, 1
	if repetition != format.Required {
		if m.Float64() < n.absence {
			n.eachLeaf(func(leaf *madeNode) { leaf.entries = append(leaf.entries, at) })
			return
		}
		at.definition++
	}
	if repetition == format.Repeated {
		lists++
		count += m.IntN(3)
	}
	for range count {
		for _, child := range n.children {
			m.fill(child, at, lists)
		}
		if n.children == nil {
			n.entries = append(n.entries, leafEntry{at.repetition, at.definition, n.value()})
		}
		at.repetition = lists
	}
}

func (n *madeNode) eachLeaf(visit func(*madeNode)) {
	if n.children == nil {
		visit(n)
	}
	for _, child := range n.children {
		child.eachLeaf(visit)
	}
}

// cell returns the current row's entries of a root column, in the form that geo.Row has them.
func (n *madeNode) cell() (cell []byte) {
	if !IsNested(n.flatten()) {
		return n.entries[0].value
	}
	isNull := n.node.RepetitionType.V == format.Optional
	n.eachLeaf(func(leaf *madeNode) {
		isNull = isNull && leaf.entries[0].definition == 0
		cell = binary.AppendUvarint(cell, uint64(len(leaf.entries)))
		for _, entry := range leaf.entries {
			cell = geo.AppendEntry(cell, entry.repetition, entry.definition, entry.value)
		}
	})
	if isNull {
		return nil
	}
	return cell
}
