package annotations

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/geoparq/geoparq/geo"
)

// Conflict reports whether two inputs give the same stored values different meanings, as duration[s]
// and duration[ms] do, or a duration and a plain int64. Time zones and layouts in memory are no conflict.
func Conflict(a, b geo.Column) bool {
	if a.Annotations[arrowKey] != b.Annotations[arrowKey] && !maps.Equal(meanings(a), meanings(b)) {
		return true
	}
	x, y := a.Annotations[sparkKey], b.Annotations[sparkKey]
	return x != y && !maps.Equal(sparkIntervals(x), sparkIntervals(y))
}

// meanings holds, by path, what Arrow's schema says of a column's values that Parquet's does not.
func meanings(c geo.Column) map[string]string {
	annotated, ok := annotatedField(c.Annotations)
	if !ok {
		return nil
	}
	described := describe(c)
	stored := described.parts()
	found := map[string]string{}
	for path, part := range annotated.parts() {
		switch part.kind {
		case kindDuration, kindInterval:
			found[path] = fmt.Sprint(part.arrowType)
		case kindTimestamp, kindTime, kindDate: // some writers store whole seconds and date64 as bare integers
			if plain := stored[path]; plain != nil && plain.kind == kindInt {
				found[path] = fmt.Sprint(part.kind, part.params, part.zone != "")
			}
		}
		// Parquet has types of its own for these two.
		if name, ok := lookup(part.metadata, extensionName); ok && name != "arrow.json" && name != "arrow.uuid" {
			detail, _ := lookup(part.metadata, extensionMetadata) // such as the length of a pandas period
			found[path] += fmt.Sprintf("%q %q", name, detail)
		}
	}
	return found
}

// Unite returns the annotations of a column, without the claims that another input's column
// of the same Parquet type does not bear out: a list's fixed length, a time zone, a lack of nulls.
func Unite(c, other geo.Column) map[string]string {
	united, ok := annotatedField(c.Annotations)
	if !ok || c.Annotations[arrowKey] == other.Annotations[arrowKey] {
		return c.Annotations
	}
	described := describe(other)
	annotated, ok := annotatedField(other.Annotations)
	if !ok {
		annotated = described
	}
	annotations := maps.Clone(c.Annotations)
	theirs, stored := annotated.parts(), described.parts()
	for path, part := range united.parts() {
		their, plain := theirs[path], stored[path]
		if their == nil || plain == nil {
			continue
		}
		part.nullable = part.nullable || their.nullable
		if part.arrowType == their.arrowType || plain.kind == kindInt {
			continue
		}
		switch part.kind {
		case kindFixedList, kindMap, kindTime, kindDate:
			part.arrowType = plain.arrowType
		case kindTimestamp:
			sameZone := part.zone == their.zone
			part.arrowType = plain.arrowType
			if sameZone {
				part.zone = their.zone
			}
			delete(annotations, pandasKey) // which has the unit and the zone too
		}
	}
	annotations[arrowKey] = string(encodeSchema([]field{united}, nil))
	return annotations
}

// AllowNulls returns the annotations of a column that gets nulls from another input.
// Its lists lose any fixed length, since pyarrow cannot read a null one from Parquet.
func AllowNulls(annotations map[string]string) map[string]string {
	f, ok := annotatedField(annotations)
	if !ok {
		return annotations
	}
	f.walk(func(part *field) {
		if part.kind == kindFixedList {
			part.arrowType = typeOf(kindList)
			part.metadata = nil // an extension type would need the length
		}
	})
	annotations = maps.Clone(annotations)
	annotations[arrowKey] = string(encodeSchema([]field{f}, nil))
	return annotations
}

// parts returns a field and all within it, by a path in which only the fields of structs have names.
func (f *field) parts() map[string]*field {
	parts := map[string]*field{}
	var add func(f *field, path string, isMapEntry bool)
	add = func(f *field, path string, isMapEntry bool) {
		parts[path] = f
		for i := range f.children {
			step := strconv.Itoa(i)
			if f.kind == kindStruct && !isMapEntry {
				step = strconv.Quote(f.children[i].name)
			}
			add(&f.children[i], path+"."+step, f.kind == kindMap)
		}
	}
	add(f, "", false)
	return parts
}
