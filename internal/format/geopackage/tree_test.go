package geopackage_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/geopackage"
	"github.com/geoparq/geoparq/internal/locate"
)

// variedRows fills t with integers of every size, text and blobs that overflow, and gaps left by deleted rows.
const variedRows = `
	WITH r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 900)
	INSERT INTO t (k, geom, n, x, s, b)
	SELECT (i * 7919 % 907 - 400) << (i % 3 * 22), iif(i % 9, ` + point + `, NULL), (i % 3 - 1) << (i % 63),
		iif(i % 2, i - 1, i / 7.0), printf('%.*c', i * i % 1500, 'é'),
		iif(i % 100, NULL, CAST(printf('%0*d', i * 400, i) AS BLOB))
	FROM r WHERE true ON CONFLICT DO NOTHING;
	DELETE FROM t WHERE n % 5 = 1;
	UPDATE t SET s = s || s || k WHERE k % 4 = 1;`

const variedColumns = "geom POINT, n INTEGER, x DOUBLE, s TEXT, b BLOB"

// readBySQLite sets a limit that is never reached, which leaves all the reading to SQLite.
func readBySQLite(t *testing.T, path string, options source.Options) (*formattest.Table, error) {
	format := geopackage.Format()
	format.Read = func(ctx context.Context, file *locate.File, feed *decode.Feed) error {
		feed.Limit = 1 << 40
		return geopackage.Format().Read(ctx, file, feed)
	}
	return formattest.Read(t.Context(), format, path, options, false)
}

func TestPagesGiveWhatSQLiteDoes(t *testing.T) {
	table := func(key, rest string) string {
		return fmt.Sprintf("CREATE TABLE t (k %s, %s)%s;", key, variedColumns, rest) + variedRows
	}
	plain := table("INTEGER PRIMARY KEY", "")
	for name, script := range map[string]string{
		"rowid as key":     plain,
		"key of its own":   table("INT PRIMARY KEY", ""),
		"descending key":   table("INTEGER PRIMARY KEY DESC", ""),
		"no rowid":         table("INTEGER PRIMARY KEY", " WITHOUT ROWID"),
		"large pages":      plain + "PRAGMA page_size = 65536; VACUUM;",
		"pointer maps":     plain + "PRAGMA auto_vacuum = FULL; VACUUM;",
		"in the log":       plain + "PRAGMA journal_mode = WAL; UPDATE t SET s = s || s WHERE k % 7 = 0;",
		"added column":     plain + "ALTER TABLE t ADD c REAL; UPDATE t SET c = k WHERE k % 2 = 0;",
		"added default":    plain + "ALTER TABLE t ADD c TEXT DEFAULT 'none';",
		"generated column": plain + "ALTER TABLE t ADD c INTEGER AS (k + 1);",
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := build(t, script)
			for _, columns := range [][]string{nil, {"x", "b"}} {
				got := must(read(t, path, source.Options{Columns: columns}))
				oracle := must(readBySQLite(t, path, source.Options{Columns: columns}))
				if !slices.Equal(oracle.Text(), got.Text()) || len(got.Rows) < 500 {
					t.Errorf("%d rows differ from SQLite's %d", len(got.Rows), len(oracle.Rows))
				}
				if got.Types() != oracle.Types() {
					t.Errorf("the types are %s, want %s", got.Types(), oracle.Types())
				}
			}
		})
	}
}

func TestDamagedPagesGiveWhatSQLiteDoesOrAnError(t *testing.T) {
	path, _ := build(t, stating("400")+fourHundred)
	sound, random, readable := must(os.ReadFile(path)), rand.New(rand.NewPCG(1, 2)), 0
	for range 150 {
		data := bytes.Clone(sound)
		at := len(data) - pageSize*(1+random.IntN(32)) + random.IntN(1+random.IntN(pageSize))
		data[at] ^= 1 << random.IntN(8)
		check(os.WriteFile(path, data, 0o644))
		got, err := read(t, path, source.Options{})
		if err != nil {
			continue
		}
		readable++
		oracle, err := readBySQLite(t, path, source.Options{})
		if err != nil || !slices.Equal(got.Text(), oracle.Text()) {
			t.Errorf("with byte %d changed, the rows are not those of SQLite, which says: %v", at, err)
		}
	}
	if readable < 15 {
		t.Errorf("only %d damaged files could be read", readable)
	}
}
