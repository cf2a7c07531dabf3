package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/cpuid/v2"
	"github.com/pbnjay/memory"
)

const absent = "–"

func hardware() string {
	processor := cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH)
	return fmt.Sprintf("%s, %d cores, %s of memory", processor, runtime.NumCPU(), humanize.IBytes(memory.TotalMemory()))
}

func preamble(s settings, tools []tool) string {
	text := fmt.Sprintf("%s, %s/%s, %s.\n\n", hardware(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, t := range tools {
		text += "- " + t.name + ": " + t.version
		if t.floor {
			text += "; a floor, since it builds no geometry"
		}
		text += "\n"
	}
	text += fmt.Sprintf("\nSeed %d, scale %g. Medians of %d runs of geoparq and %d of each peer. ",
		s.seed, s.scale, s.runs, cmp.Or(s.peerRuns, s.runs))
	text += "Busy cores are CPU time over wall time.\n"
	text += fmt.Sprintf("A query is a window %d m wide, centred on a feature. ", streetMetres)
	text += "It fetches the footer and every row group that it touches.\n"
	return text + "A scan is DuckDB reading every column, with the geometry as a blob: the best of 3, warm.\n"
}

// section holds all of one job's figures.
func section(o outcome) string {
	var rows [][]string
	for _, r := range o.results {
		groups := strconv.Itoa(r.groups)
		touched := fmt.Sprintf("%.2f", r.touched)
		scan := absent
		if r.tool.writesNothing {
			groups, touched = absent, absent
		}
		if r.scanSeconds > 0 {
			scan = seconds(r.scanSeconds)
		}
		matched := absent
		if r.matched != nil {
			matched = megabytes(r.matched.fetched, 2)
		}
		rows = append(rows, []string{
			r.tool.label(), seconds(r.seconds()), fmt.Sprintf("%.2f", r.busyCores()),
			megabytes(float64(median(r.memory)), 0), megabytes(float64(r.size), 1),
			groups, touched, megabytes(r.fetched, 2), matched, scan, megabytes(r.paged, 3),
		})
	}
	text := table(o.job.name+", "+humanize.Comma(int64(o.rows))+" rows", rows,
		"tool", "time", "busy cores", "peak memory", "file size",
		"row groups", "touched per query", "fetched per query", "at geoparq's row-group size", "scan",
		"fetched with the page index, beyond the footer") + "\n"
	for _, c := range comparisons() {
		var figures []string
		for i, cell := range c.row(o) {
			if cell != absent {
				figures = append(figures, c.header[i]+" "+cell)
			}
		}
		if len(figures) > 0 {
			text += "- " + c.title + ": " + strings.Join(figures, "; ") + ".\n"
		}
	}
	if o.job.checkIDs {
		text += "- Every id is present once.\n"
	}
	return text + describePath(o.path)
}

// summary sets the jobs' ratios side by side.
func summary(outcomes []outcome) (text string) {
	for _, c := range comparisons() {
		var rows [][]string
		for _, o := range outcomes {
			if cells := c.row(o); cells != nil {
				rows = append(rows, append([]string{o.job.name}, cells...))
			}
		}
		text += table(c.title, rows, append([]string{"job"}, c.header...)...)
	}
	return text
}

func seconds(s float64) string {
	if s < 1 {
		return fmt.Sprintf("%.3f s", s)
	}
	return fmt.Sprintf("%.2f s", s)
}

// table is empty when there are no rows.
func table(title string, rows [][]string, header ...string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := []string{"", "### " + title, ""}
	for _, cells := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows...) {
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

func megabytes(bytes float64, decimals int) string {
	if bytes == 0 {
		return absent
	}
	return fmt.Sprintf("%.*f MB", decimals, bytes/1e6)
}
