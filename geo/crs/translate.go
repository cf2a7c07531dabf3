package crs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	geodeticWords = []string{
		"GEOGCS", "GEOCCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS", "BASEGEOGCRS", "BASEGEODCRS",
	}
	projectedWords   = []string{"PROJCS", "PROJCRS", "PROJECTEDCRS"}
	verticalWords    = []string{"VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"}
	engineeringWords = []string{"LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"}
	// componentWords are all that can be part of a compound CRS, so that one which cannot be read is not passed over.
	componentWords = slices.Concat(geodeticWords, projectedWords, verticalWords, engineeringWords,
		[]string{"BOUNDCRS", "TIMECRS", "PARAMETRICCRS", "DERIVEDPROJCRS"})
)

// translate turns WKT into a document. Ids in the result are only what the text claims.
func translate(nodes []*node) (*document, error) {
	if len(nodes) == 1 {
		return readCRS(nodes[0])
	}
	return readCompound("", nodes)
}

func readCRS(n *node) (d *document, err error) {
	switch {
	case n.child("DERIVINGCONVERSION") != nil:
		return nil, errors.New("a derived CRS cannot be read from WKT")
	case n.is(geodeticWords...):
		d, err = readGeodetic(n)
	case n.is(projectedWords...):
		d, err = readProjected(n)
	case n.is(verticalWords...):
		d, err = readVertical(n)
	case n.is(engineeringWords...):
		d, err = readEngineering(n)
	case n.is("COMPD_CS", "COMPOUNDCRS", "HVCOORDSYS"):
		d, err = readCompound(n.name(), n.all(componentWords...))
	case n.is("BOUNDCRS"):
		return readBound(n)
	default:
		return nil, fmt.Errorf("%.30s is not a kind of CRS that can be read", n.keyword)
	}
	if err != nil {
		return nil, err
	}
	d.ID = n.id()
	d.fromWKT1 = strings.HasSuffix(n.keyword, "CS")
	return withTOWGS84(d, cmp.Or(n.child("GEOGCS"), n).child("DATUM").child("TOWGS84"))
}

func nameOf(n *node) string { return cmp.Or(n.name(), "unnamed") }

func readGeodetic(n *node) (*document, error) {
	d := &document{Type: geographicCRS, Name: nameOf(n)}
	var err error
	if n.is("GEOCCS") || strings.EqualFold(n.child("CS").name(), cartesian) {
		d.Type = geodeticCRS
		d.System, err = readSystem(n, cartesian, "geocentricX", "geocentricY", "geocentricZ")
	} else {
		d.System, err = readSystem(n, ellipsoidal, "east", "north")
	}
	if err != nil {
		return nil, err
	}
	if height := n.child("LINUNIT"); height != nil && len(d.axes()) == 2 {
		unit, err := readUnit(height, linear)
		if err != nil {
			return nil, err
		}
		d.addHeight(unit)
	}
	d.Datum, err = readDatum(n, d.axes()[0].Unit)
	return d, err
}

func (d *document) addHeight(u *unit) {
	d.System.Axes = append(d.System.Axes, newAxis(ellipsoidal, "up", u))
	if d.Base != nil && len(d.Base.axes()) == 2 {
		d.Base.addHeight(metre())
	}
}

func readProjected(n *node) (*document, error) {
	base := n.child(geodeticWords...)
	if base == nil {
		return nil, errors.New("it names no geographic CRS")
	}
	d := &document{Type: projectedCRS, Name: nameOf(n)}
	var err error
	if d.Base, err = readGeodetic(base); err != nil {
		return nil, err
	}
	if d.System, err = readSystem(n, cartesian, "east", "north"); err != nil {
		return nil, err
	}
	if n.is("PROJCS") {
		return d, readProjection(n, d)
	}
	d.Conversion, err = readOperation(n.child("CONVERSION"), d.axes()[0].Unit, d.Base.axes()[0].Unit)
	return d, err
}

func readVertical(n *node) (*document, error) {
	direction := "up"
	for _, p := range n.all("PARAMETER") {
		value, err := p.number(1)
		switch name := fold(p.name()); {
		case err != nil:
			return nil, err
		case name == "direction" && value == -1:
			direction = "down"
		case name == "direction" && value == 1, name == "verticalshift" && value == 0:
		default:
			return nil, fmt.Errorf("the vertical parameter %.60q of %g cannot be translated", p.name(), value)
		}
	}
	frame := n.child("VDATUM", "VERT_DATUM", "VRF", "VERTICALDATUM", "ENSEMBLE", "DATUM")
	if frame == nil {
		return nil, errors.New("its vertical CRS has no datum")
	}
	system, err := readSystem(n, "vertical", direction)
	return &document{
		Type: verticalCRS, Name: nameOf(n), System: system,
		Datum: &datum{Type: "VerticalReferenceFrame", Name: frame.name(), ID: frame.id()},
	}, err
}

