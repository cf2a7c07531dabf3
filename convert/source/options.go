// Package source is what the input formats share: their options, files and
// containers, and the feed through which their rows reach the next stage.
//
// A format is one package below this one, with a function of type [Reader].
package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Reader sends the rows of a file to the feed, and then returns their schema.
// The schema comes last because some formats know their types only after the last row.
type Reader func(ctx context.Context, file *File, feed *Feed) (geo.Schema, error)

// Options say how input is read. The zero value reads what the input declares, and all of it.
type Options struct {
	// Columns lists the columns to keep besides the geometry. They stay in the input's order.
	Columns []string
	// BBox keeps only the rows whose box meets it.
	BBox *geo.Box
	// Layer picks one of several layers in a folder, archive or database.
	Layer string
	// Encoding names the character set of text, in place of what the file declares.
	Encoding string
	// Delimiter separates the cells of a CSV file, in place of the one found in its header.
	Delimiter string
	// Header names the columns of a CSV file that has no header line.
	Header []string
	// X, Y and Z name the columns that hold the coordinates of points.
	X, Y, Z string
	// Geometry names the column that holds the geometry, or the primary one of several.
	Geometry string
	// Types sets the types of the named columns.
	Types map[string]geo.Type
	// CRS is assigned to the primary geometry, in place of what the input declares. Nothing is transformed.
	CRS *crs.CRS
	// DropM discards M values.
	DropM bool
}

// MaxColumns is the most columns that an input may have.
const MaxColumns = 20_000

// Keeps reports whether the column of this name, which is not the primary geometry, is wanted.
func (o *Options) Keeps(name string) bool {
	return o.Columns == nil || slices.Contains(o.Columns, name)
}

// CheckNames reports a name in Columns or Types that is not among those given.
func (o *Options) CheckNames(names []string) error {
	for i, name := range slices.Concat(o.Columns, slices.Sorted(maps.Keys(o.Types))) {
		if flag := "--columns"; !slices.Contains(names, name) {
			if i >= len(o.Columns) {
				flag = "--type"
			}
			return suggest.NotFound("column", flag, name, names)
		}
	}
	return nil
}

// Find returns the index of the name that the user gave for a flag. Letter case matters only to break a tie.
func Find(what, flag, name string, names []string) (int, error) {
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	if i < 0 {
		return 0, suggest.NotFound(what, flag, name, names)
	}
	return i, nil
}

// ChooseLayer returns the index of the layer to read: the one named, or the only one.
func (o *Options) ChooseLayer(layers []string) (int, error) {
	if o.Layer != "" {
		return Find("layer", "--layer", o.Layer, layers)
	}
	if len(layers) != 1 {
		return 0, fmt.Errorf("it has %d layers: %s; pick one with --layer", len(layers), suggest.List(layers))
	}
	return 0, nil
}
