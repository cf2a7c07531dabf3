package parquet

import (
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
)

// planIndex makes a column of an index that pandas keeps only in the footer. It returns names with that column's.
func (f *file) planIndex(names []string) []string {
	index, err := annotations.TakeRangeIndex(f.schema.Metadata, names, f.footer.NumRows)
	if err != nil {
		f.feed.Note("%v, and is left out", err)
	}
	if index == nil || index.IsDefault && f.feed.Alone {
		return names
	}
	described := index.Column
	described.Dropped = index.IsDefault // unless another input needs it: see annotations.IsSpareIndex
	if f.feed.Wants(described.Name) {
		f.add(column{kind: label, index: index}, described)
	}
	return append(names, f.feed.UniqueNames(described.Name)...)
}
