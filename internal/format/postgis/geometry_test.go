package postgis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/postgis"
	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

func shapes(ewkt ...string) job {
	sql := "SELECT '" + ewkt[0] + "'::geometry AS geom"
	for _, more := range ewkt[1:] {
		sql += " UNION ALL SELECT '" + more + "'"
	}
	return query(sql)
}

func wantCRS(t *testing.T, got *formattest.Table, want string) {
	t.Helper()
	if authority, code := got.Geometry().CRS.ID(); authority+":"+code != want {
		t.Errorf("the CRS is %s:%s, not %s", authority, code, want)
	}
}

func TestGeometries(t *testing.T) {
	db := server.Database(t, `
		CREATE TABLE measured (geom geometry(PointM, 27700));
		CREATE TABLE old (geom geometry);
		ALTER TABLE old ADD CHECK (st_srid(geom) = 3857), ADD CHECK (geometrytype(geom) = 'POINTM');
		CREATE DOMAIN spot AS geometry(Point, 3857);
		CREATE TABLE two (a spot, b geography);
		INSERT INTO two VALUES ('SRID=3857;POINT(0 0)', 'LINESTRING(-60 60, 60 60)');
		INSERT INTO spatial_ref_sys (srid, auth_name, auth_srid, srtext) SELECT 900001, 'mine', 1,
			regexp_replace(replace(srtext, '400000', '123456'), ',AUTHORITY\["EPSG","27700"\]', '')
			FROM spatial_ref_sys WHERE srid = 27700;
		INSERT INTO spatial_ref_sys (srid, auth_name, auth_srid) VALUES (900002, 'EPSG', 2154), (900003, 'mine', 3)`)
	assorted := shapes(
		"SRID=27700;POINT(1 2 3)",
		"SRID=27700;POLYGON EMPTY",
		"SRID=27700;GEOMETRYCOLLECTION(POINT(1 2))",
		"SRID=27700;TRIANGLE((0 0,1 0,0 1,0 0))",
	).gives(t, db.URL,
		"POINT Z (1 2 3)",
		"POLYGON EMPTY",
		"GEOMETRYCOLLECTION (POINT (1 2))",
		"POLYGON ((0 0, 1 0, 0 1, 0 0))",
	)
	wantCRS(t, assorted, "EPSG:27700")

	t.Run("CRS", func(t *testing.T) {
		wantCRS(t, shapes("SRID=900002;POINT(1 2)").read(t, db.URL), "EPSG:2154")
		custom := shapes("SRID=900001;POINT(1 2)").read(t, db.URL)
		wantCRS(t, custom, ":")
		unlabelled := shapes("POINT(1 2)").read(t, db.URL)
		if !custom.Geometry().CRS.Known() || unlabelled.Geometry().CRS.Known() {
			t.Error("a custom SRID has a CRS, and SRID 0 has none")
		}
		shapes("SRID=900003;POINT(1 2)").fails(t, db.URL, "Options.Input.CRS")
		shapes("SRID=900004;POINT(1 2)").fails(t, db.URL, "not in spatial_ref_sys")
		shapes("SRID=4326;POINT(500000 2)").fails(t, db.URL, "out of range")
		shapes("SRID=4326;POINT(0 0)", "POINT(0 0)").fails(t, db.URL, "mixes SRIDs 0 and 4326")
		mixed := shapes("SRID=4326;POINT(0 0)", "SRID=3857;POINT(5 6)")
		mixed.fails(t, db.URL, "mixes SRIDs 3857 and 4326")
		wantCRS(t, mixed.toCRS("epsg:3857").gives(t, db.URL, "POINT (0 0)", "POINT (5 6)"), "EPSG:3857")
		mixed.toCRS("EPSG:1").fails(t, db.URL, "Options.PostGIS.ToCRS")
		degrees, _ := crs.FromCode("EPSG", 4326)
		assigned := shapes("POINT(180 0)").with(func(j *job) { j.input.CRS = &degrees })
		assigned.toCRS("3857").gives(t, db.URL, "POINT (20037508.342789244 0)")
	})
	t.Run("M", func(t *testing.T) {
		shapes("POINTM(1 2 3)").fails(t, db.URL, "Options.Version 2.0 or Options.Input.DropM")
		shapes("POINTM(1 2 3)").with(func(j *job) { j.input.DropM = true }).gives(t, db.URL, "POINT (1 2)")
		for name, code := range map[string]string{"measured": "EPSG:27700", "old": "EPSG:3857"} {
			got := table(name).gives(t, db.URL)
			wantCRS(t, got, code)
			if !got.Geometry().DeclaresM {
				t.Errorf("%s declares M, even with no rows", name)
			}
		}
		db.Exec("INSERT INTO measured VALUES ('POINTM(1 2 3)')")
		table("measured").gives(t, db.URL, "POINT M (1 2 3)")
	})
	t.Run("curves", func(t *testing.T) {
		arc := shapes("CIRCULARSTRING(0 0,1 1,2 0)", "POINT(1 1)")
		arc.fails(t, db.URL, "Options.Input.Linearize")
		got := arc.with(func(j *job) { j.Linearize = true }).read(t, db.URL)
		if len(got.Rows[0]) < 500 || got.Text()[1] != "POINT (1 1)" {
			t.Errorf("got %q", got.Text())
		}
	})
	t.Run("curve types", func(t *testing.T) {
		db.Exec(`
			CREATE TABLE plots (geom geometry(MultiSurfaceZ, 25832));
			INSERT INTO plots VALUES
				('MULTISURFACE(CURVEPOLYGON(COMPOUNDCURVE((0 0 1,1 0 2),(1 0 2,0 1 3,0 0 1))))');
			CREATE TABLE bends (geom geometry(CircularString, 4326), centre geography);
			INSERT INTO bends VALUES ('CIRCULARSTRING(0 60,1 61,2 60)', 'POINT(1 60)')`)
		table("plots").gives(t, db.URL, "MULTIPOLYGON Z (((0 0 1, 1 0 2, 0 1 3, 0 0 1)))")
		bends := table("bends").with(func(j *job) { j.input.Linearize = true })
		for _, j := range []job{bends, bends.toCRS("3857")} {
			line, _, _ := strings.Cut(j.read(t, db.URL).Text()[0], "|")
			if segments := strings.Count(line, ","); !strings.HasPrefix(line, "LINESTRING") || segments != 64 {
				t.Errorf("a half circle has %d segments: %s", segments, line)
			}
		}
	})
	t.Run("geography", func(t *testing.T) {
		wantCRS(t, table("two").read(t, db.URL), "EPSG:3857")
		second := table("two").with(func(j *job) { j.input.Geometry = "b" })
		got := second.gives(t, db.URL, "POINT (0 0)|LINESTRING (-60 60, 60 60)")
		if g := got.Geometry(); g.Edges != "spherical" || !g.CRS.InDegrees() {
			t.Errorf("got %+v", g)
		}
		if box := got.Rows[0].Box(); box.YMax < 73.89 {
			t.Errorf("the box %v misses the top of the arc", box)
		}
		if edges := got.Columns[0].Geometry.Edges; edges != "" {
			t.Errorf("the geometry column has %s edges", edges)
		}
		second.write(t, db.URL)
	})
}

