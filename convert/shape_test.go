package convert_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
)

func TestNamesMatchInAnyLetterCase(t *testing.T) {
	t.Chdir(files{
		"a.csv":     "Name,N,other,lon,lat\nLima,1,x,1,1\n",
		"b.csv":     "NAME,n,lon,lat\nOslo,2,2,2\n",
		"c.geojson": `{"type":"Feature","properties":{"name":"Rome","n":3},"geometry":null}`,
	}.write(t))
	must(convert.Run(t.Context(), convert.From("b.csv"), "d.parquet", convert.Options{}))
	input := source.Options{Columns: []string{"nAmE", "N"}, Types: map[string]geo.Type{"n": geo.Int16}}
	from := convert.From("a.csv", "b.csv", "c.geojson", "d.parquet")
	r := run(t, from, convert.Options{Input: input, KeepOrder: true, Verify: true})
	want := [][]string{{"Lima", "1"}, {"Oslo", "2"}, {"Rome", "3"}, {"Oslo", "2"}}
	if diff := cmp.Diff(want, outputtest.Read(t, r.Output).Rows("Name", "N")); diff != "" {
		t.Error(diff)
	}
	if got := columnTypes(r.Output); got != "Name:text N:int16 geometry:binary" || len(r.Notes) > 0 {
		t.Errorf("the columns are %s, and the notes %q", got, r.Notes)
	}
}

func TestATypeThatAParquetValueLacksMakesABadRow(t *testing.T) {
	in := run(
		t,
		fromText(t, "code,n,lon,lat\n7,1,1,1\nx,2,2,2\n9,70000,3,3\n4,4,4,4\n"),
		convert.Options{KeepOrder: true},
	).Output
	options := convert.Options{Input: source.Options{Types: map[string]geo.Type{"code": geo.Int32, "n": geo.Int16}}}
	_, err := convert.Run(t.Context(), convert.From(in), filepath.Join(t.TempDir(), "out.parquet"), options)
	bad, ok := errors.AsType[*source.BadRow](err)
	if !ok || bad.Input != in || bad.Position != 2 || bad.Column != "code" {
		t.Errorf("got %+v in %v", bad, err)
	}
	options.Rejects = filepath.Join(t.TempDir(), "bad.jsonl")
	r := run(t, convert.From(in), options)
	got := outputtest.Sorted(outputtest.Read(t, r.Output).Rows("code", "n"))
	if diff := cmp.Diff([][]string{{"4", "4"}, {"7", "1"}}, got); diff != "" {
		t.Error(diff)
	}
	if list := content(options.Rejects); !strings.Contains(list, `"position":3,"column":"n"`) || r.RejectedRows != 2 {
		t.Errorf("the bad rows are %s", list)
	}
}

