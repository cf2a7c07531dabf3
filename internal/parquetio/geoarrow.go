package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// geoArrow reads one of GeoArrow's native encodings: vertices within up to three lists.
// A vertex is a struct of ordinates, as in GeoParquet 1.1, or else a list of them, which is called interleaved.
type geoArrow struct {
	kind geo.GeometryType
	// members holds the type of what is in each list, or 0 for rings and bare vertices.
	members []geo.GeometryType
	// filled holds, for each list, the definition level from which it has an element. One less is an empty list.
	filled      []uint8
	present     uint8 // the level from which the geometry is not null
	axes        []int // the leaves of x, y and any z and m; just one if they are interleaved
	ordinates   int
	interleaved bool
}

// newGeoArrow checks that a field can hold an encoding. interleaved is "" for structs, else such as "xyz".
func newGeoArrow(f *Footer, field *Field, encoding, interleaved string) (*geoArrow, error) {
	names := []string{"point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon"}
	kind := geo.GeometryType(1 + slices.Index(names, strings.ToLower(encoding)))
	a := &geoArrow{kind: kind, interleaved: interleaved != ""}
	a.members = [...][]geo.GeometryType{
		geo.TypeLineString:      {0},
		geo.TypePolygon:         {0, 0},
		geo.TypeMultiPoint:      {geo.TypePoint},
		geo.TypeMultiLineString: {geo.TypeLineString, 0},
		geo.TypeMultiPolygon:    {geo.TypePolygon, 0, 0},
	}[kind]

	leaves := f.Leaves[field.FirstLeaf:field.EndLeaf]
	ordinates, lists := interleaved, len(a.members)
	if a.interleaved {
		a.axes = []int{field.FirstLeaf}
		lists++
	} else {
		for _, axis := range []string{"x", "y", "z", "m"} {
			if leaf := slices.IndexFunc(leaves, func(l Leaf) bool { return l.Name == axis }); leaf >= 0 {
				a.axes = append(a.axes, field.FirstLeaf+leaf)
				ordinates += axis
			}
		}
	}
	a.ordinates = len(ordinates)
	if strings.Contains(ordinates, "z") {
		a.kind += geo.WithZ
	}
	if strings.Contains(ordinates, "m") {
		a.kind += geo.WithM
	}

	depth := len(leaves[0].Path)
	a.findLevels(field.Nodes[:depth])
	isChain := len(field.Nodes) == depth-1+len(leaves)
	hasMisfit := slices.ContainsFunc(leaves, func(l Leaf) bool {
		return l.Type.V != format.Double || int(l.MaxRepetition) != lists
	})
	if kind == 0 || !isChain || hasMisfit || len(a.axes) != len(leaves) || !strings.HasPrefix(ordinates, "xy") {
		return nil, fmt.Errorf("it is %s, and cannot hold the geometry encoding %q", TypeName(field.Nodes), encoding)
	}
	return a, nil
}

// findLevels takes the nodes from the column down to its first leaf.
func (a *geoArrow) findLevels(nodes []Node) {
	level := uint8(0)
	for i, n := range nodes {
		if n.RepetitionType.V != format.Required {
			level++
		}
		if n.RepetitionType.V == format.Repeated {
			a.filled = append(a.filled, level)
		} else if i == 0 {
			a.present = level
		}
	}
}

var errNullPart = errors.New("a part of the geometry is null, or its ordinates do not line up")

// appendWKB appends the next row's geometry, or nothing for a null. It uses the row up even if it fails.
func (a *geoArrow) appendWKB(dst []byte, span *Span) ([]byte, error) {
	b := wkbBuilder{arrow: a, wkb: dst}
	x := &span.Leaves[a.axes[0]]
	for first := true; first || x.InRow(); first = false {
		repetition, definition, value := x.Entry()
		ordinates := [4][]byte{value}
		if a.interleaved && !a.takeInterleaved(x, definition, &ordinates) {
			b.err = errNullPart
		}
		for i, leaf := range a.axes[1:] {
			if cursor := &span.Leaves[leaf]; first || cursor.InRow() {
				ordinates[i+1] = cursor.Next()
			} else {
				b.err = errNullPart
			}
		}
		if first && definition >= a.present {
			b.wkb = geo.AppendHeader(b.wkb, a.kind)
		}
		if len(b.wkb) > len(dst) && b.enterLists(int(repetition), definition) {
			b.appendVertex(ordinates[:a.ordinates])
		}
	}
	for _, leaf := range a.axes[1:] {
		for cursor := &span.Leaves[leaf]; cursor.InRow(); cursor.Next() {
			b.err = errNullPart
		}
	}
	return b.wkb, b.err
}

// wkbBuilder writes one geometry, entry by entry.
type wkbBuilder struct {
	arrow  *geoArrow
	wkb    []byte
	counts [3]int // where the count of each open list is
	err    error
}

// enterLists opens the lists that an entry begins, and counts it in them. It reports whether the entry is a vertex.
func (b *wkbBuilder) enterLists(repetition int, definition uint8) bool {
	a := b.arrow
	for list := max(repetition-1, 0); list < len(a.members); list++ {
		if list >= repetition {
			b.counts[list] = len(b.wkb)
			b.wkb = geo.AppendCount(b.wkb, 0)
		}
		if definition < a.filled[list] || b.counts[list] == 0 {
			if isEmpty := definition+1 == a.filled[list]; !isEmpty {
				b.err = errNullPart
			}
			return false
		}
		count := b.wkb[b.counts[list]:]
		binary.LittleEndian.PutUint32(count, binary.LittleEndian.Uint32(count)+1)
		if member := a.members[list]; member != 0 {
			dimensions := a.kind - a.kind.Flat()
			b.wkb = geo.AppendHeader(b.wkb, member+dimensions)
		}
	}
	return true
}

func (b *wkbBuilder) appendVertex(ordinates [][]byte) {
	for _, ordinate := range ordinates {
		if ordinate == nil {
			b.wkb = geo.AppendNoOrdinate(b.wkb)
		} else {
			b.wkb = append(b.wkb, ordinate...)
		}
	}
}

// takeInterleaved reads the ordinates after the first of a vertex, and reports whether there are as many as is due.
func (a *geoArrow) takeInterleaved(c *Cursor, firstDefinition uint8, ordinates *[4][]byte) bool {
	count := 1
	for ; int(c.nextRepetition()) == len(a.filled); count++ {
		if value := c.Next(); count < len(ordinates) {
			ordinates[count] = value
		}
	}
	isVertex := firstDefinition >= a.filled[len(a.members)] // else the entry stands for a null or an empty list
	return count == a.ordinates || !isVertex
}
