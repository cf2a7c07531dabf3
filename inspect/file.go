package inspect

import (
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// file is one Parquet file, and what its footer says of its geometry.
type file struct {
	data   io.ReaderAt
	footer *parquetio.Footer
	layout Layout

	geometry *parquetio.GeometryField // the primary one, if the file declares any
	field    int                      // that holds the geometry, declared or not; or -1
	covering *geo.Covering            // the columns whose statistics give the boxes, if they exist
	fault    error                    // in the geo metadata
}

func newFile(data io.ReaderAt, footer *parquetio.Footer) *file {
	f := &file{data: data, footer: footer}
	geometries, err := footer.Geometries()
	if f.fault = err; len(geometries) > 0 {
		f.geometry, f.field = &geometries[0], geometries[0].Field
	} else {
		f.field = slices.IndexFunc(footer.Fields, looksLikeWKB)
	}
	f.covering = f.findCovering()
	column := ""
	if f.field >= 0 {
		column = footer.Fields[f.field].Name
	}
	f.layout = layoutOf(footer, column, f.covering)
	if f.geometry != nil && f.layout.Columns[f.field].Type == geo.Binary.String() {
		f.layout.Columns[f.field].Type = geo.WKB.String()
	}
	return f
}

func looksLikeWKB(field parquetio.Field) bool {
	return parquetio.TypeOf(field.Nodes) == geo.Binary &&
		slices.Contains([]string{"geometry", "geom", "the_geom", "wkb", "wkb_geometry"}, strings.ToLower(field.Name))
}

func (f *file) findCovering() *geo.Covering {
	// Queries filter on a struct named bbox whether or not the metadata declares it.
	covering := geo.CoveringIn("bbox")
	if meta, _ := f.footer.Geo(); meta != nil && meta.Columns[meta.PrimaryColumn].Covering != nil {
		covering = meta.Columns[meta.PrimaryColumn].Covering
	}
	if _, ok := f.footer.CoveringLeaves(covering); ok {
		return covering
	}
	if f.geometry == nil || !parquetio.IsNested(f.footer.Fields[f.field].Nodes) {
		return nil
	}
	// In a GeoArrow encoding, the coordinates' own statistics serve.
	field, b := &f.footer.Fields[f.field], &covering.BBox
	for _, leaf := range f.footer.Leaves[field.FirstLeaf:field.EndLeaf] {
		switch leaf.Path[len(leaf.Path)-1] {
		case "x":
			b.XMin, b.XMax = leaf.Path, leaf.Path
		case "y":
			b.YMin, b.YMax = leaf.Path, leaf.Path
		}
	}
	if _, ok := f.footer.CoveringLeaves(covering); !ok {
		return nil
	}
	return covering
}

// describe reports what the footer says.
func (f *file) describe(name string) Report {
	r := Report{
		File: name, Rows: f.layout.Rows(), Bytes: f.footer.FileSize, CreatedBy: f.footer.CreatedBy,
		Columns: f.layout.Columns, RowGroups: len(f.layout.Groups), FooterBytes: f.layout.FooterBytes, Layout: f.layout,
		Compression: f.codecs(), GeometryTypes: []string{}, Notes: []string{}, leaves: len(f.footer.Leaves),
	}
	r.RowGroupRows = r.Rows / int64(max(r.RowGroups, 1))
	if meta, _ := f.footer.Geo(); meta != nil {
		r.Version = meta.Version
	}
	if r.faulty = f.fault != nil; r.faulty {
		r.note("%v", f.fault)
	}
	if f.field >= 0 {
		r.Geometry, r.Encoding = f.footer.Fields[f.field].Name, "WKB"
	}
	if g := f.geometry; g != nil {
		var err error
		if r.windows.CRS, err = g.CRS(); err != nil {
			r.note("its CRS cannot be read: %v", err)
		}
		r.Encoding, r.Edges, r.GeometryTypes = g.Metadata.Encoding, g.Edges(), append(r.GeometryTypes, g.Metadata.GeometryTypes...)
		if len(r.GeometryTypes) == 0 {
			r.GeometryTypes = f.nativeTypes().Names()
		}
		if b := g.Metadata.BBox; len(b) >= 4 && len(b)%2 == 0 {
			r.BBox = []float64{b[0], b[1], b[len(b)/2], b[len(b)/2+1]}
		}
	}
	r.CRS = r.windows.CRS.String()

	switch extent := f.layout.extent(); {
	case extent.IsEmpty():
		r.Statistics = "none"
	case f.covering == nil:
		r.Statistics = "native"
	case slices.Equal(f.covering.BBox.XMin, f.covering.BBox.XMax):
		r.Statistics = "coordinates"
	default:
		r.Statistics = "covering"
	}
	if r.BBox == nil && f.layout.blindGroups() == 0 {
		r.BBox = corners(f.layout.extent())
	}
	return r
}

func (f *file) codecs() []string {
	names := []string{}
	for _, g := range f.footer.RowGroups {
		for i := range g.Columns {
			name := "none"
			if codec := g.Columns[i].MetaData.Codec; codec != format.Uncompressed {
				name = strings.ToLower(codec.String())
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// nativeTypes returns the geometry types that Parquet's own statistics list.
func (f *file) nativeTypes() (types geo.GeometryTypes) {
	for _, g := range f.footer.RowGroups {
		for _, code := range g.Columns[f.footer.Fields[f.field].FirstLeaf].MetaData.GeospatialStatistics.GeoSpatialTypes {
			if t := geo.GeometryType(code); t < 4000 && t.Flat() >= geo.TypePoint && t.Flat() <= geo.TypeCollection {
				types = types.With(t)
			}
		}
	}
	return types
}

// corners returns a box as JSON has it, or nil for an empty one.
func corners(b geo.Box) []float64 {
	if b.IsEmpty() {
		return nil
	}
	return []float64{b.XMin, b.YMin, b.XMax, b.YMax}
}
