package main

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The chart has no background, and its colours are mid-tones that read on a light page and on a dark one.
const (
	chartWidth, barsLeft, longestBar = 760, 150, 500
	rowHeight, barHeight             = 21, 15
	ourColour, textColour            = "#2f81f7", "#737c87"
)

// writeChart draws the times of the headline jobs, and writes nothing if none ran.
func writeChart(path string, outcomes []outcome) error {
	var body strings.Builder
	const top = 34
	y := top
	for _, o := range outcomes {
		if o.job.charted {
			y = drawJob(&body, o, y)
		}
	}
	if y == top {
		return nil
	}
	const title = "Time to write sorted GeoParquet: shorter is better"
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" `+
		`width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img"
 font-family="-apple-system, 'Segoe UI', 'Noto Sans', Helvetica, Arial, sans-serif" font-size="13" fill="%s">
<title>%[4]s</title>
<text x="8" y="22" font-size="17" font-weight="600">%[4]s</text>
%s<text x="8" y="%d" font-size="12">Each job has its own scale. `+
		`A floor does only part of the job: it builds no geometry.</text>
<text x="8" y="%d" font-size="12">%s</text>
</svg>
`, chartWidth, y+52, textColour, title, &body, y+26, y+43, html.EscapeString(hardware()))
	return os.WriteFile(path, []byte(svg), 0o666)
}

// drawJob draws a heading and a bar for each tool below y, and returns where they end.
func drawJob(svg *strings.Builder, o outcome, y int) int {
	formats := map[format]string{shapefile: "a shapefile", csvPoints: "CSV", flatParquet: "Parquet", postGIS: "PostGIS"}
	fmt.Fprintf(svg, `<text x="%d" y="%d" font-size="14" font-weight="600">%s %s from %s</text>`+"\n",
		barsLeft, y+22, humanize.Comma(int64(o.rows)), o.job.data.name,
		cmp.Or(formats[o.job.format], string(o.job.format)))
	y += 30
	slowest := slices.MaxFunc(o.results, func(a, b result) int { return cmp.Compare(a.seconds(), b.seconds()) })
	for _, r := range o.results {
		text, bar := "", ` fill-opacity="0.7"`
		switch {
		case r.tool.name == geoparq:
			text, bar = ` fill="`+ourColour+`" font-weight="600"`, ""
		case r.tool.ours:
			text, bar = ` fill="`+ourColour+`"`, ` fill-opacity="0.55"`
		case r.tool.floor:
			bar = ` fill="none" stroke="` + textColour + `"`
		}
		width := max(1, longestBar*r.seconds()/slowest.seconds())
		fmt.Fprintf(svg, `<g%s><text x="%d" y="%d" text-anchor="end">%s</text>`, text, barsLeft-8, y+12, r.tool.label())
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%.1f" height="%d" rx="2"%s/>`, barsLeft, y, width, barHeight, bar)
		fmt.Fprintf(svg, `<text x="%.1f" y="%d">%s</text></g>`+"\n", barsLeft+width+6, y+12, seconds(r.seconds()))
		y += rowHeight
	}
	return y
}
