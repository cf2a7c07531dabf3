// Package geomcolumn finds the geometry among the columns of a table that declares none.
package geomcolumn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/suggest"
)

// None is the index of a column that is not there.
const None = -1

// Named holds the columns that the user names: Geometry, or X and Y and perhaps Z.
// X or Y alone names a column with both coordinates in each cell, and says that this one comes first.
type Named struct{ Geometry, X, Y, Z string }

// Geometry says which columns hold a table's geometry: either Column, or X and Y and perhaps Z, or Pairs.
type Geometry struct {
	Column, X, Y, Z int
	// Pairs is nil unless one column holds both coordinates.
	Pairs *Pairs
	// LonLat says that names or values show the coordinates to be longitude and latitude.
	LonLat bool
	// Note tells the user what was assumed. It may be empty.
	Note string
}

func inColumn(column int) Geometry { return Geometry{Column: column, X: None, Y: None, Z: None} }

var (
	// ErrNoGeometry is returned for a table in which nothing looks like a geometry.
	ErrNoGeometry = errors.New("found no geometry")
	// ErrTie is returned for a table in which several things do.
	ErrTie = errors.New("found more than one geometry")
)

// table is what the geometry is looked for in.
type table struct {
	Sample
	names []string
}

// Find returns the columns that the options name. Without those it takes the first of these that exists:
//   - a column that holds geometries
//   - the plainest pair of longitude and latitude, or else of projected coordinates, that does not hold words
//   - a column with both coordinates in each cell
//   - a pair named as length and width are too, whose values look like degrees
//   - a pair of coordinates, or else a geometry, by name alone
func Find(names []string, sample Sample, options Named) (Geometry, error) {
	t := table{sample, names}
	g, err := t.findIn2D(options)
	if err != nil {
		return g, err
	}
	if g.Column != None && t.agreesWithDegrees(g.Column) {
		g.LonLat = true
	}
	if options.Z == "" {
		return g, nil
	}
	if g.X == None {
		return g, errors.New("Options.Input.Z goes with coordinate columns; " +
			"name them with Options.Input.X and Options.Input.Y")
	}
	g.Z, err = suggest.Find("column", "Options.Input.Z", options.Z, names)
	return g, err
}

func (t table) findIn2D(options Named) (Geometry, error) {
	switch {
	case options.Geometry != "" && options.X+options.Y != "":
		return inColumn(None), errors.New("give either Options.Input.Geometry, or Options.Input.X and Options.Input.Y")
	case options.Geometry != "":
		return t.namedColumn(options.Geometry)
	case options.X != "" && options.Y != "":
		return t.namedAxes(options.X, options.Y)
	case options.X != "":
		return t.namedPairs("Options.Input.X", options.X, xFirst)
	case options.Y != "":
		return t.namedPairs("Options.Input.Y", options.Y, yFirst)
	}
	return t.search(options.Z != "")
}

func (t table) namedColumn(name string) (Geometry, error) {
	column, err := suggest.Find("column", "Options.Input.Geometry", name, t.names)
	if err != nil {
		return inColumn(None), err
	}
	if seen := t.surveyPairs(column); seen.pairs > 0 {
		return t.inPairs(seen, unknownOrder), nil
	}
	return inColumn(column), nil
}

func (t table) namedPairs(option, name string, first order) (Geometry, error) {
	if column, err := suggest.Find("column", option, name, t.names); err == nil {
		if seen := t.surveyPairs(column); seen.pairs > 0 {
			return t.inPairs(seen, first), nil
		}
	}
	return inColumn(None), errors.New("Options.Input.X and Options.Input.Y go together; give both")
}

func (t table) namedAxes(x, y string) (g Geometry, err error) {
	g = inColumn(None)
	if g.X, err = suggest.Find("column", "Options.Input.X", x, t.names); err != nil {
		return g, err
	}
	if g.Y, err = suggest.Find("column", "Options.Input.Y", y, t.names); err != nil {
		return g, err
	}
	if g.X == g.Y {
		return g, errors.New("Options.Input.X and Options.Input.Y name the same column; " +
			"if it holds both coordinates, give only the option for the first")
	}
	// Either order counts, for these options are how swapped columns are put right.
	for _, a := range axesAmong([]string{t.names[g.X], t.names[g.Y]}) {
		g.LonLat = g.LonLat || a.kind == degrees || a.kind == degreesOrSizes && t.lookLikeDegrees(g.X, g.Y)
	}
	return g, nil
}

