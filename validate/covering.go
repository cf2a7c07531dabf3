package validate

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// covering is a column that holds a box for each row.
type covering struct {
	name     string
	leaves   []int // xmin, ymin, xmax, ymax, and any zmin and zmax
	optional bool
}

// checkCovering returns a column's covering, or nil if it has none that can be read.
func (c *check) checkCovering(g *column) *covering {
	if g.Metadata.Covering == nil {
		return nil
	}
	c.apply(coveringIsWellFormed)
	fail := func(format string, args ...any) *covering {
		c.fail(coveringIsWellFormed, g.Name, format, args...)
		return nil
	}
	names, paths := []string{"xmin", "ymin", "xmax", "ymax"}, g.Metadata.Covering.Paths()
	for i, path := range paths {
		if len(path) != 2 || path[0] != paths[0][0] || path[1] != names[i] {
			return fail("its covering's paths are %q, not xmin, ymin, xmax and ymax of one root column", paths)
		}
	}
	field := c.field(paths[0][0])
	if field == nil {
		return fail("its covering is said to be %q, but the file has no such root column", paths[0][0])
	}
	leaves, order := c.footer.Leaves[field.FirstLeaf:field.EndLeaf], names
	if len(leaves) > len(names) {
		names = append(names, "zmin", "zmax")
		order = []string{"xmin", "ymin", "zmin", "xmax", "ymax", "zmax"}
	}
	repetition := field.Nodes[0].RepetitionType.V
	found := &covering{name: field.Name, optional: repetition == format.Optional}
	for _, name := range names {
		leaf := c.footer.Leaf([]string{field.Name, name})
		inField := leaf >= field.FirstLeaf && leaf < field.EndLeaf
		if !inField || len(leaves) != len(names) || !isCorner(&c.footer.Leaves[leaf], leaves[0].Type.V) {
			return fail("its covering %q is %s", field.Name, parquetio.TypeName(field.Nodes))
		}
		found.leaves = append(found.leaves, leaf)
	}
	if own := c.footer.Fields[g.Field].Nodes[0].RepetitionType.V; own != repetition {
		fail("it is %v, and its covering %q is %v", own, field.Name, repetition)
	}
	c.apply(coveringIsInOrder)
	if !slices.EqualFunc(leaves, order, func(l parquetio.Leaf, name string) bool { return l.Name == name }) {
		c.fail(coveringIsInOrder, field.Name, "it is %s", parquetio.TypeName(field.Nodes))
	}
	return found
}

func isCorner(leaf *parquetio.Leaf, physical format.Type) bool {
	return leaf.MaxRepetition == 0 && leaf.Order() == parquetio.Floating && leaf.Type.V == physical
}

// rowBox is what a covering holds for one row.
type rowBox struct {
	bounds
	// present says that the group is not null, started that one of its four corners is not, and complete that none is.
	present, started, complete bool
}

// next reads a row's box from cursors that are in the order of the covering's leaves.
func (v *covering) next(cursors []parquetio.Cursor, box *rowBox) {
	_, definition, first := cursors[0].Entry()
	second, third, fourth := cursors[1].Next(), cursors[2].Next(), cursors[3].Next()
	box.started = first != nil || second != nil || third != nil || fourth != nil
	box.present = box.started || v.optional && definition > 0
	box.complete = first != nil && second != nil && third != nil && fourth != nil
	box.xy = geo.Box{
		XMin: parquetio.Float(first),
		YMin: parquetio.Float(second),
		XMax: parquetio.Float(third),
		YMax: parquetio.Float(fourth),
	}
	if len(cursors) > 4 {
		box.z = geo.Range{Min: parquetio.Float(cursors[4].Next()), Max: parquetio.Float(cursors[5].Next())}
	}
}

// checkRowBox holds a row's box against the geometry that was just walked.
func (w *worker) checkRowBox(g *column, row int64, box *rowBox) {
	switch {
	case w.walker.Extent.Box.IsEmpty(): // the specification gives an empty geometry no box, and writers differ
	case !box.complete:
		w.failRow(coveringNullsMatch, row, g.covering.name, func() string {
			return "it is null, and the geometry is not"
		})
	case g.projected && box.xy.XMin > box.xy.XMax:
		w.failRow(coveringHoldsRows, row, g.covering.name, func() string {
			return "its xmin is above its xmax, and the CRS has no antimeridian"
		})
	case !w.inside(&box.bounds):
		w.failRow(coveringHoldsRows, row, g.covering.name, func() string {
			rounded := box.bounds
			rounded.slack = float32Slack
			if w.inside(&rounded) {
				return w.outside(&box.bounds) + "; it seems to be rounded to the nearest FLOAT, not outward"
			}
			return w.outside(&box.bounds)
		})
	}
}
