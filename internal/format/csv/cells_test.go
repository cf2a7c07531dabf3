package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/csv"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

// readColumn returns the type and values of a column "v" with the given cells, or the error; and the notes.
func readColumn(t *testing.T, cells string, o options) (got, notes string) {
	t.Helper()
	text := "v\tlon\tlat\n" + strings.ReplaceAll(cells, "|", "\t1\t2\n") + "\t1\t2\n"
	o.Columns = []string{"v"}
	path := save(t, text)
	for i, format := range []decode.Format{csv.Format(), csv.FormatWithChunks(3)} {
		table, err := formattest.Read(t.Context(), format, path, o, false)
		values := fmt.Sprint(err)
		if err == nil {
			values = fmt.Sprint(table.Columns[0].Type, " ", strings.Join(table.Text(), "|"))
			values = strings.ReplaceAll(values, "|POINT (1 2)", "")
		}
		if told := strings.Join(table.Notes, "\n"); i == 0 {
			got, notes = values, told
		} else if values != got || told != notes {
			t.Errorf("in small chunks: %s, %s; in one: %s, %s", values, told, got, notes)
		}
	}
	return got, notes
}

type cellCase struct {
	cells   string
	options options
	want    string
	note    string // a part of the only one, or "" for none
}

func expectCells(t *testing.T, cases []cellCase) {
	for _, c := range cases {
		t.Run(c.cells, func(t *testing.T) {
			got, notes := readColumn(t, c.cells, c.options)
			if !strings.Contains(got+"$", c.want+"$") {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") || strings.Contains(notes, "\n") {
				t.Errorf("got the notes %q, want %q", notes, c.note)
			}
		})
	}
}

func typed(t geo.Type) options { return options{Types: map[string]geo.Type{"v": t}} }

func dated(name, format string) options { return options{DateFormats: map[string]string{name: format}} }

func TestDatesAsPeopleWriteThem(t *testing.T) {
	const both = "date 2024-02-01|2024-01-31"
	expectCells(t, []cellCase{
		{cells: "01/02/2024|31/01/2024", want: both},
		{cells: "2/1/2024|1/31/2024", want: both},
		{cells: "01.02.2024|31.01.2024", want: both},
		{cells: "2024/02/01|2024/01/31", want: both},
		{cells: "1 Feb 2024|31-Jan-2024", want: both},
		{cells: "February 1st, 2024|January 31, 2024", want: both},
		{cells: "1/31/2024 12:05 AM|2/1/2024 1:05:09 pm", want: "timestamp 2024-01-31T00:05:00|2024-02-01T13:05:09"},
		{cells: "2019/05/01 00:00:00+00", want: "timestamptz 2019-05-01T00:00:00Z"},
		{cells: "2024-01-31|01/02/2024", want: "text 2024-01-31|01/02/2024", note: `"01/02/2024" in line 3`},
		{cells: "31/01/24", want: "text 31/01/24", note: "Options.Input.DateFormats"},
		{cells: "31/01/2024|1/31/2024", want: "text 31/01/2024|1/31/2024", note: `in line 2 and "1/31/2024" in line 3`},
		{cells: "31/01/2024", options: typed(geo.Text), want: "text 31/01/2024"},

		{cells: "01/02/24|31/01/24", options: dated("", "%d/%m/%y"), want: both},
		{cells: "01/02/24|31/01/24", options: dated("V", "%d/%m/%y"), want: both},
		{cells: "01.02.2024 10:00", options: dated("", "%d/%m/%Y"), want: "timestamp 2024-02-01T10:00:00"},
		{cells: "20240201|20240131", options: dated("", "%Y%m%d"), want: both},
		{cells: "20240201|17", options: dated("", "%Y%m%d"), want: "int64 20240201|17"},
		{cells: "1/31/2024", options: dated("v", "%d/%m/%Y"), want: `"1/31/2024" is not of type date`},

		{cells: "2/1/2024|1/31/2024", options: typed(geo.Date), want: both},
		{cells: "2/1/2024", options: typed(geo.Date), want: "not known; give it with Options.Input.DateFormats"},
		{cells: "2/1/24", options: typed(geo.Date), want: "give its format with Options.Input.DateFormats"},
	})
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	expectCells(t, []cellCase{
		{cells: "1,234.5|2,000", want: "double 1234.5|2000"},
		{cells: "1.234,5|2.000|0,25", want: "double 1234.5|2000|0.25"},
		{cells: "1 234 567|1\u00a0234|1\u202f234|−5", want: "int64 1234567|1234|1234|-5"},
		{cells: "1,234|1,234,567", want: "int64 1234|1234567"},
		{cells: "1.234|2.500", want: "double 1.234|2.5"},
		{cells: "1|NaN|inf|-Infinity", want: "double 1|NaN|+Inf|-Inf"},
		{cells: "7|1,234", want: "text 7|1,234", note: "Options.Input.Decimal"},
		{cells: "1.5|2,5", want: "text 1.5|2,5", note: `"1.5" in line 2 and "2,5" in line 3`},
		{cells: "7|1,234", options: options{Decimal: "point"}, want: "int64 7|1234"},
		{cells: "7|1,234", options: options{Decimal: "comma"}, want: "double 7|1.234"},
		{cells: "1.234", options: options{Decimal: "comma"}, want: "int64 1234"},
		{cells: "1.234|1.5", options: options{Decimal: "comma"}, want: "double 1.234|1.5"},
		{cells: "1,234", options: typed(geo.Int32), want: "int32 1234"},
		{cells: "1.234", options: typed(geo.Int32), want: `"1.234" is not of type int32`},
		{cells: "1,234|1,234.5", options: typed(geo.Float64), want: "double 1234|1234.5"},
		{cells: "1,234", options: typed(geo.Float64), want: "double 1.234", note: "Options.Input.Decimal point"},
		{cells: "$1,200|12 kg|5%|(7)|3-", want: "text $1,200|12 kg|5%|(7)|3-", note: "numbers with units"},
		{cells: "12E3|7E10", want: "text 12E3|7E10"},
		{cells: "12E3|0.5", want: "double 12000|0.5"},
		{cells: "12E3|25", want: "double 12000|25"},
	})
}

