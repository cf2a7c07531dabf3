//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

// A lock that the test holds stops the export halfway through the table.
const stallsHalfway = "id <> 10000 OR pg_advisory_xact_lock_shared(1) IS NOT NULL"

func TestPostGIS(t *testing.T) {
	var server postgres.Shared
	t.Cleanup(server.Stop)
	db := server.Database(t, `CREATE TABLE parcels (id int, geom geometry(Point, 4326)) WITH (fillfactor = 10);
		INSERT INTO parcels SELECT i, ST_Point(i % 90, i % 70, 4326) FROM generate_series(1, 20000) i;
		CREATE TABLE measured (geom geometry(PointM, 4326));
		CREATE ROLE tenant LOGIN PASSWORD 'pw'; GRANT SELECT ON parcels TO tenant;
		ALTER TABLE parcels ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON parcels USING (id <= 1234)`)
	tenant := db.Server.URLFor("tenant", "pw", db.Name)
	t.Chdir(t.TempDir())
	export := func(location string, flags ...string) *exec.Cmd {
		return geoparq(t, append([]string{"convert", location, "out.parquet", "--overwrite"}, flags...)...)
	}
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// expect runs a command, and checks its exit code and what it prints, which is nothing if want is empty.
	expect := func(cmd *exec.Cmd, exit int, want string) string {
		t.Helper()
		out, _ := cmd.CombinedOutput()
		text := string(out)
		printed := strings.Contains(text, want) && (want != "" || text == "")
		if cmd.ProcessState.ExitCode() != exit || !printed || strings.Contains(text, db.Server.Password) {
			t.Errorf(
				"%q: exit code %d, and %q; want %d and %q",
				cmd.Args,
				cmd.ProcessState.ExitCode(),
				text,
				exit,
				want,
			)
		}
		return string(out)
	}
	wantOldOutput := func() {
		t.Helper()
		if files := must(os.ReadDir(".")); len(files) != 1 || string(must(os.ReadFile("out.parquet"))) != "old" {
			t.Errorf("the old output is not whole and alone: %v", files)
		}
	}

	// Reports.
	expect(geoparq(t, "convert", db.URL), 0, "public.parcels")
	expect(
		geoparq(t, "convert", db.URL, "--json"),
		0,
		`{"table":"public.parcels","column":"geom","type":"geometry(Point,4326)"}`,
	)
	expect(export(db.URL), 1, "public.parcels")
	expect(export(db.URL, "--table=parcels", "--min-rows=20000"), 0, "")
	expect(export(db.URL, "--table=parcels", "--quiet=false"), 0, "20,000")
	line := expect(export(db.URL, "--table=parcels", "--json"), 0, "20000")
	if !json.Valid([]byte(line)) || strings.Count(line, "\n") != 1 {
		t.Errorf("--json printed %q", line)
	}
	expect(export(db.URL, "--table=measured"), 0, "GeoParquet 2.0")
	expect(export(db.URL, "--table=measured", "--drop-m"), 0, "")
	expect(export(db.URL, "--query=SELECT 'POINTM(1 2 3)'::geometry", "--geoparquet=2.0", "--crs=none"), 0, "Spark")
	expect(export(tenant, "--table=parcels", "--row-security", "--quiet=false"), 0, "1,234")

	// Failures.
	write("out.parquet", "old")
	expect(export(tenant, "--table=parcels"), 1, "--row-security")
	expect(export(db.URL, "--table=parcels", "--min-rows=20001"), 1, "only 20000 rows")
	expect(export(db.URL, "--table=parcels", "--query=TABLE parcels"), 2, "either")
	expect(export(db.URL+"_absent", "--table=parcels"), 1, "does not exist")
	expect(export(db.URL+"?sslmode=require", "--table=parcels"), 1, "TLS")
	expect(
		export(db.Server.URLFor("postgres", db.Server.Password+"x", db.Name), "--table=parcels"),
		1,
		"authentication failed",
	)
	expect(
		export(db.Server.URLFor("postgres", db.Server.Password+"%zz", db.Name), "--table=parcels"),
		1,
		"percent-encode",
	)
	wantOldOutput()

	interrupt := func(want string, stop func(*exec.Cmd)) {
		t.Helper()
		var stderr strings.Builder
		cmd := export(db.URL, "--table=parcels", "--connections=3", "--where", stallsHalfway)
		cmd.Stderr = &stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		db.Await("EXISTS (SELECT" + postgres.Exports + "AND wait_event = 'advisory')")
		stop(cmd)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), want) {
			t.Errorf("exit code %d, and %q; want %q", cmd.ProcessState.ExitCode(), &stderr, want)
		}
		wantOldOutput()
	}
	onStalled := func(function string) func(*exec.Cmd) {
		return func(*exec.Cmd) {
			db.Exec("SELECT " + function + "(pid)" + postgres.Exports + "AND wait_event = 'advisory'")
		}
	}
	db.Exec("SELECT pg_advisory_lock(1)")
	for want, stop := range map[string]func(*exec.Cmd){
		"terminating connection": onStalled("pg_terminate_backend"),
		"canceling statement":    onStalled("pg_cancel_backend"),
		"terminated":             func(cmd *exec.Cmd) { _ = cmd.Process.Signal(syscall.SIGTERM) },
	} {
		interrupt(want, stop)
		// The lock is still held, so only a cancellation ends the query.
		db.Await("NOT EXISTS (SELECT" + postgres.Exports + ")")
	}

	// Logging in as libpq does.
	settings := t.TempDir()
	write(settings+"/.pgpass", fmt.Sprintf("127.0.0.1:%d:*:postgres:%s\n", db.Server.Port, db.Server.Password))
	write(
		settings+"/services",
		fmt.Sprintf("[gis]\ndbname=%s\nuser=postgres\npassword=%s\n", db.Name, db.Server.Password),
	)
	for location, variables := range map[string][]string{
		"postgresql://": {
			"PGUSER=postgres", "PGDATABASE=" + db.Name, "PGPASSWORD=" + db.Server.Password,
		},
		"postgres://postgres@/" + db.Name:                              {"PGPASSFILE=" + settings + "/.pgpass"},
		"PG:user=postgres dbname=" + db.Name:                           {"HOME=" + settings},
		"postgresql://?service=gis":                                    {"PGSERVICEFILE=" + settings + "/services"},
		db.URL + "?gssencmode=disable&keepalives=1&keepalives_idle=30": nil,
	} {
		cmd := geoparq(t, "convert", location)
		cmd.Env = append(append(os.Environ(), "PGHOST=127.0.0.1", fmt.Sprint("PGPORT=", db.Server.Port)), variables...)
		expect(cmd, 0, "public.parcels")
	}

	interrupt("reading the rows", func(*exec.Cmd) { server.Stop() })
}
