package inspect

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/outline"
)

// pageData is what the page's script is given.
type pageData struct {
	Name     string   `json:"name"`
	Facts    string   `json:"facts"`
	Headline string   `json:"headline"`
	Basis    string   `json:"basis"`
	Notes    []string `json:"notes"`
	Advice   *Advice  `json:"advice"`

	Layouts  []pageLayout  `json:"layouts"`
	Manifest *pageManifest `json:"manifest"`
	Columns  []Column      `json:"columns"`
	Pruning  Pruning       `json:"pruning"`
	Sizes    Pruning       `json:"sizes"`

	Extent []float64 `json:"extent"`
	// Window is the one that was asked for, and Street a typical place for one.
	Window []float64  `json:"window"`
	Street [2]float64 `json:"street"`
	// Centres holds x and y as little-endian floats, from 0 to 1 across the extent.
	Centres []byte `json:"centres"`
	// Outline holds each line as its steps in x and y from the origin on, in multiples of OutlineStep.
	Outline     [][]int64 `json:"outline"`
	OutlineStep float64   `json:"outlineStep"`

	CRS string `json:"crs"`
	// Degrees may be a guess. Projected is never one.
	Degrees       bool    `json:"degrees"`
	Projected     bool    `json:"projected"`
	MetresPerUnit float64 `json:"metresPerUnit"`
}

type pageLayout struct {
	Title  string      `json:"title"`
	Whole  string      `json:"whole"`
	Footer int64       `json:"footer"`
	Groups []pageGroup `json:"groups"`
}

type pageGroup struct {
	Box   []float64 `json:"box"`
	Bytes int64     `json:"bytes"`
}

func (p Page) data() pageData {
	system := p.Windows.CRS
	pruning := p.Windows.Measure(p.Layout, p.Before)
	d := pageData{
		Name:      lastName(p.Title),
		Facts:     plural(p.Layout.Rows(), "row") + "; " + p.Subtitle,
		Headline:  p.headline(pruning),
		Basis:     p.basis(),
		Notes:     p.notes(),
		Advice:    p.advice(),
		Layouts:   p.layouts(),
		Manifest:  p.files(),
		Columns:   append([]Column{}, p.Layout.Columns...),
		Pruning:   pruning,
		Sizes:     windowSizes(),
		CRS:       system.String(),
		Projected: system.Known() && !system.InDegrees(),
	}
	d.Degrees, d.MetresPerUnit = p.Windows.units()
	if d.Degrees {
		d.MetresPerUnit = metresPerDegree
	}
	if w := p.Window; w != nil {
		d.Window = finite(w.XMin, w.YMin, w.XMax, w.YMax)
	}
	extent := p.extent()
	if !bounded(extent) {
		return d
	}
	d.Extent = corners(extent)
	street := p.typicalStreet(pruning, extent)
	d.Street = [2]float64{street.X, street.Y}
	d.Centres = packCentres(p.Windows.Centres[:len(p.Windows.Centres)-p.guessedCentres], extent)

	lines, err := outline.Around(extent, system)
	if err != nil {
		d.Notes = append(d.Notes, fmt.Sprintf("no coasts or borders are drawn: %v", err))
	}
	d.OutlineStep = 500 / d.MetresPerUnit
	d.Outline = packLines(lines, d.OutlineStep)
	return d
}

func (p Page) extent() geo.Box {
	extent := p.Layout.extent()
	for _, c := range p.Windows.Centres {
		extent = extent.Union(geo.Box{XMin: c.X, YMin: c.Y, XMax: c.X, YMax: c.Y})
	}
	if p.manifest != nil {
		extent = extent.Union(p.manifest.extent)
	}
	return extent
}

func (p Page) layouts() []pageLayout {
	if p.Before == nil {
		return []pageLayout{p.Layout.forPage("This "+p.whole(), p.whole())}
	}
	before := p.Before.forPage("Before: in the input’s order", p.whole())
	if p.Input != "" {
		before = p.Before.forPage("Before: "+p.Input, "input")
	}
	return []pageLayout{before, p.Layout.forPage("After: as written", p.whole())}
}

// typicalStreet is a place whose costs are near the means, so that the first picture bears the headline out.
// Among equals it is the one nearest the middle of the map.
func (p Page) typicalStreet(pruning Pruning, extent geo.Box) geo.Point {
	middle := extent.Centre()
	if len(pruning) == 0 {
		return middle
	}
	street, best, least := pruning[0], middle, math.Inf(1)
	span := math.Hypot(extent.XMax-extent.XMin, extent.YMax-extent.YMin) + math.SmallestNonzeroFloat64
	for _, window := range p.Windows.boxes(street.Metres) {
		gap := func(l Layout, mean int64) float64 {
			return math.Abs(math.Log(float64(l.wholeGroups(window).Bytes+1) / float64(mean+1)))
		}
		c := window.Centre()
		oddness := gap(p.Layout, street.Bytes) + math.Hypot(c.X-middle.X, c.Y-middle.Y)/span/10
		if p.Before != nil {
			oddness += gap(*p.Before, street.Before.Bytes)
		}
		if oddness < least {
			best, least = c, oddness
		}
	}
	return best
}

func packCentres(centres []geo.Point, extent geo.Box) []byte {
	across := func(v, low, high float64) uint32 {
		return math.Float32bits(float32((v - low) / max(high-low, math.SmallestNonzeroFloat64)))
	}
	packed := []byte{}
	for _, c := range centres {
		packed = binary.LittleEndian.AppendUint32(packed, across(c.X, extent.XMin, extent.XMax))
		packed = binary.LittleEndian.AppendUint32(packed, across(c.Y, extent.YMin, extent.YMax))
	}
	return packed
}

func packLines(lines []outline.Line, step float64) [][]int64 {
	packed := make([][]int64, len(lines))
	for i, line := range lines {
		var lastX, lastY int64
		for _, vertex := range line {
			x, y := int64(math.Round(vertex.X/step)), int64(math.Round(vertex.Y/step))
			packed[i] = append(packed[i], x-lastX, y-lastY)
			lastX, lastY = x, y
		}
	}
	return packed
}

func (l Layout) forPage(title, whole string) pageLayout {
	out := pageLayout{title, whole, l.FooterBytes, make([]pageGroup, len(l.Groups))}
	for i, g := range l.Groups {
		out.Groups[i] = pageGroup{finite(corners(g.Box)...), g.Bytes}
	}
	return out
}

// finite replaces the infinities that JSON cannot hold.
func finite(values ...float64) []float64 {
	for i, v := range values {
		values[i] = min(max(v, -math.MaxFloat64), math.MaxFloat64)
	}
	return values
}
