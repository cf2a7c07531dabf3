package annotations

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// unnamedLevel is what pyarrow calls the column of an index that has no name, or the name of another column.
const unnamedLevel = "__index_level_0__"

// RangeIndex is an index that pandas keeps only in the footer: the label of row n is Start + n*Step.
// Once rows are sorted or left out it can live on only as a column.
type RangeIndex struct {
	Column      geo.Column
	Start, Step int64
	// IsDefault says that it has no name and merely counts the rows from 0.
	IsDefault bool
}

// TakeRangeIndex returns the RangeIndex of a file of so many rows, or nil if it has none. It changes the
// keys that [Split] kept so that the index's column, whose name is none of those taken, is the frame's index.
// An error says that the range cannot be the labels of these rows, in which case pandas ignores it too.
func TakeRangeIndex(kept []format.KeyValue, taken []string, rows int64) (*RangeIndex, error) {
	at := slices.IndexFunc(kept, func(kv format.KeyValue) bool { return kv.Key == pandasKey })
	if at < 0 {
		return nil, nil
	}
	frame := parseObject(kept[at].Value)
	var levels []struct {
		Kind              string
		Name              json.RawMessage
		Start, Stop, Step big.Int
	}
	if json.Unmarshal(frame["index_columns"], &levels) != nil || len(levels) != 1 || levels[0].Kind != "range" {
		return nil, nil // the levels are the names of columns
	}
	level := &levels[0]
	label, named := labelOf(level.Name)
	index := &RangeIndex{Start: level.Start.Int64(), Step: level.Step.Int64()}
	index.IsDefault = !named && level.Start.Sign() == 0 && level.Step.Cmp(big.NewInt(1)) == 0
	if !labelsRows(&level.Start, &level.Stop, &level.Step, rows) {
		if index.IsDefault {
			return nil, nil
		}
		return nil, fmt.Errorf("its pandas index, from %v to %v by %v, does not fit its %d rows",
			&level.Start, &level.Stop, &level.Step, rows)
	}
	name := label
	if label == "" || geo.FreeName(label, taken) != label {
		name = geo.FreeName(unnamedLevel, taken)
	}
	index.Column = geo.Column{Name: name, Type: geo.Int64}
	entry := pandasEntry(index.Column)
	entry["name"] = json.RawMessage("null")
	if named {
		entry["name"] = marshal(label)
	}
	index.Column.Annotations = map[string]string{pandasKey: string(marshal(entry))}
	frame["index_columns"] = marshal([]string{name})
	kept[at].Value = string(marshal(frame))
	return index, nil
}

// labelOf returns the name of an index as text. It may also be a number or a tuple.
func labelOf(name json.RawMessage) (label string, named bool) {
	if name == nil || string(name) == "null" {
		return "", false
	}
	if json.Unmarshal(name, &label) != nil {
		label = string(name)
	}
	return label, true
}

// labelsRows reports whether a Python range has one int64 for each of so many rows.
func labelsRows(start, stop, step *big.Int, rows int64) bool {
	if !start.IsInt64() || !step.IsInt64() || step.Sign() == 0 {
		return false
	}
	label := func(row int64) *big.Int {
		n := big.NewInt(row)
		return n.Add(start, n.Mul(n, step))
	}
	inRange := func(row int64) bool { return stop.Cmp(label(row)) == step.Sign() }
	return !inRange(rows) && (rows == 0 || inRange(rows-1) && label(rows-1).IsInt64())
}

// TakesSpareIndex reports whether a column that has the name of a spare index holds plain integers too.
func TakesSpareIndex(c geo.Column) bool {
	return c.Type == geo.Int64 && !Conflict(c, geo.Column{Type: geo.Int64})
}

// IsSpareIndex reports whether a column is a default [RangeIndex] that is to be written only if another input
// has such a column too. Of a frame that was cut into files, only the first has a range that starts at 0.
func IsSpareIndex(c geo.Column) bool {
	return c.Dropped && string(parseObject(c.Annotations[pandasKey])["name"]) == "null"
}
