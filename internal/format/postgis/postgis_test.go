package postgis_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/postgis"
	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

var server postgres.Shared

func TestMain(m *testing.M) {
	defer server.Stop()
	m.Run()
}

// job is one export's options.
type job struct {
	postgis.Options
	input source.Options
}

func table(name string) job { return job{Options: postgis.Options{Table: name}} }
func query(sql string) job  { return job{Options: postgis.Options{Query: sql}} }

func (j job) with(change func(*job)) job {
	change(&j)
	return j
}

func (j job) where(sql string) job       { return j.with(func(j *job) { j.Where = sql }) }
func (j job) over(connections int) job   { return j.with(func(j *job) { j.Connections = connections }) }
func (j job) toCRS(name string) job      { return j.with(func(j *job) { j.ToCRS = name }) }
func (j job) numeric(mode string) job    { return j.with(func(j *job) { j.Numeric = mode }) }
func (j job) within(box *geo.Box) job    { return j.with(func(j *job) { j.input.BBox = box }) }
func (j job) only(columns ...string) job { return j.with(func(j *job) { j.input.Columns = columns }) }

func (j job) export(t testing.TB, database *postgis.Database, collectRejects bool) (*formattest.Table, error) {
	read := func(ctx context.Context, feed *decode.Feed) error { return database.Read(ctx, j.Options, feed) }
	return formattest.Run(t.Context(), read, j.input, collectRejects)
}

func (j job) try(t *testing.T, url string) (*formattest.Table, error) {
	database, err := postgis.Locate(url)
	if err != nil {
		return nil, err
	}
	return j.export(t, database, false)
}

func (j job) read(t *testing.T, url string) *formattest.Table {
	t.Helper()
	got, err := j.try(t, url)
	if err != nil {
		t.Fatalf("%+v: %v", j.Options, err)
	}
	return got
}

func (j job) gives(t *testing.T, url string, want ...string) *formattest.Table {
	t.Helper()
	got := j.read(t, url)
	if diff := cmp.Diff(want, got.Text()); diff != "" {
		t.Errorf("%+v: %s", j.Options, diff)
	}
	return got
}

func (j job) fails(t *testing.T, url, want string) {
	t.Helper()
	if _, err := j.try(t, url); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%+v: got %v, want %q", j.Options, err, want)
	}
}

// write runs the whole pipeline, and returns the file's path.
func (j job) write(t *testing.T, url string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.parquet")
	options := convert.Options{PostGIS: j.Options, Input: j.input, Verify: true}
	if _, err := convert.Run(t.Context(), convert.From(url), path, options); err != nil {
		t.Fatalf("%+v: %v", j.Options, err)
	}
	return path
}

// column returns the values of one column as sorted text.
func column(got *formattest.Table, i int) (values []string) {
	for _, row := range got.Rows {
		values = append(values, formattest.Show(got.Columns[i], row.Cells().At(i)))
	}
	slices.Sort(values)
	return values
}

// parcels has few rows a page, so that it is read in several pieces.
// Rows share places, so that their order shows in a file.
const parcels = `CREATE TABLE parcels (id int, amount int, geom geometry(Point, 4326)) WITH (fillfactor = 10);
	INSERT INTO parcels SELECT i, 100, ST_Point(i % 7, i % 11, 4326) FROM generate_series(1, 20000) i;`

func TestRelations(t *testing.T) {
	db := server.Database(t, `
		CREATE SCHEMA "My Schema";
		CREATE TABLE "My Schema"."a.b""c" (id int, gone int, "select" text, geom geometry);
		ALTER TABLE "My Schema"."a.b""c" DROP gone;
		INSERT INTO "My Schema"."a.b""c" VALUES (1, 'x', 'POINT(1 2)'), (2, NULL, NULL);
		CREATE VIEW seen AS TABLE "My Schema"."a.b""c";
		CREATE MATERIALIZED VIEW kept AS TABLE seen;
		CREATE TABLE split (LIKE seen) PARTITION BY LIST (id);
		CREATE TABLE hollow (LIKE seen) PARTITION BY LIST (id);
		CREATE TABLE one PARTITION OF split FOR VALUES IN (1);
		CREATE TABLE two PARTITION OF split DEFAULT;
		INSERT INTO split TABLE seen;
		CREATE TABLE parent AS TABLE one;
		CREATE TABLE child (extra int) INHERITS (parent);
		INSERT INTO child TABLE two;
		CREATE TABLE plain (id int)`)
	for _, name := range []string{`"My Schema"."a.b""c"`, "SEEN", "public.kept", "split", "parent"} {
		table(name).gives(t, db.URL, "1|x|POINT (1 2)", "2|<null>|<null>")
		table(name).where("id = 1 -- the first").only("select").gives(t, db.URL, "x|POINT (1 2)")
	}
	table("hollow").gives(t, db.URL)
	table("hollow").write(t, db.URL)
	table("splot").fails(t, db.URL, "split")
	table("plain").fails(t, db.URL, "needs a geometry")
	job{}.fails(t, db.URL, `"My Schema"."a.b""c"`)
	repeated := query("SELECT id, id, geom FROM one;\n").gives(t, db.URL, "1|1|POINT (1 2)")
	if got := repeated.Types(); got != "id:int32 id_2:int32 geom:geometry" {
		t.Error(got)
	}
	query("TABLE seen -- all").where("id = 2").gives(t, db.URL, "2|<null>|<null>")
}

