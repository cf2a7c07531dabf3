// Package geoscan finds the geometry of any Parquet file and the columns that hold its boxes, and gives
// each row's WKB. All verbs go by these rules. What a file merely declares is in [parquetio.Footer.Geometries].
package geoscan

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
)

// File is an open Parquet file.
type File struct {
	Data   io.ReaderAt
	Footer *parquetio.Footer
	// Limits gives the threads, memory and page size for the rows that are read to judge a column.
	Limits parquetio.Scan
	// FooterOnly reads none. An undeclared column then holds geometries if it is binary and named as they are.
	FooterOnly bool
}

// Names returns the names of the file's fields.
func (f *File) Names() []string {
	names := make([]string, len(f.Footer.Fields))
	for i := range names {
		names[i] = f.Footer.Fields[i].Name
	}
	return names
}

// Declared returns the columns that the geo key, a native type or a GeoArrow extension type declares,
// the primary one first. notes holds the annotations of each field.
//
// Where there is a geo key, a column that it leaves out and that does not start with a geometry
// is a plain one. It loses its native type, and its name is among those demoted.
func (f *File) Declared(notes []map[string]string) (declared []parquetio.GeometryField, demoted []string, err error) {
	if declared, err = f.Footer.Geometries(); err != nil {
		return nil, nil, err
	}
	if declared, err = f.Footer.WithGeoArrow(declared, notes); err != nil {
		return nil, nil, err
	}
	if len(declared) == 0 || !declared[0].Listed {
		return declared, nil, nil
	}
	declared = slices.DeleteFunc(declared, func(g parquetio.GeometryField) bool {
		if !f.isFalseGeometry(&g) {
			return false
		}
		if !g.ByExtension {
			f.Footer.Fields[g.Field].Nodes[0].LogicalType.Value = nil
		}
		demoted = append(demoted, g.Name)
		return true
	})
	return declared, demoted, nil
}

func (f *File) isFalseGeometry(g *parquetio.GeometryField) bool {
	if g.Listed || f.FooterOnly || parquetio.IsNested(f.Footer.Fields[g.Field].Nodes) {
		return false
	}
	first, err := f.firstValues([]int{g.Field}, math.MaxInt64)
	return err == nil && !first[0].isGeometry // an error will come up again, with its row
}

// DeclaredPrimary returns the first of [File.Declared], or nil. It is for callers that need no annotations.
func (f *File) DeclaredPrimary() (*Column, error) {
	declared, err := f.Footer.Geometries()
	if err == nil && (len(declared) == 0 || !declared[0].Listed) {
		_, notes, _ := annotations.Split(f.Footer.KeyValueMetadata, f.Names())
		declared, err = f.Footer.WithGeoArrow(declared, notes)
	}
	if err != nil || len(declared) == 0 {
		return nil, err
	}
	return f.ColumnOf(&declared[0]), nil
}

// Primary returns the geometry that the user names, else the first that is declared, else the one
// that [geomcolumn.Find] finds by values and names. names are what the user knows the fields by.
func (f *File) Primary(names []string, declared []parquetio.GeometryField, named geomcolumn.Named) (*Column, error) {
	if len(declared) > 0 && named.Geometry == "" && named.X == "" && named.Y == "" {
		named.Geometry = names[declared[0].Field]
	}
	judge := judge{file: f, declared: declared}
	place, err := geomcolumn.Find(names, &judge, named)
	if judge.err != nil {
		return nil, judge.err
	}
	if err != nil {
		return nil, err
	}
	if place.Pairs != nil {
		return &Column{Geometry: place, footer: f.Footer}, nil
	}
	if place.Column == geomcolumn.None {
		return f.pointsAt(place, names)
	}
	var c *Column
	isThere := func(g parquetio.GeometryField) bool { return g.Field == place.Column }
	if i := slices.IndexFunc(declared, isThere); i >= 0 {
		c = f.ColumnOf(&declared[i])
	} else if nodes := f.Footer.Fields[place.Column].Nodes; mayHoldGeometry(nodes) {
		c = &Column{Geometry: place, Parsed: true, footer: f.Footer}
	} else {
		return nil, fmt.Errorf("column %q is %s, which cannot hold a geometry; "+
			"name another with Options.Input.Geometry", names[place.Column], parquetio.TypeName(nodes))
	}
	return c, f.FindSRID(c)
}

// FindSRID learns the SRID of a column whose values may name one, from the first of them.
func (f *File) FindSRID(c *Column) error {
	c.Parsed = c.Parsed || c.leavesCRSToValues()
	if !c.Parsed || f.FooterOnly {
		return nil
	}
	first, err := f.firstValues([]int{c.Column}, math.MaxInt64)
	if err == nil {
		c.SRID = first[0].srid
	}
	return err
}

// leavesCRSToValues reports whether a column is GeoArrow's WKB or WKT without a CRS, which an SRID may then supply.
func (c *Column) leavesCRSToValues() bool {
	g := c.Declared
	if g == nil || !g.ByExtension {
		return false
	}
	return (g.IsText() || g.Metadata.Encoding == "wkb") && string(g.Metadata.CRS) == "null"
}

// CRS returns the CRS that the file declares for a column, or that its values or names tell. It may be unknown.
func (c *Column) CRS() (crs.CRS, error) {
	switch {
	case c.SRID != 0 && (c.Declared == nil || c.leavesCRSToValues()):
		return crs.FromCode("EPSG", c.SRID)
	case c.Declared != nil:
		return c.Declared.CRS()
	case c.LonLat:
		return crs.LonLat(), nil
	}
	return crs.CRS{}, nil
}

func mayHoldGeometry(nodes []parquetio.Node) bool {
	t := parquetio.TypeOf(nodes)
	return t == geo.Binary || t == geo.Text || t == geo.JSON
}
