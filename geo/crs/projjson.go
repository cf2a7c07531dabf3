package crs

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

const (
	geographicCRS  = "GeographicCRS"
	projectedCRS   = "ProjectedCRS"
	verticalCRS    = "VerticalCRS"
	compoundCRS    = "CompoundCRS"
	geodeticCRS    = "GeodeticCRS"
	engineeringCRS = "EngineeringCRS"
	boundCRS       = "BoundCRS"

	ellipsoidal = "ellipsoidal"
	cartesian   = "Cartesian"

	linear  = "LinearUnit"
	angular = "AngularUnit"
	scaling = "ScaleUnit"
)

// A document is a CRS in the shape of PROJJSON, less what has no bearing on coordinates.
type document struct {
	Type       string      `json:"type,omitempty"`
	Name       string      `json:"name,omitempty"`
	Base       *document   `json:"base_crs,omitempty"`
	Datum      *datum      `json:"datum,omitempty"`
	Ensemble   *datum      `json:"datum_ensemble,omitempty"`
	Conversion *operation  `json:"conversion,omitempty"`
	System     *system     `json:"coordinate_system,omitempty"`
	Components []*document `json:"components,omitempty"`
	Source     *document   `json:"source_crs,omitempty"`
	Target     *document   `json:"target_crs,omitempty"`
	Shift      *operation  `json:"transformation,omitempty"`
	ID         *id         `json:"id,omitempty"`
	IDs        []id        `json:"ids,omitempty"`

	text        string // the PROJJSON that this was decoded from, if it was
	fromWKT1    bool
	axesAssumed bool // nothing in the text says where the axes point
}

// A datum is a reference frame or an ensemble of them.
type datum struct {
	Type      string     `json:"type,omitempty"`
	Name      string     `json:"name"`
	Epoch     float64    `json:"frame_reference_epoch,omitempty"`
	Members   []named    `json:"members,omitempty"`
	Ellipsoid *ellipsoid `json:"ellipsoid,omitempty"`
	Meridian  *meridian  `json:"prime_meridian,omitempty"`
	Accuracy  string     `json:"accuracy,omitempty"`
	ID        *id        `json:"id,omitempty"`
}

type ellipsoid struct {
	Name              string  `json:"name"`
	Radius            measure `json:"radius,omitzero"`
	SemiMajor         measure `json:"semi_major_axis,omitzero"`
	SemiMinor         measure `json:"semi_minor_axis,omitzero"`
	InverseFlattening float64 `json:"inverse_flattening,omitempty"`
}

type meridian struct {
	Name      string  `json:"name,omitempty"`
	Longitude measure `json:"longitude"`
}

type system struct {
	Subtype string `json:"subtype"`
	Axes    []axis `json:"axis"`
}

type axis struct {
	Name         string    `json:"name"`
	Abbreviation string    `json:"abbreviation"`
	Direction    string    `json:"direction"`
	Meridian     *meridian `json:"meridian,omitempty"`
	Unit         *unit     `json:"unit,omitempty"`
}

// An operation is a map projection or a datum shift.
type operation struct {
	Name       string      `json:"name"`
	Method     named       `json:"method"`
	Parameters []parameter `json:"parameters,omitempty"`
}

type parameter struct {
	Name  string `json:"name"`
	Value scalar `json:"value"`
	Unit  *unit  `json:"unit,omitempty"`
	ID    *id    `json:"id,omitempty"`
}

type named struct {
	Name string `json:"name"`
	ID   *id    `json:"id,omitempty"`
}

type id struct {
	Authority string `json:"authority"`
	Code      code   `json:"code"`
}

func decode(text string) (*document, error) {
	d := &document{text: text}
	return d, json.Unmarshal([]byte(text), d)
}

func (d *document) id() *id {
	if d.ID == nil && len(d.IDs) > 0 {
		return &d.IDs[0]
	}
	return d.ID
}

func (d *document) unbound() *document {
	if d.Source != nil {
		return d.Source
	}
	return d
}

// horizontal returns the part of a bound or compound CRS that gives x and y.
func (d *document) horizontal() *document {
	d = d.unbound()
	if len(d.Components) > 0 && d.Components[0] != nil {
		return d.Components[0].unbound()
	}
	return d
}

