package parquetio

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// Mismatch says where the types of two columns part ways.
type Mismatch struct {
	// Path leads from the column to the place. It is empty for the column itself.
	Path []string
	// First and Second describe what each has there.
	First, Second string
}

// Unite returns the nodes of a column that holds the values of two others as they are stored.
// Fields are matched by name at any depth, and come in the order of the first.
func Unite(first, second []Node) ([]Node, *Mismatch) {
	united := partOf(first)
	widened, mismatch := united.admit(partOf(second))
	if mismatch != nil {
		return nil, mismatch
	}
	if !widened {
		return first, nil
	}
	return united.appendNodes(nil, first[0].Name), nil
}

// AllowNulls returns the nodes of a column of the same type in which a whole value may be null.
func AllowNulls(nodes []Node) []Node {
	p := partOf(nodes)
	if p.nullable {
		return nodes
	}
	p.nullable = true
	return p.appendNodes(nil, nodes[0].Name)
}

// admit lets p be null wherever other may be, and reports whether that changed it.
func (p *part) admit(other part) (widened bool, _ *Mismatch) {
	switch {
	case p.isNull() && other.form == formValue:
		widened, p.node = !other.isNull(), renamed(other.node, p.node.Name)
	case other.isNull() && p.form == formValue:
	case !p.sameKind(other):
		return false, p.mismatch(other)
	}
	widened = widened || other.nullable && !p.nullable
	p.nullable = p.nullable || other.nullable

	unmatched := make(map[string]part, len(other.children))
	for _, child := range other.children {
		unmatched[child.key] = child
	}
	for i := range p.children {
		child := &p.children[i]
		counterpart, ok := unmatched[child.key]
		if !ok {
			return false, &Mismatch{[]string{child.key}, child.typeName(), "missing"}
		}
		delete(unmatched, child.key)
		childWidened, mismatch := child.admit(counterpart)
		if mismatch != nil {
			mismatch.Path = slices.Insert(mismatch.Path, 0, child.key)
			return false, mismatch
		}
		widened = widened || childWidened
	}
	for _, child := range other.children {
		if _, left := unmatched[child.key]; left {
			return false, &Mismatch{[]string{child.key}, "missing", child.typeName()}
		}
	}
	return widened, nil
}

// isNull reports whether a part is of the null type, which a writer picks where it has seen no value.
func (p *part) isNull() bool { return p.form == formValue && IsNullType([]Node{p.node}) }

// IsNullType reports whether a column is of the null type.
func IsNullType(nodes []Node) bool {
	_, isNull := nodes[0].LogicalType.Value.(*format.NullType)
	return isNull && len(nodes) == 1
}

func renamed(n Node, name string) Node {
	n.Name = name
	return n
}

// sameKind reports whether two parts mean the same by the same bytes, their children aside.
func (p *part) sameKind(other part) bool {
	if p.form != other.form {
		return false
	}
	if p.form == formList || p.form == formMap {
		return true
	}
	a, b := p.node, other.node
	if p.form == formValue && p.storage() != other.storage() {
		return false
	}
	return reflect.DeepEqual(logicalType(a), logicalType(b)) && isInterval(a) == isInterval(b)
}

// isInterval reports whether a node has the one converted type that no logical type stands for.
func isInterval(n Node) bool {
	return n.ConvertedType.Valid && n.ConvertedType.V == deprecated.Interval
}

// storage names the physical type of a value.
func (p *part) storage() string {
	if p.node.Type.V == format.FixedLenByteArray {
		return fmt.Sprintf("%d bytes", p.node.TypeLength.V)
	}
	return strings.ToLower(p.node.Type.V.String())
}

func (p *part) mismatch(other part) *Mismatch {
	m := &Mismatch{First: p.typeName(), Second: other.typeName()}
	if m.First == m.Second && p.form == formValue {
		m.First += " stored as " + p.storage()
		m.Second += " stored as " + other.storage()
	}
	return m
}

// LeafMapping says how a cell of a nested column becomes one of a column that [Unite] made of it.
// It has an element for each leaf of the united column.
type LeafMapping []LeafOrigin

// LeafOrigin is a leaf of an input's nested column.
type LeafOrigin struct {
	// Leaf is its index among that column's leaves.
	Leaf int
	// Definitions holds what each of its definition levels becomes.
	Definitions []uint8
}

// MapLeaves returns how the cells of a column fill a united one, or nil if they do so as they are.
func MapLeaves(from, united []Node) LeafMapping {
	sources := routesOf(from)
	leafAt := make(map[string]int, len(sources))
	for leaf, source := range sources {
		leafAt[source.path] = leaf
	}
	var mapping LeafMapping
	changes := false
	for leaf, target := range routesOf(united) {
		origin := LeafOrigin{Leaf: leafAt[target.path]}
		steps := sources[origin.Leaf].steps
		for _, passed := range steps {
			origin.Definitions = append(origin.Definitions, uint8(slices.Index(target.steps, passed)))
		}
		mapping = append(mapping, origin)
		changes = changes || origin.Leaf != leaf || !slices.Equal(steps, target.steps)
	}
	if !changes {
		return nil
	}
	return mapping
}

// Append appends what a cell becomes. It is a [geo.Conversion] that never fails.
func (m LeafMapping) Append(dst, cell []byte) ([]byte, error) {
	// The cell keeps its size. The room after it holds where each leaf starts, which saves an allocation.
	const startSize = 4
	dst = slices.Grow(dst, len(cell)+startSize*len(m))
	starts := dst[len(dst)+len(cell) : cap(dst)]
	rest := cell
	for leaf := range m {
		binary.LittleEndian.PutUint32(starts[startSize*leaf:], uint32(len(cell)-len(rest)))
		var count uint64
		for count, rest = entryCount(rest); count > 0; count-- {
			_, rest = nextEntry(rest)
		}
	}
	for _, origin := range m {
		start := binary.LittleEndian.Uint32(starts[startSize*origin.Leaf:])
		count, entries := entryCount(cell[start:])
		dst = binary.AppendUvarint(dst, count)
		for range count {
			var e entry
			e, entries = nextEntry(entries)
			dst = geo.AppendEntry(dst, e.repetition, origin.Definitions[e.definition], e.value)
		}
	}
	return dst, nil
}

// entry is what [geo.AppendEntry] writes.
type entry struct {
	repetition, definition uint8
	value                  []byte
}

// entryCount reads the start of a leaf in a nested cell.
func entryCount(leaf []byte) (count uint64, entries []byte) {
	count, size := binary.Uvarint(leaf)
	return count, leaf[size:]
}

func nextEntry(entries []byte) (_ entry, rest []byte) {
	value, rest := geo.Cells(entries[2:]).Next()
	return entry{entries[0], entries[1], value}, rest
}
