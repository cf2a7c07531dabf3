package geotext

import (
	"bytes"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// census counts what the positions of a GeoJSON geometry lack.
type census struct {
	positions int
	lacking   [2]int // positions without an X, and without a Y
	nulls     int    // in the place of all the coordinates of a geometry or member
	gapAt     int    // the end of a line or ring in which a position lacks either, or 0
}

// isMissing reports whether there are nulls for coordinates, and no X or Y at all.
func (c *census) isMissing() bool {
	return c.positions+c.nulls > 0 && c.lacking == [2]int{c.positions, c.positions}
}

// checkGaps refuses a path that is only partly there: a null would lose the rest, and closing the gap invents a shape.
func (c *census) checkGaps() error {
	if c.gapAt == 0 || max(c.lacking[0], c.lacking[1]) == c.positions {
		return nil
	}
	return fmt.Errorf("the line or ring that ends at character %d of the geometry has null or NaN for an X or Y, "+
		"and other vertices have a place", c.gapAt)
}

func (p *jsonParser) point() error {
	start := p.At
	if empty := p.Take('[') && p.Take(']'); empty {
		p.pad(p.dimensions.Ordinates())
		return nil
	}
	p.At = start
	return p.position()
}

func (p *jsonParser) path() error {
	before := p.lacking
	err := p.runs(p.vertices)
	if p.lacking != before {
		p.gapAt = p.At
	}
	return err
}

// vertices reads one or more positions of a line or ring.
func (p *jsonParser) vertices() (int, error) {
	if p.dimensions != geo.WithM { // where a third number would be a Z
		if n := p.takeVertices(p.dimensions.Ordinates(), celltext.Bracketed); n > 0 {
			p.positions += n
			return n, nil
		}
	}
	return 1, p.position()
}

func (p *jsonParser) position() error {
	if !p.Take('[') {
		return p.expected(`"["`)
	}
	p.positions++
	for axis := range p.lacking {
		if axis > 0 && !p.Take(',') {
			return p.expected("a comma and a number")
		}
		p.SkipSpace()
		if v, length := celltext.FloatPrefix(p.Rest()); length > 0 {
			p.At += length
			p.out = geo.AppendOrdinate(p.out, v)
			continue
		}
		v, err := p.anyOrdinate()
		if err != nil {
			return err
		}
		if math.IsNaN(v) {
			p.lacking[axis]++
			p.pad(1)
		} else {
			p.out = geo.AppendOrdinate(p.out, v)
		}
	}
	if p.dimensions == 0 && p.Take(']') {
		return nil
	}
	return p.endPosition()
}

// endPosition reads what follows X and Y. It takes a number to give the geometry a Z or an M.
func (p *jsonParser) endPosition() (err error) {
	for _, dimension := range [...]geo.GeometryType{geo.WithZ, geo.WithM} {
		v := math.NaN()
		if p.Take(',') {
			if v, err = p.anyOrdinate(); err != nil {
				return err
			}
		}
		with := union(p.dimensions, dimension)
		switch known := !math.IsNaN(v); {
		case known && with != p.dimensions:
			p.dimensions = with
			return errWider
		case known:
			p.out = geo.AppendOrdinate(p.out, v)
		case with == p.dimensions:
			p.pad(1)
		}
	}
	if !p.Take(']') {
		return p.expected(`"]"`)
	}
	return nil
}

// anyOrdinate reads a number, which may be in quotes, as scripts that copy it from a table leave it.
// It returns NaN for a missing one.
func (p *jsonParser) anyOrdinate() (float64, error) {
	if p.takeNull() {
		return math.NaN(), nil
	}
	if v, length := celltext.FloatPrefix(p.Rest()); length > 0 {
		p.At += length
		return v, nil
	}
	start := p.At
	if text, err := p.string(); err == nil {
		if IsMissing(text) {
			return math.NaN(), nil
		}
		text = bytes.TrimSpace(text)
		if v, length := celltext.FloatPrefix(text); length == len(text) {
			return v, nil
		}
	}
	p.At = start
	return 0, p.expected("a number")
}

// takeNull moves past white space, and past a missing number as JavaScript or Python writes it.
func (p *jsonParser) takeNull() bool {
	word := "null"
	if next := p.Peek(); next == 'N' {
		word = "NaN"
	} else if next != 'n' {
		return false
	}
	if !bytes.HasPrefix(p.Rest(), []byte(word)) {
		return false
	}
	p.At += len(word)
	return true
}