func TestNoStatementIsNamed(t *testing.T) {
	url := server.Database(t, "").URL + "?default_query_exec_mode=cache_statement"
	values("(SELECT count(*) FROM pg_prepared_statements)").gives(t, url, "0|<null>")
}

func TestSQLCannotWriteOrChain(t *testing.T) {
	db := server.Database(t, `
		CREATE TABLE t AS SELECT 1 AS id, 'POINT(1 2)'::geometry AS geom;
		CREATE SEQUENCE counter;
		CREATE FUNCTION wipe() RETURNS bool LANGUAGE sql AS 'DELETE FROM t; SELECT true'`)
	for sql, want := range map[string]string{
		"DELETE FROM t RETURNING *":                                 "syntax error",
		"WITH d AS (DELETE FROM t RETURNING *) TABLE d":             "top level",
		"SELECT wipe(), geom FROM t":                                "read-only",
		"SELECT nextval('counter'), geom FROM t":                    "read-only",
		"TABLE t; COMMIT; DELETE FROM t":                            "multiple commands",
		"TABLE t) q; COMMIT; DELETE FROM t; SELECT * FROM (TABLE t": "syntax error",
	} {
		query(sql).fails(t, db.URL, want)
	}
	for where, want := range map[string]string{
		"wipe()":              "read-only",
		"true; DELETE FROM t": "multiple commands",
		"true) OR (true":      "syntax error",
	} {
		table("t").where(where).fails(t, db.URL, want)
	}
	table("t; DELETE FROM t").fails(t, db.URL, "Options.PostGIS.Table")
	table("t").gives(t, db.URL, "1|POINT (1 2)")
}

func TestNamesAndCodesStayText(t *testing.T) {
	db := server.Database(t, `
		CREATE TABLE "it's $1 \" ("a""b" int, geom geometry(Point, 4326));
		INSERT INTO "it's $1 \" VALUES (1, 'POINT(1 2)')`)
	odd := table(`"it's $1 \"`)
	if got := odd.gives(t, db.URL, "1|POINT (1 2)").Types(); got != `a"b:int32 geom:geometry` {
		t.Error(got)
	}
	odd.toCRS("1' OR 'a' = 'a").fails(t, db.URL, "spatial_ref_sys has no")
}

func TestSameBytesOverAnyConnections(t *testing.T) {
	db := server.Database(t, parcels+`
		CREATE TABLE split (LIKE parcels) PARTITION BY HASH (id);
		CREATE TABLE even PARTITION OF split FOR VALUES WITH (MODULUS 2, REMAINDER 0) WITH (fillfactor = 10);
		CREATE TABLE odd PARTITION OF split FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		INSERT INTO split TABLE parcels`)
	for _, j := range []job{table("parcels"), table("split"), table("parcels").where("id < 0 OR amount = 100")} {
		var first []byte
		for _, j.Connections = range []int{1, 2, 3} {
			data, _ := os.ReadFile(j.write(t, db.URL))
			if first == nil {
				first = data
			} else if !bytes.Equal(data, first) {
				t.Errorf("%+v gives other bytes", j.Options)
			}
		}
		wantEachParcelOnce(t, j.read(t, db.URL))
	}
	// Only the rows that the first connection reads meet the condition. The planner calls an immutable function once.
	db.Exec("CREATE FUNCTION leader() RETURNS int IMMUTABLE LANGUAGE sql AS " +
		"$$SELECT pid" + postgres.Exports + "ORDER BY backend_start LIMIT 1$$")
	readers := table("parcels").over(3).where("0 * id + pg_backend_pid() = leader()")
	db.Await("NOT EXISTS (SELECT" + postgres.Exports + ")")
	if rows := len(readers.read(t, db.URL).Rows); rows == 0 || rows > 10000 {
		t.Errorf("one of three connections read %d rows", rows)
	}
}

