package annotations

import (
	"encoding/json"
	"fmt"
	"strings"
)

// GeoArrow is what an Arrow schema says of a column that has one of GeoArrow's extension types.
type GeoArrow struct {
	// Encoding is the extension's name after "geoarrow.", such as "wkb" or "polygon".
	Encoding string
	// Interleaved names the ordinates of a vertex that is a list of them, such as "xyz". It is otherwise empty.
	Interleaved string
	// CRS is a PROJJSON object, a string in any other form, or nil if the CRS is unknown.
	CRS   json.RawMessage
	Edges string
	// Fault is set if the extension's metadata cannot be read.
	Fault error
}

// GeoArrowOf returns the GeoArrow type in a column's annotations, if there is one.
func GeoArrowOf(annotations map[string]string) (g GeoArrow, ok bool) {
	f, _ := annotatedField(annotations)
	name, _ := lookup(f.metadata, extensionName)
	if g.Encoding, ok = strings.CutPrefix(name, "geoarrow."); !ok {
		return GeoArrow{}, false
	}
	g.Interleaved = interleavedOrdinates(f)
	text, _ := lookup(f.metadata, extensionMetadata)
	if text == "" {
		return g, true
	}
	// crs_type is not needed: each form shows what it is, and a bare SRID is taken as Parquet's srid:N is.
	var metadata struct {
		CRS   json.RawMessage `json:"crs"`
		Edges string          `json:"edges"`
	}
	if err := json.Unmarshal([]byte(text), &metadata); err != nil {
		g.Fault = fmt.Errorf("its GeoArrow metadata cannot be read: %w", err)
		return g, true
	}
	g.Edges = metadata.Edges
	switch string(metadata.CRS) {
	case "null", `""`, "{}", "0", `"0"`:
	default:
		g.CRS = metadata.CRS
	}
	return g, true
}

func interleavedOrdinates(f field) string {
	for len(f.children) == 1 && len(f.children[0].children) > 0 {
		f = f.children[0]
	}
	if f.kind != kindFixedList || len(f.children) != 1 {
		return ""
	}
	count := f.params[0]
	if count == 3 && f.children[0].name == "xym" {
		return "xym"
	}
	return map[int32]string{2: "xy", 3: "xyz", 4: "xyzm"}[count]
}
