package convert_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/testenv"
)

//go:embed testdata/pages.mjs
var pagesScript string

func chunksOf(path string) (groups [][]parquet.ColumnChunk) {
	data := must(os.ReadFile(path))
	for _, group := range must(parquet.OpenFile(bytes.NewReader(data), int64(len(data)))).RowGroups() {
		groups = append(groups, group.ColumnChunks())
	}
	return groups
}

// pageStarts returns the first row of each page.
func pageStarts(chunk parquet.ColumnChunk) (starts []int64) {
	index := must(chunk.OffsetIndex())
	for page := range index.NumPages() {
		starts = append(starts, index.FirstRowIndex(page))
	}
	return starts
}

type pagedAnswer struct {
	IDs   []int64
	Bytes int64
}

func queryPages(t *testing.T, path string, filters ...string) (answers []pagedAnswer) {
	printed := testenv.Hyparquet(t, pagesScript, path, "["+strings.Join(filters, ",")+"]")
	if err := json.Unmarshal(printed, &answers); err != nil {
		t.Fatal(err)
	}
	return answers
}

func TestPagesAreCells(t *testing.T) {
	rows := slices.Collect(fixtures.Parcels(30_000, 1))
	for _, pageRows := range []int{0, 300} {
		report := run(t, fromParcels(rows), convert.Options{PageRows: pageRows, Verify: true})
		for _, chunks := range chunksOf(report.Output) {
			cells := pageStarts(chunks[len(chunks)-1])
			if len(cells) < 4 || pageRows > 0 && len(cells) != 34 {
				t.Fatalf("PageRows %d: a group has %d cells", pageRows, len(cells))
			}
			for leaf, chunk := range chunks {
				starts := pageStarts(chunk)
				isHeavy := leaf >= len(chunks)-1-geo.Corners || leaf == 0 && pageRows > 0
				isInCell := func(row int64) bool { return !slices.Contains(cells, row) }
				if slices.ContainsFunc(starts, isInCell) || isHeavy && len(starts) != len(cells) {
					t.Errorf("leaf %d has pages at %v, and the cells are at %v", leaf, starts, cells)
				}
			}
		}
		street := report.Pruning[0]
		if street.PagedBytes == 0 || street.PagedBytes > street.Bytes/3 || pageRows > 0 && report.PageRows != 294 {
			t.Errorf("pages of %d rows cost %+v", report.PageRows, street.MeanCost)
		}
	}
	wantError(t, fromParcels(rows), convert.Options{PageRows: 99}, "Options.PageRows", "at least 100")
}

func TestHyparquetFetchesWhatIsPredicted(t *testing.T) {
	rows := slices.Collect(fixtures.Parcels(30_000, 1))
	var windows []geo.Box
	var filters []string
	for i := range 12 {
		c, half := boxOf(rows[i].Geometry).Centre(), 0.002*math.Pow(7, float64(i%4))
		w := geo.Box{XMin: c.X - half, YMin: c.Y - half, XMax: c.X + half, YMax: c.Y + half}
		windows = append(windows, w)
		filters = append(filters, fmt.Sprintf(
			`{"bbox.xmax":{"$gte":%v},"bbox.ymax":{"$gte":%v},"bbox.xmin":{"$lte":%v},"bbox.ymin":{"$lte":%v}}`,
			w.XMin, w.YMin, w.XMax, w.YMax))
	}
	for _, pageRows := range []int{0, 200} {
		path := run(t, fromParcels(rows), convert.Options{PageRows: pageRows}).Output
		for i, answer := range queryPages(t, path, filters...) {
			report := must(inspect.Run(t.Context(), path, inspect.Options{BBox: &windows[i]}))
			if predicted := report.Query.PagedBytes - report.FooterBytes; predicted != answer.Bytes {
				t.Errorf("PageRows %d, window %d: %d bytes predicted, %d fetched", pageRows, i, predicted, answer.Bytes)
			}
			for _, row := range rows {
				if boxOf(row.Geometry).Meets(windows[i]) && !slices.Contains(answer.IDs, row.ID) {
					t.Fatalf("PageRows %d, window %d: parcel %d was not found", pageRows, i, row.ID)
				}
			}
		}
	}
}