func readEngineering(n *node) (*document, error) {
	system, err := readSystem(n, cartesian, "east", "north")
	frame := cmp.Or(n.child("LOCAL_DATUM", "EDATUM", "ENGINEERINGDATUM"), n)
	return &document{Type: engineeringCRS, Name: nameOf(n), System: system, Datum: &datum{Name: frame.name()}}, err
}

func readCompound(name string, nodes []*node) (*document, error) {
	parts := make([]*document, len(nodes))
	for i, n := range nodes {
		var err error
		if parts[i], err = readCRS(n); err != nil {
			return nil, err
		}
	}
	d, err := compound(name, parts)
	if err != nil || !nodes[1].is("VERTCS") || nodes[1].child("DATUM") == nil {
		return d, err
	}
	// ESRI's way to say that heights are above the ellipsoid, which is a third axis to everyone else.
	flat, height := parts[0].unbound(), parts[1].unbound()
	if fold(flat.datum().Name) != fold(height.datum().Name) || height.axes()[0].Direction != "up" {
		return nil, fmt.Errorf("heights on the ellipsoid of %.60q cannot be joined to it", height.datum().Name)
	}
	flat.addHeight(height.axes()[0].Unit)
	return parts[0], nil
}

// compound leaves an empty name for identify to make from the parts' official names.
func compound(name string, parts []*document) (*document, error) {
	if len(parts) != 2 || len(parts[0].unbound().axes()) != 2 || parts[1].unbound().Type != verticalCRS {
		return nil, errors.New("a compound CRS must be a two-dimensional CRS followed by a vertical one")
	}
	return &document{Type: compoundCRS, Name: name, Components: parts}, nil
}

func readBound(n *node) (*document, error) {
	d := &document{Type: boundCRS}
	var ends [2]*document
	for i, keyword := range []string{"SOURCECRS", "TARGETCRS"} {
		end := n.child(keyword)
		if end == nil || len(end.children) != 1 || end.children[0].is("BOUNDCRS") {
			return nil, fmt.Errorf("BOUNDCRS needs one plain CRS as its %s", keyword)
		}
		var err error
		if ends[i], err = readCRS(end.children[0]); err != nil {
			return nil, err
		}
	}
	d.Source = ends[0].unbound()
	d.Target = identify(ends[1])
	var err error
	if d.Shift, err = readOperation(n.child("ABRIDGEDTRANSFORMATION"), metre(), arcSecond()); err != nil {
		return nil, err
	}
	// WKT abridges a scale difference to a ratio, where PROJJSON has parts per million.
	for i, p := range d.Shift.Parameters {
		if fold(p.Name) == "scaledifference" && p.Unit != nil && p.Unit.Factor == 1 {
			d.Shift.Parameters[i].Value.number = (p.Value.number - 1) * 1e6
			d.Shift.Parameters[i].Unit = partsPerMillion()
		}
	}
	return d, nil
}

func arcSecond() *unit       { return &unit{angular, "arc-second", radiansPerDegree / 3600} }
func partsPerMillion() *unit { return &unit{scaling, "parts per million", 1e-6} }

func withTOWGS84(d *document, n *node) (*document, error) {
	if n == nil {
		return d, nil
	}
	if len(n.values) != 3 && len(n.values) != 7 {
		return nil, fmt.Errorf("TOWGS84 has %d values, not 3 or 7", len(n.values))
	}
	shift := &operation{
		Name:   "Transformation to WGS 84",
		Method: named{"Position Vector transformation (geog2D domain)", epsg(9606)},
		Parameters: []parameter{
			{Name: "X-axis translation", Unit: metre(), ID: epsg(8605)},
			{Name: "Y-axis translation", Unit: metre(), ID: epsg(8606)},
			{Name: "Z-axis translation", Unit: metre(), ID: epsg(8607)},
			{Name: "X-axis rotation", Unit: arcSecond(), ID: epsg(8608)},
			{Name: "Y-axis rotation", Unit: arcSecond(), ID: epsg(8609)},
			{Name: "Z-axis rotation", Unit: arcSecond(), ID: epsg(8610)},
			{Name: "Scale difference", Unit: partsPerMillion(), ID: epsg(8611)},
		},
	}
	for i := range n.values {
		var err error
		if shift.Parameters[i].Value.number, err = n.number(i); err != nil {
			return nil, err
		}
	}
	return &document{Type: boundCRS, Source: d, Target: wgs84(), Shift: shift, fromWKT1: true}, nil
}
