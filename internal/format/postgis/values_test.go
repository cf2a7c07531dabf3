package postgis_test

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/format/postgis"
	"github.com/geoparq/geoparq/internal/testenv"
)

var (
	//go:embed testdata/types.sql
	typesTable string
	//go:embed testdata/types.py
	typesScript string
)

func TestEveryTypeInThePeers(t *testing.T) {
	path := table("types").write(t, server.Database(t, typesTable).URL)
	testenv.Python(t, "duckdb, pyarrow, shapely", typesScript, path)
}

func TestWideDecimalsInThePeers(t *testing.T) {
	wide := values("1.5::numeric(39, 2), (-1.5)::numeric(60, 2) AS b, 1.5::numeric(76, 30) AS c")
	path := wide.write(t, server.Database(t, "").URL)
	testenv.Python(t, "duckdb, pyarrow.parquet", `
by_duckdb = duckdb.read_parquet(sys.argv[1]).fetchone()
by_pyarrow = pyarrow.parquet.read_table(sys.argv[1]).to_pylist()[0].values()
for row in by_duckdb, by_pyarrow:
    assert [round(float(v), 12) for v in list(row)[:3]] == [1.5, -1.5, 1.5], row`, path)
}

func values(expressions string) job { return query("SELECT " + expressions + ", NULL::geometry") }

func TestValuesThatDoNotFit(t *testing.T) {
	url := server.Database(t, "").URL
	asType := func(typ geo.Type) func(*job) {
		return func(j *job) { j.input.Types = map[string]geo.Type{"v": typ} }
	}
	long := values("0.12345678901234567890123 AS v")
	long.fails(t, url, "Options.PostGIS.Numeric double")
	long.numeric("double").gives(t, url, "0.12345678901234568|<null>")
	long.numeric("text").gives(t, url, "0.12345678901234567890123|<null>")
	values("1e400 AS v").fails(t, url, "Options.PostGIS.Numeric")
	values("1e400 AS v").numeric("double").fails(t, url, "Options.PostGIS.Numeric text")
	values("1e-400 AS v").fails(t, url, "Options.PostGIS.Numeric")
	values("1e20, 1.500000000000000000000000, 0.00").gives(t, url, "100000000000000000000|1.5|0|<null>")
	nan := values("'NaN'::numeric(5, 2) AS v")
	nan.fails(t, url, `row 1, column "v": a decimal cannot hold NaN`)
	nan.with(asType(geo.Float64)).gives(t, url, "NaN|<null>")
	square := values("'{{1,2},{3,4}}'::int[] AS v")
	square.fails(t, url, "more dimensions")
	square.with(asType(geo.Text)).gives(t, url, "{{1,2},{3,4}}|<null>")
	values("'[0:1]={1,2}'::int[] AS v").fails(t, url, "Options.Input.Types NAME=text")
	values("'294276-01-01'::timestamp AS v").fails(t, url, "later than")
}

func TestBadRowsCanBeSetAside(t *testing.T) {
	db := server.Database(t, `
		CREATE TABLE t (id int, v numeric(3), tags int[], geom geometry);
		INSERT INTO t VALUES
			(1, 'NaN', '{1}', NULL),
			(2, 5, '{}', 'CIRCULARSTRING(0 0,1 1,2 0)'),
			(3, 5, NULL, 'POINT(1 2)'),
			(4, 5, '{{1},{2}}', NULL)`)
	got, err := table("t").export(t, must(postgis.Locate(db.URL)), true)
	var places []string
	for _, bad := range got.Rejected {
		places = append(places, fmt.Sprint(bad.Position, bad.Column))
	}
	if err != nil || len(got.Rows) != 1 || fmt.Sprint(places) != "[1v 2geom 4tags]" {
		t.Errorf("got %v, %d rows, and bad rows %q", err, len(got.Rows), places)
	}
}

func TestNumericsEqualTheServersText(t *testing.T) {
	db := server.Database(t, "")
	rapid.Check(t, func(r *rapid.T) {
		var numbers []string
		for range 20 {
			precision := rapid.IntRange(1, 80).Draw(r, "precision")
			scale := rapid.IntRange(-10, 85).Draw(r, "scale")
			digits := rapid.StringMatching(fmt.Sprintf(`-?([0-9]{1,%d}|[09]{%[1]d})`, precision)).Draw(r, "digits")
			numbers = append(numbers, fmt.Sprintf("'%se%d'::numeric(%d, %d)", digits, -scale, precision, scale))
		}
		declared := strings.Join(numbers, ",")
		undeclared := strings.Join(numbers, "::numeric + 0,") + "::numeric + 0"
		want := db.Text("SELECT unnest(ARRAY[" + declared + "])")
		got := values(declared+","+undeclared).numeric("text").read(t, db.URL)
		for i, number := range numbers {
			cells := got.Rows[0].Cells()
			typed := decimalText(got.Columns[i], cells.At(i))
			bare := string(cells.At(len(numbers) + i))
			if typed != want[i] || bare != want[i] {
				r.Fatalf("%s gives %s, and %s as text; want %s", number, typed, bare, want[i])
			}
		}
	})
}

func decimalText(c geo.Column, value []byte) string {
	if c.Type == geo.Text {
		return string(value)
	}
	n := new(big.Int).SetBytes(value)
	switch {
	case c.Parquet[0].TypeLength.V > 0:
		n.Sub(n, new(big.Int).Lsh(big.NewInt(int64(value[0]>>7)), uint(8*len(value))))
	case len(value) == 4:
		n.SetInt64(int64(int32(binary.LittleEndian.Uint32(value))))
	default:
		n.SetInt64(int64(binary.LittleEndian.Uint64(value)))
	}
	scale := c.Parquet[0].Scale.V
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(n, unit).FloatString(int(scale))
}
