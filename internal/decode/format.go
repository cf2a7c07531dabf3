package decode

import (
	"context"
	"maps"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Reader sends the rows of a file to the feed, and then returns their schema.
// The schema comes last because some formats know their types only after the last row.
type Reader func(ctx context.Context, file *locate.File, feed *Feed) (geo.Schema, error)

// Keeps reports whether the column of this name, which is not the primary geometry, is wanted.
func (o *Feed) Keeps(name string) bool {
	return o.Columns == nil || slices.Contains(o.Columns, name)
}

// CheckNames reports a name in Columns or Types that is not among those given.
func (o *Feed) CheckNames(names []string) error {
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

// MaxColumns is the most columns that an input may have.
const MaxColumns = 20_000

// Format is an input format.
type Format struct {
	locate.Kind
	Read Reader
}
