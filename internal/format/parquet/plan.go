package parquet

import (
	"fmt"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
)

// column says how a column of the output is filled.
type column struct {
	kind  kind
	field *parquetio.Field
	// For geometries: the index among them, and how a declared one is stored.
	geometry int
	declared *parquetio.GeometryField
	// For a flat column that is also a coordinate: 1 to 3, else 0.
	axis   int
	number func([]byte) (float64, bool)
	// For a constant.
	cell geo.Cells
	// For a label.
	index *annotations.RangeIndex
}

type kind uint8

const (
	flat kind = iota
	nested
	maybeCovering // a struct that is dropped if it holds nothing but each row's box
	declared      // a geometry that the file declares
	found         // text, or WKB whose values may name their CRS
	point         // made of the coordinates
	coordinate    // read for the point, and not kept
	constant      // a partition value
	label         // the row's label in a pandas index that is only in the footer
)

// plan decides what becomes of each column, and which row groups are needed.
func (f *file) plan(in *locate.File) error {
	stored := make([]string, len(f.footer.Fields))
	for i, field := range f.footer.Fields {
		stored[i] = field.Name
	}
	keys, partitions := hivePartitions(in, stored)
	names := f.feed.UniqueNames(slices.Concat(stored, keys)...)
	geometries, err := f.footer.Geometries()
	if err != nil {
		return err
	}
	kept, notes, damaged := annotations.Split(f.footer.KeyValueMetadata, stored)
	for _, key := range damaged {
		f.feed.Note("its footer key %q cannot be read, and is left out", key)
	}
	f.schema.Metadata = kept
	if geometries, err = f.footer.WithGeoArrow(geometries, notes); err != nil {
		return err
	}
	if len(geometries) > 0 && geometries[0].Listed {
		geometries = slices.DeleteFunc(geometries, f.demoteFalseGeometry)
	}
	primary, err := f.findPrimary(names[:len(stored)], geometries)
	if err != nil {
		return err
	}
	f.geometries = []*geo.Geometry{primary.geometry}
	for i := range f.footer.Fields {
		if err := f.planField(i, names, notes[i], geometries, primary); err != nil {
			return fmt.Errorf("column %q: %w", names[i], err)
		}
		if f.feed.Wants(names[i]) && annotations.LosesOrder(notes[i]) {
			f.feed.Note("column %q keeps its values, but its categories are no longer ordered", names[i])
		}
	}
	partitionNames := names[len(stored):]
	names = f.planIndex(names)
	f.planPartitions(partitionNames, partitions)
	if primary.Column == geomcolumn.None {
		f.schema.Primary = len(f.schema.Columns)
		f.add(column{kind: point}, geo.Column{Name: geo.FreeName("geometry", names), Type: geo.WKB, Geometry: primary.geometry})
	}
	f.dropDanglingCoverings()
	f.skipGroupsOutsideWindow(primary)
	return nil
}

func (f *file) add(c column, described geo.Column) {
	f.columns, f.schema.Columns = append(f.columns, c), append(f.schema.Columns, described)
}

func (f *file) planField(i int, names []string, notes map[string]string, geometries []parquetio.GeometryField, primary primary) (err error) {
	field := &f.footer.Fields[i]
	c := column{field: field, axis: 1 + slices.Index([]int{primary.X, primary.Y, primary.Z}, i)}
	described := geo.Column{Name: names[i], Type: parquetio.TypeOf(field.Nodes), Parquet: field.Nodes, Annotations: notes}
	if parquetio.IsNullType(field.Nodes) {
		described.Fits = geo.AnyType
	}
	if c.axis > 0 {
		if c.number = numberReader(field.Nodes); c.number == nil {
			return fmt.Errorf("it is %s, which cannot be a coordinate", parquetio.TypeName(field.Nodes))
		}
	}
	switch g := slices.IndexFunc(geometries, func(g parquetio.GeometryField) bool { return g.Field == i }); {
	case i == primary.Column:
		c.kind, c.declared, f.schema.Primary = declared, primary.declared, len(f.schema.Columns)
		if primary.parsed {
			c.kind = found
		}
		if c.declared == nil && described.Type != geo.Binary && geo.FreeName("geometry", names) == "geometry" {
			described.Name = "geometry" // it is text no more
		}
		described = geo.Column{Name: described.Name, Type: geo.WKB, Geometry: primary.geometry}
	case !f.feed.Wants(names[i]) && c.axis > 0:
		c.kind = coordinate
		described.Dropped = true
	case !f.feed.Wants(names[i]) || primary.isCovering(f.footer, field):
		return nil
	case g >= 0:
		c.kind, c.declared, c.geometry = declared, &geometries[g], len(f.geometries)
		if c.declared.IsText() {
			c.kind = found
		}
		described = geo.Column{Name: names[i], Type: geo.WKB, Geometry: describe(c.declared)}
		described.Geometry.Covering = c.declared.Metadata.Covering
		if described.Geometry.CRS, err = declaredCRS(c.declared); err != nil {
			return fmt.Errorf("%w; leave it out with --columns", err)
		}
		f.geometries = append(f.geometries, described.Geometry)
	case looksLikeCovering(f.footer, field, names[max(primary.Column, 0)]) && !isDeclaredCovering(field.Name, geometries):
		c.kind = maybeCovering
	case parquetio.IsNested(field.Nodes):
		c.kind = nested
	}
	f.add(c, described)
	f.scan.Fields = append(f.scan.Fields, i)
	return nil
}

// declaredCRS leaves a CRS unknown for now if the file merely omits it. Some writers do that for any coordinates.
func declaredCRS(g *parquetio.GeometryField) (crs.CRS, error) {
	if g.OmitsCRS() {
		return crs.CRS{}, nil
	}
	return g.CRS()
}

// settleOmittedCRS gives such columns Parquet's default, longitude and latitude, if their coordinates can be that.
func (f *file) settleOmittedCRS() {
	for i, c := range f.columns {
		if c.declared == nil || !c.declared.OmitsCRS() || c.geometry == 0 && f.feed.CRS != nil {
			continue
		}
		if g := f.schema.Columns[i].Geometry; g.Extent.Box.FitsDegrees() {
			g.CRS = crs.LonLat()
		} else {
			f.feed.Note("column %q names no CRS, which in Parquet means longitude and latitude, but its coordinates are out of that range", c.declared.Name)
		}
	}
}

// demoteFalseGeometry makes a plain column of one that has a native or extension type,
// is not in the geo key and does not start with a geometry.
func (f *file) demoteFalseGeometry(g parquetio.GeometryField) (demoted bool) {
	nodes := f.footer.Fields[g.Field].Nodes
	if g.Listed || parquetio.IsNested(nodes) {
		return false
	}
	if !g.ByExtension {
		nodes[0].LogicalType.Value = nil
	}
	if _, holds, err := f.sample(g.Field, math.MaxInt); holds || err != nil { // an error will come up again, with its row
		return false
	}
	f.feed.Note("column %q is typed as a geometry but holds none, so it is written as it is", g.Name)
	return true
}

func describe(g *parquetio.GeometryField) *geo.Geometry {
	return &geo.Geometry{Edges: g.Edges(), Epoch: g.Metadata.Epoch, CounterClockwise: g.Metadata.CounterClockwise()}
}
