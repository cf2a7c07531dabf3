package geopackage

import (
	"encoding/json"
	"math"
	"math/bits"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// SQLite lets any column hold any value. So a declared type stands for a set of types,
// its own and the wider ones, and the column gets the narrowest that every value fits.
const (
	texts      geo.Types = 1 << geo.Text
	documents            = 1<<geo.JSON | texts
	numbers              = 1<<geo.Float64 | texts
	floats               = 1<<geo.Float32 | numbers
	int64s               = 1<<geo.Int64 | numbers
	int32s               = 1<<geo.Int32 | int64s
	int16s               = 1<<geo.Int16 | int32s
	booleans             = 1<<geo.Bool | int64s
	timestamps           = 1<<geo.Timestamp | 1<<geo.TimestampUTC | texts
	dates                = 1<<geo.Date | timestamps
	undeclared           = blobs | int64s

	// These do not widen. Doubles would have to wait as text, which is slow, for the sake of a rare fault.
	doubles    geo.Types = 1 << geo.Float64
	blobs      geo.Types = 1 << geo.Binary
	geometries geo.Types = 1 << geo.WKB
)

// allowedTypes knows the types of the GeoPackage standard, and guesses at others from their names.
func allowedTypes(declared string) geo.Types {
	name, _, _ := strings.Cut(strings.ToUpper(declared), "(")
	switch name = strings.TrimSpace(name); {
	case name == "BOOLEAN":
		return booleans
	case name == "TINYINT" || name == "SMALLINT":
		return int16s
	case name == "MEDIUMINT":
		return int32s
	case name == "FLOAT":
		return floats
	case name == "DOUBLE" || name == "REAL":
		return doubles
	case name == "DATE":
		return dates
	case name == "DATETIME" || name == "TIMESTAMP":
		return timestamps
	case name == "BLOB":
		return blobs
	case strings.Contains(name, "CHAR") || strings.Contains(name, "CLOB") || strings.Contains(name, "TEXT"):
		return texts
	case strings.Contains(name, "REAL") || strings.Contains(name, "FLOAT") || strings.Contains(name, "DOUBLE"):
		return numbers
	case strings.HasPrefix(name, "INT") || name == "BIGINT":
		return int64s
	}
	return undeclared
}

type column struct {
	name, stored string
	allowed      geo.Types
}

// widens reports whether the column's values wait as text for its type to be settled.
func (c *column) widens() bool { return bits.OnesCount64(uint64(c.allowed)) > 1 }

// declare describes the column as it is if it has no values.
func (c *column) declare() geo.Column {
	switch {
	case !c.widens():
		return geo.Column{Name: c.name, Type: c.allowed.Narrowest()}
	case c.allowed == undeclared:
		return geo.Column{Name: c.name, Type: geo.Text, Fits: geo.AnyType}
	case c.allowed == timestamps: // the standard's are in UTC
		return geo.Column{Name: c.name, Type: geo.TimestampUTC, Fits: timestamps, Typing: geo.Inferred}
	case c.allowed == dates:
		return geo.Column{Name: c.name, Type: geo.Date, Fits: dates, Typing: geo.Inferred}
	}
	return geo.Column{Name: c.name, Type: c.allowed.Narrowest(), Fits: c.allowed}
}

func integerFits(v int64) geo.Types {
	fits := texts | blobs | 1<<geo.Int64
	if v == 0 || v == 1 {
		fits |= 1 << geo.Bool
	}
	if v == int64(int16(v)) {
		fits |= 1 << geo.Int16
	}
	if v == int64(int32(v)) {
		fits |= 1 << geo.Int32
	}
	if -1<<53 <= v && v <= 1<<53 {
		fits |= realFits(float64(v))
	}
	return fits
}

func realFits(v float64) geo.Types {
	if math.Float64bits(float64(float32(v))) == math.Float64bits(v) {
		return floats | blobs
	}
	return numbers | blobs
}

// textFits never finds a number: SQLite has already made one of any text that it could.
func textFits(text []byte, allowed geo.Types) geo.Types {
	fits := texts | blobs
	switch allowed {
	case documents:
		if json.Valid(text) {
			fits |= documents
		}
	case booleans:
		if kind, _ := celltext.Classify(text); kind == celltext.Boolean {
			fits |= 1 << geo.Bool
		}
	}
	return fits
}
