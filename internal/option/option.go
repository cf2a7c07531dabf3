// Package option turns the names of the library's options, as messages give them, into the command line's flags.
package option

import (
	"context"
	"regexp"
)

// flags holds the flag for each option, by its path below Options.
var flags = map[string]string{
	"AcceptSchemaChange":  "accept-schema-change",
	"Attribution":         "attribution",
	"Bloom":               "bloom",
	"Cluster":             "engine",
	"Compression":         "compression",
	"Description":         "description",
	"ForcePartitions":     "force-partitions",
	"Format":              "format",
	"Input.BBox":          "bbox",
	"Input.BBoxCRS":       "bbox-crs",
	"Input.CRS":           "crs",
	"Input.Columns":       "columns",
	"Input.DateFormats":   "date-format",
	"Input.Decimal":       "decimal",
	"Input.Delimiter":     "delimiter",
	"Input.DropM":         "drop-m",
	"Input.Encoding":      "encoding",
	"Input.Exclude":       "exclude",
	"Input.Geometry":      "geometry",
	"Input.Grids":         "grid",
	"Input.Header":        "header",
	"Input.Intersects":    "intersects",
	"Input.Layer":         "layer",
	"Input.Linearize":     "linearize",
	"Input.Merge":         "merge",
	"Input.NoQuotes":      "no-quotes",
	"Input.Nulls":         "null",
	"Input.Precision":     "precision",
	"Input.Rename":        "rename",
	"Input.SourceColumn":  "source-column",
	"Input.ToCRS":         "to-crs",
	"Input.Types":         "type",
	"Input.Where":         "where",
	"Input.X":             "x",
	"Input.Y":             "y",
	"Input.Z":             "z",
	"Keep":                "keep",
	"Limit":               "limit",
	"License":             "license",
	"MaxFileBytes":        "max-file-size",
	"MaxRejects":          "max-rejects",
	"Memory":              "memory",
	"MinRows":             "min-rows",
	"Overwrite":           "overwrite",
	"PartitionBy":         "partition-by",
	"Portable":            "portable",
	"PostGIS.Connections": "connections",
	"PostGIS.Numeric":     "numeric",
	"PostGIS.Query":       "query",
	"PostGIS.RowSecurity": "row-security",
	"PostGIS.Table":       "table",
	"PostGIS.ToCRS":       "to-crs",
	"PostGIS.Where":       "where",
	"Recut":               "recut",
	"Rejects":             "rejects",
	"Release":             "release",
	"RowGroupBytes":       "row-group-size",
	"PageRows":            "page-rows",
	"RowGroupRows":        "row-group-rows",
	"SortBy":              "sort",
	"Tables":              "table",
	"TempDir":             "tmp-dir",
	"Threads":             "threads",
	"Title":               "title",
	"Verify":              "verify",
	"Version":             "geoparquet",
}

var mention = regexp.MustCompile(`\bOptions\.((?:Input\.|PostGIS\.)?[A-Z]\w*)`)

// AsFlags returns a message with flags in place of options.
func AsFlags(message string) string {
	return mention.ReplaceAllStringFunc(message, func(name string) string {
		if flag, ok := flags[name[len("Options."):]]; ok {
			return "--" + flag
		}
		return name
	})
}

type flagsKey struct{}

// WithFlags returns a context under which the messages that a job stores, in reports and files, name flags.
func WithFlags(ctx context.Context) context.Context { return context.WithValue(ctx, flagsKey{}, true) }

// NamesFlags reports whether a context comes from [WithFlags].
func NamesFlags(ctx context.Context) bool { return ctx.Value(flagsKey{}) != nil }

// Speller returns the function that words a job's stored messages.
func Speller(ctx context.Context) func(message string) string {
	if NamesFlags(ctx) {
		return AsFlags
	}
	return func(message string) string { return message }
}