func TestSortKeysHavePageBounds(t *testing.T) {
	long := strings.Repeat("x", 40)
	from := fromText(t, scatteredCSV(3000, "id,name,share", func(row int) string {
		if row < 500 {
			return fmt.Sprintf("%d,,NaN", row)
		}
		return fmt.Sprintf("%d,%04d%s,0.5", row, row, long)
	}))
	path := run(t, from, convert.Options{SortBy: []string{"name", "share"}, PageRows: 200, Verify: true}).Output
	chunks, names := chunksOf(path)[0], footerOf(path)
	if _, err := chunks[names.Leaf([]string{"share"})].ColumnIndex(); err == nil {
		t.Error("a chunk with a NaN has a column index")
	}
	index := must(chunks[names.Leaf([]string{"name"})].ColumnIndex())
	if last := index.NumPages() - 1; last != 14 || !index.NullPage(last) || index.NullCount(last-2) != 100 {
		t.Fatalf("the nulls are not in the last of %d pages", index.NumPages())
	}
	low, high := index.MinValue(1).String(), index.MaxValue(1).String()
	if low != ("0700" + long)[:32] || high <= "0899"+long || high >= "0900" {
		t.Errorf("the second page runs from %q to %q", low, high)
	}
	answer := queryPages(t, path, `{"name":{"$eq":"1234`+long+`"}}`)[0]
	if size := must(os.Stat(path)).Size(); !slices.Equal(answer.IDs, []int64{1234}) || answer.Bytes > size/2 {
		t.Errorf("a lookup gave %+v of %d bytes", answer, size)
	}
}

func TestReleasesKeepTheirPages(t *testing.T) {
	root, rows := t.TempDir(), slices.Collect(fixtures.Parcels(20_000, 1))
	publish := func(release string, pageRows int) convert.Report {
		options := convert.Options{Release: release, MaxFileBytes: 1 << 20, PageRows: pageRows}
		return publishParcels(t, rows, root, options)
	}
	first := publish("a", 0)

	manifest := filepath.Join(root, "a", "collection.json")
	withoutPages := regexp.MustCompile(`"pages":\s*\{[^}]*\},`).ReplaceAllString(content(manifest), "")
	if withoutPages == content(manifest) {
		t.Fatal("the plan has no pages")
	}
	if err := os.WriteFile(manifest, []byte(withoutPages), 0o666); err != nil {
		t.Fatal(err)
	}
	if r := publish("b", 0); r.FilesReused != first.Files || len(r.Notes) != len(first.Notes) {
		t.Errorf("after a plan without pages, %d of %d files were reused: %q", r.FilesReused, first.Files, r.Notes)
	}
	if r := publish("c", 500); r.PageRows > 500 || r.PageRows < 400 || first.PageRows <= 500 {
		t.Errorf("pages of %d rows became ones of %d", first.PageRows, r.PageRows)
	}
	if r := publish("d", 500); r.FilesReused != r.Files {
		t.Errorf("%d of %d files were reused", r.FilesReused, r.Files)
	}
}

func TestAClusterFollowsPageRows(t *testing.T) {
	from := fromText(t, scatteredCSV(6000, "id", func(row int) string { return fmt.Sprint(row) }))
	options := convert.Options{MaxFileBytes: 60_000, PageRows: 150, Cluster: fineCluster(&localEngine{})}
	report := must(convert.Run(t.Context(), from, t.TempDir(), options))
	if report.PageRows > 150 || report.PageRows < 100 || report.Pruning[0].PagedBytes == 0 {
		t.Errorf("pages of %d rows cost %+v", report.PageRows, report.Pruning[0])
	}
}
