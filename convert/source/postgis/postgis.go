// Package postgis exports a table or a query from PostgreSQL, through binary COPY in one read-only snapshot.
//
// The schema comes from the catalogue and never from the values, and a table is read in
// the same pieces and order over any number of connections. So an unchanged table gives the same file every night.
package postgis

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
)

// Options say what to export.
type Options struct {
	// Table is a table, view, materialised view or partitioned table, quoted as in psql.
	Table string
	// Where is an SQL condition on the rows.
	Where string
	// Query is a SELECT, in place of Table.
	Query string
	// Connections is the most connections over which a large table is read. The default is one for each thread, up to 4.
	Connections int
	// Numeric is "double" to round the values of numeric columns without a precision, or "text" to keep every digit.
	// By default they are doubles, and a value that does not fit one is a bad row.
	Numeric string
	// ToCRS has the server transform the geometries. It is an SRID, or an authority and code such as EPSG:3857.
	ToCRS string
	// Linearize has the server turn curves into lines.
	Linearize bool
	// RowSecurity accepts that row-level security may hide rows. Without it such an export is refused.
	RowSecurity bool
}

// Check reports options that make no sense, whatever the database.
func (o Options) Check() error {
	switch {
	case o.Table != "" && o.Query != "":
		return errors.New("give either --table or --query")
	case o.Numeric != "" && o.Numeric != "double" && o.Numeric != "text":
		return fmt.Errorf("--numeric is double or text, not %q", o.Numeric)
	case o.Connections < 0:
		return errors.New("--connections cannot be negative")
	}
	return nil
}

// Read sends the rows to the feed, and returns their schema. The snapshot is released before it returns.
func (d *Database) Read(ctx context.Context, options Options, feed *source.Feed) (schema geo.Schema, err error) {
	leader, err := d.connect(ctx)
	if err != nil {
		return schema, err
	}
	defer leader.close()
	if options.Table == "" && options.Query == "" {
		tables, err := leader.spatialTables(ctx)
		if err != nil {
			return schema, err
		}
		return schema, fmt.Errorf("name what to export with --table or --query\n%s", strings.TrimSuffix(tables.String(), "\n"))
	}
	e := &export{Options: options, feed: feed, leader: leader}
	if err := e.run(ctx, d); err != nil {
		return schema, explainRowSecurity(err)
	}
	return e.schema, nil
}

// export is one reading of a table or query.
type export struct {
	Options
	feed   *source.Feed
	leader *session

	text *transcoder

	table    *table // nil for a query
	snapshot string // "" if it cannot be shared
	postgis  string // the quoted schema of the extension

	schema     geo.Schema
	columns    []column
	geometries []*geometryColumn // the primary one first
	selection  string            // the statement, up to and including its WHERE clause
	pieces     int               // ranges of the table's pages, or 1 for a single scan
	piecePages int
	partOIDs   string // of the table and its descendants in the snapshot, with commas between
}

func (e *export) run(ctx context.Context, d *Database) error {
	if err := e.prepare(ctx); err != nil {
		return err
	}
	sessions := e.join(ctx, d)
	defer closeAll(sessions[1:])
	if err := e.copyRows(ctx, sessions); err != nil {
		return err
	}
	if err := e.leader.checkNotRewritten(ctx); err != nil {
		return err
	}
	if err := e.checkSamePartitions(ctx); err != nil {
		return err
	}
	return e.settleSRIDs(ctx)
}

func (e *export) prepare(ctx context.Context) error {
	if err := e.planEncoding(); err != nil {
		return err
	}
	from, err := e.source(ctx)
	if err != nil {
		return err
	}
	if e.snapshot, err = e.begin(ctx, from); err != nil {
		return err
	}
	fields, err := e.leader.describe(ctx, "SELECT * FROM "+from)
	if err != nil {
		return err
	}
	if err := e.planColumns(ctx, fields); err != nil {
		return err
	}
	if err := e.planStatement(ctx, from, len(fields)); err != nil {
		return err
	}
	return e.planPieces(ctx)
}
