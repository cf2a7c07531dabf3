package main

import (
	"context"
	"fmt"
	"iter"
	"log"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/twpayne/go-geom/encoding/ewkb"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

// cursorRows is how many rows GDAL fetches at a time, in place of its 500.
const cursorRows = "OGR_PG_CURSOR_PAGE=10000"

// serveParcels starts a cluster that holds the table parcels, and returns its address in the form that GDAL takes.
func serveParcels(ctx context.Context, rows int, seed uint64) (location string, stop func(), err error) {
	server, err := postgres.Start(ctx)
	if err != nil {
		return "", nil, err
	}
	log.Printf("loading %d parcels into PostGIS", rows)
	if err := loadParcels(ctx, server, fixtures.Parcels(rows, seed)); err != nil {
		server.Stop()
		return "", nil, err
	}
	const form = "PG:host=127.0.0.1 port=%d dbname=gis user=postgres password=%s"
	return fmt.Sprintf(form, server.Port, server.Password), server.Stop, nil
}

func loadParcels(ctx context.Context, server *postgres.Server, parcels iter.Seq[fixtures.Parcel]) error {
	if err := server.Exec(ctx, "postgres", "CREATE DATABASE gis"); err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, server.URL("gis"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// GDAL would take a primary key for the feature's number, and leave it out of the file.
	if _, err := conn.Exec(ctx, `CREATE UNLOGGED TABLE parcels (id bigint, address text, town text, land_use text,
		area_m2 float8, value bigint, built int, sold date, geometry geometry(Polygon, 4326))`); err != nil {
		return err
	}
	next, stop := iter.Pull(parcels)
	defer stop()
	columns := []string{"id", "address", "town", "land_use", "area_m2", "value", "built", "sold", "geometry"}
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"parcels"}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		p, ok := next()
		if !ok {
			return nil, nil
		}
		outline, err := ewkb.Marshal(p.Geometry.SetSRID(4326), ewkb.NDR)
		built := pgtype.Int4{Int32: int32(p.Built), Valid: p.Built != 0}
		return []any{p.ID, p.Address, p.Town, p.LandUse, p.Area, p.Value, built, p.Sold, outline}, err
	})); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, "VACUUM (FREEZE, ANALYZE) parcels") // or the first reader would pay for marking the rows
	return err
}

// copyCommand has the server send the table over one connection, and throws it away.
func copyCommand(t task) []string {
	if t.format != postGIS {
		return nil
	}
	statement := "COPY " + t.data.name + " TO STDOUT (FORMAT binary)"
	return []string{"psql", "-X", "-d", strings.TrimPrefix(t.in, "PG:"), "-o", os.DevNull, "-c", statement}
}
