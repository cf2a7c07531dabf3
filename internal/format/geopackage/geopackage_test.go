package geopackage_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/geopackage"
)

const (
	pointWKB = "0101000000000000000000f03f0000000000000040"
	point    = "x'47500001e6100000" + pointWKB + "'"
	metadata = `PRAGMA page_size = 512; PRAGMA synchronous = OFF;
		CREATE TABLE gpkg_spatial_ref_sys (srs_name, srs_id INTEGER PRIMARY KEY,
			organization, organization_coordsys_id, definition);
		INSERT INTO gpkg_spatial_ref_sys VALUES ('WGS 84', 4326, 'epsg', 4326, 'undefined');
		CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id, m);
		INSERT INTO gpkg_geometry_columns VALUES ('t', 'geom', 4326, 0);`
	onePoint = "CREATE TABLE t (fid INTEGER PRIMARY KEY, geom POINT); INSERT INTO t VALUES (7, " + point + ");"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// build makes a GeoPackage whose layer is to be called t, and leaves a writer connected.
func build(t testing.TB, script string) (string, *sql.DB) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.gpkg")
	db := must(sql.Open("sqlite", path))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(metadata + script); err != nil {
		t.Fatal(err)
	}
	return path, db
}

func read(t testing.TB, path string, options source.Options) (*formattest.Table, error) {
	return formattest.Read(t.Context(), geopackage.Format(), path, options, false)
}

// want checks the types and rows, one to a line, or else a part of the error after "!".
func want(t *testing.T, path string, options source.Options, expected string) {
	t.Helper()
	table, err := read(t, path, options)
	if part, fails := strings.CutPrefix(expected, "!"); fails || err != nil {
		if !fails || err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want %s", err, expected)
		}
		return
	}
	got := append([]string{table.Types()}, table.Text()...)
	if diff := cmp.Diff(strings.Split(expected, "\n"), got); diff != "" {
		t.Error(diff)
	}
}

func TestTypes(t *testing.T) {
	for _, c := range []struct {
		declared, values string
		typ              geo.Type
		shown            string
	}{
		{"BOOLEAN", "(1),(0),(NULL)", geo.Bool, "true,false,<null>"},
		{"BOOLEAN", "(1),(2)", geo.Int64, "1,2"},
		{"TINYINT", "(-128)", geo.Int16, "-128"},
		{"SMALLINT", "(1),(40000)", geo.Int32, "1,40000"},
		{"MEDIUMINT", "(NULL)", geo.Int32, "<null>"},
		{"INT", "(9007199254740993)", geo.Int64, "9007199254740993"},
		{"INTEGER", "(1),(1.5)", geo.Float64, "1,1.5"},
		{"INTEGER", "(9007199254740993),(1.5)", geo.Text, "9007199254740993,1.5"},
		{"INTEGER", "(1),(''),('NA')", geo.Text, "1,,NA"},
		{"FLOAT", "(0.5),(9e999)", geo.Float32, "0.5,+Inf"},
		{"FLOAT", "(0.5),(0.1)", geo.Float64, "0.5,0.1"},
		{"DOUBLE", "(2),(0.1)", geo.Float64, "2,0.1"},
		{"TEXT(3)", "('007'),(''),('a' || char(0) || 'é'),(x'41')", geo.Text, "007,,a\x00é,A"},
		{"BLOB", "(x'ff00'),(x'')", geo.Binary, "\xff\x00,"},
		{"DATE", "('2020-02-29')", geo.Date, "2020-02-29"},
		{"DATE", "('2020-02-29'),('2021-02-29')", geo.Text, "2020-02-29,2021-02-29"},
		{"DATE", "('2020-02-29T01:00:00')", geo.Timestamp, "2020-02-29T01:00:00"},
		{"DATETIME", "('2020-01-01T02:00:00.125+02:00')", geo.TimestampUTC, "2020-01-01T00:00:00.125Z"},
		{
			"DATETIME", "('2020-01-01T00:00Z'),('2020-01-01T00:00')",
			geo.TimestampUTC, "2020-01-01T00:00:00Z,2020-01-01T00:00:00Z",
		},
		{"DATETIME", "('2019/03/04 10:20:30+01')", geo.TimestampUTC, "2019-03-04T09:20:30Z"},
		{"DATE", "('04.03.2019'),('NULL'),('31.03.2019')", geo.Date, "2019-03-04,<null>,2019-03-31"},
		{"DATETIME", "(NULL)", geo.TimestampUTC, "<null>"},
		{"", "(1),(2)", geo.Int64, "1,2"},
		{"", "('1'),(2)", geo.Text, "1,2"},
		{"", "(x'ff')", geo.Binary, "\xff"},
	} {
		t.Run(c.declared+c.values, func(t *testing.T) {
			path, _ := build(
				t,
				fmt.Sprintf("CREATE TABLE t (geom, v %s); INSERT INTO t (v) VALUES %s", c.declared, c.values),
			)
			want(
				t,
				path,
				source.Options{},
				fmt.Sprintf("geom:%v v:%v", geo.WKB, c.typ)+strings.ReplaceAll(","+c.shown, ",", "\n<null>|"),
			)
		})
	}
}

