package inspect

import (
	"embed"
	"encoding/binary"
	"html/template"
	"io"
	"math"

	"github.com/geoparq/geoparq/geo"
)

//go:embed page
var pageFiles embed.FS

// Page is an interactive picture of a layout.
type Page struct {
	Title, Subtitle string
	Layout          Layout
	// Before, if not nil, is the same rows in the input's order. It is drawn beside Layout.
	Before *Layout
	// Windows holds the centres that are drawn as the data's density.
	Windows Windows
	// Window is where the window starts. If it is nil, a place with data is chosen.
	Window *geo.Box
	// Advice, if not nil, is shown below the picture.
	Advice *Advice
}

// WriteHTML writes the report as a [Page]. Its density is true to the rows only if they were sampled.
func (r Report) WriteHTML(w io.Writer) error {
	subtitle := r.facts()[0][1] + "; CRS " + r.CRS
	if r.SampledRows < r.Rows && len(r.windows.Centres) > 0 {
		subtitle += "; density estimated from the footer and " + plural(r.SampledRows, "row")
	}
	page := Page{
		Title:    r.File,
		Subtitle: subtitle,
		Layout:   r.Layout,
		Windows:  r.windows,
		Window:   r.window,
		Advice:   &r.Advice,
	}
	return page.WriteHTML(w)
}

// pageData is what the page's script is given.
type pageData struct {
	Layouts []pageLayout `json:"layouts"`
	Columns []Column     `json:"columns"`
	Pruning Pruning      `json:"pruning"`
	Extent  []float64    `json:"extent"`
	Window  []float64    `json:"window"`
	// Centres holds x and y as little-endian floats, from 0 to 1 across the extent.
	Centres       []byte  `json:"centres"`
	Degrees       bool    `json:"degrees"`
	MetresPerUnit float64 `json:"metresPerUnit"`
}

type pageLayout struct {
	Title  string      `json:"title"`
	Footer int64       `json:"footer"`
	Groups []pageGroup `json:"groups"`
}

type pageGroup struct {
	Box   []float64 `json:"box"`
	Bytes int64     `json:"bytes"`
}

// WriteHTML writes the page as one file that needs no network.
func (p Page) WriteHTML(w io.Writer) error {
	page, err := template.ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	style, err := pageFiles.ReadFile("page/page.css")
	if err != nil {
		return err
	}
	script, err := pageFiles.ReadFile("page/page.js")
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Page
		Rows   string
		Data   pageData
		Style  template.CSS
		Script template.JS
	}{p, plural(p.Layout.Rows(), "row"), p.data(), template.CSS(style), template.JS(script)})
}

func (p Page) data() pageData {
	d := pageData{
		Columns: append([]Column{}, p.Layout.Columns...),
		Pruning: p.Windows.Measure(p.Layout, p.Before),
		Centres: []byte{},
	}
	if p.Before == nil {
		d.Layouts = []pageLayout{p.Layout.forPage("This file")}
	} else {
		d.Layouts = []pageLayout{
			p.Before.forPage("Before: in the input’s order"),
			p.Layout.forPage("After: as written"),
		}
	}
	d.Degrees, d.MetresPerUnit = p.Windows.units()
	if d.Degrees {
		d.MetresPerUnit = metresPerDegree
	}
	if p.Window != nil {
		d.Window = finiteCorners(*p.Window)
	}
	extent := p.Layout.extent()
	for _, c := range p.Windows.Centres {
		extent = extent.Union(geo.Box{XMin: c.X, YMin: c.Y, XMax: c.X, YMax: c.Y})
	}
	if !bounded(extent) {
		return d
	}
	d.Extent = corners(extent)
	across := func(v, low, high float64) uint32 {
		return math.Float32bits(float32((v - low) / max(high-low, math.SmallestNonzeroFloat64)))
	}
	for _, c := range p.Windows.Centres {
		d.Centres = binary.LittleEndian.AppendUint32(d.Centres, across(c.X, extent.XMin, extent.XMax))
		d.Centres = binary.LittleEndian.AppendUint32(d.Centres, across(c.Y, extent.YMin, extent.YMax))
	}
	return d
}

func (l Layout) forPage(title string) pageLayout {
	out := pageLayout{title, l.FooterBytes, make([]pageGroup, len(l.Groups))}
	for i, g := range l.Groups {
		out.Groups[i] = pageGroup{finiteCorners(g.Box), g.Bytes}
	}
	return out
}

// finiteCorners is corners without the infinities that JSON cannot hold.
func finiteCorners(b geo.Box) []float64 {
	values := corners(b)
	for i, v := range values {
		values[i] = min(max(v, -math.MaxFloat64), math.MaxFloat64)
	}
	return values
}
