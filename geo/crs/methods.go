package crs

import (
	"slices"
	"strings"
)

// A role is what a parameter does. Methods and dialects have many names for each.
type role string

const (
	latitude  role = "latitude"
	longitude role = "longitude"
	parallel1 role = "parallel1"
	parallel2 role = "parallel2"
	azimuth   role = "azimuth"
	skew      role = "skew"
	zoneWidth role = "zonewidth"
	scale     role = "scale"
	easting   role = "easting"
	northing  role = "northing"
	height    role = "height"
)

type parameterSpec struct {
	code int
	name string
	role role
}

var parameterSpecs = []parameterSpec{
	{1036, "Co-latitude of cone axis", azimuth},
	{1038, "Ellipsoid scaling factor", scale},
	{1039, "Projection plane origin height", height},
	{8801, "Latitude of natural origin", latitude},
	{8802, "Longitude of natural origin", longitude},
	{8805, "Scale factor at natural origin", scale},
	{8806, "False easting", easting},
	{8807, "False northing", northing},
	{8811, "Latitude of projection centre", latitude},
	{8812, "Longitude of projection centre", longitude},
	{8813, "Azimuth at projection centre", azimuth},
	{8814, "Angle from Rectified to Skew Grid", skew},
	{8815, "Scale factor at projection centre", scale},
	{8816, "Easting at projection centre", easting},
	{8817, "Northing at projection centre", northing},
	{8818, "Latitude of pseudo standard parallel", parallel1},
	{8819, "Scale factor on pseudo standard parallel", scale},
	{8821, "Latitude of false origin", latitude},
	{8822, "Longitude of false origin", longitude},
	{8823, "Latitude of 1st standard parallel", parallel1},
	{8824, "Latitude of 2nd standard parallel", parallel2},
	{8826, "Easting at false origin", easting},
	{8827, "Northing at false origin", northing},
	{8830, "Initial longitude", longitude},
	{8831, "Zone width", zoneWidth},
	{8832, "Latitude of standard parallel", parallel1},
	{8833, "Longitude of origin", longitude},
}

// roleOf knows a parameter by its code or any of its names. A strange one's role is its folded name.
func roleOf(p parameter) role {
	if spec := specOf(p.ID.epsg()); spec.code != 0 {
		return spec.role
	}
	name := fold(p.Name)
	switch name {
	case "latitudeoforigin", "latitudeofcenter", "centralparallel":
		return latitude
	case "centralmeridian", "longitudeofcenter":
		return longitude
	case "standardparallel1", "pseudostandardparallel1":
		return parallel1
	case "standardparallel2":
		return parallel2
	case "azimuthofinitialline":
		return azimuth
	case "rectifiedgridangle", "xyplanerotation":
		return skew
	case "scalefactor", "scalefactoroninitialline":
		return scale
	case "falseeasting":
		return easting
	case "falsenorthing":
		return northing
	}
	for _, spec := range parameterSpecs {
		if fold(spec.name) == name {
			return spec.role
		}
	}
	return role(name)
}

func specOf(code int) parameterSpec {
	if i := slices.IndexFunc(parameterSpecs, func(s parameterSpec) bool { return s.code == code }); i >= 0 {
		return parameterSpecs[i]
	}
	return parameterSpec{}
}

// unitFor picks the unit that suits a role, or nil for a strange one.
func unitFor(r role, length, angle *unit) *unit {
	switch r {
	case easting, northing, height, "semimajor", "semiminor",
		"xaxistranslation", "yaxistranslation", "zaxistranslation":
		return length
	case latitude, longitude, parallel1, parallel2, azimuth, skew, zoneWidth,
		"xaxisrotation", "yaxisrotation", "zaxisrotation":
		return angle
	case scale, "scaledifference":
		return unity()
	}
	return nil
}

// neutral is the value that a parameter has when it is left out.
func neutral(r role) float64 {
	if r == scale {
		return 1
	}
	return 0
}

// The EPSG codes of the methods that need more than a look-up.
const (
	pseudoMercator     = 1024
	krovakNorth        = 1041
	lambertMichigan    = 1051
	lambert1SP         = 9801
	lambert2SP         = 9802
	mercatorA          = 9804
	mercatorB          = 9805
	transverseMercator = 9807
	transverseSouth    = 9808
	polarA             = 9810
	hotineA            = 9812
	hotineB            = 9815
	krovak             = 9819
	lambertWest        = 9826
	bonneSouth         = 9828
	polarB             = 9829
	orthographic       = 9840
)

// A method is a projection that can be translated from WKT1.
type method struct {
	code       int // EPSG's, or 0 when only PROJ names it
	name       string
	aliases    string // folded WKT1 names, where they are not the name
	parameters []int
}

var (
	world   = []int{8802, 8806, 8807}
	natural = []int{8801, 8802, 8806, 8807}
	scaled  = []int{8801, 8802, 8805, 8806, 8807}
	secant  = []int{8823, 8802, 8806, 8807}
	conic   = []int{8821, 8822, 8823, 8824, 8826, 8827}
	oblique = []int{8811, 8833, 1036, 8818, 8819, 8806, 8807}
)