var plain = fmt.Sprintf("fid:%v geom:%v", geo.Int64, geo.WKB)

func TestLayers(t *testing.T) {
	const odd = `CREATE TABLE "a""; 'b" ("x""y" TEXT PRIMARY KEY, Shape) WITHOUT ROWID;
		INSERT INTO "a""; 'b" VALUES ('k', ` + point + `);
		INSERT INTO gpkg_geometry_columns VALUES ('a"; ''b', 'shape', 4326, 0);`
	const values = "CREATE TABLE t (geom, v %s); INSERT INTO t VALUES (NULL, %s);"
	geometry := func(blob string) string { return onePoint + "UPDATE t SET geom = x'" + blob + "'" }
	geom, first := "geom:"+geo.WKB.String(), plain+"\n7|POINT (1 2)"
	for name, c := range map[string]struct {
		script  string
		options source.Options
		want    string
	}{
		"none":    {"", source.Options{}, "!no GeoPackage feature table"},
		"several": {onePoint + odd, source.Options{}, "!2 layers"},
		"quotes": {
			onePoint + odd, source.Options{Layer: `a"; 'b`},
			`x"y:text Shape:` + geo.WKB.String() + "\nk|POINT (1 2)",
		},
		"columns": {onePoint, source.Options{Columns: []string{"geom"}}, geom + "\nPOINT (1 2)"},
		"view": {
			odd + `CREATE VIEW t AS SELECT 3 + 4 AS fid, shape AS geom FROM "a""; 'b" ORDER BY 2`,
			source.Options{Layer: "T"}, first,
		},
		"endless view": {
			"CREATE VIEW t AS WITH r(geom) AS (SELECT NULL UNION ALL SELECT * FROM r) SELECT * FROM r",
			source.Options{}, "!recursive",
		},
		"prying view": {
			"CREATE VIEW t AS SELECT NULL AS geom, file FROM pragma_database_list",
			source.Options{}, "!unsafe use",
		},
		"not a double": {
			fmt.Sprintf(values, "REAL", "'NA'"),
			source.Options{}, `!row 1, column "v": "NA" is not a double`,
		},
		"double as text": {
			fmt.Sprintf(values, "REAL", "'NA'"),
			source.Options{Types: map[string]geo.Type{"v": geo.Text}}, geom + " v:text\n<null>|NA",
		},
		"stray blob": {fmt.Sprintf(values, "INT", "x'ff'"), source.Options{}, "!binary data"},
		"not UTF-8":  {fmt.Sprintf(values, "TEXT", "CAST(x'e9' AS TEXT)"), source.Options{}, "!Options.Input.Encoding"},
		"encoding": {
			fmt.Sprintf(values, "TEXT", "CAST(x'e9' AS TEXT)"),
			source.Options{Encoding: "latin1"}, geom + " v:text\n<null>|é",
		},
		"JSON": {
			fmt.Sprintf(values, "TEXT", "'[1]'") + "CREATE TABLE gpkg_data_columns AS " +
				"SELECT 't' table_name, 'v' column_name, 'application/json' mime_type",
			source.Options{}, geom + " v:json\n<null>|[1]",
		},
		"big-endian, box": {
			geometry("47500008000010e6" + strings.Repeat("00", 64) + pointWKB),
			source.Options{}, first,
		},
		"bare WKB":      {geometry(pointWKB), source.Options{}, "!does not start"},
		"header alone":  {geometry("47500001e6100000"), source.Options{}, "!nothing follows"},
		"vendor's type": {geometry("47500021e6100000" + pointWKB), source.Options{}, "!vendor"},
		"abstract":      {geometry("47500001e6100000010d00000000000000"), source.Options{}, "!has type 13"},
		"other srs_id":  {geometry("4750000101000000" + pointWKB), source.Options{}, "!srs_id 1 "},
		"two grids relabelled": {
			onePoint + "INSERT INTO t VALUES (8, x'4750000101000000" + pointWKB + "')",
			source.Options{CRS: new(crs.LonLat())}, "!srs_id 1 ",
		},
		"CRS assigned": {geometry("4750000101000000" + pointWKB), source.Options{CRS: new(crs.LonLat())}, first},
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := build(t, c.script)
			want(t, path, c.options, c.want)
		})
	}
}

