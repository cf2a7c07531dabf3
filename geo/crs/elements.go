package crs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

var unitWords = []string{"UNIT", "LENGTHUNIT", "ANGLEUNIT", "SCALEUNIT"}

// readUnit reads a unit whose kind, unless its keyword says, is the one given.
func readUnit(n *node, kind string) (*unit, error) {
	factor, err := n.number(1)
	if err != nil {
		return nil, err
	}
	if factor < 1e-12 || factor > 1e12 {
		return nil, fmt.Errorf("the unit %.60q has a size of %g", n.name(), factor)
	}
	kinds := map[string]string{"LENGTHUNIT": linear, "ANGLEUNIT": angular, "SCALEUNIT": scaling}
	u := &unit{cmp.Or(kinds[n.keyword], kind, "Unit"), n.name(), factor}
	switch {
	case u.isDegree():
		return degree(), nil
	case u.Type == linear && factor == 1:
		return metre(), nil
	case u.Type == linear && near(factor/(1200.0/3937), 1, unitTolerance):
		u.Name = "US survey foot"
	}
	return u, nil
}

// unitOf reads the unit inside a node. Without one it returns the fallback, whose kind it shares.
func unitOf(n *node, fallback *unit) (*unit, error) {
	stated := n.child(unitWords...)
	switch {
	case stated == nil:
		return fallback, nil
	case fallback == nil:
		return readUnit(stated, "")
	}
	return readUnit(stated, fallback.Type)
}

// readDatum reads the datum and prime meridian of a geodetic CRS whose axes are in the given unit.
func readDatum(crs *node, axisUnit *unit) (*datum, error) {
	n := crs.child("DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE")
	figure := n.child("SPHEROID", "ELLIPSOID")
	if figure == nil {
		return nil, errors.New("it has no datum with an ellipsoid")
	}
	d := &datum{Type: "GeodeticReferenceFrame", Name: n.name(), ID: n.id()}
	// GDAL 2 dropped the sign from the datum CH1903+, but not from its CRS.
	if fold(d.Name) == "ch1903" && strings.HasSuffix(crs.name(), "CH1903+") {
		d.Name += "+"
	}
	var errEllipsoid, errMeridian, errEpoch error
	d.Ellipsoid, errEllipsoid = readEllipsoid(figure)
	d.Meridian, errMeridian = readMeridian(crs, axisUnit)
	if epoch := crs.child("DYNAMIC").child("FRAMEEPOCH"); epoch != nil {
		d.Epoch, errEpoch = epoch.number(0)
		if d.Epoch != 0 {
			d.Type = "DynamicGeodeticReferenceFrame"
		}
	}
	if grids := n.child("EXTENSION"); grids != nil && len(new(reader).datumsNamed(fold(d.Name))) == 0 {
		return nil, fmt.Errorf("its datum is defined by the extension %.60q, which cannot be translated",
			grids.value(1))
	}
	return d, cmp.Or(errEllipsoid, errMeridian, errEpoch)
}

func readEllipsoid(n *node) (*ellipsoid, error) {
	major, errMajor := n.number(1)
	inverseFlattening, errFlattening := n.number(2)
	u, errUnit := unitOf(n, metre())
	if err := cmp.Or(errMajor, errFlattening, errUnit); err != nil {
		return nil, err
	}
	size := measure{major, u}
	switch {
	case major <= 0 || inverseFlattening != 0 && inverseFlattening <= 1:
		return nil, fmt.Errorf("no ellipsoid has an axis of %g and an inverse flattening of %g",
			major, inverseFlattening)
	case inverseFlattening == 0:
		return &ellipsoid{Name: n.name(), Radius: size}, nil
	default:
		return &ellipsoid{Name: n.name(), SemiMajor: size, InverseFlattening: inverseFlattening}, nil
	}
}

// readMeridian returns nil for Greenwich.
func readMeridian(crs *node, axisUnit *unit) (*meridian, error) {
	const parisInGrads = 2.5969213
	n := crs.child("PRIMEM", "PRIMEMERIDIAN")
	if n == nil {
		return nil, nil
	}
	longitude, err := n.number(1)
	if err != nil || longitude == 0 {
		return nil, err
	}
	// The WKT1 standard has it in the unit of the axes, but GDAL and ESRI write degrees.
	if axisUnit.Type != angular || crs.is("GEOGCS") && !near(longitude, parisInGrads, 1e-6) {
		axisUnit = degree()
	}
	u, err := unitOf(n, axisUnit)
	return &meridian{nameOf(n), measure{longitude, u}}, err
}

