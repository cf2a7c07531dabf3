package convert_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/outputtest"
)

func csvWith(cells ...string) string {
	return "v\tlon\tlat\n" + strings.Join(cells, "\t1\t2\n") + "\t1\t2\n"
}

func geoJSONWith(values ...string) (text string) {
	for _, value := range values {
		text += `{"type":"Feature","geometry":null,"properties":{"v":` + value + `,"w":1}}` + "\n"
	}
	return text
}

func TestCellsAreReadAlikeInEveryInput(t *testing.T) {
	const null = outputtest.Null
	const january31, february1 = "19753", "19754"
	nulls := source.Options{Nulls: []string{"-9999"}}
	for name, c := range map[string]struct {
		inputs  files
		options source.Options
		want    []string
		note    string
	}{
		"one file shows the order for another": {
			inputs: files{"a.csv": csvWith("01/02/2024"), "b.csv": csvWith("31/01/2024")},
			want:   []string{january31, february1},
		},
		"each file has its own order": {
			inputs: files{"a.csv": csvWith("02/01/2024", "01/31/2024"), "b.csv": csvWith("01/02/2024", "31/01/2024")},
			want:   []string{january31, january31, february1, february1},
		},
		"files disagree about a third": {
			inputs: files{
				"a.csv": csvWith("01/31/2024"),
				"b.csv": csvWith("31/01/2024"),
				"c.csv": csvWith("01/02/2024"),
			},
			want: []string{"01/02/2024", "01/31/2024", "31/01/2024"},
			note: `b.csv and "01/31/2024" in line 2 of `,
		},
		"one file shows the fraction for another": {
			inputs: files{"a.csv": csvWith("1,234"), "b.csv": csvWith("1.000.000")},
			want:   []string{"1.234", "1e+06"},
		},
		"a file has only nulls": {
			inputs: files{"a.csv": csvWith("NA"), "b.csv": csvWith("7"), "c.csv": csvWith("NULL")},
			want:   []string{"7", null, null},
			note:   `2 in "v"`,
		},
		"a file has words": {
			inputs: files{"a.csv": csvWith("NA", "1,234,567"), "b.csv": csvWith("ZA")},
			want:   []string{"1,234,567", "NA", "ZA"},
		},
		"GeoJSON with NA": {
			inputs:  files{"a.geojsonl": geoJSONWith(`"NA"`, "1.234", "12E3")},
			options: source.Options{Decimal: "comma"},
			want:    []string{"1.234", "12000", null},
			note:    `1 in "v"`,
		},
		"GeoJSON with numbers in quotes": {
			inputs: files{"a.geojsonl": geoJSONWith(`"1"`, `"2.5"`)},
			want:   []string{"1", "2.5"},
			note:   "in JSON's strings",
		},
		"GeoJSON with a format": {
			inputs:  files{"a.geojsonl": geoJSONWith(`"31/01/24"`)},
			options: source.Options{DateFormats: map[string]string{"": "%d/%m/%y"}},
			want:    []string{january31},
		},
		"GeoJSON with the user's null": {
			inputs:  files{"a.geojsonl": geoJSONWith("-9999.0", "7")},
			options: nulls,
			want:    []string{"7", null},
		},
		"a required Parquet column with the user's null": {
			inputs:  files{"a.parquet": partWith[int32](-9999, 7)},
			options: nulls,
			want:    []string{"7", null},
		},
		"Parquet's text as dates": {
			inputs:  files{"a.parquet": partWith("20240131", "NA")},
			options: source.Options{DateFormats: map[string]string{"v": "%Y%m%d"}},
			want:    []string{january31, null},
		},
	} {
		t.Run(name, func(t *testing.T) {
			output := filepath.Join(t.TempDir(), "out.parquet")
			options := convert.Options{Input: c.options, Verify: true}
			paths := must(filepath.Glob(filepath.Join(c.inputs.write(t), "*")))
			report, err := convert.Run(t.Context(), convert.From(paths...), output, options)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, row := range outputtest.Sorted(outputtest.Read(t, output).Rows("v")) {
				got = append(got, row[0])
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
			if notes := fmt.Sprint(report.Notes); !strings.Contains(notes, c.note) {
				t.Errorf("the notes lack %q: %s", c.note, notes)
			}
		})
	}
}

func TestTextCoordinatesInParquetAreReadAsInCSV(t *testing.T) {
	type row struct {
		Lon string `parquet:"lon"`
		Lat string `parquet:"lat"`
	}
	input := filepath.Join(t.TempDir(), "in.parquet")
	if err := parquet.WriteFile(input, []row{{"NA", "NA"}, {"−1", "2"}}); err != nil {
		t.Fatal(err)
	}
	output, _, err := convertGeometries(t, input, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"POINT (-1 2)", outputtest.Null}, writtenWKT(t, output)); diff != "" {
		t.Error(diff)
	}
}

func TestProjectedTextCoordinatesInParquetMayHaveThousands(t *testing.T) {
	type row struct {
		X string `parquet:"x"`
		Y string `parquet:"y"`
	}
	open := row{"300,400", "202,800"}
	late := append(slices.Repeat([]row{{"300.400", "202.800"}}, 5000), row{"1.300.400", "202.800"})
	for name, c := range map[string]struct {
		rows    []row
		decimal string
		want    string // among the points, unless they are refused
	}{
		"nothing shows the mark":     {rows: []row{open}},
		"a late row gainsays it":     {rows: late},
		"the user names the point":   {[]row{open}, "point", "POINT (300400 202800)"},
		"the user names the comma":   {[]row{open}, "comma", "POINT (300.4 202.8)"},
		"the user settles late rows": {late, "comma", "POINT (300400 202800)"},
		"a row shows thousands":      {[]row{open, {"1", "1,202,800"}}, "", "POINT (300400 202800)"},
		"a row shows fractions":      {[]row{open, {"1,5", "2"}}, "", "POINT (300.4 202.8)"},
	} {
		t.Run(name, func(t *testing.T) {
			input := filepath.Join(t.TempDir(), "in.parquet")
			must(0, parquet.WriteFile(input, c.rows))
			output, _, err := convertGeometries(t, input, source.Options{Decimal: c.decimal})
			switch {
			case c.want == "" && (err == nil || !strings.Contains(err.Error(), "Options.Input.Decimal")):
				t.Errorf("it gave %v", err)
			case c.want == "":
			case err != nil:
				t.Error(err)
			case !slices.Contains(writtenWKT(t, output), c.want):
				t.Errorf("it wrote %v", writtenWKT(t, output)[0])
			}
		})
	}
}