func TestWindowWrapsOnlyInDegrees(t *testing.T) {
	url := server.Database(t, "CREATE TABLE grid (geom geometry(Point, 27700))").URL
	wrapping := &geo.Box{XMin: 170, XMax: -170, YMax: 10}
	table("grid").within(wrapping).fails(t, url, "not in degrees")
	table("grid").within(wrapping).toCRS("4326").fails(t, url, "not in degrees")
	shapes("SRID=27700;POINT(500 2)").within(wrapping).fails(t, url, "not in degrees")
	pacific := shapes(
		"SRID=4326;POINT(175 2)",
		"SRID=4326;POINT(0 2)",
		"SRID=4326;POINT(-175 2)",
		"SRID=4326;POINT(185 2)",
	)
	pacific.within(wrapping).gives(t, url, "POINT (175 2)", "POINT (-175 2)", "POINT (185 2)")
}

func TestAssignedCRSTellsWhatItReplaces(t *testing.T) {
	database := must(postgis.Locate(server.Database(t, "").URL))
	for _, column := range []string{"geometry", "geometry(Point, 27700)"} {
		j := job{Options: postgis.Options{Query: "SELECT 'SRID=27700;POINT(1 2)'::" + column}}
		j.input.CRS = new(crs.LonLat())
		got, err := j.export(t, database, false)
		if err != nil || !strings.Contains(fmt.Sprint(got.Notes), "labelled EPSG:27700") {
			t.Errorf("%s: got %v, and the notes %q", column, err, got.Notes)
		}
	}
}