// readSystem reads the axes of a CRS. They have the given directions when the text has no AXIS.
func readSystem(n *node, subtype string, directions ...string) (*system, error) {
	if stated := n.child("CS"); stated != nil && !strings.EqualFold(stated.name(), subtype) {
		return nil, fmt.Errorf("its axes are %.30q where %s ones are expected", stated.name(), subtype)
	}
	fallback := metre()
	if subtype == ellipsoidal {
		fallback = degree()
	}
	shared, err := unitOf(n, fallback)
	if err != nil {
		return nil, err
	}
	// Metres or feet is not a thing to guess.
	if n.is("PROJCS", "VERTCS", "VERT_CS") && n.child("UNIT") == nil {
		return nil, errors.New("it has no UNIT")
	}
	s := &system{Subtype: subtype}
	stated := n.all("AXIS")
	if len(stated) == 0 || n.is("GEOCCS") { // WKT1 has no words for geocentric directions
		for _, direction := range directions {
			s.Axes = append(s.Axes, newAxis(subtype, direction, shared))
		}
		return s, nil
	}
	if len(stated) != len(directions) && (len(stated) != 3 || len(directions) != 2) {
		return nil, fmt.Errorf("it has %d axes", len(stated))
	}
	for i, a := range stated {
		if i == 2 && subtype == ellipsoidal {
			shared = metre()
		}
		read, err := readAxis(a, subtype, shared)
		if err != nil {
			return nil, err
		}
		s.Axes = append(s.Axes, read)
	}
	if len(s.Axes) > 1 && aroundPole(s.Axes) && s.Axes[0].Meridian == nil {
		s.Axes[0] = newAxis(subtype, "east", s.Axes[0].Unit)
		s.Axes[1] = newAxis(subtype, "north", s.Axes[1].Unit)
	}
	return s, nil
}

func readAxis(n *node, subtype string, shared *unit) (axis, error) {
	directions := []string{
		"east", "north", "west", "south", "up", "down", "northEast", "northWest", "southEast", "southWest",
		"geocentricX", "geocentricY", "geocentricZ",
	}
	i := slices.IndexFunc(directions, func(d string) bool { return fold(d) == fold(n.value(1)) })
	if i < 0 {
		return axis{}, fmt.Errorf("the axis %.60q points %.30q, which cannot be translated", n.name(), n.value(1))
	}
	u, err := unitOf(n, shared)
	a := newAxis(subtype, directions[i], u)
	if along := n.child("MERIDIAN"); along != nil && err == nil {
		longitude, errLongitude := along.number(0)
		u, errUnit := unitOf(along, degree())
		err = cmp.Or(errLongitude, errUnit)
		a.Meridian = &meridian{Longitude: measure{longitude, u}}
		// Around a pole, only its name says which axis this is.
		a.Name, a.Abbreviation = "Easting", "E"
		if name := strings.ToLower(n.name()); strings.Contains(name, "northing") || strings.Contains(name, "(n)") {
			a.Name, a.Abbreviation = "Northing", "N"
		}
	}
	return a, err
}

func newAxis(subtype, direction string, u *unit) axis {
	a := axis{Name: direction, Direction: direction, Unit: u}
	switch direction {
	case "east", "west", "north", "south":
		a.Abbreviation = strings.ToUpper(direction[:1])
		a.Name = a.Abbreviation + direction[1:] + "ing"
		if subtype == ellipsoidal && (direction == "east" || direction == "west") {
			a.Name, a.Abbreviation = "Geodetic longitude", "Lon"
		} else if subtype == ellipsoidal {
			a.Name, a.Abbreviation = "Geodetic latitude", "Lat"
		}
	case "up":
		a.Name, a.Abbreviation = "Ellipsoidal height", "h"
		if subtype == "vertical" {
			a.Name, a.Abbreviation = "Gravity-related height", "H"
		}
	case "down":
		a.Name, a.Abbreviation = "Depth", "D"
	}
	return a
}

// readOperation reads a WKT2 conversion or transformation, which PROJJSON mirrors whatever its method.
// Parameters that state no unit are in the ones given.
func readOperation(n *node, length, angle *unit) (*operation, error) {
	method := n.child("METHOD", "PROJECTION")
	if method == nil {
		return nil, errors.New("it names no method for its conversion")
	}
	op := &operation{Name: n.name(), Method: named{method.name(), method.id()}}
	for _, p := range n.all("PARAMETER", "PARAMETERFILE") {
		read := parameter{Name: p.name(), ID: p.id()}
		if p.is("PARAMETERFILE") {
			read.Value.file = p.value(1)
			op.Parameters = append(op.Parameters, read)
			continue
		}
		var errValue, errUnit error
		read.Value.number, errValue = p.number(1)
		read.Unit, errUnit = unitOf(p, unitFor(roleOf(read), length, angle))
		if err := cmp.Or(errValue, errUnit); err != nil {
			return nil, err
		}
		if read.Unit == nil || math.IsInf(read.Unit.standard(read.Value.number), 0) {
			return nil, fmt.Errorf("the parameter %.60q has no usable unit", p.name())
		}
		op.Parameters = append(op.Parameters, read)
	}
	return op, nil
}
