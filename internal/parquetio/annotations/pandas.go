package annotations

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

func splitPandas(value string, names []string) (rest string, pieces []string, err error) {
	frame := parseObject(value)
	var entries []object
	var levels []json.RawMessage
	if err := json.Unmarshal(frame["columns"], &entries); err != nil {
		return "", nil, err
	}
	if err := json.Unmarshal(frame["index_columns"], &levels); err != nil {
		return "", nil, err
	}
	for _, entry := range entries {
		if entry != nil && entry["field_name"] == nil { // as before pandas 0.22
			entry["field_name"] = marshal(entry.text("name"))
		}
	}
	// Labels that are numbers or tuples are parsed from the columns' names, which fails on the covering's.
	if !hasTextLabels(frame) {
		frame["column_indexes"] = json.RawMessage("[]")
	}
	delete(frame, "columns")
	return string(marshal(frame)), piecesByName(entries, "field_name", names), nil
}

// hasTextLabels reports whether a frame's columns are labelled by plain strings.
func hasTextLabels(frame object) bool {
	var levels []object
	if json.Unmarshal(frame["column_indexes"], &levels) != nil || len(levels) != 1 {
		return false
	}
	return slices.Contains([]string{"unicode", "object", "string"}, levels[0].text("pandas_type"))
}

// indexColumns returns the levels of a frame's index that are columns. Any other is a range that
// [TakeRangeIndex] has left, which would give sorted rows the labels of others.
func indexColumns(frame object) []string {
	var levels []json.RawMessage
	_ = json.Unmarshal(frame["index_columns"], &levels) // splitPandas has checked it
	names := []string{}
	for _, level := range levels {
		var name string
		if level[0] == '"' && json.Unmarshal(level, &name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// mergePandas takes the first input's account of the frame, with the
// index columns of both, and with its attrs only if both have the same.
func mergePandas(a, b string) string {
	frame := parseObject(cmp.Or(a, b))
	levels := indexColumns(frame)
	for _, name := range indexColumns(parseObject(b)) {
		if !slices.Contains(levels, name) {
			levels = append(levels, name)
		}
	}
	frame["index_columns"] = marshal(levels)
	if !bytes.Equal(parseObject(a)["attributes"], parseObject(b)["attributes"]) {
		delete(frame, "attributes")
	}
	return string(marshal(frame))
}

func joinPandas(rest string, columns []geo.Column) string {
	frame := parseObject(rest)
	levels := indexColumns(frame)
	inIndex := make(map[string]bool, len(levels))
	for _, name := range levels {
		inIndex[name] = true
	}
	entries := make([]object, len(columns))
	newNames := map[string]string{}
	for i, c := range columns {
		entry := parseObject(annotation(c, pandasKey))
		if entry == nil {
			entry = pandasEntry(c)
		}
		old := entry.text("field_name")
		isLevel := inIndex[old] && c.Type != geo.WKB
		if isLevel {
			newNames[old] = c.Name
		}
		if !isLevel || old != c.Name { // a level's label need not be its column's name
			entry["name"], entry["field_name"] = marshal(c.Name), marshal(c.Name)
		}
		if detail := parseObject(string(entry["metadata"])); detail["ordered"] != nil {
			detail["ordered"] = marshal(false) // see LosesOrder
			entry["metadata"] = marshal(detail)
		}
		entries[i] = entry
	}
	index := []string{}
	for _, old := range levels {
		if name, ok := newNames[old]; ok {
			index = append(index, name)
		}
	}
	frame["columns"] = marshal(entries)
	frame["index_columns"] = marshal(index)
	return string(marshal(frame))
}

// pandasEntry describes a column that pandas has not.
func pandasEntry(c geo.Column) object {
	logical, stored := "object", "object"
	detail := json.RawMessage("null")
	switch t := describe(c).arrowType; t.kind {
	case kindBool:
		logical, stored = "bool", "bool"
	case kindInt:
		stored = fmt.Sprint("int", t.params[0])
		if signed := t.params[1] != 0; !signed {
			stored = "u" + stored
		}
		logical = stored
	case kindFloat:
		stored = fmt.Sprint("float", 16<<t.params[0])
		logical = stored
	case kindTimestamp:
		unit := []string{"s", "ms", "us", "ns"}[t.params[0]]
		logical, stored = "datetime", "datetime64["+unit+"]"
		if t.zone != "" {
			logical = "datetimetz"
			detail = marshal(object{"timezone": marshal(t.zone)})
		}
	case kindDate:
		logical = "date"
	case kindTime:
		logical = "time"
	case kindText:
		logical = "unicode"
	case kindBinary, kindFixedBinary:
		logical = "bytes"
	}
	return object{
		"name":        marshal(c.Name),
		"field_name":  marshal(c.Name),
		"pandas_type": marshal(logical),
		"numpy_type":  marshal(stored),
		"metadata":    detail,
	}
}
