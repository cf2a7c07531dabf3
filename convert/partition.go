package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/sort"
)

// partitioner gives each row its hive folders, such as "country=FR/year=2020/".
type partitioner []partitionColumn

type partitionColumn struct {
	geo.Column
	folder string // the key in the folders' names
	prefix []byte
	values *shape.Picker
}

// maxFolderName is the longest that common file systems allow.
const maxFolderName = 255

// takePartitions moves the columns that name folders out of a table, since hive keeps their values there alone.
// A column that readers would get wrong from the names stays, and its folders get a key of their own.
func (j *job) takePartitions(ctx context.Context, t *shape.Table, rows *sort.Sorter) (p partitioner, err error) {
	taken := t.Schema.Names()
	for _, name := range j.PartitionBy {
		i, err := suggest.Find("column", "Options.PartitionBy", name, t.Schema.Names())
		if err != nil {
			return nil, err
		}
		c := partitionColumn{Column: t.Schema.Columns[i], folder: t.Schema.Columns[i].Name}
		if slices.ContainsFunc(p, func(earlier partitionColumn) bool { return earlier.Name == c.Name }) {
			return nil, fmt.Errorf("Options.PartitionBy names column %q twice", name)
		}
		if c.Type >= geo.Binary {
			typeName := parquetio.TypeName(parquetio.NodesOf(c.Column))
			return nil, fmt.Errorf("Options.PartitionBy: column %q is %s, which cannot name a folder", name, typeName)
		}
		c.values = t.Picker(i)
		misread, err := c.isMisread(ctx, rows)
		if err != nil {
			return nil, err
		}
		if misread {
			c.folder = geo.FreeName(c.Name+"_part", taken)
			j.note("readers would guess other values for %q from the names of folders, "+
				"so it stays in the files and the folders are named %s=", c.Name, c.folder)
		} else {
			t.Remove(i)
		}
		// Readers skip folders whose names start with _ or a dot.
		c.prefix = append(appendEscaped(nil, []byte(c.folder), strings.IndexAny(c.folder, "_.") == 0), '=')
		p = append(p, c)
	}
	return p, nil
}

func (p partitioner) describe() (partitions []dataset.Partition) {
	for _, c := range p {
		partitions = append(partitions, dataset.Partition{Column: c.Name, Type: c.Type.String(), Folder: c.folder})
	}
	return partitions
}

// appendText appends the column's value in a row as text, and reports whether it has one.
func (c *partitionColumn) appendText(dst []byte, row geo.Row) (_ []byte, present bool, err error) {
	// The value and its text are made past the end, and the text is then moved up to it.
	start := len(dst)
	if dst, present, err = c.values.Append(dst, row); !present || err != nil {
		return dst, false, err
	}
	textAt := len(dst)
	dst = celltext.AppendText(dst, c.Type, dst[start:])
	return append(dst[:start], dst[textAt:]...), true, nil
}

func (p partitioner) appendKey(dst []byte, row geo.Row) (_ []byte, err error) {
	for i := range p {
		c := &p[i]
		dst = append(dst, c.prefix...)
		textAt, present := len(dst), false
		if dst, present, err = c.appendText(dst, row); err != nil {
			return dst, err
		} else if !present {
			dst = append(append(dst, parquetio.HiveNull...), '/')
			continue
		}
		text, escapedAt := dst[textAt:], len(dst)
		dst = appendEscaped(dst, text, strings.EqualFold(string(text), "null")) // which DuckDB would read as one
		if string(text) == parquetio.HiveNull || len(c.prefix)+len(dst)-escapedAt > maxFolderName {
			return dst, fmt.Errorf("Options.PartitionBy: the value %s of column %q cannot name a folder, "+
				"being too long or hive's mark for null", suggest.Quote(text), c.Name)
		}
		dst = append(append(dst[:textAt], dst[escapedAt:]...), '/')
	}
	return dst, nil
}

// appendEscaped percent-encodes all but letters, digits, -, _ and inner dots.
func appendEscaped(dst, text []byte, escapeFirst bool) []byte {
	for i, c := range text {
		alphanumeric := c|0x20-'a' < 26 || c-'0' < 10
		plain := alphanumeric || c == '-' || c == '_' || c == '.' && i < len(text)-1
		if plain && (i > 0 || !escapeFirst) {
			dst = append(dst, c)
		} else {
			dst = appendPercent(dst, c)
		}
	}
	return dst
}

func appendPercent(dst []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, '%', digits[c>>4], digits[c&15])
}

// folderNames keeps folders that differ only in letter case apart, which macOS and Windows would not.
// It maps folded paths to real ones.
type folderNames map[string]string

func (f folderNames) of(key string) (string, error) {
	var path, escaped string
	for folder := range strings.SplitSeq(strings.TrimSuffix(key, "/"), "/") {
		if folder == "" {
			break
		}
		path += folder + "/"
		if first, seen := f[strings.ToLower(path)]; !seen {
			f[strings.ToLower(path)] = path
		} else if first != path {
			name, value, _ := strings.Cut(folder, "=")
			spelled := []byte(name + "=")
			for i := 0; i < len(value); i++ {
				if value[i] == '%' {
					spelled, i = append(spelled, value[i:i+3]...), i+2
				} else {
					spelled = appendPercent(spelled, value[i])
				}
			}
			if folder = string(spelled); len(folder) > maxFolderName {
				return "", errors.New("Options.PartitionBy: two long values differ only in letter case")
			}
		}
		escaped += folder + "/"
	}
	return escaped, nil
}
