package geojson

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
)

var errTooManyColumns = fmt.Errorf("it has more than %d properties, which is the limit for columns", decode.MaxColumns)

// idCell is the cell of a feature's id.
const idCell = 0

// column is a cell of the rows. It does not change once made.
type column struct {
	name  string
	cell  int
	kept  bool
	check geo.Conversion // for a type that the user gave
}

// columns gives each property a cell, in the order in which the input first names them.
// A chunk may add one only after every earlier chunk has been decoded, so thread timing plays no part.
type columns struct {
	options *decode.Feed

	mutex    sync.Mutex
	changed  *sync.Cond
	all      []*column
	byName   map[string]*column
	earliest int          // the first chunk that is not finished
	finished map[int]bool // later ones that are
}

func newColumns(options *decode.Feed) *columns {
	c := &columns{options: options, byName: map[string]*column{}, finished: map[int]bool{}}
	c.changed = sync.NewCond(&c.mutex)
	c.reserve() // idCell
	return c
}

// reserve returns a cell for something other than a property. It must be called before workers start.
func (c *columns) reserve() int {
	c.all = append(c.all, &column{cell: len(c.all), kept: true})
	return len(c.all) - 1
}

// find returns the column of a property that a chunk holds.
func (c *columns) find(name string, chunk int) (*column, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.byName[name] == nil && c.earliest < chunk {
		c.changed.Wait()
	}
	if known := c.byName[name]; known != nil {
		return known, nil
	}
	if len(c.byName) == decode.MaxColumns {
		return nil, errTooManyColumns
	}
	added := &column{name: name, cell: len(c.all), kept: c.mayKeep(name)}
	if given := c.options.Types[name]; given != geo.JSON && added.kept {
		added.check = celltext.Parser(given)
	}
	c.all, c.byName[name] = append(c.all, added), added
	c.changed.Broadcast()
	return added, nil
}

// mayKeep reports whether a property is wanted, under its own name or one that it may get for being repeated or empty.
func (c *columns) mayKeep(name string) bool {
	return c.options.Keeps(name) || name == "" ||
		slices.ContainsFunc(c.options.Columns, func(wanted string) bool { return strings.HasPrefix(wanted, name+"_") })
}

// finish says that a chunk will add no more columns.
func (c *columns) finish(chunk int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.finished[chunk] = true; c.finished[c.earliest]; c.earliest++ {
		delete(c.finished, c.earliest)
	}
	c.changed.Broadcast()
}