// geodetic returns the part that holds the horizontal datum, or the only datum.
func (d *document) geodetic() *document { return cmp.Or(d.horizontal().Base, d.horizontal()) }

func (d *document) datum() *datum { return cmp.Or(d.geodetic().Datum, d.geodetic().Ensemble, &datum{}) }

func (d *document) axes() []axis {
	if d.System == nil {
		return nil
	}
	return d.System.Axes
}

// semiAxes are in metres, and zero for a datum with no ellipsoid.
func (d *datum) semiAxes() (major, minor float64) {
	e := d.Ellipsoid
	if e == nil {
		return 0, 0
	}
	major = cmp.Or(e.SemiMajor, e.Radius).standard()
	if e.InverseFlattening != 0 {
		return major, major * (1 - 1/e.InverseFlattening)
	}
	return major, cmp.Or(e.SemiMinor.standard(), major)
}

func (d *datum) primeMeridian() float64 {
	if d.Meridian == nil {
		return 0
	}
	return d.Meridian.Longitude.standard()
}

func epsg(number int) *id {
	if number == 0 {
		return nil
	}
	return &id{"EPSG", code(strconv.Itoa(number))}
}

// epsg returns the EPSG code, or 0.
func (i *id) epsg() int {
	if i == nil || i.Authority != "EPSG" {
		return 0
	}
	number, _ := strconv.Atoi(string(i.Code))
	return number
}

// A code is a JSON integer or string.
type code string

func (c code) MarshalJSON() ([]byte, error) {
	if number, err := strconv.Atoi(string(c)); err == nil {
		return json.Marshal(number)
	}
	return json.Marshal(string(c))
}

func (c *code) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(c))
	}
	return json.Unmarshal(text, (*json.Number)(c))
}

// A scalar is a number, or the name of a grid file.
type scalar struct {
	number float64
	file   string
}

func (s scalar) MarshalJSON() ([]byte, error) {
	if s.file != "" {
		return json.Marshal(s.file)
	}
	return json.Marshal(s.number)
}

func (s *scalar) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &s.file)
	}
	return json.Unmarshal(text, &s.number)
}

// A measure is a bare number of metres or degrees, or a number with its unit.
type measure struct {
	Value float64 `json:"value"`
	Unit  *unit   `json:"unit"`
}

func (m measure) standard() float64 { return m.Unit.standard(m.Value) }

func (m measure) MarshalJSON() ([]byte, error) { return json.Marshal(m.standard()) }

func (m *measure) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, &m.Value)
	}
	type fields measure
	return json.Unmarshal(text, (*fields)(m))
}

// A unit's factor gives metres, radians or a plain ratio.
type unit struct {
	Type   string  `json:"type"`
	Name   string  `json:"name"`
	Factor float64 `json:"conversion_factor"`
}

const radiansPerDegree = math.Pi / 180

func metre() *unit  { return &unit{linear, "metre", 1} }
func degree() *unit { return &unit{angular, "degree", radiansPerDegree} }
func unity() *unit  { return &unit{scaling, "unity", 1} }

// plainUnits are those that PROJJSON writes as a name alone.
func plainUnits() []unit { return []unit{*metre(), *degree(), *unity()} }

// isDegree allows for factors as short as 0.0174533.
func (u *unit) isDegree() bool { return u.Type == angular && near(u.Factor/radiansPerDegree, 1, 1e-6) }

// standard converts a value to metres, degrees or a plain ratio.
func (u *unit) standard(value float64) float64 {
	switch {
	case u == nil || u.isDegree():
		return value
	case u.Type == angular:
		return value * u.Factor / radiansPerDegree
	}
	return value * u.Factor
}

func (u unit) MarshalJSON() ([]byte, error) {
	if slices.Contains(plainUnits(), u) {
		return json.Marshal(u.Name)
	}
	type fields unit
	return json.Marshal(fields(u))
}

func (u *unit) UnmarshalJSON(text []byte) error {
	for _, plain := range plainUnits() {
		if string(text) == `"`+plain.Name+`"` {
			*u = plain
			return nil
		}
	}
	type fields unit
	return json.Unmarshal(text, (*fields)(u))
}
