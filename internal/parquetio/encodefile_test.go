package parquetio

import (
	"cmp"
	"fmt"
	"io"
	"iter"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/vector"
)

type fileOptions struct {
	version     string // "" is geo.Version1
	compression Compression
	pageRows    int
	tempDir     string
}

// encodeFile writes groups of rows, whose cells are the schema's columns, with the covering "bbox".
// It is the tests' only way to the encoder.
func encodeFile(out io.Writer, schema geo.Schema, groups iter.Seq[[]geo.Row], options fileOptions) error {
	table := &Table{
		Schema:      schema,
		Version:     cmp.Or(options.version, geo.Version1),
		Covering:    "bbox",
		Compression: options.compression,
	}
	if err := table.Prepare(); err != nil {
		return err
	}
	writer := NewWriter(out, table)
	writer.TempDir = options.tempDir
	defer writer.Abort()
	encoder := NewEncoder(table)
	vectors := make([]vector.Vector, len(table.leaves))
	for rows := range groups {
		var pageEnds []int
		for start := 0; start < len(rows); start += options.pageRows {
			pageEnds = append(pageEnds, min(start+options.pageRows, len(rows)))
		}
		if err := gather(table, rows, pageEnds, vectors); err != nil {
			return err
		}
		each := func(yield func(*vector.Vector, error) bool) {
			for i := 0; i < len(vectors) && yield(&vectors[i], nil); {
				i++
			}
		}
		group, err := encoder.Encode(len(rows), each)
		if err != nil {
			return err
		}
		if err := writer.Add(group); err != nil {
			return err
		}
	}
	return writer.Close()
}

// gather fills a vector for each leaf.
func gather(t *Table, rows []geo.Row, pageEnds []int, vectors []vector.Vector) (err error) {
	for i, leaf := range t.leaves {
		vectors[i].Reset(leaf.Width(), leaf.MaxDefinition)
	}
	start := 0
	for _, end := range pageEnds {
		var cursors []geo.Cells
		for _, row := range rows[start:end] {
			cursors = append(cursors, row.Cells())
		}
		for i, c := range t.Schema.Columns {
			if leaves := vectors[t.firstLeaf[i]:t.firstLeaf[i+1]]; IsNested(NodesOf(c)) {
				err = vector.TakeNested(cursors, leaves, nil, nil)
			} else {
				err = leaves[0].Take(cursors, nil)
			}
			if err != nil {
				return fmt.Errorf("column %q: %w", c.Name, err)
			}
		}
		geometry := vectors[t.firstLeaf[t.Schema.Primary]].Definitions[start:end]
		for corner := range geo.Corners {
			vectors[len(vectors)-geo.Corners+corner].TakeCorner(rows[start:end], corner, geometry)
		}
		for i := range vectors {
			vectors[i].EndPage(end)
		}
		start = end
	}
	return nil
}