func (t table) search(needsAxes bool) (Geometry, error) {
	var holding, named, both []int
	for i, name := range t.names {
		holds := !needsAxes && t.HoldsGeometry(i)
		if holds {
			holding = append(holding, i)
		}
		if isGeometryName(name) {
			named = append(named, i)
		}
		if holds && isGeometryName(name) {
			both = append(both, i)
		}
	}
	if len(both) > 0 {
		return t.onlyGeometry(both)
	}
	if len(holding) > 0 {
		return t.onlyGeometry(holding)
	}

	all := axesAmong(t.names)
	for i := range all {
		all[i].content = min(t.contentOf(all[i].x), t.contentOf(all[i].y))
	}
	plain := filter(all, func(a axes) bool { return a.kind != degreesOrSizes })
	if numeric := filter(plain, func(a axes) bool { return a.content != mostlyWords }); len(numeric) > 0 {
		return t.bestAxes(numeric)
	}
	if found := t.columnsOfPairs(); len(found) > 0 {
		return t.onlyPairs(found)
	}
	likely := filter(all, func(a axes) bool { return a.kind == degreesOrSizes && t.lookLikeDegrees(a.x, a.y) })
	switch {
	case len(likely) > 0:
		return t.bestAxes(likely)
	case len(plain) > 0: // so that the error names the first cell that is no number
		return t.bestAxes(plain)
	case len(named) > 0:
		return t.onlyGeometry(named)
	}
	return inColumn(None), fmt.Errorf("%w among the columns %s; "+
		"name it with Options.Input.Geometry, or its coordinates with Options.Input.X and Options.Input.Y",
		ErrNoGeometry, suggest.List(t.names))
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}

func (t table) onlyGeometry(columns []int) (Geometry, error) {
	column, err := onlyColumn(columns, t.names)
	return inColumn(column), err
}

func isGeometryName(name string) bool {
	switch strings.ToLower(name) {
	case "geometry", "geom", "the_geom", "wkb_geometry", "geography", "geog", "shape",
		"wkt", "ewkt", "wkb", "ewkb", "geojson":
		return true
	}
	return false
}

func onlyColumn(columns []int, names []string) (int, error) {
	if len(columns) == 1 {
		return columns[0], nil
	}
	var tied []string
	for _, i := range columns {
		if names[i] == "geometry" {
			return i, nil
		}
		tied = append(tied, names[i])
	}
	return None, fmt.Errorf("%w: %s; pick one with Options.Input.Geometry", ErrTie, suggest.List(tied))
}

// AppendPoint appends the WKB for coordinates X, Y and Z, of which NaN marks the missing.
// Without both X and Y there is no point, and nothing is appended.
func AppendPoint(dst []byte, p [3]float64) []byte {
	if math.IsNaN(p[0]) || math.IsNaN(p[1]) {
		return dst
	}
	if math.IsNaN(p[2]) {
		return geo.AppendOrdinate(geo.AppendOrdinate(geo.AppendHeader(dst, geo.TypePoint), p[0]), p[1])
	}
	dst = geo.AppendHeader(dst, geo.TypePoint+geo.WithZ)
	return geo.AppendOrdinate(geo.AppendOrdinate(geo.AppendOrdinate(dst, p[0]), p[1]), p[2])
}

// NullMarkNote counts the coordinates that are marks for a null.
const NullMarkNote = "coordinates such as NA and NULL that became null: %d"

// MayHaveThousands reports whether a coordinate such as 300,400 can be other than a fraction, as it cannot in degrees.
func (g Geometry) MayHaveThousands(system crs.CRS) bool { return !system.InDegrees() && !g.LonLat }
