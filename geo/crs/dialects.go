package crs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A wkt1Projection is a PROJECTION with its PARAMETERs. WKT1 never fixed their meaning, so one
// name can stand for several methods, and the parameters say which.
type wkt1Projection struct {
	crs    *node
	doc    *document
	name   string // folded
	method method
	values map[role]measure
}

// readProjection sets the conversion of d, whose base and axes are already read.
func readProjection(n *node, d *document) error {
	stated := n.child("PROJECTION")
	if stated == nil {
		return errors.New("it has no PROJECTION")
	}
	p := wkt1Projection{crs: n, doc: d, name: fold(stated.name()), values: map[role]measure{}}
	p.method = methodNamed(p.name)
	if p.method.name == "" {
		return fmt.Errorf("the projection %.60q cannot be translated", stated.name())
	}
	length, angle := d.axes()[0].Unit, d.Base.axes()[0].Unit
	for _, given := range n.all("PARAMETER") {
		value, err := given.number(1)
		if err != nil {
			return err
		}
		r := roleOf(parameter{Name: given.name()})
		if earlier, ok := p.values[r]; ok && earlier.Value != value {
			return fmt.Errorf("the parameter %.60q contradicts an earlier one", given.name())
		}
		p.values[r] = measure{value, unitFor(r, length, angle)}
	}
	d.axesAssumed = n.child("AXIS") == nil && !p.has("xscale")
	if err := cmp.Or(p.settleSphere(), p.settleMethod()); err != nil {
		return err
	}
	p.settleAxes()

	d.Conversion = &operation{Name: "unnamed", Method: named{p.method.name, epsg(p.method.code)}}
	for _, code := range p.method.parameters {
		spec := specOf(code)
		if !p.has(spec.role) && p.needs(spec.role) {
			return fmt.Errorf("the projection %.60q lacks its parameter %q", stated.name(), spec.name)
		}
		value := cmp.Or(p.values[spec.role], measure{neutral(spec.role), unitFor(spec.role, length, angle)})
		d.Conversion.Parameters = append(d.Conversion.Parameters, parameter{
			Name: spec.name, Value: scalar{number: value.Value}, Unit: value.Unit, ID: epsg(code),
		})
		delete(p.values, spec.role)
	}
	for _, r := range slices.Sorted(maps.Keys(p.values)) {
		if p.get(r) != neutral(r) {
			return fmt.Errorf("the projection %.60q cannot be translated with a %.60s parameter of %g",
				stated.name(), r, p.values[r].Value)
		}
	}
	return nil
}

// needs reports whether programs disagree on what to assume when a parameter is left out.
func (p *wkt1Projection) needs(r role) bool {
	return r == parallel2 || r == azimuth || r == parallel1 && !slices.Equal(p.method.parameters, secant)
}

func (p *wkt1Projection) has(r role) bool {
	_, ok := p.values[r]
	return ok
}

// get returns a parameter in degrees or metres.
func (p *wkt1Projection) get(r role) float64 {
	if !p.has(r) {
		return neutral(r)
	}
	return p.values[r].standard()
}

func (p *wkt1Projection) use(code int) { p.method = methodWithCode(code) }

// move gives a parameter another role, unless that would lose a value.
func (p *wkt1Projection) move(from, to role) {
	if p.has(from) && (!p.has(to) || sameValue(to, p.get(from), p.get(to))) {
		p.values[to] = p.values[from]
		delete(p.values, from)
	}
}

// settleSphere finds web Mercator, which WKT1 writers disguise as the true Mercator. They lie up to 40 km apart.
func (p *wkt1Projection) settleSphere() error {
	major, minor := p.doc.datum().semiAxes()
	mercator := familyOf(p.method.code) == mercatorA || p.method.code == pseudoMercator
	web := claimsWebMercator(p.crs)

	if near(p.values["semimajor"].Value, major, metreTolerance) {
		delete(p.values, "semimajor")
	}
	if stated := p.values["semiminor"].Value; near(stated, minor, metreTolerance) {
		delete(p.values, "semiminor")
	} else if mercator && stated == major {
		delete(p.values, "semiminor")
		web = true
	}
	// GDAL obeys this extension in place of the rest.
	if extension := p.crs.child("EXTENSION"); extension.name() == "PROJ4" {
		if !mercator || !isWebMercator(extension.value(1)) {
			return fmt.Errorf("it is defined by the PROJ string %.200q, which cannot be translated",
				extension.value(1))
		}
		web = true
	}
	if mercator && web && major != minor {
		p.use(pseudoMercator)
	}
	return nil
}

// claimsWebMercator goes by the id and the name of a CRS.
func claimsWebMercator(crs *node) bool {
	if code := crs.id().epsg(); code == 3857 || code == 900913 {
		return true
	}
	name := fold(crs.name())
	hints := []string{"pseudomercator", "webmercator", "google", "popularvisuali", "sphericalmercator"}
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) })
}

