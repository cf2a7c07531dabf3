package crs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

const (
	maxText = 1 << 20
	// ArcGIS writes this in place of a CRS that it does not know.
	esriUnknown = "{B286C06B-0879-11D2-AACA-00C04FA33C20}"
)

// Parse reads a CRS in any of these forms:
//
//   - a code: "EPSG:27700", "27700", "ESRI:102003", "OGC:CRS84", "EPSG:27700+5701", an OGC URN or URL
//   - WKT1 in the ESRI or OGC dialect, or WKT2
//   - PROJJSON, which is kept as given
//
// Empty text, "none", "undefined" and a local CRS named as undefined give the unknown CRS.
// A TOWGS84 clause is kept only when the CRS has no code. Text over 1 MiB is refused.
func Parse(text string) (CRS, error) {
	if last := lastParsed.Load(); last != nil && last.text == text {
		return last.CRS, nil
	}
	c, err := parse(text)
	if err == nil {
		lastParsed.Store(&parsed{text, c})
	}
	return c, err
}

// lastParsed spares the files of a folder, which nearly always have one CRS, a search of the table each.
var lastParsed atomic.Pointer[parsed]

type parsed struct {
	text string
	CRS
}

func parse(text string) (CRS, error) {
	if len(text) > maxText {
		return CRS{}, fmt.Errorf("the CRS text has %d bytes, and the limit is %d", len(text), maxText)
	}
	text = strings.ToValidUTF8(strings.Trim(text, "\ufeff\x00\x1a \t\r\n"), "\ufffd")
	switch {
	case text == "" || text == esriUnknown || strings.EqualFold(text, "none") || strings.EqualFold(text, "undefined"):
		return CRS{}, nil
	case text[0] == '{':
		return fromPROJJSON(text)
	case strings.ContainsAny(text, "[("):
		return fromWKT(text)
	}
	return finish(readCode(text))
}

// FromCode returns the CRS with an EPSG or ESRI code. As in PostGIS and GeoPackage, ESRI's
// codes and 900913 are also found under EPSG, whose own codes never clash with them.
func FromCode(authority string, code int) (CRS, error) {
	return finish(lookUp(authority, strconv.Itoa(code)))
}

func finish(d *document, err error) (CRS, error) {
	if err != nil {
		return CRS{}, err
	}
	text := d.text
	if text == "" {
		encoded, err := json.Marshal(d)
		if err != nil {
			return CRS{}, fmt.Errorf("the CRS cannot be written as PROJJSON: %w", err)
		}
		text = string(encoded)
	}
	return newCRS(d, withSchema(text)), nil
}

func fromWKT(text string) (CRS, error) {
	nodes, err := parseWKT(text)
	if err != nil {
		return CRS{}, err
	}
	if len(nodes) == 1 && nodes[0].is(engineeringWords...) && namesNothing(nodes[0].name()) {
		return CRS{}, nil
	}
	d, err := translate(nodes)
	if err != nil {
		return CRS{}, fmt.Errorf("the CRS %.80q: %w", nodes[0].name(), err)
	}
	return finish(identify(d), nil)
}

func namesNothing(name string) bool {
	name = fold(name)
	return name == "" || strings.Contains(name, "undefined") || strings.Contains(name, "unknown")
}

func fromPROJJSON(text string) (CRS, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return CRS{}, fmt.Errorf("the CRS is not valid JSON: %w", err)
	}
	d, err := decode(compact.String())
	switch {
	case err != nil:
		return CRS{}, fmt.Errorf("the CRS is not valid PROJJSON: %w", err)
	case d.Type == engineeringCRS && namesNothing(d.Name):
		return CRS{}, nil
	case strings.HasSuffix(d.Type, "CRS") && d.horizontal().System != nil:
		return newCRS(d, d.text), nil
	case d.id() != nil && d.Conversion == nil:
		// Some writers give an id and little else.
		return finish(lookUp(d.id().Authority, string(d.id().Code)))
	}
	return CRS{}, errors.New("the JSON is not a PROJJSON CRS: it has neither a definition nor an id")
}

func readCode(text string) (*document, error) {
	references := splitReferences(strings.ToUpper(text))
	if len(references) == 0 || len(references) > 2 {
		return nil, notACRS(text)
	}
	authority := "EPSG"
	var parts []*document
	for _, reference := range references {
		// A version may stand between the authority and the code.
		fields := strings.Split(strings.ReplaceAll(reference, "/", ":"), ":")
		if len(fields) > 1 {
			authority = strings.TrimSpace(fields[0])
		}
		code := strings.TrimSpace(fields[len(fields)-1])
		_, err := strconv.Atoi(code)
		isCode := err == nil || strings.HasPrefix(code, "CRS")
		if len(fields) > 3 || !isCode {
			return nil, notACRS(text)
		}
		part, err := lookUp(authority, code)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	d, err := compound("", parts)
	if err != nil {
		return nil, fmt.Errorf("the CRS %.80q: %w", text, err)
	}
	return identify(d), nil
}

// splitReferences strips the wrapping of a URN or URL, and separates the parts of a compound.
func splitReferences(text string) []string {
	if rest, ok := strings.CutPrefix(text, "URN:OGC:DEF:CRS,CRS:"); ok {
		return strings.Split(rest, ",CRS:")
	}
	for _, prefix := range []string{
		"URN:OGC:DEF:CRS:", "URN:X-OGC:DEF:CRS:", "HTTP://WWW.OPENGIS.NET/DEF/CRS/", "HTTPS://WWW.OPENGIS.NET/DEF/CRS/",
	} {
		text = strings.TrimPrefix(text, prefix)
	}
	return strings.Split(text, "+")
}

func notACRS(text string) error {
	return fmt.Errorf("%.60q is not a CRS code (such as EPSG:4326), WKT or PROJJSON", text)
}

func lookUp(authority, code string) (*document, error) {
	authority = strings.ToUpper(authority)
	switch authority + ":" + strings.ToUpper(code) {
	case "OGC:CRS84", "EPSG:CRS84", "CRS:84":
		return decode(crs84)
	case "OGC:CRS84H":
		return lookUp("EPSG", "4979")
	case "OGC:CRS83":
		return lookUp("EPSG", "4269")
	case "OGC:CRS27":
		return lookUp("EPSG", "4267")
	case "EPSG:900913":
		return lookUp("EPSG", "3857")
	}
	if !slices.Contains([]string{"EPSG", "ESRI"}, authority) {
		return nil, fmt.Errorf("the CRS %.60q is not known: only EPSG and ESRI codes and OGC:CRS84 are",
			authority+":"+code)
	}
	if number, err := strconv.Atoi(code); err == nil {
		if r, ok := findRecord(authority, number); ok {
			d, _ := new(reader).entry(r)
			return d, nil
		}
	}
	return nil, fmt.Errorf("there is no CRS with the code %.60q", authority+":"+code)
}
