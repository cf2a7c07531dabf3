// Package geomcolumn finds the geometry among the columns of a table that declares none.
package geomcolumn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/suggest"
)

// None is the index of a column that is not there.
const None = -1

// Named holds the columns that the user names: Geometry, or X and Y and perhaps Z.
type Named struct{ Geometry, X, Y, Z string }

// Geometry says which columns hold a table's geometry: either Column, or X and Y and perhaps Z.
type Geometry struct {
	Column, X, Y, Z int
	// LonLat says that X and Y are named as longitude and latitude.
	LonLat bool
}

var (
	// ErrNoGeometry is returned for a table in which nothing looks like a geometry.
	ErrNoGeometry = errors.New("found no geometry")
	// ErrTie is returned for a table in which several things do.
	ErrTie = errors.New("found more than one geometry")
)

// Find returns the columns that the options name. Without those it takes the first of these that exists:
// a column that holds geometries, the plainest pair of longitude and latitude, the plainest pair
// of projected coordinates, and a column named as geometries are.
// holdsGeometry judges a column by a sample of its values.
func Find(names []string, holdsGeometry func(column int) bool, options Named) (Geometry, error) {
	g, err := findIn2D(names, holdsGeometry, options)
	if err != nil || options.Z == "" {
		return g, err
	}
	if g.Column != None {
		return g, errors.New("Options.Input.Z goes with coordinate columns; " +
			"name them with Options.Input.X and Options.Input.Y")
	}
	g.Z, err = suggest.Find("column", "Options.Input.Z", options.Z, names)
	return g, err
}

func findIn2D(names []string, holdsGeometry func(int) bool, options Named) (g Geometry, err error) {
	g = Geometry{Column: None, X: None, Y: None, Z: None}
	switch {
	case (options.X == "") != (options.Y == ""):
		return g, errors.New("Options.Input.X and Options.Input.Y go together; give both")
	case options.Geometry != "" && options.X != "":
		return g, errors.New("give either Options.Input.Geometry, or Options.Input.X and Options.Input.Y")
	case options.Geometry != "":
		g.Column, err = suggest.Find("column", "Options.Input.Geometry", options.Geometry, names)
		return g, err
	case options.X != "":
		if g.X, err = suggest.Find("column", "Options.Input.X", options.X, names); err != nil {
			return g, err
		}
		if g.Y, err = suggest.Find("column", "Options.Input.Y", options.Y, names); err != nil {
			return g, err
		}
		if g.X == g.Y {
			return g, errors.New("Options.Input.X and Options.Input.Y name the same column")
		}
		// Either order counts, for these flags are how swapped columns are put right.
		g.LonLat = len(degreeAxes.plainestPairs([]string{names[g.X], names[g.Y]})) > 0
		return g, nil
	}

	var holding, named, both []int
	for i, name := range names {
		holds := options.Z == "" && holdsGeometry(i)
		if holds {
			holding = append(holding, i)
		}
		if isGeometryName(name) {
			if named = append(named, i); holds {
				both = append(both, i)
			}
		}
	}
	if len(both) > 0 {
		holding = both
	}
	if len(holding) > 0 {
		g.Column, err = onlyColumn(holding, names)
		return g, err
	}
	for _, axes := range []axisNames{degreeAxes, projectedAxes} {
		if pairs := axes.plainestPairs(names); len(pairs) > 0 {
			g.X, g.Y, g.LonLat = pairs[0].x, pairs[0].y, axes.degrees
			return g, onlyPair(pairs, names)
		}
	}
	if len(named) > 0 {
		g.Column, err = onlyColumn(named, names)
		return g, err
	}
	return g, fmt.Errorf("%w among the columns %s; "+
		"name it with Options.Input.Geometry, or its coordinates with Options.Input.X and Options.Input.Y",
		ErrNoGeometry, suggest.List(names))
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

func onlyPair(pairs []pair, names []string) error {
	if len(pairs) == 1 {
		return nil
	}
	var tied []string
	for _, p := range pairs[:min(len(pairs), 10)] {
		tied = append(tied, suggest.Quote(names[p.x])+" and "+suggest.Quote(names[p.y]))
	}
	return fmt.Errorf("%w: %s; pick a pair with Options.Input.X and Options.Input.Y",
		ErrTie, strings.Join(tied, ", or "))
}

// axisNames are the words for the two axes of one kind of coordinates, longest first.
type axisNames struct {
	x, y    []string
	degrees bool
}

var (
	degreeAxes    = axisNames{[]string{"longitude", "long", "lng", "lon"}, []string{"latitude", "lat"}, true}
	projectedAxes = axisNames{
		[]string{"eastings", "easting", "xcoord", "coordx", "x"},
		[]string{"northings", "northing", "ycoord", "coordy", "y"},
		false,
	}
)

type pair struct{ x, y int }

// plainestPairs returns the pairs of columns whose names differ only in the axis, and have the fewest other words.
func (a axisNames) plainestPairs(names []string) (pairs []pair) {
	const longestName = 100
	split, ys := make([][]string, len(names)), map[string][]int{}
	for i, name := range names {
		if len(name) > longestName {
			continue
		}
		split[i] = words(name)
		if affix, ok := a.affix(split[i], a.y); ok {
			key := strings.Join(affix, " ")
			ys[key] = append(ys[key], i)
		}
	}
	fewest := longestName
	for x := range names {
		affix, ok := a.affix(split[x], a.x)
		partners := ys[strings.Join(affix, " ")]
		if !ok || len(partners) == 0 || len(affix) > fewest {
			continue
		}
		if len(affix) < fewest {
			fewest, pairs = len(affix), nil
		}
		for _, y := range partners[:min(len(partners), 2)] { // two make a tie
			if y != x {
				pairs = append(pairs, pair{x, y})
			}
		}
	}
	return pairs
}

// affix returns the words of a name without the one for the axis, and whether it has that one.
func (a axisNames) affix(name, axis []string) ([]string, bool) {
	for _, word := range axis {
		for i, w := range name {
			rest, ok := "", w == word
			if !ok && a.degrees && w != "late" { // INTPTLAT, londd
				if rest, ok = strings.CutSuffix(w, word); !ok {
					rest, ok = strings.CutPrefix(w, word)
				}
			}
			if ok {
				return slices.DeleteFunc(slices.Concat(name[:i], []string{rest}, name[i+1:]), isDirection), true
			}
		}
	}
	return nil, false
}

// isDirection spots what differs within a pair such as "Lat (N)" and "Lon (E)", or "lat_y" and "lon_x".
func isDirection(word string) bool {
	return word == "" || len(word) == 1 && strings.Contains("nexy", word)
}

// words splits a name at punctuation, at digits and in camel case, and lowers its case.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.IsDigit(r) != unicode.IsDigit(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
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
