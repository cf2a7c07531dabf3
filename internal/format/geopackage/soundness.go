package geopackage

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/internal/decode"
)

// checkRowCount makes sure that a scan saw every row. SQLite's pages have no checksums, and a scan trusts
// the count of cells in each, so damage can hide rows without an error.
//
// A count that GDAL's gpkg_ogr_contents confirms settles it at no cost. Otherwise SQLite checks the pages.
func (l *layer) checkRowCount(db *database, rows int64, feed *decode.Feed) error {
	stated, known := l.statedRows(db)
	switch {
	case known && stated == rows:
		return nil
	case !known:
		return l.checkOwnPages(db)
	}
	if err := db.checkPages("PRAGMA quick_check"); err != nil {
		return fmt.Errorf("layer %q gave %d rows, and gpkg_ogr_contents states %d: %w", l.table, rows, stated, err)
	}
	feed.Note("layer %q has %d rows, not the %d that gpkg_ogr_contents states; "+
		"SQLite finds the file sound, so that count is stale", l.table, rows, stated)
	return nil
}

// statedRows passes over a gpkg_ogr_contents that cannot be read, since it is no part of the standard.
func (l *layer) statedRows(db *database) (rows int64, known bool) {
	found, err := db.query(
		"SELECT feature_count FROM gpkg_ogr_contents WHERE lower(table_name) = lower(" + quoteText(l.table) + ")")
	if err != nil || len(found) == 0 {
		return 0, false
	}
	rows, err = strconv.ParseInt(found[0]["feature_count"], 10, 64)
	return rows, err == nil && rows >= 0
}

// checkOwnPages spares the other layers, unless this one is a view, which may read any of them.
func (l *layer) checkOwnPages(db *database) error {
	tables, err := db.query(
		"SELECT 1 FROM sqlite_schema WHERE type = 'table' AND lower(name) = lower(" + quoteText(l.table) + ")")
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		return db.checkPages("PRAGMA quick_check")
	}
	return db.checkPages("PRAGMA quick_check(" + quoteText(l.table) + ")")
}

// checkPages runs one of SQLite's checks, and reports the first fault in the file's structure.
// Those come first, under a heading. What follows, such as a value that breaks a constraint, loses no row.
func (db *database) checkPages(pragma string) error {
	const heading = "*** in database main ***\n"
	if _, err := db.query("PRAGMA ignore_check_constraints = ON"); err != nil { // they may call GDAL's functions
		return err
	}
	check, err := db.prepare(pragma)
	if err != nil {
		return err
	}
	defer check.close()
	if more, err := check.step(); err != nil || !more {
		return err
	}
	_, verdict := check.value(0)
	faults, damaged := strings.CutPrefix(string(verdict), heading)
	if !damaged {
		return nil
	}
	first, _, _ := strings.Cut(faults, "\n")
	return fmt.Errorf("it is damaged, so rows may be missing: SQLite's check reports %q", first)
}