func wantEachParcelOnce(t *testing.T, got *formattest.Table) {
	t.Helper()
	total := 0
	for _, text := range column(got, 1) {
		var amount int
		_, _ = fmt.Sscan(text, &amount)
		total += amount
	}
	distinct := len(slices.Compact(column(got, 0)))
	if len(got.Rows) != 20000 || distinct != 20000 || total != 100*20000 || len(got.Notes) > 0 {
		t.Errorf("%d rows, %d distinct, with a total of %d; notes %q", len(got.Rows), distinct, total, got.Notes)
	}
}

func TestConcurrentWriter(t *testing.T) {
	db := server.Database(t, parcels+"CREATE INDEX ON parcels (id)")
	done := make(chan struct{})
	failed := make(chan error, 1)
	writer := db.Session().Conn
	// Money goes from one end of the table to the other, and the row that gave it moves.
	const transfer = `
		UPDATE parcels SET amount = amount + 7 WHERE id = 20000 - %d;
		WITH moved AS (DELETE FROM parcels WHERE id = 1 + %[1]d RETURNING *)
			INSERT INTO parcels SELECT id, amount - 7, geom FROM moved`
	go func() {
		for i := 0; ; i++ {
			_, err := writer.Exec(t.Context(), fmt.Sprintf(transfer, i*613%20000))
			select {
			case <-done:
			default:
				if err == nil {
					continue
				}
			}
			failed <- err
			return
		}
	}()
	db.Await("EXISTS (SELECT FROM parcels WHERE amount <> 100)")
	for connections := range 5 {
		wantEachParcelOnce(t, table("parcels").over(connections).read(t, db.URL))
	}
	close(done)
	if err := <-failed; err != nil {
		t.Error(err)
	}
}

func TestReloadInProgressIsNeverAnEmptyExport(t *testing.T) {
	db := server.Database(t, `
		CREATE TABLE split (id int, geom geometry) PARTITION BY LIST (id);
		CREATE TABLE part PARTITION OF split DEFAULT;
		CREATE VIEW seen AS TABLE split;
		CREATE TABLE other AS SELECT 1 AS id, NULL::geometry AS geom`)
	loader := db.Session()
	during := func(reload string, check func()) {
		loader.Exec("BEGIN; " + reload)
		done := make(chan struct{})
		go func() {
			defer close(done)
			check()
		}()
		db.Await("EXISTS (SELECT" + postgres.Exports + "AND wait_event_type = 'Lock')")
		loader.Exec("COMMIT")
		<-done
	}
	const reload = "TRUNCATE part; INSERT INTO part VALUES (1, NULL)"
	for _, j := range []job{table("part"), table("split"), table("seen"), query("TABLE split")} {
		during(reload, func() { j.gives(t, db.URL, "1|<null>") })
	}
	during(reload, func() {
		table("other").where("id IN (SELECT id FROM part)").fails(t, db.URL, "part was truncated")
	})
	during("DROP TABLE other; CREATE TABLE other AS SELECT 2 AS id, NULL::geometry AS geom", func() {
		table("other").gives(t, db.URL, "2|<null>")
	})
}

func TestRolesAndStandby(t *testing.T) {
	db := server.Database(t, parcels+`
		CREATE ROLE reader LOGIN PASSWORD 'pw';
		GRANT SELECT ON parcels TO reader;
		CREATE ROLE narrow LOGIN PASSWORD 'pw';
		GRANT SELECT (id, geom) ON parcels TO narrow;
		CREATE ROLE single LOGIN PASSWORD 'pw' CONNECTION LIMIT 1;
		GRANT SELECT ON parcels TO single`)
	as := func(role string) string { return db.Server.URLFor(role, "pw", db.Name) }
	all := table("parcels").over(3)
	wantEachParcelOnce(t, all.read(t, as("reader")))
	got := all.read(t, as("single"))
	if len(got.Rows) != 20000 || !strings.Contains(fmt.Sprint(got.Notes), "only 1 of 3") {
		t.Errorf("%d rows, and notes %q", len(got.Rows), got.Notes)
	}
	all.fails(t, as("narrow"), "permission denied")
	got = all.only("id").within(&geo.Box{XMax: 20, YMax: 20}).read(t, as("narrow"))
	if len(got.Rows) != 20000 {
		t.Errorf("%d rows", len(got.Rows))
	}
	standby, err := db.Server.Standby(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer standby.Stop()
	url := standby.URLFor("reader", "pw", db.Name)
	query("SELECT pg_is_in_recovery(), NULL::geometry").gives(t, url, "true|<null>")
	wantEachParcelOnce(t, all.read(t, url))
}