func TestCRS(t *testing.T) {
	const wkt = `'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],` +
		`PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]'`
	for row, expected := range map[string]string{
		"0, 'NONE', 0, " + wkt + ", NULL, NULL":              " 0",
		"-1, 'NONE', -1, 'undefined', NULL, NULL":            " 0",
		"99999, 'GDAL', 99999, 'LOCAL_CS[]', NULL, NULL":     " 0",
		"5, 'EPSG', 27700, 'undefined', NULL, NULL":          "27700 0",
		"5, 'NONE', 5, " + wkt + ", 'undefined', NULL":       "4326 0",
		"5, 'NONE', 5, 'undefined', " + wkt + ", 2021.25":    "4326 2021.25",
		"5, 'NONE', 5, 'PROJCS[nonsense', 'undefined', NULL": "error",
	} {
		path, _ := build(t, `CREATE TABLE t (geom); DELETE FROM gpkg_spatial_ref_sys;
			ALTER TABLE gpkg_spatial_ref_sys ADD definition_12_063; ALTER TABLE gpkg_spatial_ref_sys ADD epoch;
			INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined SRS', `+row+`);
			UPDATE gpkg_geometry_columns SET srs_id = (SELECT srs_id FROM gpkg_spatial_ref_sys)`)
		got := "error"
		if table, err := read(t, path, source.Options{}); err == nil {
			_, code := table.Geometry().CRS.ID()
			got = fmt.Sprintf("%s %v", code, table.Geometry().Epoch)
		}
		if got != expected {
			t.Errorf("%s: got %q, want %q", row, got, expected)
		}
	}
}

const manyRows = "WITH r(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM r WHERE i < 40000) " +
	"INSERT INTO t SELECT i, " + point + " FROM r;"