func TestMarksForNull(t *testing.T) {
	nulls := options{Nulls: []string{"-9999", "-"}}
	expectCells(t, []cellCase{
		{cells: `3|NA|N/A|#N/A|NULL|\N`, want: "int64 3" + strings.Repeat("|<null>", 5), note: `5 in "v"`},
		{cells: "NA|31/01/2024", want: "date <null>|2024-01-31", note: `1 in "v"`},
		{cells: "NA|ZA", want: "text NA|ZA"},
		{cells: "NA", want: "text NA"},
		{cells: "NA|007", options: typed(geo.Int16), want: "int16 <null>|7", note: `1 in "v"`},
		{cells: "-9999|-9999.0|-|5", options: nulls, want: "int64 <null>|<null>|<null>|5", note: "made null: 3"},
	})
	const head = "x:double y:double geometry:geometry\n"
	expect(t, "x,y\nNA,NULL\n-9999,2\nNaN,2\n", nulls, head+"<null>|<null>|<null>\n<null>|2|<null>\nNaN|2|<null>")
}

func TestANoteNamesTheCellThatMakesAColumnText(t *testing.T) {
	expectCells(t, []cellCase{
		{cells: "1|2|<5|4|?|6", want: "text 1|2|<5|4|?|6", note: `"v" has "<5" in line 4 and 1 more`},
		{cells: "2024-01-31|2024-02-30", want: "text 2024-01-31|2024-02-30", note: `"2024-02-30" in line 3`},
		{cells: "a|b|3", want: "text a|b|3"},
	})
	const columns = 40
	text := strings.Repeat(",", columns) + "lon,lat\n" + strings.Repeat(strings.Repeat("1,", columns)+"1,2\n", 3)
	table, err := formattest.Read(t.Context(), csv.Format(), save(t, text+strings.Repeat("?,", columns)+"1,2\n"),
		options{}, false)
	if last := table.Notes[len(table.Notes)-1]; err != nil || len(last) > 400 || !strings.HasSuffix(last, "35 more") {
		t.Errorf("got %q, %v", last, err)
	}
}

func TestCoordinatesWithThousands(t *testing.T) {
	const point = "x:double y:double geometry:geometry\n300400|1202800.5|POINT (300400 1202800.5)"
	expect(t, "x;y\n300,400;1,202,800.5\n", options{}, point)
	expect(t, "x;y\n300.400;1 202 800,5\n", options{}, point)
	expect(t, "x;y\n300,400;202,800\n", options{Decimal: "point", Columns: []string{}},
		"geometry:geometry\nPOINT (300400 202800)")
	late := "x;y\n" + strings.Repeat("300,400;1\n", 6000) + "1,300,400;1\n"
	expect(t, late, options{}, `error: column "x": the mark in coordinates such as 1,234`)
}
