package geojson

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/suggest"
)

// feature is a feature taken apart.
type feature struct {
	values     []value // by cell
	properties []int   // the cells of those that it has
	wkb        []byte
	srid       int    // from the geometry's crs member, or 0
	crsMember  []byte // the feature's own, or nil
}

// reach makes room for the value of a cell.
func (f *feature) reach(cell int) {
	if cell >= len(f.values) {
		f.values = append(f.values, make([]value, cell+1-len(f.values))...)
	}
}

// memberSet is a set of the members that GeoJSON defines for a feature.
type memberSet uint8

const (
	hasType memberSet = 1 << iota
	hasID
	hasGeometry
	hasProperties
	hasCRS
)

// parse takes a feature or a lone geometry apart, or says why it cannot and in which property.
func (w *worker) parse(text []byte) (property string, err error) {
	w.start(text)
	w.values[idCell] = value{}
	for _, cell := range w.properties {
		w.values[cell] = value{}
	}
	w.feature = feature{values: w.values, properties: w.properties[:0], wkb: w.wkb[:0]}
	w.foreign = w.foreign[:0]
	if !w.Take('{') {
		return "", fmt.Errorf("%s is not a GeoJSON feature", suggest.Quote(text))
	}
	var (
		seen memberSet
		typ  []byte
	)
	for first := true; ; first = false {
		name, found, err := w.member(first)
		if !found {
			if err == nil {
				err = w.conclude(typ, seen)
			}
			return "", err
		}
		var this memberSet
		switch string(name) {
		case "type":
			this = hasType
			typ, err = w.string()
		case "id":
			this = hasID
			w.values[idCell], err = w.value()
		case "geometry":
			this, err = hasGeometry, w.parseGeometry()
		case "properties":
			this = hasProperties
			property, err = w.parseProperties()
		case "crs":
			this = hasCRS
			w.crsMember, err = w.skip()
		case "bbox":
			_, err = w.skip()
		default:
			w.foreign = append(w.foreign, name)
			_, err = w.skip()
		}
		if seen&this != 0 {
			return "", fmt.Errorf("it has two members named %s", suggest.Quote(name))
		}
		if seen |= this; err != nil {
			return property, err
		}
	}
}

// conclude checks what kind of object the members made, and reads it as a geometry if it is one.
func (w *worker) conclude(typ []byte, seen memberSet) error {
	switch {
	case bytes.EqualFold(bytes.TrimSpace(typ), []byte("Feature")),
		seen&(hasType|hasGeometry|hasProperties) == hasGeometry|hasProperties:
		return nil
	case seen&hasType == 0:
		return errors.New(`it is not GeoJSON, for it has no "type"`)
	case bytes.EqualFold(typ, []byte("FeatureCollection")):
		return errors.New(`a FeatureCollection needs an array named "features", and cannot lie in another`)
	}
	w.At = 0
	w.foreign = slices.DeleteFunc(w.foreign, func(name []byte) bool {
		return string(name) == "coordinates" || string(name) == "geometries"
	})
	return w.parseGeometry()
}

func (w *worker) parseGeometry() (err error) {
	if w.Peek() != '{' {
		v, err := w.value()
		if err == nil && !v.isNothing() {
			err = fmt.Errorf("its geometry is %s, not an object or null", suggest.Quote(v.text))
		}
		return err
	}
	text := w.Rest()
	if len(text) > decode.ChunkSize { // growing step by step would leave several copies behind
		w.wkb = slices.Grow(w.wkb[:0], min(16*bytes.Count(text, []byte{'['}), 2*len(text))+decode.ChunkSize)
	}
	var length int
	w.wkb, length, w.srid, err = geotext.AppendGeoJSONPrefix(w.wkb[:0], text)
	w.At += length
	return err
}

func (w *worker) parseProperties() (property string, err error) {
	if !w.Take('{') {
		v, err := w.value()
		if err == nil && !v.isNothing() {
			err = fmt.Errorf("its properties are %s, not an object or null", suggest.Quote(v.text))
		}
		return "", err
	}
	for i := 0; ; i++ {
		name, found, err := w.member(i == 0)
		if !found {
			return "", err
		}
		c, err := w.columnOf(name, i)
		if err != nil {
			return "", err
		}
		w.reach(c.cell)
		v := &w.values[c.cell]
		if v.kind != 0 {
			return c.name, errors.New("the feature has two properties of this name")
		}
		w.properties = append(w.properties, c.cell)
		if *v, err = w.value(); err != nil {
			return c.name, err
		}
		if !c.wanted {
			*v = value{kind: null}
		}
	}
}

// columnOf returns the column of a feature's i-th property, which is nearly always that of the last feature's.
func (w *worker) columnOf(name []byte, i int) (c *column, err error) {
	if i < len(w.lastOrder) && w.lastOrder[i].name == string(name) {
		return w.lastOrder[i], nil
	}
	if c = w.known[string(name)]; c == nil {
		if c, err = w.columns.find(string(name), w.chunk); err != nil {
			return nil, err
		}
		w.known[c.name] = c
	}
	if i == len(w.lastOrder) {
		w.lastOrder = append(w.lastOrder, nil)
	}
	w.lastOrder[i] = c
	return c, nil
}