func TestPostGISOffTheSearchPath(t *testing.T) {
	db := server.Database(t, `
		DROP EXTENSION postgis;
		CREATE SCHEMA "Gis";
		CREATE EXTENSION postgis SCHEMA "Gis";
		CREATE TABLE t (a "Gis".geometry(Point, 4326), b "Gis".geography);
		INSERT INTO t VALUES ('POINT(0 0)', 'POINT(0 0)'), ('POINT(9 9)', 'POINT(9 9)')`)
	for _, primary := range []string{"a", "b"} {
		j := table("t").toCRS("3857").within(&geo.Box{XMin: -1, YMin: -1, XMax: 1, YMax: 1})
		j.Linearize = true
		j.input.Geometry = primary
		j.gives(t, db.URL, "POINT (0 0)|POINT (0 0)")
	}
}

func TestWindowEqualsBruteForce(t *testing.T) {
	db := server.Database(t, `
		SELECT setseed(0.5);
		CREATE TABLE places AS SELECT id, ST_Point(random() * 360 - 180, random() * 178 - 89, 4326) AS p
			FROM generate_series(1, 2000) id;
		CREATE TABLE declared AS SELECT id, ST_Expand(p, 0.005)::geometry(Polygon, 4326) AS g FROM places;
		CREATE TABLE undeclared AS SELECT id, p AS g FROM places;
		CREATE TABLE points AS SELECT id, p::geography(Point) AS g FROM places;
		CREATE TABLE lines AS SELECT id,
			ST_MakeLine(p, ST_Project(p::geography, random() ^ 20 * 9e6 + 1, random() * 6)::geometry)::geography AS g
			FROM places`)
	for _, name := range []string{"declared", "undeclared", "points", "lines"} {
		db.Exec(fmt.Sprintf("CREATE INDEX %s_index ON %[1]s USING gist (g); ANALYZE %[1]s", name))
		table(name).within(&geo.Box{XMin: 10, YMin: 10, XMax: 10.1, YMax: 10.1}).read(t, db.URL)
		db.Await("NOT EXISTS (SELECT" + postgres.Exports + ")")
		db.Await(fmt.Sprintf("pg_stat_get_numscans('%s_index'::regclass) > 0", name))

		whole := table(name).read(t, db.URL)
		windows := rapid.Custom(func(t *rapid.T) geo.Box {
			x := float64(rapid.IntRange(-190, 180).Draw(t, "x"))
			y := float64(rapid.IntRange(-95, 90).Draw(t, "y"))
			width := float64(rapid.IntRange(5, 300).Draw(t, "width"))
			height := float64(rapid.IntRange(5, 150).Draw(t, "height"))
			return geo.Box{XMin: x, YMin: y, XMax: x + width, YMax: y + height}
		})
		for seed := range 20 {
			window := windows.Example(seed)
			if seed >= 12 { // across the antimeridian
				window.XMin, window.XMax = min(window.XMax, 179), max(min(window.XMin, 170), -179)
			}
			outside := func(row geo.Row) bool { return !row.Box().Meets(window) }
			want := *whole
			want.Rows = slices.DeleteFunc(slices.Clone(whole.Rows), outside)
			j := table(name).within(&window)
			if seed%4 == 0 && name != "lines" { // transformed lines have straight edges, and so other boxes
				j.ToCRS = "EPSG:4087"
			}
			if got := j.read(t, db.URL); !slices.Equal(column(got, 0), column(&want, 0)) {
				t.Errorf("%+v in %v: got %d rows, want %d", j.Options, window, len(got.Rows), len(want.Rows))
			}
		}
	}
}
