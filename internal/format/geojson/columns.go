package geojson

import (
	"fmt"
	"sync"

	"github.com/geoparq/geoparq/internal/decode"
)

var errTooManyColumns = fmt.Errorf("it has more than %d properties, which is the limit for columns", decode.MaxColumns)

// idCell is the cell of a feature's id.
const idCell = 0

// column is the cell of a property. It does not change once made.
type column struct {
	name   string
	cell   int
	wanted bool
}

// columns gives each property a cell, in the order in which the input first names them.
// A chunk may add one only after every earlier chunk has been decoded, so thread timing plays no part.
type columns struct {
	declare func(name string) (cell int, wanted bool)

	mutex    sync.Mutex
	changed  *sync.Cond
	byName   map[string]*column
	earliest int          // the first chunk that is not finished
	finished map[int]bool // later ones that are
}

func newColumns(declare func(name string) (cell int, wanted bool)) *columns {
	c := &columns{declare: declare, byName: map[string]*column{}, finished: map[int]bool{}}
	c.changed = sync.NewCond(&c.mutex)
	return c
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
		return nil, decode.Fatal{Err: errTooManyColumns}
	}
	added := &column{name: name}
	added.cell, added.wanted = c.declare(name)
	c.byName[name] = added
	c.changed.Broadcast()
	return added, nil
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
