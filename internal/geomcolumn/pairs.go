package geomcolumn

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/suggest"
)

// NoPairNote counts the cells for which [Pairs.Point] finds none.
const NoPairNote = "rows without a place because their text ends with no pair of coordinates: %d"

// Pairs is a column with both coordinates in each cell, as in "(39.29, -76.61)".
type Pairs struct {
	Column  int
	first   order
	degrees bool
}

// order says which coordinate comes first.
type order uint8

const (
	unknownOrder order = iota
	xFirst
	yFirst
)

// Point returns the coordinates in a cell, for [AppendPoint]. unplaced says that it has text, but no pair.
func (p *Pairs) Point(cell []byte) (point [3]float64, unplaced bool, err error) {
	nowhere := [3]float64{math.NaN(), math.NaN(), math.NaN()}
	found, ok := parsePair(cell)
	if !ok {
		return nowhere, len(bytes.TrimSpace(cell)) > 0, nil
	}
	x, y := found.first, found.second
	if p.first == yFirst {
		x, y = y, x
	}
	if !p.degrees || fitsDegrees(x, y) {
		return [3]float64{x, y, math.NaN()}, false, nil
	}
	err = fmt.Errorf("longitude %.10g, latitude %.10g is out of range", x, y)
	if fitsDegrees(y, x) {
		err = fmt.Errorf("%w; %s", err, p.first.remedy())
	}
	return nowhere, false, err
}

func (o order) String() string {
	if o == xFirst {
		return "longitude, latitude"
	}
	return "latitude, longitude"
}

// remedy says how to get the other order.
func (o order) remedy() string {
	if o == xFirst {
		return "if latitude comes first, name the column with Options.Input.Y alone"
	}
	return "if longitude comes first, name the column with Options.Input.X alone"
}

// survey counts what the cells of a column hold.
type survey struct {
	column int
	filled int
	pairs  int // those that cannot be one number
	// Of the pairs, those that can be degrees: in either order, clearly written, and in just one order.
	inRange, clear, onlyXFirst, onlyYFirst int
	// unclear are the pairs that are not clearly written, and the numbers such as 39,29.
	unclear int
}

func (t table) surveyPairs(column int) survey {
	s := survey{column: column}
	for _, cell := range t.Cells(column) {
		if isMissing(cell) {
			continue
		}
		s.filled++
		p, ok := parsePair(cell)
		if !ok {
			continue
		}
		if !p.clear {
			s.unclear++
		}
		if !isNumber(bytes.Trim(cell, "() ")) { // accounts put a loss in brackets
			s.add(p)
		}
	}
	return s
}

func (s *survey) add(p pair) {
	s.pairs++
	asXY, asYX := fitsDegrees(p.first, p.second), fitsDegrees(p.second, p.first)
	switch {
	case !asXY && !asYX:
		return
	case !asYX:
		s.onlyXFirst++
	case !asXY:
		s.onlyYFirst++
	}
	s.inRange++
	if p.clear {
		s.clear++
	}
}

func (s survey) inDegrees() bool { return 2*s.inRange >= s.pairs }

// columnsOfPairs returns the columns that can be taken for places unasked. Many addresses may lack their pair.
func (t table) columnsOfPairs() (found []survey) {
	for column := range t.names {
		s := t.surveyPairs(column)
		if s.clear > 0 && s.clear >= s.unclear && 10*s.clear >= s.filled && s.inDegrees() {
			found = append(found, s)
		}
	}
	return found
}

func (t table) onlyPairs(found []survey) (Geometry, error) {
	var columns []int
	for _, s := range found {
		columns = append(columns, s.column)
	}
	column, err := onlyColumn(columns, t.names)
	if err != nil {
		return inColumn(None), err
	}
	return t.inPairs(found[slices.Index(columns, column)], unknownOrder), nil
}

// inPairs settles the order: the user's, else the header's, else that of the ranges, else latitude first.
func (t table) inPairs(s survey, first order) Geometry {
	g := inColumn(None)
	g.LonLat = s.inDegrees()
	g.Pairs = &Pairs{Column: s.column, first: first, degrees: g.LonLat}
	if first != unknownOrder {
		return g
	}
	name := t.names[s.column]
	first, reason := orderIn(name), "as its name says"
	switch {
	case first != unknownOrder:
	case !g.LonLat:
		first = xFirst
	case s.onlyXFirst > s.onlyYFirst:
		first, reason = xFirst, "as the ranges show"
	case s.onlyYFirst > s.onlyXFirst:
		first, reason = yFirst, "as the ranges show"
	default:
		first, reason = yFirst, "the usual order"
	}
	g.Pairs.first = first
	read := "column " + suggest.Quote(name) + " was read as "
	if g.LonLat {
		g.Note = fmt.Sprintf("%s%s, %s; %s", read, first, reason, first.remedy())
	} else if first == xFirst {
		g.Note = read + "x, y; if y comes first, name the column with Options.Input.Y alone"
	}
	return g
}

// orderIn returns the order of the axes in a name such as "lon_lat", "LatLng", "经度,纬度" or "XY".
func orderIn(name string) order {
	split := words(name)
	for _, v := range vocabularies() {
		x, y := v.position(split, v.x), v.position(split, v.y)
		switch {
		case x < 0 || y < 0:
		case x < y:
			return xFirst
		default:
			return yFirst
		}
	}
	switch {
	case slices.Contains(split, "xy"):
		return xFirst
	case slices.Contains(split, "yx"):
		return yFirst
	}
	return unknownOrder
}

// position returns where in a name one of the terms is, or -1. Those for degrees may run together, as in "lonlat".
func (v vocabulary) position(name []string, axis []term) int {
	border := ""
	if v.kind == projected {
		border = " "
	}
	text := " " + strings.Join(name, " ") + " "
	for _, term := range axis {
		if at := strings.Index(text, border+strings.Join(term, " ")+border); at >= 0 {
			return at
		}
	}
	return -1
}
