package locate

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/geoparq/geoparq/internal/charsets"
)

// asText decodes a head that has a byte order mark, and leaves any other as it is.
func asText(head []byte) []byte {
	decoded, _, err := charsets.Decode(bytes.NewReader(head), "")
	if err != nil {
		return head
	}
	text, _ := io.ReadAll(decoded) // a character that the head cuts short does not matter
	return text
}

var (
	dxfStart = regexp.MustCompile(`^(\s*999\r?\n.*\n)*\s*0\r?\nSECTION\s|^AutoCAD Binary DXF`)
	mifStart = regexp.MustCompile(`(?i)^\s*version +\d+\s+(charset|delimiter|coordsys|columns) `)
	tabStart = regexp.MustCompile(`(?i)^\s*!table\s+!version `)
	// xmlRoot skips a declaration, comments and a doctype, and captures the first element's name without its prefix.
	xmlRoot = regexp.MustCompile(`(?s)^(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*<(?:[\w.-]+:)?([\w.-]+)[\s/>]`)
)

func hasRoot(name string) func(head []byte) bool {
	return func(head []byte) bool {
		match := xmlRoot.FindSubmatch(head)
		return match != nil && string(match[1]) == name
	}
}

func isGML(head []byte) bool {
	return bytes.Contains(head, []byte("opengis.net/gml")) && xmlRoot.Match(head) && !hasRoot("schema")(head)
}

func isOpenStreetMap(head []byte) bool {
	const lengthSize = 4
	isBinary := bytes.HasPrefix(head[min(len(head), lengthSize):], []byte("\x0a\x09OSMHeader"))
	return isBinary || hasRoot("osm")(head)
}

func isCompoundFile(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
}

// isOpenDocumentSheet looks at the first member of the zip, which is stored without compression for that purpose.
func isOpenDocumentSheet(head []byte) bool {
	const nameOffset = 30
	return bytes.HasPrefix(head[min(len(head), nameOffset):],
		[]byte("mimetypeapplication/vnd.oasis.opendocument.spreadsheet"))
}

// isOtherSQLite spots a database with neither the application id of a GeoPackage nor its tables.
func isOtherSQLite(head []byte) bool {
	const idOffset = 68
	return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) &&
		!bytes.HasPrefix(head[min(len(head), idOffset):], []byte("GP")) &&
		!bytes.Contains(head, []byte("gpkg_"))
}

// jsonOutline is what a head shows of the object with which it starts: the members of that, and as
// "features/0/NAME" those of its first feature. Each has its value if that is a string.
type jsonOutline map[string]string

func outlineJSON(head []byte) jsonOutline {
	const firstFeature = "features/0/"
	outline := jsonOutline{}
	tokens := jsontext.NewDecoder(bytes.NewReader(head), jsontext.AllowInvalidUTF8(true))
	if tokens.PeekKind() != '{' {
		return outline
	}
	for {
		token, err := tokens.ReadToken()
		if err != nil || tokens.StackDepth() == 0 {
			return outline
		}
		if token.Kind() != '"' || tokens.StackDepth() > 3 {
			continue
		}
		place := strings.TrimPrefix(string(tokens.StackPointer()), "/")
		if strings.Contains(strings.TrimPrefix(place, firstFeature), "/") {
			continue
		}
		if outline.has(place) {
			outline[place] = token.String()
		} else {
			outline[place] = ""
		}
	}
}

func (o jsonOutline) has(member string) bool {
	_, found := o[member]
	return found
}

func isTopoJSON(head []byte) bool {
	outline := outlineJSON(head)
	if outline.has("type") {
		return outline["type"] == "Topology"
	}
	return outline.has("arcs") && !outline.has("features")
}

func isEsriJSON(head []byte) bool {
	outline := outlineJSON(head)
	if outline.has("type") || outline.has("features/0/type") || outline.has("features/0/properties") {
		return false
	}
	return outline.has("features/0/attributes") || outline.has("fieldAliases") ||
		strings.HasPrefix(outline["geometryType"], "esriGeometry")
}
