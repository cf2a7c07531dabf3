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
func (a *geoArrow) appendWKB(dst []byte, span *Span) (_ []byte, err error) {
	var counts [3]int // where the count of each open list is
	x, dimensions := &span.Leaves[a.axes[0]], a.kind-a.kind.Flat()
	for first := true; first || x.InRow(); first = false {
		repetition, definition, value := x.Entry()
		ordinates := [4][]byte{value}
		if a.interleaved && !a.takeInterleaved(x, definition, &ordinates) {
			err = errNullPart
		}
		for i, leaf := range a.axes[1:] {
			if c := &span.Leaves[leaf]; first || c.InRow() {
				ordinates[i+1] = c.Next()
			} else {
				err = errNullPart
			}
		}
		if first && definition < a.present {
			continue
		}
		if first {
			dst = geo.AppendHeader(dst, a.kind)
		}
		whole := len(dst) > 0
		for list := max(int(repetition)-1, 0); list < len(a.members) && whole; list++ {
			if list >= int(repetition) {
				counts[list], dst = len(dst), geo.AppendCount(dst, 0)
			}
			if whole = definition >= a.filled[list] && counts[list] > 0; !whole {
				if definition+1 != a.filled[list] {
					err = errNullPart
				}
				break
			}
			binary.LittleEndian.PutUint32(dst[counts[list]:], binary.LittleEndian.Uint32(dst[counts[list]:])+1)
			if member := a.members[list]; member != 0 {
				dst = geo.AppendHeader(dst, member+dimensions)
			}
		}
		for i := 0; whole && i < a.ordinates; i++ {
			if dst = append(dst, ordinates[i]...); ordinates[i] == nil {
				dst = geo.AppendNoOrdinate(dst)
			}
		}
	}
	for _, leaf := range a.axes[1:] {
		for c := &span.Leaves[leaf]; c.InRow(); c.Next() {
			err = errNullPart
		}
	}
	return dst, err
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
