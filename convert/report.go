package convert

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/sort"
)

// Report tells what a conversion wrote, and how well that prunes.
type Report struct {
	Output       string  `json:"output"`
	Rows         int64   `json:"rows"`
	RejectedRows int64   `json:"rejected_rows"`
	Bytes        int64   `json:"bytes"`
	Seconds      float64 `json:"seconds"`
	// Files is how many were written. URL is what to query, if they make a dataset.
	Files int    `json:"files"`
	URL   string `json:"url,omitempty"`
	// FilesReused were as in the previous release, and were copied inside the store or linked.
	// BytesUploaded is the size of the others.
	FilesReused   int   `json:"files_reused"`
	BytesUploaded int64 `json:"bytes_uploaded"`
	// Spilled says that the rows did not fit in memory.
	Spilled bool `json:"spilled"`

	Version       string   `json:"geoparquet"`
	CRS           string   `json:"crs"`
	GeometryTypes []string `json:"geometry_types"`

	// Transformations tell how geometries came to the CRS, and Rounding what rounding them saved.
	Transformations []Transformation `json:"transformations,omitempty"`
	Rounding        *Rounding        `json:"rounding,omitempty"`

	RowGroups int `json:"row_groups"`
	// RowGroupRows is the mean number of rows in a group, and RowGroupReason why it was chosen.
	RowGroupRows   int64  `json:"row_group_rows"`
	RowGroupReason string `json:"row_group_reason"`
	// PageRows is the mean number of rows in a page of the covering.
	PageRows    int64 `json:"page_rows,omitempty"`
	FooterBytes int64 `json:"footer_bytes"`

	Pruning inspect.Pruning `json:"pruning"`
	// Lookups prices a search for one value in each column of Options.SortBy and Options.Bloom.
	Lookups []LookupCost `json:"lookups"`
	// Notes tell what was done to the input, and what it lacks.
	Notes []string `json:"notes"`

	page inspect.Page
}

func (j *job) report(table outputTable, census *sort.Census, sizes sizes, out *output, spilled bool) Report {
	geometry, layout := table.Schema.Geometry(), out.layout
	r := Report{
		Output:         store.Display(j.destination),
		Rows:           census.Rows,
		Bytes:          out.size,
		Seconds:        time.Since(j.began).Round(time.Millisecond).Seconds(),
		Version:        table.Version,
		CRS:            geometry.CRS.String(),
		GeometryTypes:  geometry.Extent.Types.Names(),
		RowGroups:      len(layout.Groups),
		RowGroupRows:   census.Rows / int64(max(len(layout.Groups), 1)),
		Files:          out.files,
		URL:            out.url,
		FilesReused:    out.transfers().FilesReused,
		BytesUploaded:  out.transfers().BytesUploaded,
		Spilled:        spilled,
		RowGroupReason: j.spell(sizes.Reason),
		PageRows:       layout.PageRows(),
		FooterBytes:    layout.FooterBytes,
		Lookups:        j.lookups.costs(layout.FooterBytes),
	}
	r.Transformations, r.Rounding = table.transformations, table.rounding.of(out.size)
	j.noteDearerLookups(r.RowGroups)
	r.RejectedRows = j.noteRejects(out.rejects)
	r.Notes = append([]string{}, j.notes...)
	r.page = inspect.Page{Title: r.Output, Subtitle: "no geometry", Layout: layout, IsDataset: j.isDataset()}
	if table.Schema.IsPlain() {
		r.CRS, r.Pruning = "", inspect.Pruning{}
		return r
	}
	windows := inspect.Windows{CRS: geometry.CRS}
	for _, box := range census.Boxes() {
		windows.Centres = append(windows.Centres, box.Centre())
	}
	before := new(inInputOrder(layout, census))
	r.Pruning = windows.Measure(layout, before)
	r.page.Subtitle = "GeoParquet " + r.Version + "; CRS " + r.CRS
	r.page.Before, r.page.Windows = before, windows
	return r
}

// inInputOrder returns the layout that the same row groups would have without the sort.
func inInputOrder(sorted inspect.Layout, census *sort.Census) inspect.Layout {
	layout, start := inspect.Layout{FooterBytes: sorted.FooterBytes}, int64(0)
	for _, g := range sorted.Groups {
		g.Box = census.InputBox(start, start+g.Rows)
		layout.Groups, start = append(layout.Groups, g), start+g.Rows
	}
	return layout
}

func countRows(n int64) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), "row", "")
}

// countFiles also tells what reuse has saved, if anything.
func countFiles(files, reused int, uploaded int64) string {
	count := english.Plural(files, "file", "")
	if reused == 0 {
		return count
	}
	return fmt.Sprintf("%s (%d unchanged, %s new)", count, reused, humanize.Bytes(uint64(uploaded)))
}

// WriteHTML writes one self-contained page that shows the row groups in the input's order and as written.
// [Report.Against] puts a Parquet input's own in place of the first.
func (r Report) WriteHTML(w io.Writer) error {
	r.page.Notes = r.Notes
	return r.page.WriteHTML(w)
}

// String returns the report, without its notes, as a few lines for a terminal.
func (r Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s, %s, in %.2f s\n",
		suggest.Line(r.Output), countRows(r.Rows), humanize.Bytes(uint64(r.Bytes)), r.Seconds)
	types := cmp.Or(strings.Join(r.GeometryTypes, ", "), "no geometry")
	fmt.Fprintf(&text, "GeoParquet %s; %s; CRS %s\n", r.Version, types, suggest.Line(r.CRS))
	for _, t := range r.Transformations {
		fmt.Fprintln(&text, t)
	}
	if r.Rounding != nil {
		fmt.Fprintln(&text, r.Rounding)
	}
	if r.URL != "" {
		fmt.Fprintf(&text, "%s; query %s\n", countFiles(r.Files, r.FilesReused, r.BytesUploaded), suggest.Line(r.URL))
	}
	switch {
	case r.RowGroups == 1 && r.PageRows > 0:
		fmt.Fprintf(&text, "1 row group (%s), in pages of about %s\n\n%v",
			r.RowGroupReason, countRows(r.PageRows), r.Pruning)
	case r.RowGroups == 1:
		fmt.Fprintf(&text, "1 row group (%s), so a query reads every row\n", r.RowGroupReason)
	case r.RowGroups > 1:
		groups := humanize.Comma(int64(r.RowGroups)) + " row groups"
		if r.RowGroups == r.Files {
			groups += ", one in each file,"
		}
		fmt.Fprintf(&text, "%s of about %s: %s\n\n%v", groups, countRows(r.RowGroupRows), r.RowGroupReason, r.Pruning)
		text.WriteString(r.lookupTable())
	}
	return text.String()
}
