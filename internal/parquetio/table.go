package parquetio

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
)

// Table is what is fixed about an output before any row is encoded.
type Table struct {
	Schema geo.Schema
	// Version is geo.Version1 or geo.Version2, or "" for a plain table.
	Version string
	// Covering is the name of the column that holds each row's box. A plain table has none.
	Covering    string
	Compression Compression
	// Partial says that a file holds only some of the rows, so that the schema's extents are not its own.
	Partial bool
	// CreatedBy names the program in the footer.
	CreatedBy string
	// SortedBy names flat columns by which the rows ascend, nulls last. Any that is absent is constant in a file.
	SortedBy []string
	// Halvings, if it has a digit for each leaf, says how often a chunk is halved, so that pages may span marks.
	Halvings string

	codec     format.CompressionCodec
	nodes     []Node
	leaves    []Leaf
	firstLeaf []int // of each column, and then of the covering
	sorting   []format.SortingColumn

	watched    []bool // by leaf: see Watch
	filtered   []int  // the leaves with Bloom filters, in order
	filterBits int    // for each distinct value, at least
}

// Prepare works out the Parquet schema. It must be called before the table is used.
func (t *Table) Prepare() (err error) {
	if t.codec, err = t.Compression.codec(); err != nil {
		return err
	}
	t.nodes = []Node{{Name: "schema"}}
	add := func(nodes []Node) error {
		leaves, _, err := Leaves(nodes)
		t.firstLeaf = append(t.firstLeaf, len(t.leaves))
		t.nodes, t.leaves = append(t.nodes, nodes...), append(t.leaves, leaves...)
		return err
	}
	for _, c := range t.Schema.Columns {
		if err := t.checkSphere(c); err != nil {
			return err
		}
		nodes := NodesOf(c)
		if c.Geometry != nil && t.Version == geo.Version2 {
			nodes[0].LogicalType.Value = nativeType(c.Geometry)
		}
		if err := add(nodes); err != nil {
			return err
		}
	}
	t.sorting = t.sortingColumns()
	roots := len(t.Schema.Columns)
	if t.Schema.IsPlain() {
		t.firstLeaf = append(t.firstLeaf, len(t.leaves))
	} else {
		roots++
		err = add(NodesOf(geo.CoveringColumn(t.Covering)))
	}
	t.nodes[0].NumChildren.Set(int32(roots))
	t.watched = make([]bool, len(t.leaves))
	return err
}

// checkSphere refuses a column on a sphere whose geometries the output would misstate.
func (t *Table) checkSphere(c geo.Column) error {
	g := c.Geometry
	if g == nil || g.Edges == "" {
		return nil
	}
	if g.Extent.NeedsOrientation && !g.CounterClockwise {
		return fmt.Errorf("column %q has a polygon that covers half the globe or more, which only a declared "+
			"orientation can say, and not every input declares one; convert them separately", c.Name)
	}
	box := g.Extent.Box
	if t.Version != geo.Version2 || geo.Globe().Contains(box) {
		return nil
	}
	remedy := "GeoParquet 1.1 has no such limit (Options.Version 1.1)"
	if box.FitsDegrees() && (g.CRS.InDegrees() || !g.CRS.Known()) { // a row with M values called for 2.0 too late
		remedy = "Options.Version 2.0 brings the coordinates within that"
	}
	return fmt.Errorf("column %q has %s edges and spans %.10g,%.10g,%.10g,%.10g, "+
		"but Parquet's GEOGRAPHY ends at ±180 and ±90; %s",
		c.Name, g.Edges, box.XMin, box.YMin, box.XMax, box.YMax, remedy)
}

// Leaves returns the number of columns as Parquet counts them.
func (t *Table) Leaves() int { return len(t.leaves) }

func nativeType(g *geo.Geometry) format.LogicalTypeValue {
	var name string
	if !g.CRS.Known() {
		name = "srid:0"
	} else if !g.CRS.IsLonLat() {
		name = string(g.CRS.PROJJSON()) // DuckDB drops a CRS given as authority:code
	}
	if g.Edges == "" {
		return &format.GeometryType{CRS: name}
	}
	geography := &format.GeographyType{CRS: name}
	for a := format.Spherical; a <= format.Karney; a++ {
		if strings.EqualFold(a.String(), g.Edges) {
			geography.Algorithm = a
		}
	}
	return geography
}

// footerKeys returns the key-value metadata of a file whose geometry columns have the given extents.
func (t *Table) footerKeys(extents []geo.Extent) ([]format.KeyValue, error) {
	if t.Schema.IsPlain() {
		return annotations.Join(t.Schema, "", "")
	}
	m := geo.Metadata{
		Version:       t.Version,
		PrimaryColumn: t.Schema.Columns[t.Schema.Primary].Name,
		Columns:       map[string]geo.ColumnMetadata{},
	}
	for i, c := range t.Schema.Columns {
		if c.Geometry == nil {
			continue
		}
		column := c.Geometry.Metadata(t.Version, extents[i])
		if i == t.Schema.Primary {
			column.Covering = geo.CoveringIn(t.Covering)
		}
		m.Columns[c.Name] = column
	}
	text, err := json.Marshal(m)
	if err != nil {
		return nil, fmt.Errorf("geo metadata: %w", err)
	}
	keys, err := annotations.Join(t.Schema, t.Covering, string(text))
	return append([]format.KeyValue{{Key: geo.MetadataKey, Value: string(text)}}, keys...), err
}
