package postgis_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/format/postgis"
)

// rejected returns the values of an export's bad rows, as the list of them shows them.
func (j job) rejected(t *testing.T, url string) (rows []map[string]string) {
	t.Helper()
	database, err := postgis.Locate(url)
	if err != nil {
		t.Fatal(err)
	}
	got, err := j.export(t, database, true)
	if err != nil {
		t.Fatal(err)
	}
	rows = make([]map[string]string, len(got.Rejected))
	for i, bad := range got.Rejected {
		if err := json.Unmarshal(bad.Raw, &rows[i]); err != nil {
			t.Fatal(err)
		}
	}
	return rows
}

func TestBadRowsShowValuesAsTheServerDoes(t *testing.T) {
	db := server.Database(t, "SET TimeZone = UTC")
	for _, value := range []string{
		"'NaN'::numeric(5, 2)", "-12.5::numeric(5, 2)", "0.12345678901234567890123", "7::int2", "0.5::real",
		`'\x00ff'::bytea`, `'é "'::text`, "''::text", `'{"a": 1}'::jsonb`, "'1 day'::interval",
		"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", "'24:00:00'::time", "'01:02:03.5'::time",
		"'0044-03-15 BC'::date", "'-infinity'::date", "'infinity'::timestamp", "'294276-01-01 01:02:03'::timestamp",
		"'1969-12-31 23:59:59.25+00'::timestamptz",
		"'{}'::int[]", "'{{1,2},{3,NULL}}'::int[]", "'[0:1]={1.50,NaN}'::numeric(3, 2)[]",
		`ARRAY['a b', '', 'null', 'c"\', NULL]`, "ARRAY['2020-01-01 10:00'::timestamp]", "'{1 day}'::interval[]",
	} {
		got := values(value+" AS v, 'NaN'::numeric(1)").rejected(t, db.URL)[0]["v"]
		if want := db.Text("SELECT " + value)[0]; got != want {
			t.Errorf("%s is shown as %s, not %s", value, got, want)
		}
	}
}

func TestBadRowsShowGeometriesAsText(t *testing.T) {
	url := server.Database(t, "").URL
	for _, ewkt := range []string{
		"SRID=27700;POINT Z (400000.25 2 3)", "POINT EMPTY", "MULTIPOINT ((1 2), EMPTY)", "POLYGON EMPTY",
		"MULTIPOLYGON (((0 0, 1 0, 0 1, 0 0)))", "TIN (((0 0, 1 0, 0 1, 0 0)))",
		"CIRCULARSTRING ZM (0 0 1 2, 1 1 1 2, 2 0 1 2)",
		"MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 1, 2 0), (2 0, 0 0))))",
		"GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (1 2, 3 4))",
	} {
		if got := query("SELECT 'NaN'::numeric(1), '"+ewkt+"'::geometry AS g").rejected(t, url)[0]["g"]; got != ewkt {
			t.Errorf("%s is shown as %s", ewkt, got)
		}
	}
}

func TestDatabaseThatDeclaresNoEncoding(t *testing.T) {
	db := server.Database(t, "")
	db.Exec("CREATE DATABASE legacy ENCODING SQL_ASCII TEMPLATE template0")
	inLatin1 := strings.NewReplacer("ü", "\xfc", "ß", "\xdf").Replace
	setup := inLatin1(`
		CREATE TYPE colour AS ENUM ('grün');
		CREATE TYPE pair AS (a text, b int);
		CREATE TABLE plain (name text, c colour, j json, b jsonb, p pair, raw bytea, geom geometry);
		INSERT INTO plain VALUES ('Zürich', 'grün', '"ü"', '"ü"', '(ü,1)', '\xfc', NULL),
			('', NULL, NULL, NULL, NULL, NULL, NULL);
		CREATE TABLE "flüsse" AS SELECT name AS "straße", geom FROM plain`)
	for _, sql := range []string{"SET client_encoding = SQL_ASCII; CREATE EXTENSION postgis", setup} {
		if err := db.Server.Exec(t.Context(), "legacy?client_encoding=SQL_ASCII", sql); err != nil {
			t.Fatal(err)
		}
	}
	url := db.Server.URL("legacy")
	latin1 := func(j *job) { j.input.Encoding = "latin1" }
	table("plain").with(latin1).gives(t, url,
		`Zürich|grün|"ü"|"ü"|(ü,1)|`+"\xfc|<null>",
		strings.Repeat("|<null>", 6),
	)
	named := table("flüsse").with(latin1).where("straße = 'Zürich'")
	if got := named.gives(t, url, "Zürich|<null>").Types(); got != "straße:text geom:geometry" {
		t.Error(got)
	}
	list := query("SELECT ARRAY[name, 'ü'], geom FROM plain").with(latin1).read(t, url)
	cell := string(list.Rows[0].Cells().At(0))
	if !strings.Contains(cell, "Zürich") || strings.Contains(cell, "\xfc") {
		t.Errorf("the list is %q", cell)
	}
	values("'東京'").with(latin1).fails(t, url, "Options.PostGIS.Query: it has a character")

	values("'東京'::text").gives(t, url, "東京|<null>")
	table("plain").fails(t, url, `row 1, column "name": the text is not valid UTF-8`)
	got := table("plain").rejected(t, url)
	if len(got) != 1 || got[0]["name"] != `Z\xfcrich` || got[0]["b"] != `"\xfc"` {
		t.Errorf("the bad rows are %q", got)
	}
	job{}.fails(t, url, "public.\"fl\uFFFDsse\"")

	declared := values("'ü'::text").with(latin1).gives(t, db.URL, "ü|<null>")
	if !strings.Contains(fmt.Sprint(declared.Notes), "declares UTF8") {
		t.Errorf("the notes are %q", declared.Notes)
	}
}
