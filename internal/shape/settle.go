package shape

import (
	"errors"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/suggest"
)

// settle returns the input's schema with what its rows have shown, and what the user asks, applied.
func (r *reading) settle() (geo.Schema, error) {
	schema := r.feed.Schema
	findings := append(r.findings, make([]finding, max(len(schema.Columns)-len(r.findings), 0))...)
	if err := checkCoordinates(schema.Columns, findings); err != nil {
		return schema, err
	}
	commas := schema.DecimalCommas ||
		slices.ContainsFunc(findings, func(f finding) bool { return f.evidence.DecimalCommas() })
	for cell := range schema.Columns {
		c, f := &schema.Columns[cell], findings[cell]
		c.Dropped = c.Dropped || cell != schema.Primary && !r.Wants(c.Name)
		if c.Geometry != nil && r.job.DropM {
			c.Geometry.DeclaresM = false
		}
		switch {
		case c.Dropped || c.Fits == 0:
		case r.WantedType(c.Name) != 0:
			c.Type, c.Fits = geo.Text, geo.TypesOf(geo.Text) // the merge gives it the user's
		case c.Typing == geo.Inferred:
			if commas {
				f.evidence.ExpectDecimalCommas()
			}
			*c = f.evidence.Column(c.Name)
		case f.narrowed:
			r.narrow(c, f.ruledOut)
		}
	}
	return schema, nil
}

// narrow gives a declared column the narrowest of its types that every value fits.
func (r *reading) narrow(c *geo.Column, ruledOut geo.Types) {
	declared := c.Type
	c.Fits &^= ruledOut
	c.Type = c.Fits.Narrowest()
	if c.Type == geo.Text && declared != geo.Text {
		r.Note("column %q is declared as %v, but no such type holds all its values, so it is text", c.Name, declared)
	}
}

var errUnclearCommas = errors.New("the commas in coordinates such as 1,234 may set off thousands")

// checkCoordinates refuses coordinates that were read as fractions but may be thousands.
func checkCoordinates(columns []geo.Column, findings []finding) error {
	var all infer.Evidence
	for cell, c := range columns {
		if c.Typing == geo.Coordinate {
			all.Merge(findings[cell].evidence)
		}
	}
	for cell, c := range columns {
		if c.Typing == geo.Coordinate && findings[cell].evidence.UnclearCommas() && all.UnclearCommas() {
			return fmt.Errorf("column %q: %w; remove them, or if they mark decimals say so with Options.Input.Types %s",
				c.Name, errUnclearCommas, suggest.Quote(c.Name+"=double"))
		}
	}
	return nil
}
