package inspect

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Dataset is what a [Report] adds for a dataset. The rest of the report takes its files for one, and prices
// windows for a reader that opens them all, as one does that is given URL.
type Dataset struct {
	// URL is the glob that matches the files.
	URL           string   `json:"url"`
	Files         int      `json:"files"`
	ManifestBytes int64    `json:"manifest_bytes"`
	PartitionBy   []string `json:"partition_by,omitempty"`
	// Release is the one that is described: the last of Releases.
	Release  string   `json:"release,omitempty"`
	Releases []string `json:"releases,omitempty"`
	// Pruning and Query are for the same windows as the report's.
	Pruning []FileWindowCost `json:"pruning"`
	Query   *FileCost        `json:"query,omitempty"`
	// Problems are the files that are missing, unlisted, or not as the manifest says.
	Problems []FileProblem `json:"problems"`
}

// FileCost is what a reader fetches that picks files by their boxes in the manifest:
// that, and the footers of those files, and the row groups that the window meets.
type FileCost struct {
	Files float64 `json:"files"`
	Bytes int64   `json:"bytes"`
	// PagedBytes is as in a [Cost].
	PagedBytes int64 `json:"bytes_with_page_index,omitempty"`
}

func (c FileCost) fetched() string {
	if c.PagedBytes == 0 {
		return size(c.Bytes)
	}
	return size(c.Bytes) + ", or " + size(c.PagedBytes) + " with the page index"
}

// FileWindowCost is the mean cost of the windows of one size.
type FileWindowCost struct {
	Window string `json:"window"`
	FileCost
}

// FileProblem is one way in which a file and the manifest disagree.
type FileProblem struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

const maxProblemsShown = 10

func (d *Dataset) facts() [][2]string {
	files := fmt.Sprintf("%s in %s; manifest %s", comma(int64(d.Files)), d.URL, size(d.ManifestBytes))
	facts := [][2]string{{"files", files}}
	if len(d.PartitionBy) > 0 {
		facts = append(facts, [2]string{"partitioned by", strings.Join(d.PartitionBy, ", ")})
	}
	if d.Release != "" {
		facts = append(facts, [2]string{"release", fmt.Sprintf("%s, the latest of %d", d.Release, len(d.Releases))})
	}
	return facts
}

// text returns the file-level costs and the problems, for a terminal.
func (d *Dataset) text() string {
	var text strings.Builder
	if len(d.Pruning) > 0 {
		fmt.Fprint(&text, "\nThat is with every file's footer. A reader that picks files from the manifest:\n")
		table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		fmt.Fprint(table, "query window\tfiles\tfetched\n")
		for _, p := range d.Pruning {
			fmt.Fprintf(table, "%s\t%.2f\t%s\n", p.Window, p.Files, p.fetched())
		}
		if q := d.Query; q != nil {
			fmt.Fprintf(table, "given\t%.0f\t%s\n", q.Files, q.fetched())
		}
		table.Flush()
	}
	if len(d.Problems) > 0 {
		fmt.Fprint(&text, "\nFiles that do not match the manifest:\n")
	}
	for _, p := range d.Problems[:min(len(d.Problems), maxProblemsShown)] {
		fmt.Fprintf(&text, "  %s: %s\n", cell(p.File, 200), cell(p.Message, 200))
	}
	if more := len(d.Problems) - maxProblemsShown; more > 0 {
		fmt.Fprintf(&text, "  and %s more; --json lists all\n", comma(int64(more)))
	}
	return text.String()
}