func TestTheNullTypeMergesWithAny(t *testing.T) {
	const write = `
import decimal, pyarrow as pa, pyarrow.parquet as pq
full = {"text": ["a"], "money": [decimal.Decimal("1.50")], "tags": [["x"]], "pair": [{"a": 1}], "inner": [[7]]}
blank = {name: [None] for name in full} | {"inner": [[]]}
for name, columns in {"0": blank, "1": full, "2": blank}.items():
    pq.write_table(pa.table(columns | {"lon": [1.0], "lat": [2.0]}), name + ".parquet")
`
	const read = `
import pyarrow.parquet as pq
for row in pq.read_table(sys.argv[1], columns=["text", "money", "tags", "pair", "inner"]).to_pylist():
    print(*row.values())
`
	t.Chdir(t.TempDir())
	testenv.Python(t, "pyarrow", write)
	r := run(t, convert.From("."), convert.Options{KeepOrder: true, Verify: true})
	const want = "None None None None []\na 1.50 ['x'] {'a': 1} [7]\nNone None None None []\n"
	if got := string(testenv.Python(t, "pyarrow", read, r.Output)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAMergeTellsWhatItDid(t *testing.T) {
	t.Chdir(files{
		"a.csv": "code,only,lon,lat\n1,x,1,1\n",
		"b.csv": "code,lon,lat\n2,2,2\n",
		"c.csv": "code,late,lon,lat\nA7,y,3,3\n",
	}.write(t))
	wantNote(t, run(t, convert.From("a.csv", "b.csv", "c.csv"), convert.Options{}),
		`"code" is int64 in a.csv and text in c.csv`,
		`"only" is not in b.csv or 1 other input`,
		`"late" is not in a.csv or 1 other input`)
}

// Each input takes a random share of the columns, so that every way from a cell to a column is used.
func TestEveryValueReachesItsColumn(t *testing.T) {
	for seed, c := range []struct {
		inputs, columns, rows int
		share                 float64
		json                  bool
	}{
		{1, 700, 40, 1, false}, {3, 700, 40, 1, false}, {3, 700, 40, 0.9, false}, {60, 12, 50, 0.7, false},
		{50, 400, 30, 0.01, false}, {1, 600, 3000, 0.01, true}, {4, 300, 500, 0.5, true},
	} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		inputs, want := files{}, map[string]string{}
		var names []string
		for input := range c.inputs {
			pick := func() (columns []int) {
				for column := range c.columns {
					if random.Float64() < c.share {
						columns = append(columns, column)
					}
				}
				return columns
			}
			columns := pick()
			var text strings.Builder
			if !c.json {
				text.WriteString("row,lon,lat")
				for _, column := range columns {
					fmt.Fprintf(&text, ",c%d", column)
				}
			}
			for row := input * c.rows; row < (input+1)*c.rows; row++ {
				x, y := random.IntN(90), random.IntN(90)
				if c.json {
					columns = pick()
					fmt.Fprintf(&text, `{"type":"Feature","geometry":{"type":"Point","coordinates":[%d,%d]},`, x, y)
					fmt.Fprintf(&text, `"properties":{"row":%d`, row)
				} else {
					fmt.Fprintf(&text, "\n%d,%d,%d", row, x, y)
				}
				for _, column := range columns {
					value := strings.Repeat("w", column%3*70) + fmt.Sprint(random.IntN(1000))
					want[fmt.Sprintf("%d c%d", row, column)] = value
					if c.json {
						fmt.Fprintf(&text, `,"c%d":%q`, column, value)
					} else {
						text.WriteString("," + value)
					}
				}
				if c.json {
					text.WriteString("}}\n")
				}
			}
			names = append(names, fmt.Sprint(input))
			inputs[fmt.Sprint(input)] = text.String()
		}
		t.Chdir(inputs.write(t))
		options := convert.Options{RowGroupRows: c.inputs * c.rows / 2, Verify: true, Threads: 4}
		r := run(t, convert.From(names...), options)
		if got := valuesByRow(outputtest.Read(t, r.Output)); !maps.Equal(want, got) {
			t.Errorf("%+v: %d values went in, and %d came out, or others", c, len(want), len(got))
		}
		options.Threads, options.Verify = 1, false
		if content(run(t, convert.From(names...), options).Output) != content(r.Output) {
			t.Errorf("%+v: the number of threads changed the output", c)
		}
	}
}

// valuesByRow returns the values of the columns c0, c1 and so on, by the column "row" and their name.
func valuesByRow(file *outputtest.File) map[string]string {
	values, key := map[string]string{}, file.Column("row")
	for _, row := range slices.Concat(file.Groups...) {
		for _, v := range row {
			if name := file.Columns[v.Column()]; name[0] == 'c' && !v.IsNull() {
				values[outputtest.Text(row[key])+" "+name] = outputtest.Text(v)
			}
		}
	}
	return values
}

func TestTheEarliestInputsErrorIsTheOneReported(t *testing.T) {
	inputs := files{"0.csv": "lon,lat\n" + strings.Repeat("1,2\n", 300_000) + "1,bad\n"}
	names := []string{"0.csv"}
	for i := 1; i < 20; i++ {
		names = append(names, fmt.Sprint(i, ".csv"))
		inputs[names[i]] = "nothing,here\n1,2\n"
	}
	t.Chdir(inputs.write(t))
	wantError(t, convert.From(names...), convert.Options{Threads: 4}, "0.csv: line 300002")
}
