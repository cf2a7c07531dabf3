// Package postgis holds the options of an export from PostgreSQL.
package postgis

import (
	"errors"
	"fmt"
)

// Options say what to export.
type Options struct {
	// Table is a table, view, materialised view or partitioned table, quoted as in psql.
	Table string
	// Where is an SQL condition on the rows.
	Where string
	// Query is a SELECT, in place of Table.
	Query string
	// Connections is the most connections over which a large table is read.
	// The default is one for each thread, up to 4.
	Connections int
	// Numeric is "double" to round the values of numeric columns without a precision, or "text" to keep every digit.
	// By default they are doubles, and a value that does not fit one is a bad row.
	Numeric string
	// ToCRS has the server transform the geometries. It is an SRID, or an authority and code such as EPSG:3857.
	ToCRS string
	// Linearize is the same as Options.Input.Linearize.
	Linearize bool
	// RowSecurity accepts that row-level security may hide rows. Without it such an export is refused.
	RowSecurity bool
}

// Check reports options that make no sense, whatever the database.
func (o Options) Check() error {
	switch {
	case o.Table != "" && o.Query != "":
		return errors.New("give either Options.PostGIS.Table or Options.PostGIS.Query")
	case o.Numeric != "" && o.Numeric != "double" && o.Numeric != "text":
		return fmt.Errorf("Options.PostGIS.Numeric is double or text, not %q", o.Numeric)
	case o.Connections < 0:
		return errors.New("Options.PostGIS.Connections cannot be negative")
	}
	return nil
}
