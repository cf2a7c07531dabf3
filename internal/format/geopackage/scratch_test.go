package geopackage

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"
)

// Each query needs several times the memory that SQLite may take before it turns to a temporary file.
var spillingQueries = map[string]string{
	"sorted":       "SELECT n, filler FROM t ORDER BY key",
	"grouped":      "SELECT sum(n) AS n, max(filler) FROM t GROUP BY key / 2",
	"distinct":     "SELECT DISTINCT n, filler FROM t",
	"materialised": "WITH m AS MATERIALIZED (SELECT * FROM t) SELECT n, filler FROM m",
	"window":       "SELECT sum(n) OVER (ORDER BY key) AS n, filler FROM t",
}

// numbersOf returns the first column of a query, as read with temporary files in scratchDir.
func numbersOf(t *testing.T, dir, query, scratchDir string) (numbers []string, err error) {
	db, err := openDatabase(t.Context(), os.DirFS(dir), 1<<20, scratchDir)
	if err != nil {
		t.Fatal(err)
	}
	defer db.close()
	records, err := db.query(query)
	for _, r := range records {
		numbers = append(numbers, r["n"])
	}
	return numbers, err
}

// numbersInMemory is the same through SQLite's own driver.
func numbersInMemory(t *testing.T, db *sql.DB, query string) (numbers []string) {
	rows, err := db.Query(query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var n, filler string
		if err := rows.Scan(&n, &filler); err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, n)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return numbers
}

func TestLargeQueriesUseTheScratchFolder(t *testing.T) {
	const rows = 4000
	dir := t.TempDir()
	writer, err := sql.Open("sqlite", filepath.Join(dir, databaseName)+"?_pragma=temp_store(memory)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { writer.Close() })
	// The file asks for a cache that would hold everything.
	_, err = writer.Exec(fmt.Sprintf(`PRAGMA default_cache_size = 1000000;
		CREATE TABLE t AS WITH r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < %d)
		SELECT n, n * 7919 %% %[1]d AS key, hex(zeroblob(800)) AS filler FROM r`, rows))
	if err != nil {
		t.Fatal(err)
	}
	for name, query := range spillingQueries {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // each connection keeps to its own folder
			scratchDir := t.TempDir()
			got, err := numbersOf(t, dir, query, scratchDir)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(numbersInMemory(t, writer, query), got); diff != "" {
				t.Error(diff)
			}
			if left, _ := os.ReadDir(scratchDir); len(left) > 0 {
				t.Errorf("it left %v behind", left)
			}

			missing := filepath.Join(scratchDir, "missing")
			_, err = numbersOf(t, dir, query, missing)
			if err == nil || !strings.Contains(err.Error(), "temporary file in "+missing) {
				t.Errorf("without a scratch folder, got %v", err)
			}
		})
	}
	if _, err := numbersOf(t, dir, "SELECT n, filler FROM t", filepath.Join(dir, "missing")); err != nil {
		t.Errorf("a plain scan needs no scratch folder, but got %v", err)
	}
}
