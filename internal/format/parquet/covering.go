package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// cornerOf returns which of xmin, ymin, xmax and ymax a name stands for, 4 for a bound of Z, or -1.
func cornerOf(name string) int {
	for corner, names := range [][]string{{"xmin", "minx"}, {"ymin", "miny"}, {"xmax", "maxx"}, {"ymax", "maxy"}, {"zmin", "zmax"}} {
		if slices.Contains(names, name) {
			return corner
		}
	}
	return -1
}

// isBoxStruct reports whether a field is a struct of a box's corners and nothing else.
func isBoxStruct(footer *parquetio.Footer, field *parquetio.Field) bool {
	leaves := footer.Leaves[field.FirstLeaf:field.EndLeaf]
	return len(leaves) >= 4 && !slices.ContainsFunc(leaves, func(l parquetio.Leaf) bool {
		return len(l.Path) != 2 || l.MaxRepetition > 0 || l.Order() != parquetio.Floating || cornerOf(l.Name) < 0
	})
}

// isCovering reports whether a field is the primary geometry's declared covering, which the new one replaces.
func (p primary) isCovering(footer *parquetio.Footer, field *parquetio.Field) bool {
	return p.declared != nil && isDeclaredCovering(field.Name, []parquetio.GeometryField{*p.declared}) && isBoxStruct(footer, field)
}

func isDeclaredCovering(name string, geometries []parquetio.GeometryField) bool {
	return slices.ContainsFunc(geometries, func(g parquetio.GeometryField) bool {
		c := g.Metadata.Covering
		return c != nil && len(c.BBox.XMin) > 0 && c.BBox.XMin[0] == name
	})
}

// looksLikeCovering spots the box columns of files from before GeoParquet 1.1 could declare them.
func looksLikeCovering(footer *parquetio.Footer, field *parquetio.Field, geometry string) bool {
	return (field.Name == "bbox" || field.Name == geometry+"_bbox") && field.EndLeaf-field.FirstLeaf == 4 && isBoxStruct(footer, field)
}

// holdsBox reports whether the cell of a box struct says nothing but what a row's own box does, to the precision of a float.
func holdsBox(leaves []parquetio.Leaf, cell []byte, box geo.Box) bool {
	want := [...]float64{box.XMin, box.YMin, box.XMax, box.YMax, math.NaN()}
	for _, leaf := range leaves {
		_, n := binary.Uvarint(cell)
		var value []byte
		value, cell = geo.Cells(cell[n+2:]).Next()
		if have, want := parquetio.Float(value), want[cornerOf(leaf.Name)]; !math.IsNaN(have) && !(math.Abs(have-want) <= math.Abs(have)/(1<<21)) {
			return false
		}
	}
	return true
}

// dropDanglingCoverings forgets the covering of a further geometry column whose boxes are not kept.
func (f *file) dropDanglingCoverings() {
	names := f.schema.Names()
	for _, g := range f.geometries {
		if c := g.Covering; c != nil && (len(c.BBox.XMin) != 2 || !slices.Contains(names, c.BBox.XMin[0])) {
			g.Covering = nil
		}
	}
}

func (f *file) skipGroupsOutsideWindow(primary primary) {
	if d := primary.declared; d != nil && f.feed.BBox != nil {
		f.scan.Groups = f.footer.GroupsMeeting(f.data, d, *f.feed.BBox, f.scan)
	}
}
