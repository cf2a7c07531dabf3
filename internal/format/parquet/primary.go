package parquet

import (
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geoscan"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// primary is the geometry by which the rows are sorted.
type primary struct {
	source   *geoscan.Column
	geometry *geo.Geometry
}

func (f *file) scanner() *geoscan.File {
	return &geoscan.File{Data: f.data, Footer: f.footer, Limits: f.scan}
}

// findGeometries returns the columns that the file declares as geometries, given the annotations of each field.
func (f *file) findGeometries(notes []map[string]string) ([]parquetio.GeometryField, error) {
	geometries, demoted, err := f.scanner().Declared(notes)
	for _, name := range demoted {
		f.feed.Note("column %q is typed as a geometry but holds none, so it is written as it is", name)
	}
	return geometries, err
}

func (f *file) findPrimary(names []string, geometries []parquetio.GeometryField) (primary, error) {
	f.feed.FitNamed(names)
	source, err := f.scanner().Primary(names, geometries, f.feed.Named)
	if f.feed.TakesAsPlain(err) {
		const none = geomcolumn.None
		nowhere := geomcolumn.Geometry{Column: none, X: none, Y: none, Z: none}
		f.schema.Primary = geo.NoGeometry
		return primary{&geoscan.Column{Geometry: nowhere}, &geo.Geometry{}}, nil
	}
	if err != nil {
		return primary{}, err
	}
	if source.Note != "" {
		f.feed.Note("%s", source.Note)
	}
	f.srid = source.SRID
	p := primary{source, &geo.Geometry{}}
	own := source.CRS
	if g := source.Declared; g != nil {
		p.geometry = describe(g)
		if g.OmitsCRS() {
			own = func() (crs.CRS, error) { return f.declaredCRS(g) }
		}
	}
	p.geometry.CRS, err = f.feed.ChooseCRS(own)
	if err == nil && source.MayHaveThousands(p.geometry.CRS) {
		f.scanner().LearnMarks(source, f.feed.Decimal)
	}
	return p, err
}