var methods = []method{
	{transverseMercator, "Transverse Mercator", "gausskruger transversemercatorcomplex", scaled},
	{transverseSouth, "Transverse Mercator (South Orientated)", "", scaled},
	{9824, "Transverse Mercator Zoned Grid System", "", []int{8801, 8830, 8831, 8805, 8806, 8807}},
	{lambert1SP, "Lambert Conic Conformal (1SP)", "lambertconformalconic1sp", scaled},
	{lambert2SP, "Lambert Conic Conformal (2SP)", "lambertconformalconic2sp lambertconformalconic", conic},
	{9803, "Lambert Conic Conformal (2SP Belgium)", "lambertconformalconic2spbelgium", conic},
	{lambertMichigan, "Lambert Conic Conformal (2SP Michigan)", "", []int{8821, 8822, 8823, 8824, 8826, 8827, 1038}},
	{lambertWest, "Lambert Conic Conformal (West Orientated)", "", scaled},
	{9817, "Lambert Conic Near-Conformal", "", scaled},
	{9822, "Albers Equal Area", "albers albersconicequalarea", conic},
	{1119, "Equidistant Conic", "", conic},
	{mercatorA, "Mercator (variant A)", "mercator1sp", scaled},
	{mercatorB, "Mercator (variant B)", "mercator2sp mercator", secant},
	{9841, "Mercator (1SP) (Spherical)", "", scaled},
	{pseudoMercator, "Popular Visualisation Pseudo Mercator", "mercatorauxiliarysphere", natural},
	{hotineA, "Hotine Oblique Mercator (variant A)",
		"hotineobliquemercator hotineobliquemercatorazimuthnaturalorigin rectifiedskeworthomorphicnaturalorigin",
		[]int{8811, 8812, 8813, 8814, 8815, 8806, 8807}},
	{hotineB, "Hotine Oblique Mercator (variant B)",
		"obliquemercator hotineobliquemercatorazimuthcenter rectifiedskeworthomorphiccenter",
		[]int{8811, 8812, 8813, 8814, 8815, 8816, 8817}},
	{9813, "Laborde Oblique Mercator", "", []int{8811, 8812, 8813, 8815, 8806, 8807}},
	{9809, "Oblique Stereographic", "doublestereographic", scaled},
	{polarA, "Polar Stereographic (variant A)", "polarstereographic", scaled},
	{polarB, "Polar Stereographic (variant B)", "stereographicnorthpole stereographicsouthpole",
		[]int{8832, 8833, 8806, 8807}},
	{9830, "Polar Stereographic (variant C)", "", []int{8832, 8833, 8826, 8827}},
	{0, "Stereographic", "", scaled},
	{krovak, "Krovak", "", oblique},
	{krovakNorth, "Krovak (North Orientated)", "", oblique},
	{9806, "Cassini-Soldner", "cassini", natural},
	{9818, "American Polyconic", "polyconic", natural},
	{9811, "New Zealand Map Grid", "", natural},
	{9816, "Tunisia Mining Grid", "tunisiamappinggrid", []int{8821, 8822, 8826, 8827}},
	{9820, "Lambert Azimuthal Equal Area", "", natural},
	{1125, "Azimuthal Equidistant", "", natural},
	{9835, "Lambert Cylindrical Equal Area", "cylindricalequalarea behrmann", secant},
	{1028, "Equidistant Cylindrical", "equirectangular equidistantcylindricalellipsoidal", secant},
	{1029, "Equidistant Cylindrical (Spherical)", "platecarree", secant},
	{9827, "Bonne", "", natural},
	{bonneSouth, "Bonne (South Orientated)", "", natural},
	{1052, "Colombia Urban", "igacplanocartesiano", []int{8801, 8802, 8806, 8807, 1039}},
	{orthographic, "Orthographic", "", natural},
	{0, "Orthographic (Spherical)", "", natural},
	{1130, "Local Orthographic", "local", []int{8811, 8812, 8813, 8815, 8816, 8817}},
	{0, "Gnomonic", "", natural},
	{0, "Loximuthal", "", natural},
	{1078, "Equal Earth", "", world},
	{0, "Aitoff", "", world},
	{0, "Compact Miller", "", world},
	{0, "Craster Parabolic", "", world},
	{0, "Eckert I", "", world},
	{0, "Eckert II", "", world},
	{0, "Eckert III", "", world},
	{0, "Eckert IV", "", world},
	{0, "Eckert V", "", world},
	{0, "Eckert VI", "", world},
	{0, "Flat Polar Quartic", "", world},
	{0, "Gall Stereographic", "", world},
	{0, "Miller Cylindrical", "", world},
	{0, "Mollweide", "", world},
	{0, "Natural Earth", "", world},
	{0, "Natural Earth II", "", world},
	{0, "Patterson", "", world},
	{0, "Quartic Authalic", "", world},
	{0, "Robinson", "", world},
	{0, "Sinusoidal", "", world},
	{0, "Times", "", world},
	{0, "Van Der Grinten", "vandergrinteni", world},
	{0, "Wagner IV", "", world},
	{0, "Wagner V", "", world},
	{0, "Wagner VII", "", world},
	{0, "Winkel I", "", secant},
	{0, "Winkel II", "", secant},
	{0, "Winkel Tripel", "", secant},
}

// methodNamed takes a folded name, and returns the zero method for a strange one.
func methodNamed(name string) method {
	for _, m := range methods {
		if fold(m.name) == name || slices.Contains(strings.Fields(m.aliases), name) {
			return m
		}
	}
	return method{}
}

func methodWithCode(code int) method {
	return methods[slices.IndexFunc(methods, func(m method) bool { return m.code == code })]
}

// familyOf gives one code to methods that share a name in WKT1 and differ only in their axes or off the sphere,
// or that projectionOf rewrites as one another.
func familyOf(code int) int {
	switch code {
	case 1027:
		return 9820
	case 9834:
		return 9835
	case 9832:
		return 1125
	case 1029, 9823, 9842:
		return 1028
	case krovakNorth:
		return krovak
	case mercatorB, 9841:
		return mercatorA
	}
	return code
}
