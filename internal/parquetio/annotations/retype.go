package annotations

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// IsFromArrow reports whether an Arrow schema describes a column.
func IsFromArrow(c geo.Column) bool { return c.Annotations[arrowKey] != "" }

// Retype returns the annotations of a column, some of whose leaves have got other types.
// What is said of its other leaves stays, such as the unit of a duration, and so does its place in pandas' index.
func Retype(was, now geo.Column) map[string]string {
	retyped := map[string]string{}
	if f, ok := retypeArrow(was, now); ok {
		retyped[arrowKey] = string(encodeSchema([]field{f}, nil))
	}
	if old := parseObject(was.Annotations[pandasKey]); old != nil {
		entry := pandasEntry(now)
		entry["name"], entry["field_name"] = old["name"], old["field_name"]
		retyped[pandasKey] = string(marshal(entry))
	}
	if entry := parseObject(was.Annotations[sparkKey]); entry != nil {
		if entry["type"] = sparkType(describe(now)); entry["type"] != nil {
			retyped[sparkKey] = string(marshal(entry))
		}
	}
	return retyped
}

// retypeArrow fails if the column has no Arrow field, or one of another shape than its Parquet type.
func retypeArrow(was, now geo.Column) (_ field, ok bool) {
	annotated, ok := annotatedField(was.Annotations)
	if !ok {
		return field{}, false
	}
	before, after := describe(was), describe(now)
	parts, oldParts := annotated.parts(), before.parts()
	for path, plain := range after.parts() {
		if plain.arrowType == oldParts[path].arrowType {
			continue
		}
		leaf := parts[path]
		if leaf == nil {
			return field{}, false
		}
		leaf.arrowType, leaf.index = plain.arrowType, arrowType{}
		// An extension type demands its own storage, in itself and in all that it holds.
		for outer, part := range parts {
			if strings.HasPrefix(path+".", outer+".") {
				part.metadata = slices.DeleteFunc(part.metadata, isExtensionKey)
			}
		}
	}
	return annotated, true
}

func isExtensionKey(kv format.KeyValue) bool {
	return kv.Key == extensionName || kv.Key == extensionMetadata
}
