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
// A null or NaN is no number, and a geometry with nothing else for its coordinates appends nothing.
func AppendGeoJSON(dst, text []byte) (wkb []byte, srid int, err error) {
	var p jsonParser
	err = p.parse(dst, text)
	return p.finish(dst, cmp.Or(p.srid, SRIDLonLat), err)
}

// AppendGeoJSONPrefix is [AppendGeoJSON] for the object with which text starts, and also returns its length.
// The SRID is 0 unless the object has a crs member. An object such as {} appends nothing.
func AppendGeoJSONPrefix(dst, text []byte) (wkb []byte, length, srid int, err error) {
	p := jsonParser{certain: true}
	if err := p.parse(dst, text); err != nil {
		return dst, 0, 0, err
	}
	return p.out, p.At, p.srid, nil
}

func (p *jsonParser) parse(dst, text []byte) error {
	for {
		p.parser = newParser("a GeoJSON geometry", text, dst)
		p.census = census{}
		err := p.geometry(0)
		if errors.Is(err, errWider) {
			continue
		}
		if err != nil {
			return err
		}
		if p.isMissing() {
			p.out = dst
		}
		return p.checkGaps()
	}
}

type jsonParser struct {
	parser
	census
	dimensions geo.GeometryType // the Z and M that the positions so far have
	srid       int
	certain    bool // that the object stands for a geometry, even if none of its members says so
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
		// Whether there is any value but null.
		filled bool
		// Where these members start, if they came before the type that says how to read them.
		coordinates, geometries int
	)
	for more := p.Peek() != '}'; more; more = p.Take(',') {
		key, err := p.string()
		if err != nil {
			return err
		}
		if !p.Take(':') {
			return p.expected(`":"`)
		}
		isNull := p.Peek() == 'n'
		filled = filled || !isNull
		switch name := string(key); {
		case name == "type" && flat != 0, name == contentOf(flat) && done:
			err = fmt.Errorf("not a GeoJSON geometry: it has two members named %s", suggest.Quote(key))
		case name == "type" && !isNull:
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
	case !filled && depth == 0 && (p.certain || coordinates != 0):
		return nil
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
		if bytes.EqualFold(bytes.TrimSpace(name), []byte(t.String())) {
			return t, nil
		}
	}
	return 0, fmt.Errorf("not a GeoJSON geometry: its type is %s", suggest.Quote(name))
}

// content reads the coordinates or members of a geometry.
func (p *jsonParser) content(flat geo.GeometryType, depth int) error {
	p.out = geo.AppendHeader(p.out, flat+p.dimensions)
	if p.takeNull() {
		p.nulls++
		if flat == geo.TypePoint {
			p.pad(p.dimensions.Ordinates())
		} else {
			p.reserveCount()
		}
		return nil
	}
	switch flat {
	case geo.TypePoint:
		return p.point()
	case geo.TypeLineString:
		return p.path()
	case geo.TypePolygon:
		return p.array(p.path)
	case geo.TypeCollection:
		return p.array(func() error { return p.geometry(depth + 1) })
	}
	return p.array(func() error { return p.content(memberOf(flat), depth) })
}

// array reads items in brackets, and writes their count before them.
func (p *jsonParser) array(item func() error) error { return p.runs(oneByOne(item)) }

// runs is array for items of which several may be read at once.
func (p *jsonParser) runs(items func() (int, error)) error {
	place := p.reserveCount()
	if !p.Take('[') {
		return p.expected(`"["`)
	}
	n := uint32(0)
	for more := p.Peek() != ']'; more; more = p.Take(',') {
		count, err := items()
		if err != nil {
			return err
		}
		n += uint32(count)
	}
	p.set(place, n)
	if !p.Take(']') {
		return p.expected(`"," or "]"`)
	}
	return nil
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
