package geopackage_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert/source"
)

const (
	pageSize = 512
	// fourHundred follows the other tables, so that the file ends with its pages.
	fourHundred = `CREATE TABLE t (fid INTEGER PRIMARY KEY, geom POINT);
		WITH r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 400)
		INSERT INTO t SELECT i, ` + point + " FROM r;"
	asView = "ALTER TABLE t RENAME TO u; CREATE VIEW t AS SELECT * FROM u;"
)

func stating(count string) string {
	return "CREATE TABLE gpkg_ogr_contents (table_name, feature_count);" +
		"INSERT INTO gpkg_ogr_contents VALUES ('T', " + count + ");"
}

// allOrError checks that a damaged file is refused or gives every row, and reports whether it was refused.
func allOrError(t *testing.T, path string, data []byte, damage string) (refused bool) {
	t.Helper()
	check(os.WriteFile(path, data, 0o644))
	table, err := read(t, path, source.Options{})
	if err == nil && len(table.Rows) != 400 {
		t.Errorf("%s: %d rows, and no error", damage, len(table.Rows))
	}
	return err != nil
}

func TestDamageNeverLosesRows(t *testing.T) {
	for name, script := range map[string]string{
		"with a count":    stating("400") + fourHundred,
		"with a null":     stating("NULL") + fourHundred,
		"without a count": fourHundred,
		"view":            fourHundred + asView,
	} {
		t.Run(name, func(t *testing.T) {
			path, db := build(t, script)
			var root int
			check(db.QueryRow("SELECT max(rootpage) FROM sqlite_schema WHERE name IN ('t', 'u')").Scan(&root))
			sound := must(os.ReadFile(path))
			if allOrError(t, path, sound, "none") {
				t.Fatal("the sound file is refused")
			}
			const cellCountAt, changeCounterAt, pageCountAt = 3, 24, 28
			pages := len(sound) / pageSize
			for _, page := range []int{root, root + 1, pages - 1} { // an interior page and two leaves
				data := bytes.Clone(sound)
				cells := data[(page-1)*pageSize+cellCountAt:]
				binary.BigEndian.PutUint16(cells, binary.BigEndian.Uint16(cells)-1)
				if !allOrError(t, path, data, fmt.Sprint("a cell fewer in page ", page)) {
					t.Errorf("a cell fewer in page %d is not noticed", page)
				}
			}
			for _, kept := range []int{root, pages / 2, pages - 1} {
				data := bytes.Clone(sound)
				allOrError(t, path, data[:kept*pageSize], fmt.Sprint("cut to page ", kept))
				binary.BigEndian.PutUint32(data[pageCountAt:], uint32(kept))
				allOrError(t, path, data, fmt.Sprint("a page count of ", kept))
				data[changeCounterAt]++ // SQLite then takes the page count from the file's size
				allOrError(t, path, data[:kept*pageSize], fmt.Sprint("cut, with no page count, to page ", kept))
			}
		})
	}
}

func TestDamageIsToldFromAStaleCount(t *testing.T) {
	path, _ := build(t, stating("416")+fourHundred)
	table := must(read(t, path, source.Options{}))
	if len(table.Rows) != 400 || !strings.Contains(fmt.Sprint(table.Notes), "has 400 rows, not the 416") {
		t.Errorf("%d rows, and notes %q", len(table.Rows), table.Notes)
	}
	data := must(os.ReadFile(path))
	data[len(data)-2*pageSize+4]-- // a full leaf's count of cells
	check(os.WriteFile(path, data, 0o644))
	want(t, path, source.Options{}, "!gave 399 rows, and gpkg_ogr_contents states 416: it is damaged")
}

func TestBrokenConstraintIsNoDamage(t *testing.T) {
	path, _ := build(t, `CREATE TABLE t (fid INTEGER PRIMARY KEY, geom POINT); INSERT INTO t VALUES (7, NULL);
		PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = replace(sql, 'POINT', 'POINT NOT NULL CHECK (ST_IsEmpty(geom))')
		WHERE name = 't'`)
	want(t, path, source.Options{}, plain+"\n7|<null>")
}

// The log gives the database's size, so SQLite cannot see that the main file lacks the end of a long value.
func TestCutShortBesideALog(t *testing.T) {
	path, _ := build(t, `CREATE TABLE other (v); CREATE TABLE t (geom, v BLOB);
		INSERT INTO t VALUES (NULL, randomblob(2000));
		PRAGMA journal_mode = WAL; INSERT INTO other VALUES (1)`)
	data, log := must(os.ReadFile(path)), must(os.ReadFile(path+"-wal"))
	copied := path + ".gpkg"
	check(os.WriteFile(copied, data[:len(data)-pageSize], 0o644))
	check(os.WriteFile(copied+"-wal", log, 0o644))
	want(t, copied, source.Options{}, "!cut short")
}
