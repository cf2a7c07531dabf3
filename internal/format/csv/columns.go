package csv

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/infer"
)

// declareColumns picks the columns that get a cell, and declares them with the geometry in its place.
func (p *rowPlan) declareColumns(sample []sampled) {
	mayBeThousands := p.place.MayHaveThousands(p.geometry.CRS)
	schema := &p.feed.Schema
	if mayBeThousands {
		p.numbers.learn(p.axes, sample, infer.Given{Decimal: p.feed.Decimal})
	} else {
		schema.DecimalCommas = slices.ContainsFunc(sample, func(r sampled) bool {
			return len(p.axes) > 0 && r.cells == p.width && slices.Contains(r.values[p.place.X], ',')
		})
	}
	for i, name := range p.names {
		c := geo.Column{Name: name, Type: geo.Text, Fits: geo.AnyType, Typing: geo.Inferred}
		if axis := slices.Index(p.axes, i); axis >= 0 {
			c = geo.Column{Name: name, Type: geo.Float64, Fits: geo.TypesOf(geo.Float64, geo.Text)}
			if mayBeThousands {
				c.Typing, c.Spelling.Thousands = geo.Coordinate, p.numbers.thousands[axis]
			}
		}
		switch {
		case i == p.place.Column || !p.feed.Wants(name) && c.Typing != geo.Coordinate:
			continue
		case p.place.Column == geomcolumn.None || i < p.place.Column:
			p.before = append(p.before, i)
		default:
			p.after = append(p.after, i)
		}
		schema.Columns = append(schema.Columns, c)
	}
	if p.plain {
		schema.Primary = geo.NoGeometry
		return
	}
	name := geo.FreeName("geometry", schema.Names())
	if name != "geometry" && p.place.Column != geomcolumn.None {
		name = p.names[p.place.Column]
	}
	schema.Primary = len(p.before)
	geometry := geo.Column{Name: name, Type: geo.WKB, Geometry: p.geometry}
	schema.Columns = slices.Insert(schema.Columns, schema.Primary, geometry)
}
