package geomcolumn

import (
	"bytes"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// Sample shows the first rows of a table.
type Sample interface {
	// HoldsGeometry judges a column by its first values.
	HoldsGeometry(column int) bool
	// Cells returns a column's value in each row, with numbers as text. That of a null is empty.
	Cells(column int) [][]byte
	// WKB returns the canonical form of the geometry in a cell, or nothing.
	WKB(cell []byte) []byte
}

// NoRows is the [Sample] for going by names alone.
type NoRows struct{}

// HoldsGeometry returns false.
func (NoRows) HoldsGeometry(int) bool { return false }

// Cells returns none.
func (NoRows) Cells(int) [][]byte { return nil }

// WKB returns nothing.
func (NoRows) WKB([]byte) []byte { return nil }

// content is what a column holds. The greater suits a coordinate better.
type content uint8

const (
	mostlyWords content = iota
	noValues
	mostlyNumbers
	numbers // but for a few faults
)

func (t table) contentOf(column int) content {
	filled, numeric := 0, 0
	for _, cell := range t.Cells(column) {
		if isMissing(cell) {
			continue
		}
		filled++
		if isNumber(cell) {
			numeric++
		}
	}
	switch {
	case filled == 0:
		return noValues
	case 10*numeric >= 9*filled:
		return numbers
	case 2*numeric >= filled:
		return mostlyNumbers
	}
	return mostlyWords
}

// isMissing reports whether a cell is blank, or as short and free of digits as NA, #N/A, NULL and the like are.
func isMissing(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	return len(cell) <= len("NULL") && !bytes.ContainsAny(cell, "0123456789")
}

func isNumber(cell []byte) bool {
	_, ok := number(cell)
	return ok
}

func number(cell []byte) (float64, bool) {
	v, ok := celltext.Number(bytes.TrimSpace(cell), 0)
	return v, ok && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// points returns the point that two columns give in each row. Its ordinates are NaN where there is none.
func (t table) points(x, y int) []geo.Point {
	xs, ys := t.Cells(x), t.Cells(y)
	points := make([]geo.Point, min(len(xs), len(ys)))
	for i := range points {
		x, hasX := number(xs[i])
		y, hasY := number(ys[i])
		if !hasX || !hasY {
			x, y = math.NaN(), math.NaN()
		}
		points[i] = geo.Point{X: x, Y: y}
	}
	return points
}

func fitsDegrees(lon, lat float64) bool {
	return geo.Box{XMin: lon, YMin: lat, XMax: lon, YMax: lat}.FitsDegrees()
}

// lookLikeDegrees tells places from sizes: all are in range, and most have more decimals than a size is measured to.
func (t table) lookLikeDegrees(x, y int) bool {
	isFine := func(v float64) bool { return math.Abs(v*1000-math.Round(v*1000)) > 1e-6 }
	count, fine := 0, 0
	for _, p := range t.points(x, y) {
		if math.IsNaN(p.X) {
			continue
		}
		if !fitsDegrees(p.X, p.Y) {
			return false
		}
		count++
		if isFine(p.X) && isFine(p.Y) {
			fine++
		}
	}
	return fine > 0 && 2*fine >= count
}

// agreesWithDegrees reports whether a column's geometries lie where some pair of longitude and latitude says.
func (t table) agreesWithDegrees(column int) bool {
	beside := filter(axesAmong(t.names), func(a axes) bool { return a.kind != projected })
	if len(beside) == 0 {
		return false
	}
	var boxes []geo.Box
	var walker geo.Walker
	for _, cell := range t.Cells(column) {
		box := geo.EmptyBox()
		if wkb := t.WKB(cell); len(wkb) > 0 && walker.Walk(wkb) == nil {
			box = walker.Extent.Box
		}
		if !box.IsEmpty() && !box.FitsDegrees() {
			return false
		}
		boxes = append(boxes, box)
	}
	agrees := func(a axes) bool { return mostlyWithin(t.points(a.x, a.y), boxes) }
	return len(boxes) > 0 && slices.ContainsFunc(beside, agrees)
}

// mostlyWithin reports whether nine in ten points lie in the box of their row.
func mostlyWithin(points []geo.Point, boxes []geo.Box) bool {
	const margin = 0.01 // of a degree, for rounding
	compared, within := 0, 0
	for i, p := range points[:min(len(points), len(boxes))] {
		if math.IsNaN(p.X) || boxes[i].IsEmpty() {
			continue
		}
		compared++
		around := geo.Box{XMin: p.X - margin, YMin: p.Y - margin, XMax: p.X + margin, YMax: p.Y + margin}
		if boxes[i].Intersects(around) {
			within++
		}
	}
	return within > 0 && 10*within >= 9*compared
}
