package parquetio

import (
	"cmp"
	"io"
	"iter"

	"github.com/geoparq/geoparq/geo"
)

type fileOptions struct {
	version     string // "" is geo.Version1
	compression Compression
	pageRows    int // of the covering's pages
	tempDir     string
}

// encodeFile writes groups of rows, whose cells are the schema's columns, with the covering "bbox".
// It is the tests' only way to the encoder.
func encodeFile(out io.Writer, schema geo.Schema, groups iter.Seq[[]geo.Row], options fileOptions) error {
	table := &Table{
		Schema:      schema,
		Inputs:      []Mapping{nil},
		Version:     cmp.Or(options.version, geo.Version1),
		Covering:    "bbox",
		Compression: options.compression,
	}
	for cell := range schema.Columns {
		table.Inputs[0] = append(table.Inputs[0], Origin{Cell: cell})
	}
	if err := table.Prepare(); err != nil {
		return err
	}
	writer := NewWriter(out, table)
	writer.TempDir = options.tempDir
	defer writer.Abort()
	encoder := NewEncoder(table)
	trials := Trials{Table: table}
	for rows := range groups {
		var pageEnds []int
		for start := 0; start < len(rows); start += options.pageRows {
			pageEnds = append(pageEnds, min(start+options.pageRows, len(rows)))
		}
		group, err := encoder.Encode(rows, pageEnds, trials.Next())
		if err != nil {
			return err
		}
		if err := writer.Add(group); err != nil {
			return err
		}
	}
	return writer.Close()
}
