package inspect_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
)

// stripFile returns another writer's file of small pages, whose rows lie along a line.
func stripFile(t testing.TB, groups int) []byte {
	type row struct {
		Box corners `parquet:"box"`
	}
	const groupRows = 256
	var rows []row
	for i := range groups * groupRows {
		rows = append(rows, row{corners{float64(i), 0, float64(i), 1}})
	}
	var file bytes.Buffer
	err := parquet.Write(&file, rows, declaresCovering,
		parquet.MaxRowsPerRowGroup(groupRows), parquet.PageBufferSize(256))
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func pagedLayout(file []byte) inspect.Layout {
	return must(inspect.PagedLayoutOf(bytes.NewReader(file), int64(len(file))))
}

func TestASampleOfGroupsStandsForMany(t *testing.T) {
	one, many := pagedLayout(stripFile(t, 1)), pagedLayout(stripFile(t, 600))
	if len(many.PageIndex) > 300 || many.PageRows() != one.PageRows() || one.PageRows() > 64 {
		t.Fatalf("%d groups were read, with pages of %d rows", len(many.PageIndex), many.PageRows())
	}
	var windows []geo.Box
	for group := range 600 {
		windows = append(windows, geo.Box{XMin: float64(group * 256), XMax: float64(group * 256), YMax: 1})
	}
	want := float64(one.Query(windows[0]).PagedBytes - one.FooterBytes)
	got := float64(many.Mean(windows).PagedBytes - many.FooterBytes)
	if want <= 0 || want > float64(one.Groups[0].Bytes)/2 || math.Abs(got/want-1) > 0.02 {
		t.Errorf("a window costs %v of one group, and %v of many", want, got)
	}

	var all inspect.Layout
	for range 200 {
		all.Add(many)
	}
	if cells := len(all.PageIndex) * len(one.PageIndex[0].Cells); cells == 0 || cells > 1<<16 {
		t.Errorf("%d cells are kept of many files", cells)
	}
}

func TestADamagedPageIndexSparesNothing(t *testing.T) {
	file := stripFile(t, 1)
	layout := pagedLayout(file)
	indexEnd := int64(len(file)) - layout.FooterBytes
	clear(file[indexEnd-layout.PageIndex[0].IndexBytes : indexEnd])
	if cost := pagedLayout(file).Query(geo.Box{XMax: 1, YMax: 1}); cost.RowGroups != 1 || cost.PagedBytes != 0 {
		t.Errorf("got %+v", cost)
	}
}

func TestReportsPriceThePageIndex(t *testing.T) {
	for _, options := range []convert.Options{{PageRows: 500}, {PageRows: 500, MaxFileBytes: 700_000}} {
		written := writeParcels(t, 20_000, "id", options)
		window := geo.Box{XMin: -90, YMin: 37, XMax: -89.99, YMax: 37.01}
		inspected := func(when inspect.Sampling) inspect.Report {
			return must(inspect.Run(t.Context(), written.Output, inspect.Options{BBox: &window, Sampling: when}))
		}
		report := inspected(inspect.SampleAlways)
		got, want := report.Pruning[0].PagedBytes, written.Pruning[0].PagedBytes
		if want == 0 || math.Abs(float64(got)/float64(want)-1) > 0.1 || report.PageRows != written.PageRows {
			t.Errorf("inspect has %d bytes and convert %d", got, want)
		}
		if q := report.Query; q.PagedBytes <= report.FooterBytes || q.PagedBytes > q.Bytes/2 {
			t.Errorf("the window costs %+v", q)
		}
		if d := report.Dataset; d != nil && (d.Query.PagedBytes == 0 || d.Query.PagedBytes >= d.Query.Bytes) {
			t.Errorf("through the manifest it costs %+v", d.Query)
		}
		lacksIt := func(text string) bool { return !strings.Contains(text, "with the page index") }
		if slices.ContainsFunc([]string{report.String(), written.String()}, lacksIt) {
			t.Errorf("the reports are\n%v\n%v", report, written)
		}
		if inspected(inspect.SampleNever).PageRows != 0 {
			t.Error("more than the footer was read")
		}
	}
}

func TestThePagePricesThePageIndex(t *testing.T) {
	written := writeParcels(t, 5000, "id", convert.Options{PageRows: 500})
	b := startBrowser(t)
	b.open(written.WriteHTML)
	b.checkSays("#paged", "With the page index, after: "+humanize.Bytes(uint64(written.Pruning[0].PagedBytes)))
}
