package convert

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
)

// relabelling follows what --crs overrides. One wrong label can be mended; two grids cannot be made one by a label.
type relabelling struct {
	mutex   sync.Mutex
	pending []crs.CRS // what the input being read declares

	declared crs.CRS // by the inputs so far
	origin   string  // the first of them
	noted    bool
}

func (r *relabelling) add(declared crs.CRS) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.ContainsFunc(r.pending, declared.Equal) {
		r.pending = append(r.pending, declared)
	}
}

// settle judges an input that has been read, and returns a note or "".
func (r *relabelling) settle(input string, g *geo.Geometry) (note string, err error) {
	pending := r.pending
	r.pending = nil
	slices.SortFunc(pending, func(a, b crs.CRS) int { return strings.Compare(a.String(), b.String()) })
	for _, declared := range pending {
		if !declared.Equal(g.CRS) && !r.noted {
			note = fmt.Sprintf("it is labelled %v; --crs relabels it as %v, and moves no coordinate", declared, g.CRS)
			r.noted = true
		}
		switch {
		case declared.InDegrees() && !g.Extent.Box.FitsDegrees(): // the coordinates refute that label
		case !r.declared.Known():
			r.declared, r.origin = declared, input
		case !declared.Equal(r.declared):
			return "", fmt.Errorf("it declares CRS %v, and %s declares %v; --crs would mix them under one label, "+
				"so reproject or relabel each by itself first", declared, r.origin, r.declared)
		}
	}
	return note, nil
}
