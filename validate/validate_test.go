package validate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/validate"
)

func TestWhatConvertWritesPassesStrictly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func(n int, line func() string) string {
		var text strings.Builder
		for range n {
			text.WriteString(line() + "\n")
		}
		return text.String()
	}
	at := func() string { return fmt.Sprintf("%.5f %.5f", random.Float64()*50, random.Float64()*50) }
	for name, rows := range map[string]string{
		"one row":        "a,POINT (0.1 0.2)\n",
		"null and empty": "a,\nb,POINT EMPTY\nc,POLYGON EMPTY\n,POINT (1 2)\n",
		"only empty":     "a,POINT EMPTY\n",
		"Z and M":        "a,POINT ZM (1 2 3 4)\nb,POINT M (1 2 5)\nc,POINT Z (1 2 7)\nd,\ne,POINT EMPTY\n",
		"unknown CRS":    "a,POINT (500000 4000000)\n",
		"scattered":      lines(90_000, func() string { return "a,POINT (" + at() + ")" }),
		"one place":      lines(90_000, func() string { return "a,POINT (1 2)" }),
		"long lines":     lines(90_000, func() string { return `a,"LINESTRING (` + at() + ", " + at() + `)"` }),
	} {
		for _, version := range []string{"", "2.0"} {
			in, out := filepath.Join(t.TempDir(), "in.csv"), filepath.Join(t.TempDir(), "out.parquet")
			if err := os.WriteFile(in, []byte("name,wkt\n"+rows), 0o600); err != nil {
				t.Fatal(err)
			}
			options := convert.Options{Version: version, RowGroupRows: 10_000}
			if name == "unknown CRS" {
				options.Input.CRS = &crs.CRS{}
			}
			if _, err := convert.Run(t.Context(), convert.From(in), out, options); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if report := must(validate.Run(t.Context(), out, validate.Options{Strict: true})); !report.Valid {
				t.Errorf("%s %s:\n%v", name, version, report)
			}
		}
	}
}

func TestTheFirstRowsAreReportedOnAnyThreads(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		f := sound()
		f.rows, f.groupRows = slices.Repeat(f.rows[:1], 200), rapid.Int64Range(5, 200).Draw(r, "group")
		bad := rapid.SliceOfNDistinct(rapid.Int64Range(1, 200), 1, 20, rapid.ID).Draw(r, "bad")
		for _, row := range bad {
			f.rows[row-1].Geometry = []byte("no WKB")
		}
		slices.Sort(bad)
		data := f.build(t)
		report := check(t, data, validate.Options{Threads: 4})
		if diff := cmp.Diff(check(t, data, validate.Options{Threads: 1}), report); diff != "" {
			r.Fatal(diff)
		}
		rule := failed(report)[0]
		first := slices.EqualFunc(rule.Examples, bad[:min(5, len(bad))], func(e validate.Example, row int64) bool {
			return e.Row == row
		})
		if !first || rule.Count != int64(len(bad)) {
			r.Fatalf("rows %v gave %+v", bad, rule)
		}
	})
}

var errDisk = errors.New("the disk failed")

// failingPages is a file of which only the footer can be read.
type failingPages struct{ io.ReaderAt }

func (f failingPages) ReadAt(b []byte, offset int64) (int, error) {
	if offset < 100 {
		return 0, errDisk
	}
	return f.ReaderAt.ReadAt(b, offset)
}

func TestTroubleReadingIsAnErrorNotAVerdict(t *testing.T) {
	data := sound().build(t)
	file, size := failingPages{bytes.NewReader(data)}, int64(len(data))
	if _, err := validate.File(t.Context(), file, size, validate.Options{}); !errors.Is(err, errDisk) {
		t.Errorf("a failed read gave %v", err)
	}
	report, err := validate.File(t.Context(), file, size, validate.Options{MetadataOnly: true})
	pages := slices.IndexFunc(report.Rules, func(r validate.Rule) bool { return r.ID == "pages" })
	if err != nil || !report.Valid || report.Rules[pages].Outcome != validate.Skipped {
		t.Errorf("the footer alone gave %v, %+v", err, report)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = validate.File(ctx, bytes.NewReader(data), size, validate.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled check gave %v", err)
	}
}

// Any geo metadata gets a verdict.
func FuzzMetadata(f *testing.F) {
	f.Add(`{"version":"1.1.0","primary_column":"bbox","columns":{"bbox":{"encoding":"point","geometry_types":[]}}}`)
	f.Add(`{"version":"2.0.0","primary_column":"geometry",` +
		`"columns":{"geometry":{"bbox":[1,2,3,4,5,6],"covering":{"bbox":{"xmin":[]}}}}}`)
	f.Add(`{"version":"2.0.0","columns":{"name":null}}`)
	f.Fuzz(func(t *testing.T, text string) {
		file := sound()
		file.geoKey(text)
		report := check(t, file.build(t), validate.Options{Strict: true})
		if report.Valid != (len(failed(report)) == 0) {
			t.Errorf("got\n%v", report)
		}
	})
}
