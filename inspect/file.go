package inspect

import (
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geoscan"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// file is one Parquet file, and what is known of its geometry.
type file struct {
	scanner geoscan.File
	footer  *parquetio.Footer
	layout  Layout

	geometry *geoscan.Column // the primary one, declared or not; or nil
	covering geoscan.Covering
	fault    error // in the geo metadata
}

// newFile reads a few rows if no geometry is declared, unless the sampling forbids that.
func newFile(data io.ReaderAt, footer *parquetio.Footer, sampling Sampling) *file {
	f := &file{footer: footer}
	f.scanner = geoscan.File{
		Data:       data,
		Footer:     footer,
		Limits:     parquetio.Scan{MaxPageSize: 2 * sampleBytes},
		FooterOnly: sampling == SampleNever,
	}
	f.findGeometry()
	f.covering = f.scanner.Covering(f.geometry)
	f.layout = layoutOf(footer, f.geometryName(), f.covering.Covering)
	if f.declared() != nil {
		if column := &f.layout.Columns[f.geometry.Column]; column.Type == geo.Binary.String() {
			column.Type = geo.WKB.String()
		}
	}
	return f
}

// findGeometry goes by the footer alone where rows cannot be read. Sampling them then tells why.
func (f *file) findGeometry() {
	f.geometry, f.fault = f.scanner.DeclaredPrimary()
	if f.geometry != nil {
		_ = f.scanner.FindSRID(f.geometry)
		return
	}
	names := f.scanner.Names()
	var err error
	if f.geometry, err = f.scanner.Primary(names, nil, geomcolumn.Named{}); err != nil && !f.scanner.FooterOnly {
		byNames := f.scanner
		byNames.FooterOnly = true
		f.geometry, _ = byNames.Primary(names, nil, geomcolumn.Named{})
	}
}

func (f *file) declared() *parquetio.GeometryField {
	if f.geometry == nil {
		return nil
	}
	return f.geometry.Declared
}

// geometryName returns the name of the geometry's column, or those of its coordinates.
func (f *file) geometryName() string {
	if f.geometry == nil {
		return ""
	}
	var names []string
	for _, field := range f.geometry.Fields() {
		names = append(names, f.footer.Fields[field].Name)
	}
	return strings.Join(names, ", ")
}

// describe reports what the footer says.
func (f *file) describe(name string) Report {
	r := Report{
		File:          name,
		Rows:          f.layout.Rows(),
		Bytes:         f.footer.FileSize,
		CreatedBy:     f.footer.CreatedBy,
		Compression:   f.codecs(),
		Columns:       f.layout.Columns,
		Geometry:      f.geometryName(),
		GeometryTypes: []string{},
		RowGroups:     len(f.layout.Groups),
		FooterBytes:   f.layout.FooterBytes,
		Statistics:    f.statistics(),
		Notes:         []string{},
		Layout:        f.layout,
		leaves:        len(f.footer.Leaves),
		faulty:        f.fault != nil,
	}
	r.RowGroupRows = r.Rows / int64(max(r.RowGroups, 1))
	if meta, _ := f.footer.Geo(); meta != nil {
		r.Version = meta.Version
	}
	if r.faulty {
		r.note("%v", f.fault)
	}
	if f.geometry != nil {
		f.describeGeometry(&r)
	}
	r.CRS = r.windows.CRS.String()
	if r.BBox == nil && f.layout.blindGroups() == 0 {
		r.BBox = corners(f.layout.extent())
	}
	return r
}

func (f *file) describeGeometry(r *Report) {
	var err error
	if r.windows.CRS, err = f.geometry.CRS(); err != nil {
		r.note("its CRS cannot be read: %v", err)
	}
	r.Encoding = f.encoding()
	g := f.declared()
	if g == nil {
		return
	}
	r.Edges = g.Edges()
	r.GeometryTypes = append(r.GeometryTypes, g.Metadata.GeometryTypes...)
	if len(r.GeometryTypes) == 0 {
		r.GeometryTypes = f.nativeTypes().Names()
	}
	if b := g.Metadata.BBox; len(b) >= 4 && len(b)%2 == 0 {
		r.BBox = []float64{b[0], b[1], b[len(b)/2], b[len(b)/2+1]}
	}
}

func (f *file) encoding() string {
	switch g := f.geometry; {
	case g.Declared != nil && strings.EqualFold(g.Declared.Metadata.Encoding, "WKB"):
		return "WKB" // which GeoArrow spells in lower case
	case g.Declared != nil:
		return g.Declared.Metadata.Encoding
	case g.Column == geomcolumn.None:
		return "coordinates"
	case parquetio.TypeOf(f.footer.Fields[g.Column].Nodes) == geo.Binary:
		return "WKB"
	}
	return "text"
}

func (f *file) statistics() string {
	switch {
	case f.layout.extent().IsEmpty():
		return "none"
	case f.covering.Source == geoscan.NoCovering:
		return "native"
	case f.covering.Source == geoscan.Coordinates:
		return "coordinates"
	}
	return "covering"
}

func (f *file) codecs() []string {
	var codecs []format.CompressionCodec
	for group := range f.footer.Groups {
		for _, chunk := range f.footer.Chunks(group) {
			if !slices.Contains(codecs, chunk.Codec) {
				codecs = append(codecs, chunk.Codec)
			}
		}
	}
	names := []string{}
	for _, codec := range codecs {
		name := "none"
		if codec != format.Uncompressed {
			name = strings.ToLower(codec.String())
		}
		names = union(names, []string{name})
	}
	return names
}

// nativeTypes returns the geometry types that Parquet's own statistics list.
func (f *file) nativeTypes() (types geo.GeometryTypes) {
	leaf := f.footer.Fields[f.geometry.Column].FirstLeaf
	for group := range f.footer.Groups {
		for _, code := range f.footer.NativeStatistics(group, leaf).GeoSpatialTypes {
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