func isWebMercator(proj string) bool {
	needed := []string{"+proj=merc", "+a=6378137", "+b=6378137"}
	harmless := []string{
		"+lat_ts=0", "+lon_0=0", "+x_0=0", "+y_0=0", "+k=1", "+units=m",
		"+nadgrids=@null", "+wktext", "+no_defs", "+over", "+type=crs",
	}
	for term := range strings.FieldsSeq(proj) {
		term = strings.TrimSuffix(term, ".0")
		if i := slices.Index(needed, term); i >= 0 {
			needed = slices.Delete(needed, i, i+1)
		} else if !slices.Contains(harmless, term) {
			return false
		}
	}
	return len(needed) == 0
}

// settleMethod picks among the methods that share a name, and gives parameters the roles they have in it.
func (p *wkt1Projection) settleMethod() error {
	atPole := sameValue(latitude, math.Abs(p.get(latitude)), 90)
	switch p.name {
	case "lambertconformalconic":
		p.settleLambert()
	case "lambertconformalconic1sp":
		p.move(parallel1, latitude)
	case "transversemercator", "gausskruger":
		// ESRI's way to count west and south.
		// Programs disagree on a false origin in EPSG's way, so that stays as it is.
		if p.get(scale) < 0 && p.doc.axesAssumed && p.get(easting) == 0 && p.get(northing) == 0 {
			p.values[scale] = measure{-p.get(scale), unity()}
			p.use(transverseSouth)
		}
	case "mercator":
		if p.method.code == mercatorB && p.get(scale) != 1 {
			p.use(mercatorA)
		}
	case "mercator1sp":
		if p.get(latitude) != 0 {
			return errors.New("programs disagree on the meaning of Mercator_1SP with its origin off the equator")
		}
	case "stereographic":
		if atPole {
			p.use(polarA)
		}
	case "polarstereographic":
		if !atPole {
			p.move(latitude, parallel1)
			p.use(polarB)
		}
	case "stereographicnorthpole", "stereographicsouthpole":
		if (p.get(parallel1) > 0) != (p.name == "stereographicnorthpole") {
			return errors.New("its standard parallel is not in the hemisphere of its pole")
		}
	case "krovak":
		return p.settleKrovak()
	case "bonne":
		p.move(parallel1, latitude)
	case "behrmann":
		p.values[parallel1] = cmp.Or(p.values[parallel1], measure{30, degree()})
	case "equidistantcylindrical":
		p.use(1029) // ESRI's is on a sphere
	case "orthographic":
		// So is ESRI's orthographic, which only its id or the names of its parameters give away.
		namedByESRI := func(n *node) bool { return fold(n.name()) == "longitudeofcenter" }
		if p.crs.child("AUTHORITY").name() == "ESRI" || slices.ContainsFunc(p.crs.all("PARAMETER"), namedByESRI) {
			p.method = methodNamed("orthographicspherical")
		}
	}
	if p.method.code == hotineA || p.method.code == hotineB {
		if !p.has(skew) && p.has(azimuth) {
			p.values[skew] = p.values[azimuth]
		}
		// The Swiss and Hungarian grids, as GDAL 1 wrote them and PROJ still reads them.
		if p.name == "hotineobliquemercator" && p.get(azimuth) == 90 && p.get(skew) == 90 {
			p.use(hotineB)
		}
	}
	return nil
}

func (p *wkt1Projection) settleLambert() {
	tangent := func(r role) bool { return !p.has(r) || sameValue(r, p.get(r), p.get(latitude)) }
	switch {
	case p.has(latitude) && tangent(parallel1) && tangent(parallel2) && (p.has(scale) || !p.has(parallel2)):
		delete(p.values, parallel1)
		delete(p.values, parallel2)
		p.use(lambert1SP)
	case p.get(scale) != 1:
		p.use(lambertMichigan)
	}
}

// settleKrovak tells the grid that counts south and west from the one that counts east and north.
// ESRI says which by a mirror and a rotation, and GDAL by the axes.
func (p *wkt1Projection) settleKrovak() error {
	p.values[parallel1] = cmp.Or(p.values[parallel1], measure{78.5, degree()})
	turn := [3]float64{p.get("xscale"), p.get("yscale"), p.values[skew].Value}
	switch {
	case turn == [3]float64{-1, 1, 90}, turn == [3]float64{} && inXYOrder(p.doc.axes())[0].Direction == "east":
		p.use(krovakNorth)
	case turn != [3]float64{1, 1, 0} && turn != [3]float64{}:
		return fmt.Errorf("a Krovak projection scaled by %g, %g and turned by %g cannot be translated",
			turn[0], turn[1], turn[2])
	}
	delete(p.values, "xscale")
	delete(p.values, "yscale")
	delete(p.values, skew)
	return nil
}

// settleAxes gives the axes, when the text has none, the directions that the method implies.
func (p *wkt1Projection) settleAxes() {
	implied := map[int][]string{
		transverseSouth: {"west", "south"},
		krovak:          {"south", "west"},
		bonneSouth:      {"south", "west"},
		lambertWest:     {"north", "west"},
	}
	if p.crs.child("AXIS") == nil {
		for i, direction := range implied[p.method.code] {
			p.doc.System.Axes[i] = newAxis(cartesian, direction, p.doc.System.Axes[i].Unit)
		}
	}
}
