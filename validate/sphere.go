package validate

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// poles finds the poles inside a geometry whose rings have their inside on their left.
// No vertex tells of them, yet every box of the geometry must reach them.
type poles struct {
	earlier, polygon geo.Side // the polygons before the one at hand, and that one
}

func (p *poles) visit(ring geo.Path) {
	switch ring.Role {
	case geo.RoleShell:
		p.earlier, p.polygon = p.inside(), ring.LeftSide()
	case geo.RoleHole:
		// A hole leaves everything else to its left, the other pole too.
		if p.polygon.North || p.polygon.South {
			left := ring.LeftSide()
			p.polygon.North = p.polygon.North && left.North
			p.polygon.South = p.polygon.South && left.South
		}
	default:
	}
}

func (p *poles) inside() geo.Side {
	return geo.Side{North: p.earlier.North || p.polygon.North, South: p.earlier.South || p.polygon.South}
}

// missedBy names a pole that is inside the geometry and beyond the box, or returns "".
func (p *poles) missedBy(box geo.Box) string {
	switch inside := p.inside(); {
	case inside.North && box.YMax < 90-sphereSlack:
		return "north"
	case inside.South && box.YMin > -90+sphereSlack:
		return "south"
	}
	return ""
}

// checkGeographyBounds holds the statistics of a GEOGRAPHY column to the range of that type.
func (c *check) checkGeographyBounds(g *column) {
	c.apply(geographyBoundsInRange)
	for i := range c.footer.Groups {
		b := nativeBounds(c.footer.NativeStatistics(i, g.leaf))
		if b != nil && !geo.Globe().Contains(b.xy.Unwrapped()) {
			c.fail(geographyBoundsInRange, g.Name, "row group %d has the box %s", i, boxText(b.xy))
		}
	}
}

func isGeography(node format.SchemaElement) bool {
	_, ok := node.LogicalType.Value.(*format.GeographyType)
	return ok
}

func outsideGlobe(box geo.Box) string {
	return fmt.Sprintf("the geometry spans %s, and GEOGRAPHY allows only %s", boxText(box), boxText(geo.Globe()))
}