func TestWriteAheadLog(t *testing.T) {
	path, db := build(t, "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;"+onePoint+manyRows+
		"PRAGMA wal_checkpoint(RESTART); DELETE FROM t WHERE fid > 7; INSERT INTO t VALUES (8, NULL);")
	committed := plain + "\n7|POINT (1 2)\n8|<null>"
	want(t, path, source.Options{}, committed) // frames from before the restart follow the live ones
	must(db.Exec("PRAGMA cache_size = 5; BEGIN;" + manyRows))

	dir := t.TempDir()
	copied := filepath.Join(dir, "copy.gpkg")
	check(os.WriteFile(copied, must(os.ReadFile(path)), 0o444))
	check(os.WriteFile(copied+"-wal", must(os.ReadFile(path+"-wal")), 0o444))
	want(t, copied, source.Options{}, committed)
	if entries := must(os.ReadDir(dir)); len(entries) != 2 {
		t.Errorf("the folder now holds %v", entries)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	want(t, server.URL+"/copy.gpkg", source.Options{}, committed)
	if link := filepath.Join(t.TempDir(), "link.gpkg"); runtime.GOOS != "windows" {
		check(os.Symlink(copied, link))
		want(t, link, source.Options{}, committed)
	}
}

func TestTornCommitIsIgnored(t *testing.T) {
	path, _ := build(t, "PRAGMA journal_mode = WAL;"+onePoint+"INSERT INTO t VALUES (8, NULL)")
	log := must(os.ReadFile(path + "-wal"))
	log[len(log)-1] ^= 1
	check(os.WriteFile(path+"-wal", log, 0o644))
	want(t, path, source.Options{}, plain+"\n7|POINT (1 2)")
}

func TestUnfinishedWrite(t *testing.T) {
	path, _ := build(t, onePoint+"PRAGMA cache_size = 5; BEGIN;"+manyRows)
	want(t, path, source.Options{}, "!unfinished")
}

// watched is a stage that calls a function in place of telling progress.
type watched struct {
	decode.Stage
	call func()
}

func (w watched) Progress(int64, int64) { w.call() }

// during reads a file, and calls f before the first row.
func during(ctx context.Context, path string, f func()) error {
	watch := func(feed *decode.Feed) { feed.Stage = watched{feed.Stage, sync.OnceFunc(f)} }
	_, err := formattest.Read(ctx, geopackage.Format(), path, source.Options{}, false, watch)
	return err
}

func TestChangeWhileReading(t *testing.T) {
	path, db := build(t, onePoint)
	err := during(t.Context(), path, func() { must(db.Exec(manyRows)) })
	if err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %v", err)
	}
}

func TestCancel(t *testing.T) {
	path, _ := build(
		t,
		onePoint+manyRows+"ALTER TABLE t RENAME TO u; "+
			"CREATE VIEW t AS SELECT a.geom FROM u a, u b, u c WHERE a.fid + b.fid + c.fid < 0",
	)
	ctx, cancel := context.WithCancel(t.Context())
	if err := during(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFiles(t *testing.T) {
	path, _ := build(t, onePoint)
	data, first := must(os.ReadFile(path)), plain+"\n7|POINT (1 2)"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(data))
	check(w.Close())
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a?mode=rw#b%41.gpkg": {data, first},
		"no extension":        {data, first},
		"a.gpkg.gz":           {packed.Bytes(), first},
		"empty.gpkg":          {nil, "!not a GeoPackage"},
		"part of a page.gpkg": {data[:len(data)-1], "!cut short"},
		"a page less.gpkg":    {data[:len(data)-512], "!cut short"},
	} {
		if runtime.GOOS == "windows" {
			name = strings.ReplaceAll(name, "?", "")
		}
		path := filepath.Join(t.TempDir(), name)
		check(os.WriteFile(path, c.data, 0o444))
		want(t, path, source.Options{}, c.want)
	}
}

func TestRejectedRowKeepsItsPlaceAndLeavesTypesAlone(t *testing.T) {
	path, _ := build(
		t,
		onePoint+manyRows+"ALTER TABLE t ADD v INT; UPDATE t SET v = 'x', geom = x'00' WHERE fid = 40000",
	)
	table := must(formattest.Read(t.Context(), geopackage.Format(), path, source.Options{}, true))
	bad := table.Rejected[0]
	if len(table.Rows) != 39901 || bad.Position != 39902 || string(bad.Raw) != `{"fid":"40000","geom":"00","v":"x"}` ||
		table.Columns[2].Type != geo.Int64 {
		t.Errorf("%d rows of %s; rejected %v: %s", len(table.Rows), table.Types(), bad, bad.Raw)
	}
}

