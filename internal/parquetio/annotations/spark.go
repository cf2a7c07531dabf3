package annotations

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/geo"
)

func splitSpark(value string, names []string) ([]string, error) {
	var entries []object
	if err := json.Unmarshal(parseObject(value)["fields"], &entries); err != nil {
		return nil, err
	}
	return piecesByName(entries, "name", names), nil
}

// sparkIntervals holds, by path, the parts of a column that are intervals: "day" for microseconds, "year" for months.
func sparkIntervals(piece string) map[string]string {
	found := map[string]string{}
	var walk func(t any, path string)
	walk = func(t any, path string) {
		switch t := t.(type) {
		case string:
			if strings.HasPrefix(t, "interval year") || t == "interval month" {
				found[path] = "year"
			} else if strings.HasPrefix(t, "interval") {
				found[path] = "day"
			}
		case map[string]any:
			for _, member := range []string{"elementType", "keyType", "valueType"} {
				walk(t[member], path+"."+member)
			}
			fields, _ := t["fields"].([]any)
			for _, f := range fields {
				entry, _ := f.(map[string]any)
				walk(entry["type"], fmt.Sprintf("%s.%q", path, entry["name"]))
			}
		}
	}
	var t any
	if json.Unmarshal(parseObject(piece)["type"], &t) == nil {
		walk(t, "")
	}
	return found
}

// joinSpark fails if Spark has no type for a column. Spark believes this key over the
// Parquet schema, so none is better than one that leaves a column out.
func joinSpark(columns []geo.Column) (value string, ok bool) {
	entries := make([]object, len(columns))
	for i, c := range columns {
		entry := parseObject(annotation(c, sparkKey))
		if entry == nil {
			if entry = sparkEntry(describe(c)); entry == nil {
				return "", false
			}
		}
		entry["name"] = marshal(c.Name)
		entry["nullable"] = marshal(nullable(c))
		entries[i] = entry
	}
	return string(sparkStruct(entries)), true
}

func sparkStruct(entries []object) json.RawMessage {
	return marshal(object{"type": marshal("struct"), "fields": marshal(entries)})
}

func sparkEntry(f field) object {
	t := sparkType(f)
	if t == nil {
		return nil
	}
	return object{
		"name":     marshal(f.name),
		"type":     t,
		"nullable": marshal(f.nullable),
		"metadata": json.RawMessage("{}"),
	}
}

// sparkType returns the type of a field that describe made, or nil if Spark has none.
func sparkType(f field) json.RawMessage {
	switch f.kind {
	case kindStruct:
		entries := make([]object, len(f.children))
		for i, child := range f.children {
			if entries[i] = sparkEntry(child); entries[i] == nil {
				return nil
			}
		}
		return sparkStruct(entries)
	case kindList:
		if item := sparkType(f.children[0]); item != nil {
			return marshal(object{
				"type":         marshal("array"),
				"elementType":  item,
				"containsNull": marshal(f.children[0].nullable),
			})
		}
	case kindMap:
		pair := f.children[0].children
		if key, value := sparkType(pair[0]), sparkType(pair[1]); key != nil && value != nil {
			return marshal(object{
				"type":              marshal("map"),
				"keyType":           key,
				"valueType":         value,
				"valueContainsNull": marshal(pair[1].nullable),
			})
		}
	default:
		if name := sparkName(f.arrowType); name != "" {
			return marshal(name)
		}
	}
	return nil
}

func sparkName(t arrowType) string {
	switch {
	case t.kind == kindDecimal && t.params[2] == 128:
		return fmt.Sprintf("decimal(%d,%d)", t.params[0], t.params[1])
	case t.kind == kindTimestamp && t.params[0] != nanoseconds && t.zone != "":
		return "timestamp"
	case t.kind == kindTimestamp && t.params[0] != nanoseconds:
		return "timestamp_ntz"
	}
	return sparkNames[t]
}

var sparkNames = map[arrowType]string{
	plainType(geo.Bool):    "boolean",
	typeOf(kindInt, 8, 1):  "byte",
	plainType(geo.Int16):   "short",
	plainType(geo.Int32):   "integer",
	plainType(geo.Int64):   "long",
	plainType(geo.Float32): "float",
	plainType(geo.Float64): "double",
	plainType(geo.Date):    "date",
	plainType(geo.Text):    "string",
	plainType(geo.Binary):  "binary",
}
