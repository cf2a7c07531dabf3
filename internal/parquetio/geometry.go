package parquetio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
)

// GeometryField is a column that a file declares as geometry, in its geo metadata or by a native type.
type GeometryField struct {
	Name string
	// Field is its index in Footer.Fields.
	Field int
	// Metadata is what the geo key says of it, or else what its native type implies, without the CRS.
	Metadata geo.ColumnMetadata

	// Listed says that the geo key lists it.
	Listed bool
	// ByExtension says that only the Arrow schema declares it: see [Footer.WithGeoArrow].
	ByExtension bool

	footer    *Footer
	nativeCRS *string   // set if only the native type tells it
	crsFault  error     // why an extension type cannot tell it
	arrow     *geoArrow // nil for WKB and WKT
}

// Geometries returns the file's geometry columns, the primary one first. A plain Parquet file has none.
func (f *Footer) Geometries() ([]GeometryField, error) {
	meta, err := f.Geo()
	if err != nil {
		return nil, err
	}
	if meta == nil {
		meta = &geo.Metadata{}
	}
	var fields []GeometryField
	for i := range f.Fields {
		field := &f.Fields[i]
		declared, listed := meta.Columns[field.Name]
		nativeCRS, edges, native := NativeType(field.Nodes[0])
		if !listed && (!native || IsNested(field.Nodes)) {
			continue
		}
		g := GeometryField{Name: field.Name, Field: i, Metadata: declared, Listed: listed, footer: f}
		g.Metadata.Edges = cmp.Or(edges, declared.Edges)
		if native && len(declared.CRS) == 0 {
			g.nativeCRS = new(nativeCRS)
		}
		if err := g.checkEncoding(); err != nil {
			return nil, err
		}
		if field.Name == meta.PrimaryColumn {
			fields = slices.Insert(fields, 0, g)
		} else {
			fields = append(fields, g)
		}
	}
	return fields, nil
}

// checkEncoding makes sure that the column can hold its encoding, and prepares to read that.
func (g *GeometryField) checkEncoding() (err error) {
	field := &g.footer.Fields[g.Field]
	if IsNested(field.Nodes) {
		if g.arrow, err = newGeoArrow(g.footer, field, g.Metadata.Encoding, ""); err != nil {
			return fmt.Errorf("column %q: %w", g.Name, err)
		}
		return nil
	}
	g.Metadata.Encoding = cmp.Or(g.Metadata.Encoding, "WKB")
	if field.Nodes[0].Type.V != format.ByteArray || !strings.EqualFold(g.Metadata.Encoding, "WKB") {
		return fmt.Errorf("column %q is %s, and cannot hold the geometry encoding %q",
			g.Name, TypeName(field.Nodes), g.Metadata.Encoding)
	}
	return nil
}

// NativeType returns the CRS and edges of a GEOMETRY or GEOGRAPHY node, and whether it is one.
func NativeType(n Node) (crs, edges string, ok bool) {
	switch t := n.LogicalType.Value.(type) {
	case *format.GeometryType:
		return t.CRS, "", true
	case *format.GeographyType:
		return t.CRS, strings.ToLower(t.Algorithm.String()), true
	}
	return "", "", false
}

// Edges returns the column's edges as [geo.Geometry] has them.
func (g *GeometryField) Edges() string {
	if g.Metadata.Edges == "planar" {
		return ""
	}
	return g.Metadata.Edges
}

// CRS returns the column's CRS.
func (g *GeometryField) CRS() (crs.CRS, error) {
	if g.crsFault != nil {
		return crs.CRS{}, g.crsFault
	}
	if g.nativeCRS == nil {
		return g.Metadata.ParseCRS()
	}
	return g.footer.NativeCRS(*g.nativeCRS)
}

// OmitsCRS reports whether the column is in longitude and latitude only because a bare native type says nothing else.
func (g *GeometryField) OmitsCRS() bool {
	return !g.Listed && g.nativeCRS != nil && *g.nativeCRS == "" && g.Edges() == ""
}

// NativeCRS returns the CRS that the crs parameter of a native type stands for.
func (f *Footer) NativeCRS(name string) (crs.CRS, error) {
	switch scheme, rest, _ := strings.Cut(name, ":"); {
	case name == "":
		return crs.LonLat(), nil
	case name == "srid:0":
		return crs.CRS{}, nil
	case scheme == "srid":
		return crs.Parse("EPSG:" + rest)
	case scheme == "projjson":
		text, ok := f.Key(rest)
		if !ok {
			return crs.CRS{}, fmt.Errorf("its CRS is said to be under the footer key %q, which is missing", rest)
		}
		return crs.Parse(text)
	}
	return crs.Parse(name)
}

// Next returns the geometry of a span's next row as WKB, or nil for a null. WKB is given as it is stored,
// unchecked. A GeoArrow geometry is built in the scratch buffer.
func (g *GeometryField) Next(span *Span, scratch *[]byte) (wkb []byte, err error) {
	if g.arrow == nil {
		return span.Leaves[g.footer.Fields[g.Field].FirstLeaf].Next(), nil
	}
	*scratch, err = g.arrow.appendWKB((*scratch)[:0], span)
	if len(*scratch) == 0 {
		return nil, err
	}
	return *scratch, err
}
