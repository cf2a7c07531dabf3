package parquetio

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

func repeated(n Node) Node {
	n.RepetitionType.Set(format.Repeated)
	return n
}

func TestOldListsAreReadByParquetsRules(t *testing.T) {
	list, number := ListNodes("v", Node{})[0], NodeOf("n", geo.Int32)
	group := func(name string, children int) Node { return groupNode(name, format.Repeated, children) }
	inner := repeated(list)
	for _, c := range []struct {
		want  string
		nodes []Node
	}{
		{"list<int32>", []Node{repeated(number)}},
		{"list<int32>", []Node{list, repeated(number)}},
		{"list<int32>", []Node{list, group("bag", 1), number}},
		{"list<struct<n int32, m text>>", []Node{list, group("element", 2), number, NodeOf("m", geo.Text)}},
		{"list<list<int32>>", []Node{list, inner, repeated(number)}},
		{"list<struct<n int32>>", []Node{list, group("array", 1), number}},
		{"list<struct<n int32>>", []Node{list, group("v_tuple", 1), number}},
	} {
		_, mismatch := Unite(ListNodes("v", number), c.nodes)
		if got := TypeName(c.nodes); got != c.want || (mismatch == nil) != (c.want == "list<int32>") {
			t.Errorf("got %s, want %s; the mismatch with list<int32> is %v", got, c.want, mismatch)
		}
	}
}

func TestLeavesUniteOnlyWithTheirLike(t *testing.T) {
	millis := format.TimeUnit{Value: &format.MilliSeconds{}}
	old := func(c deprecated.ConvertedType) Node { return leafNode("", format.Int64, nil, c) }
	coarse := leafNode("", format.Int64, &format.TimestampType{IsAdjustedToUTC: true, Unit: millis})
	wide := DecimalNode(20, 2)
	wider := wide
	wider.TypeLength.Set(16)
	// Each line has the spellings of one type.
	types := [][]Node{
		{NodeOf("", geo.Int64), old(deprecated.Int64)},
		{NodeOf("", geo.Uint64), old(deprecated.Uint64)},
		{NodeOf("", geo.Int32)},
		{NodeOf("", geo.Time)},
		{old(deprecated.TimeMicros)},
		{NodeOf("", geo.Timestamp)},
		{NodeOf("", geo.TimestampUTC), old(deprecated.TimestampMicros)},
		{coarse, old(deprecated.TimestampMillis)},
		{DecimalNode(12, 2)},
		{DecimalNode(12, 3)},
		{wide},
		{wider},
		{NodeOf("", geo.Text)},
		{NodeOf("", geo.Binary)},
	}
	for i, these := range types {
		for j, those := range types {
			a, b := ListNodes("v", these[0]), ListNodes("v", those[len(those)-1])
			_, mismatch := Unite(a, b)
			if (mismatch == nil) != (i == j) || mismatch != nil && mismatch.First == mismatch.Second {
				t.Errorf("%s and %s: %v", TypeName(a), TypeName(b), mismatch)
			}
		}
	}
}

func anyPart(t *rapid.T, depth int) part {
	switch form(rapid.IntRange(0, min(depth, int(formList))).Draw(t, "form")) {
	case formStruct:
		p := part{form: formStruct, node: groupNode("", format.Optional, 3)}
		for _, name := range []string{"a", "b", "c"} {
			field := anyPart(t, depth-1)
			field.node.Name = name
			p.children = append(p.children, field)
		}
		return p
	case formList:
		return listOf(Node{}, anyPart(t, depth-1))
	}
	return part{form: formValue, node: NodeOf("", geo.Text)}
}

// respelled returns the same type with its fields in any order, and nulls allowed anywhere.
func respelled(t *rapid.T, p part) part {
	p.nullable = rapid.Bool().Draw(t, "nullable")
	p.children = slices.Clone(p.children)
	for i, child := range p.children {
		p.children[i] = respelled(t, child)
	}
	if p.form == formStruct {
		p.children = rapid.Permutation(p.children).Draw(t, "fields")
	}
	return p
}

func TestMappedCellsKeepTheirMeaning(t *testing.T) {
	seed := maphash.MakeSeed()
	hash := func(nodes []Node, cell []byte) uint64 {
		var hasher RowHasher
		column := NewColumnHash(seed, nodes, false)
		hasher.Add(&column, cell)
		return hasher.row
	}
	rapid.Check(t, func(t *rapid.T) {
		p := listOf(Node{}, anyPart(t, 3))
		first, second := respelled(t, p).appendNodes(nil, "v"), respelled(t, p).appendNodes(nil, "v")
		united, mismatch := Unite(first, second)
		if mismatch != nil {
			t.Fatal(mismatch)
		}
		leaves, _, _ := Leaves(second)
		var cell []byte
		for i, leaf := range leaves {
			level := rapid.Uint8Range(1, leaf.MaxDefinition).Draw(t, "level")
			cell = geo.AppendEntry(binary.AppendUvarint(cell, 2), 0, leaf.MaxDefinition, []byte{byte(i)})
			cell = geo.AppendEntry(cell, 1, level, nil)
		}
		mapped := cell
		if mapping := MapLeaves(second, united); mapping != nil {
			mapped = must(mapping.Append(nil, cell))
		}
		if hash(second, cell) != hash(united, mapped) {
			t.Fatalf("%v of %s became %v of %s", cell, TypeName(second), mapped, TypeName(united))
		}
	})
}
