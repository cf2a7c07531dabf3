package geotext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/internal/textcursor"
)

// AppendGeoJSON appends the WKB of a GeoJSON geometry object. The SRID is [SRIDLonLat]
// unless the object has a crs member, as PostGIS writes for projected data.
//
// A third number in a position is Z and a fourth M. Where only some positions have them, the others get NaN.
func AppendGeoJSON(dst, text []byte) (wkb []byte, srid int, err error) {
	var p jsonParser
	err = p.parse(dst, text)
	return p.finish(dst, cmp.Or(p.srid, SRIDLonLat), err)
}

// AppendGeoJSONPrefix is [AppendGeoJSON] for the object with which text starts, and also returns its length.
// The SRID is 0 unless the object has a crs member.
func AppendGeoJSONPrefix(dst, text []byte) (wkb []byte, length, srid int, err error) {
	var p jsonParser
	if err := p.parse(dst, text); err != nil {
		return dst, 0, 0, err
	}
	return p.out, p.At, p.srid, nil
}

func (p *jsonParser) parse(dst, text []byte) error {
	for {
		p.parser = newParser("a GeoJSON geometry", text, dst)
		if err := p.geometry(0); !errors.Is(err, errWider) {
			return err
		}
	}
}

type jsonParser struct {
	parser
	dimensions geo.GeometryType // of the widest position so far
	srid       int
}

func (p *jsonParser) geometry(depth int) error {
	if depth > geo.MaxNesting {
		return errNesting
	}
	if !p.Take('{') {
		return p.expected(`"{"`)
	}
	var (
		flat geo.GeometryType
		done bool
		// Where these members start, if they came before the type that says how to read them.
		coordinates, geometries int
	)
	for more := true; more; more = p.Take(',') {
		key, err := p.string()
		if err != nil {
			return err
		}
		if !p.Take(':') {
			return p.expected(`":"`)
		}
		switch name := string(key); {
		case name == "type" && flat != 0, name == contentOf(flat) && done:
			err = fmt.Errorf("not a GeoJSON geometry: it has two members named %s", suggest.Quote(key))
		case name == "type":
			flat, err = p.typeName()
		case flat != 0 && name == contentOf(flat):
			done = true
			err = p.content(flat, depth)
		case name == "crs":
			err = p.crs()
		default:
			switch name {
			case "coordinates":
				coordinates = p.At
			case "geometries":
				geometries = p.At
			}
			_, err = p.value()
		}
		if err != nil {
			return err
		}
	}
	if !p.Take('}') {
		return p.expected(`"," or "}"`)
	}
	start := coordinates
	if flat == geo.TypeCollection {
		start = geometries
	}
	switch {
	case flat == 0:
		return errors.New(`not a GeoJSON geometry: it has no "type"`)
	case done == (start != 0):
		return fmt.Errorf("not a GeoJSON geometry: a %v needs one member named %q", flat, contentOf(flat))
	case done:
		return nil
	}
	end := p.At
	p.At = start
	err := p.content(flat, depth)
	p.At = end
	return err
}

func contentOf(flat geo.GeometryType) string {
	if flat == geo.TypeCollection {
		return "geometries"
	}
	return "coordinates"
}

func (p *jsonParser) typeName() (geo.GeometryType, error) {
	name, err := p.string()
	if err != nil {
		return 0, err
	}
	for t := geo.TypePoint; t <= geo.TypeCollection; t++ {
		if bytes.EqualFold(name, []byte(t.String())) {
			return t, nil
		}
	}
	return 0, fmt.Errorf("not a GeoJSON geometry: its type is %s", suggest.Quote(name))
}

// content reads the coordinates or members of a geometry.
func (p *jsonParser) content(flat geo.GeometryType, depth int) error {
	p.out = geo.AppendHeader(p.out, flat+p.dimensions)
	switch flat {
	case geo.TypePoint:
		start := p.At
		empty := p.Take('[') && p.Take(']')
		if !empty {
			p.At = start
			return p.position()
		}
		p.pad(p.dimensions.Ordinates())
		return nil
	case geo.TypeLineString:
		return p.array(p.position)
	case geo.TypePolygon:
		return p.array(func() error { return p.array(p.position) })
	case geo.TypeCollection:
		return p.array(func() error { return p.geometry(depth + 1) })
	}
	return p.array(func() error { return p.content(memberOf(flat), depth) })
}

// array reads items in brackets, and writes their count before them.
func (p *jsonParser) array(item func() error) error {
	place := p.reserveCount()
	if !p.Take('[') {
		return p.expected(`"["`)
	}
	n := uint32(0)
	for more := p.Peek() != ']'; more; more = p.Take(',') {
		if err := item(); err != nil {
			return err
		}
		n++
	}
	p.set(place, n)
	if !p.Take(']') {
		return p.expected(`"," or "]"`)
	}
	return nil
}

func (p *jsonParser) position() error {
	if !p.Take('[') {
		return p.expected(`"["`)
	}
	n := 0
	for more := true; more; more = n < 4 && p.Take(',') {
		p.SkipSpace()
		v, length := celltext.FloatPrefix(p.Rest())
		if length > 0 {
			p.At += length
			p.out = geo.AppendOrdinate(p.out, v)
		} else if n >= 2 && bytes.HasPrefix(p.Rest(), []byte("null")) { // how JavaScript writes a NaN
			p.At += len("null")
			p.pad(1)
		} else {
			return p.expected("a number")
		}
		n++
	}
	switch ordinates := p.dimensions.Ordinates(); {
	case n < 2:
		return p.expected("a comma and a number")
	case !p.Take(']'):
		return p.expected(`"]"`)
	case n > ordinates:
		p.dimensions = dimensionsOf(n)
		return errWider
	default:
		p.pad(ordinates - n)
		return nil
	}
}

// crs reads the member of GeoJSON's 2008 edition that names a CRS.
func (p *jsonParser) crs() error {
	value, err := p.value()
	if err != nil || string(value) == "null" {
		return err
	}
	if bytes.Contains(value, []byte(`CRS84"`)) {
		p.srid = SRIDLonLat
		return nil
	}
	_, name, _ := bytes.Cut(value, []byte("EPSG:"))
	name, _, _ = bytes.Cut(name, []byte(`"`))
	code, ok := celltext.Int(name[bytes.LastIndexByte(name, ':')+1:])
	if !ok || code <= 0 || code > math.MaxInt32 {
		return fmt.Errorf("the GeoJSON crs %s names no EPSG code", suggest.Quote(value))
	}
	p.srid = int(code)
	return nil
}

// string returns the text of a string.
func (p *jsonParser) string() ([]byte, error) {
	if p.Peek() != '"' {
		return nil, p.expected("a string")
	}
	end, plain := p.StringEnd()
	if end == textcursor.NotClosed {
		p.At = len(p.Text)
		return nil, p.expected("a closing quote")
	}
	quoted := p.Text[p.At:end]
	p.At = end
	if plain || bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil {
		return nil, fmt.Errorf("not a GeoJSON geometry: %w", err)
	}
	return []byte(text), nil
}

// value returns the text of a member's value, whatever it is.
func (p *jsonParser) value() ([]byte, error) {
	end := p.ValueEnd()
	if end == textcursor.NotClosed || !json.Valid(p.Text[p.At:end]) {
		return nil, p.expected("a JSON value")
	}
	value := p.Text[p.At:end]
	p.At = end
	return value, nil
}