func TestEveryNumberSurvivesAnyDeclaredType(t *testing.T) {
	path, db := build(t, "")
	rapid.Check(t, func(r *rapid.T) {
		types := []string{"BOOLEAN", "SMALLINT", "MEDIUMINT", "INT", "FLOAT", "REAL", "DATE", "NUMERIC", ""}
		declared := rapid.SampledFrom(types).Draw(r, "type")
		must(db.Exec("DROP TABLE IF EXISTS t; CREATE TABLE t (geom, v " + declared + ")"))
		number := rapid.OneOf(rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.Float32().AsAny())
		for _, v := range rapid.SliceOfN(number, 1, 4).Draw(r, "values") {
			must(db.Exec("INSERT INTO t (v) VALUES (?)", v))
		}
		table := must(read(t, path, source.Options{}))
		for i, row := range table.Rows {
			var stored any
			check(db.QueryRow("SELECT +v FROM t WHERE rowid = ?", i+1).Scan(&stored))
			got := strings.NewReplacer("true", "1", "false", "0").
				Replace(formattest.Show(table.Columns[1], row.Cells().At(1)))
			same := got == fmt.Sprint(stored)
			if v, ok := stored.(float64); ok {
				size := map[bool]int{true: 32, false: 64}[table.Columns[1].Type == geo.Float32]
				same = math.Float64bits(must(strconv.ParseFloat(got, size))) == math.Float64bits(v)
			}
			if !same {
				r.Fatalf("%v became %s in %s", stored, got, table.Types())
			}
		}
	})
}

// FuzzRead checks that whatever is read from a database and its log has sound geometries and values of their columns'
// types.
func FuzzRead(f *testing.F) {
	const script = onePoint + "ALTER TABLE t ADD d DATE; ALTER TABLE t ADD r REAL; " +
		"UPDATE t SET d = '2020-01-01', r = 0.5"
	path, _ := build(f, script)
	f.Add(must(os.ReadFile(path)), []byte{})
	path, _ = build(f, onePoint+"PRAGMA journal_mode = WAL; INSERT INTO t VALUES (8, NULL)")
	f.Add(must(os.ReadFile(path)), must(os.ReadFile(path+"-wal")))
	path = filepath.Join(f.TempDir(), "fuzz.gpkg")
	f.Fuzz(func(t *testing.T, database, log []byte) {
		check(os.WriteFile(path, database, 0o644))
		check(os.WriteFile(path+"-wal", log, 0o644))
		table, err := formattest.Read(t.Context(), geopackage.Format(), path, source.Options{}, true)
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			if wkb := row.Cells().At(table.Primary); wkb != nil && new(geo.Walker).Walk(wkb) != nil {
				t.Errorf("bad geometry %x", wkb)
			}
			for i, c := range table.Columns {
				shown := formattest.Show(c, row.Cells().At(i))
				if c.Type < geo.Text && strings.Contains(shown, "is not of type") {
					t.Error(shown)
				}
			}
		}
	})
}

func TestTablesThatAreNotReadAreNamed(t *testing.T) {
	path, _ := build(t, onePoint+`CREATE TABLE gpkg_contents (table_name, data_type);
		INSERT INTO gpkg_contents VALUES ('t', 'features'), ('owners', 'attributes'), ('layer_styles', 'attributes')`)
	notes := must(read(t, path, source.Options{})).Notes
	if len(notes) != 1 || !strings.Contains(notes[0], `holds "owners", which`) {
		t.Errorf("the notes are %q", notes)
	}
}
