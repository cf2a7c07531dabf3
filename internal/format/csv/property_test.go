package csv_test

import (
	"context"
	standard "encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/format/csv"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

func TestAgreesWithEncodingCSV(t *testing.T) {
	path := save(t, "")
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab\"\",;\t|\n é")), 0, 50, -1).Filter(func(s string) bool {
		return strings.Count(s, "\t") < 3 // with more, a line of it could be a row, and that is refused
	})
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		w := standard.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		w.UseCRLF = rapid.Bool().Draw(t, "crlf")
		records := [][]string{{"a", "x", "y", "b"}}
		for i := range rapid.IntRange(1, 20).Draw(t, "rows") {
			// The writer does not quote blanks at the end of a cell, and unquoted they are trimmed.
			records = append(
				records,
				[]string{
					strings.TrimRight(cell.Draw(t, "a"), " \t"),
					fmt.Sprint(i),
					"1",
					strings.TrimRight(cell.Draw(t, "b"), " \t"),
				},
			)
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		r := standard.NewReader(strings.NewReader(text.String()))
		r.Comma = w.Comma
		want, err := r.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		asText := options{Types: map[string]geo.Type{"a": geo.Text, "b": geo.Text}}
		table, err := formattest.Read(
			t.Context(),
			csv.FormatWithChunks(rapid.IntRange(1, 200).Draw(t, "chunk")),
			path,
			asText,
			false,
		)
		if err != nil {
			t.Fatal(err)
		}
		got := [][]string{table.Names()[:4]}
		for _, row := range table.Rows {
			var cells []string
			for i := range 4 { // encoding/csv drops the CR of a CRLF in a cell
				var text string
				if value := row.Cells().At(i); value != nil {
					text = formattest.Show(table.Columns[i], value)
				}
				cells = append(cells, strings.ReplaceAll(text, "\r\n", "\n"))
			}
			got = append(got, cells)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

// chunksChangeNothing checks that the splitter cuts only where the workers see the end of a record.
func chunksChangeNothing(t rapid.TB, path, text string, chunk int) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	outcome := func(chunk int) []string {
		table, err := formattest.Read(context.Background(), csv.FormatWithChunks(chunk), path, options{}, true)
		if err != nil {
			return []string{err.Error()}
		}
		lines := slices.Concat([]string{table.Types()}, table.Text())
		if slices.ContainsFunc(lines, func(line string) bool {
			return strings.Contains(line, "is not of type") && !strings.Contains(text, "is not of type")
		}) {
			t.Fatal("a cell does not fit its column", lines)
		}
		for _, bad := range table.Rejected {
			lines = append(lines, fmt.Sprintf("%v: %s", bad, bad.Raw))
		}
		return lines
	}
	if diff := cmp.Diff(outcome(len(text)*3+1), outcome(chunk)); diff != "" {
		t.Fatal(diff)
	}
}

func TestChunksChangeNothingInBrokenFiles(t *testing.T) {
	path := save(t, "")
	pieces := rapid.SliceOfN(
		rapid.SampledFrom([]string{`"`, `"`, `""`, ",", "\n", "\r\n", " ", "a", "1", ",1,2\n", ",1,2\n"}),
		10,
		80,
	)
	rapid.Check(t, func(t *rapid.T) {
		chunksChangeNothing(
			t,
			path,
			"a,x,y\n"+strings.Join(pieces.Draw(t, "pieces"), ""),
			rapid.IntRange(1, 40).Draw(t, "chunk"),
		)
	})
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		clean, "sep=;\rT\rx;y;\r1,5;\"2\";\r", "a\twkt\n\"b\"\"\n\"\tSRID=4326;POINT(1 2)\n\"c\t\n",
	} {
		f.Add(seed, uint8(5))
	}
	path := save(f, "")
	f.Fuzz(func(t *testing.T, text string, chunk uint8) { chunksChangeNothing(t, path, text, 1+int(chunk)) })
}
