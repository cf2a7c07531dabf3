package parquetio

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
)

// WithGeoArrow adds to the file's [Footer.Geometries] those that only a GeoArrow extension type in its
// Arrow schema declares. notes holds the annotations of each field. A column that does not have the layout
// of a geometry, such as a geoarrow.box, is left to be carried over with its extension type.
func (f *Footer) WithGeoArrow(declared []GeometryField, notes []map[string]string) ([]GeometryField, error) {
	all := slices.Clone(declared)
	for i := range f.Fields {
		extension, ok := annotations.GeoArrowOf(notes[i])
		if !ok {
			continue
		}
		if known := slices.IndexFunc(all, func(g GeometryField) bool { return g.Field == i }); known >= 0 {
			if g := &all[known]; !g.Listed && *g.nativeCRS == "" && extension.CRS != nil {
				g.nativeCRS, g.Metadata.CRS = nil, extension.CRS // a bare native type says less
			}
			continue
		}
		g, ok := f.extensionField(i, extension)
		if !ok {
			continue
		}
		if !slices.Contains([]string{"", "spherical", "vincenty", "thomas", "andoyer", "karney"}, g.Edges()) {
			return nil, fmt.Errorf("column %q has edges %q, which GeoArrow does not define", g.Name, g.Edges())
		}
		if len(declared) == 0 && g.Name == "geometry" {
			all = slices.Insert(all, 0, g)
		} else {
			all = append(all, g)
		}
	}
	return all, nil
}

func (f *Footer) extensionField(i int, extension annotations.GeoArrow) (_ GeometryField, fits bool) {
	field := &f.Fields[i]
	g := GeometryField{Name: field.Name, Field: i, ByExtension: true, footer: f, crsFault: extension.Fault}
	g.Metadata = geo.ColumnMetadata{Encoding: extension.Encoding, CRS: extension.CRS, Edges: extension.Edges}
	if extension.CRS == nil {
		g.Metadata.CRS = json.RawMessage("null") // to omit it would mean longitude and latitude
	}
	if extension.Encoding == "wkb" || extension.Encoding == "wkt" {
		t := TypeOf(field.Nodes)
		return g, t == geo.Binary || t == geo.Text
	}
	var err error
	g.arrow, err = newGeoArrow(f, field, extension.Encoding, extension.Interleaved)
	return g, err == nil
}

// IsText reports whether the column holds WKT, which [GeometryField.Next] does not parse.
func (g *GeometryField) IsText() bool { return g.Metadata.Encoding == "wkt" }
