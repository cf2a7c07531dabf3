package inspect

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Report tells what a file holds, how well it prunes, and what to do about it.
type Report struct {
	File        string   `json:"file"`
	Rows        int64    `json:"rows"`
	Bytes       int64    `json:"bytes"`
	CreatedBy   string   `json:"created_by"`
	Compression []string `json:"compression"`
	Columns     []Column `json:"columns"`

	// Version is empty if the file has no geo metadata, and Geometry if no geometry column was found.
	Version       string   `json:"geoparquet"`
	Geometry      string   `json:"geometry_column"`
	Encoding      string   `json:"encoding"`
	Edges         string   `json:"edges,omitempty"`
	CRS           string   `json:"crs"`
	GeometryTypes []string `json:"geometry_types"`
	// BBox is xmin, ymin, xmax and ymax, or nil if the extent is not known.
	BBox []float64 `json:"bbox"`

	RowGroups int `json:"row_groups"`
	// RowGroupRows is the mean number of rows in a group.
	RowGroupRows int64 `json:"row_group_rows"`
	// PageRows is the mean number of rows in a page of the covering, or 0 if no page index tells of several.
	PageRows    int64 `json:"page_rows,omitempty"`
	FooterBytes int64 `json:"footer_bytes"`
	// Statistics is what gives the row groups their boxes: "covering", "native", "coordinates" or "none".
	Statistics string `json:"statistics"`
	// SampledRows is how many rows were read. With none, windows are spread evenly over each row group's box.
	SampledRows int64   `json:"sampled_rows"`
	Pruning     Pruning `json:"pruning"`
	Score       *Score  `json:"score"`
	// Query is the cost of [Options.BBox].
	Query *Cost `json:"query,omitempty"`

	// Dataset is nil for a single file.
	Dataset *Dataset `json:"dataset,omitempty"`

	Advice Advice `json:"advice"`
	// Notes tell what could not be read.
	Notes []string `json:"notes"`

	// Layout prices any other window.
	Layout Layout `json:"-"`

	windows      Windows
	window       *geo.Box
	sampledBoxes int // how many of the windows' centres are those of rows
	manifest     *pageManifest
	leaves       int
	isPlainTable bool // by its manifest
	faulty       bool // the geo metadata cannot be used
	// sparedByPages is how much less the window fetches with the page index, if the groups that it meets have one.
	sparedByPages  int64
	windowHasPages bool
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// String returns the report, without its notes, for a terminal.
func (r Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s, %s\n\n", suggest.Line(r.File), plural(r.Rows, "row"), size(r.Bytes))
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, fact := range r.facts() {
		fmt.Fprintf(table, "%s\t%s\n", fact[0], cell(fact[1], 200))
	}
	fmt.Fprint(table, "\ncolumn\ttype\tsize\tshare\n")
	for _, c := range r.Columns {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.1f%%\n",
			cell(c.Name, 60), cell(c.Type, 60), size(c.Bytes), r.percent(c.Bytes))
	}
	table.Flush()
	if len(r.Pruning) > 0 {
		fmt.Fprintf(&text, "\n%v", r.Pruning)
	}
	whole := "file"
	if r.Dataset != nil {
		whole = "dataset"
		text.WriteString(r.Dataset.text())
	}
	if q := r.Query; q != nil {
		fmt.Fprintf(&text, "\nThe given window fetches %s of %s, %s (%.1f%% of the %s).\n",
			comma(int64(q.RowGroups)), plural(int64(r.RowGroups), "row group"),
			size(q.Bytes), r.percent(q.Bytes), whole)
		if q.PagedBytes > 0 {
			fmt.Fprintf(&text, "With the page index it fetches %s.\n", size(q.PagedBytes))
		}
	}
	if len(r.Advice.Problems) == 0 {
		return text.String() + "\nAdvice: nothing to do.\n  " + r.Advice.Reason + "\n"
	}
	text.WriteString("\nAdvice:\n")
	for _, problem := range r.Advice.Problems {
		fmt.Fprintf(&text, "  %s\n", suggest.Line(problem))
	}
	fmt.Fprintf(&text, "\n    %s\n", suggest.Line(r.Advice.Command))
	if promise := r.promise(); promise != "" {
		fmt.Fprintf(&text, "\n  %s\n", promise)
	}
	return text.String()
}

func (r Report) percent(bytes int64) float64 { return 100 * float64(bytes) / float64(max(r.Bytes, 1)) }

func (r Report) promise() string {
	if r.Advice.Expected == nil {
		return ""
	}
	text := fmt.Sprintf("A street-sized query should then fetch about %s instead of %s: %.1fx less.",
		size(r.Advice.Expected.Bytes), size(r.Pruning[0].Bytes), r.Advice.Gain)
	if paged := r.Advice.Expected.PagedBytes; paged > 0 {
		text += fmt.Sprintf("\n  With the page index it should fetch about %s.", size(paged))
	}
	if r.SampledRows == 0 {
		text += "\n  That is judged from the footer, taking features to be small; --sample always looks at the rows."
	}
	return text
}

// facts returns labelled lines.
func (r Report) facts() (facts [][2]string) {
	add := func(label, format string, args ...any) {
		facts = append(facts, [2]string{label, fmt.Sprintf(format, args...)})
	}
	kind := "Parquet without geo metadata"
	if r.Version != "" {
		kind = "GeoParquet " + r.Version
	} else if r.faulty {
		kind = "Parquet with broken geo metadata"
	}
	add("format", "%s; compression %s", kind, cmp.Or(strings.Join(r.Compression, ", "), "none"))
	if r.CreatedBy != "" {
		add("written by", "%s", r.CreatedBy)
	}
	if r.Dataset != nil {
		facts = append(facts, r.Dataset.facts()...)
	}
	if r.Geometry == "" {
		add("geometry", "none found")
	} else {
		types := cmp.Or(strings.Join(r.GeometryTypes, ", "), "unstated types")
		add("geometry", "%s in column %s, as %s, with %s edges",
			types, r.Geometry, r.Encoding, cmp.Or(r.Edges, "planar"))
		add("CRS", "%s", r.CRS)
	}
	if b := r.BBox; b != nil {
		add("extent", "%.9g,%.9g,%.9g,%.9g", b[0], b[1], b[2], b[3])
	}
	groups := comma(int64(r.RowGroups))
	if r.RowGroups > 1 {
		groups += " of about " + plural(r.RowGroupRows, "row")
	}
	add("row groups", "%s; footer %s", groups, size(r.FooterBytes))
	if r.PageRows > 0 {
		add("page index", "a box for about every %s", plural(r.PageRows, "row"))
	}
	add("statistics", "%s", r.Statistics)
	if s := r.Score; s != nil {
		verdict := "fails"
		if s.Passes() {
			verdict = "passes"
		}
		add("order", "a typical query reads %.1f%% of the file; efficiency %.2f %s (the bar is %.2f)",
			100*(1-s.Skip), s.Efficiency, verdict, PassingEfficiency)
	} else if r.Statistics != "none" {
		add("order", "not scored: that takes %d row groups, all with statistics", ScoreGroups)
	}
	return facts
}

// cell keeps text from a file to one line of a table.
func cell(text string, width int) string {
	runes := []rune(suggest.Line(text)) // which also replaces the byte that tabwriter takes for an escape
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return string(runes)
}

func comma(n int64) string { return humanize.Comma(n) }

func size(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }

func plural(n int64, noun string) string {
	return comma(n) + " " + english.PluralWord(int(n), noun, "")
}
