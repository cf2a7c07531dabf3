package postgis_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

func TestRowSecurity(t *testing.T) {
	db := server.Database(t, parcels+`
		CREATE ROLE tenant LOGIN PASSWORD 'pw';
		CREATE ROLE auditor LOGIN PASSWORD 'pw' BYPASSRLS;
		ALTER TABLE parcels ENABLE ROW LEVEL SECURITY;
		CREATE POLICY few ON parcels USING (id % 100 = 0);
		CREATE VIEW seen AS TABLE parcels;
		ALTER VIEW seen OWNER TO tenant;
		CREATE TABLE copied AS TABLE parcels;
		GRANT SELECT ON parcels, seen, copied TO tenant, auditor;
		CREATE FUNCTION fetched() RETURNS SETOF parcels LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE parcels; END';
		ALTER TABLE spatial_ref_sys ENABLE ROW LEVEL SECURITY;
		CREATE POLICY everyone ON spatial_ref_sys USING (true)`)
	tenant := db.Server.URLFor("tenant", "pw", db.Name)
	for _, j := range []job{
		table("parcels").over(3),
		table("seen"),
		query("TABLE parcels"),
		query("SELECT * FROM fetched()"),
		table("copied").where("id IN (SELECT id FROM parcels)"),
	} {
		j.fails(t, tenant, "pass Options.PostGIS.RowSecurity")
		j.RowSecurity = true
		if got := j.read(t, tenant+"?row_security=off"); len(got.Rows) != 200 {
			t.Errorf("%+v: %d rows", j.Options, len(got.Rows))
		}
	}
	table("seen").fails(t, db.URL, "pass Options.PostGIS.RowSecurity") // the view's owner counts, even for a superuser
	wantEachParcelOnce(t, table("parcels").read(t, db.Server.URLFor("auditor", "pw", db.Name)))
	wantEachParcelOnce(t, table("copied").read(t, tenant))
}

// families are a partitioned table and an inheritance tree. Each has the parcels in its first child and a
// table, late, that may join it.
var families = []struct{ name, setup, attach, detach string }{
	{
		name: "partitions",
		setup: `CREATE TABLE family (LIKE parcels) PARTITION BY LIST (amount);
			ALTER TABLE family ATTACH PARTITION parcels FOR VALUES IN (100);`,
		attach: "ALTER TABLE family ATTACH PARTITION late FOR VALUES IN (5)",
		detach: "ALTER TABLE family DETACH PARTITION late",
	},
	{
		name:   "inheritance",
		setup:  "CREATE TABLE family (LIKE parcels); ALTER TABLE parcels INHERIT family;",
		attach: "ALTER TABLE late INHERIT family",
		detach: "ALTER TABLE late NO INHERIT family",
	},
}

const late = `CREATE TABLE late (LIKE parcels) WITH (fillfactor = 10);
	INSERT INTO late SELECT -id, 5, geom FROM parcels;`

// whileStalled runs an export, and calls change once that waits for a lock. change must release the lock.
func (j job) whileStalled(t *testing.T, db *postgres.Database, url string, change func()) (*formattest.Table, error) {
	var (
		got  *formattest.Table
		err  error
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		got, err = j.try(t, url)
	}()
	db.Await("EXISTS (SELECT" + postgres.Exports + "AND wait_event_type = 'Lock')")
	change()
	<-done
	return got, err
}

// stallingURL returns a login whose reading of the family waits, at its first row, while advisory lock 1 is held.
// A policy does that without changing the export's statement.
func stallingURL(db *postgres.Database) string {
	role := "stalled_" + db.Name
	db.Exec("CREATE ROLE " + role + " LOGIN PASSWORD 'pw'; GRANT SELECT ON family TO " + role + `;
		ALTER TABLE family ENABLE ROW LEVEL SECURITY;
		CREATE POLICY stall ON family USING (id <> 1 OR pg_advisory_xact_lock_shared(1) IS NOT NULL)`)
	return db.Server.URLFor(role, "pw", db.Name)
}

func TestPartitionsChangeWhileRowsAreRead(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			db := server.Database(t, parcels+late+f.setup)
			url := stallingURL(db)
			export := func(j job, want int, change func()) {
				t.Helper()
				j.RowSecurity = true
				db.Exec("SELECT pg_advisory_lock(1)")
				got, err := j.whileStalled(t, db, url, func() {
					change()
					db.Exec("SELECT pg_advisory_unlock(1)")
				})
				if err != nil {
					t.Fatalf("%+v: %v", j.Options, err)
				}
				if distinct := len(slices.Compact(column(got, 0))); len(got.Rows) != want || distinct != want {
					t.Errorf("%+v: %d rows, %d distinct; want %d", j.Options, len(got.Rows), distinct, want)
				}
			}
			detaches := []string{f.detach, f.detach, f.detach}
			if f.name == "partitions" {
				detaches[1] += " CONCURRENTLY"
			}
			for i, j := range []job{
				table("family").over(1),
				table("family").over(2),
				query("TABLE family"),
			} {
				export(j, 20000, func() { db.Exec(f.attach) })

				detacher := db.Session()
				detached := make(chan error, 1)
				export(j, 40000, func() {
					go func() {
						_, err := detacher.Conn.Exec(t.Context(), detaches[i])
						detached <- err
					}()
					db.Await("EXISTS (SELECT FROM pg_stat_activity " +
						"WHERE query LIKE 'ALTER%' AND wait_event_type = 'Lock')")
				})
				if err := <-detached; err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// A table that only Options.PostGIS.Where names is first locked after the snapshot is taken.
func TestPartitionsChangeBetweenSnapshotAndPlan(t *testing.T) {
	for _, f := range families {
		db := server.Database(t, parcels+late+f.setup+"CREATE TABLE chosen AS TABLE late")
		changer := db.Session()
		j := table("chosen").where("id IN (SELECT id FROM family)")
		for _, c := range []struct{ change, want string }{{f.attach, "family gained"}, {f.detach, "family lost"}} {
			changer.Exec("BEGIN; LOCK TABLE family; " + c.change)
			_, err := j.whileStalled(t, db, db.URL, func() { changer.Exec("COMMIT") })
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v", c.change, err)
			}
		}
	}
}

// An operator that fails as it is planned stands in for an extension that rejects ctid.
func TestTableThatRejectsCtid(t *testing.T) {
	db := server.Database(t, parcels+`
		CREATE SCHEMA strict;
		CREATE FUNCTION strict.reject(tid, tid) RETURNS bool LANGUAGE sql IMMUTABLE AS 'SELECT 1 / 0 = 0';
		CREATE OPERATOR strict.< (LEFTARG = tid, RIGHTARG = tid, FUNCTION = strict.reject)`)
	url := db.URL + "?search_path=strict,pg_catalog,public"
	table("parcels").where("ctid < '(1,0)'").fails(t, url, "division by zero")
	wantEachParcelOnce(t, table("parcels").over(3).read(t, url))
}
