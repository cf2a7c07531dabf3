package parquet

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/convert/source/infer"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// hivePartitions returns the keys and values that folders named key=value give a file, unless it has such columns itself.
func hivePartitions(file *source.File, columns []string) (keys []string, values [][]byte) {
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for folder := range strings.SplitSeq(path.Dir(file.Path), "/") {
		key, value, ok := strings.Cut(folder, "=")
		if key = unescape(key); !ok || slices.Contains(columns, key) {
			continue
		}
		keys, values = append(keys, key), append(values, append([]byte{}, unescape(value)...))
		if value == parquetio.HiveNull {
			values[len(values)-1] = nil
		}
	}
	return keys, values
}

func (f *file) planPartitions(names []string, partitions [][]byte) {
	for i, value := range partitions {
		if name := names[i]; f.feed.Keeps(name) {
			var evidence infer.Evidence
			cell := geo.AppendNull(nil)
			if value != nil {
				evidence.Add(value)
				cell = geo.AppendCell(nil, value)
			}
			f.add(column{kind: constant, cell: cell}, evidence.Column(name))
		}
	}
}
