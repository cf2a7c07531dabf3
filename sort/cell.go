package sort

import (
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// entry stands for a row while it is sorted.
type entry struct {
	centre [2]uint32 // float32 bits, mapped so that they compare as the numbers do
	row    uint32    // position among the rows, which breaks ties
	size   uint32
}

// nowhere is the centre of a row that has no place on the curve.
const nowhere = math.MaxUint32

func newEntry(row geo.Row, position int, keepOrder bool) (e entry) {
	e.set(row, position, keepOrder)
	return e
}

// set is [newEntry] for a hot loop. To copy an entry whose fields have just been written stalls the processor.
func (e *entry) set(row geo.Row, position int, keepOrder bool) {
	e.row, e.size = uint32(position), uint32(len(row))
	row = row[:geo.RowHeaderSize]
	if x0, x1 := row.Corner(0), row.Corner(2); x0 <= x1 && !keepOrder {
		e.centre[0], e.centre[1] = middle(x0, x1), middle(row.Corner(1), row.Corner(3))
	} else {
		e.centre[0], e.centre[1] = nowhere, nowhere
	}
}

// middle returns the midpoint as an entry holds it: with the sign bit flipped, and the rest too if it is negative.
func middle(low, high float32) uint32 {
	if low < -math.MaxFloat32 { // min and max would cost more, for the sake of NaN and -0
		low = -math.MaxFloat32
	}
	if high > math.MaxFloat32 {
		high = math.MaxFloat32
	}
	bits := math.Float32bits(low/2 + high/2)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

// coordinate turns one axis of an entry's centre back into a number.
func coordinate(ordered uint32) float64 {
	return float64(math.Float32frombits(ordered ^ (uint32(int32(^ordered)>>31) | 1<<31)))
}

// cell is a rectangle of the curve. Its entries that lie nowhere come last, in input order.
// With several keys, it is a row of such rectangles.
type cell struct {
	entries     []entry
	orientation orientation
	runs        runs
}

// moveNowhereLast keeps the order of the entries that it moves.
func moveNowhereLast(entries []entry) {
	end := len(entries)
	for i := end - 1; i >= 0; i-- {
		if entries[i].centre[0] == nowhere {
			end--
			entries[i], entries[end] = entries[end], entries[i]
		}
	}
}

// located returns the entries that have a place, of a cell with one key.
func (c cell) located() []entry {
	if n := len(c.entries); n == 0 || c.entries[n-1].centre[0] != nowhere {
		return c.entries
	}
	n, _ := slices.BinarySearchFunc(c.entries, nowhere, func(e entry, _ int64) int {
		if e.centre[0] == nowhere {
			return 1
		}
		return -1
	})
	return c.entries[:n]
}

// split divides a cell of two or more rows, so that the first part has share/shares of its measure.
func (c cell) split(share, shares int, m measure) (first, second cell, along direction) {
	return c.splitOn(nil, share, shares, m)
}

// splitOn is [cell.split] with the help of spare cores.
func (c cell) splitOn(spare cores, share, shares int, m measure) (first, second cell, along direction) {
	return c.splitAt(spare, spare.measure(m, c.entries)*int64(share)/int64(shares), m)
}

// splitAt divides a cell of two or more rows, so that the first part measures about target.
func (c cell) splitAt(spare cores, target int64, m measure) (first, second cell, along direction) {
	if c.hasSeveralKeys() {
		return c.splitRuns(spare, target, m)
	}
	located := c.located()
	along, first.orientation, second.orientation = c.orientation.split(spread(located))
	inLocated := spare.measure(m, located)
	var n int
	if target < inLocated {
		n = selectFirst(spare, located, along, m, target, inLocated)
	} else {
		n = len(located) + m.prefix(c.entries[len(located):], target-inLocated)
	}
	n = min(max(n, 1), len(c.entries)-1)
	first.entries, second.entries = c.entries[:n], c.entries[n:]
	return first, second, along
}

// spread estimates the width and height of the entries' centres from a few hundred of them.
func spread(entries []entry) (sides [2]float64) {
	if len(entries) == 0 {
		return sides
	}
	low, high := bounds(entries, len(entries)/256+1)
	return [2]float64{coordinate(high[0]) - coordinate(low[0]), coordinate(high[1]) - coordinate(low[1])}
}

// bounds returns the corners of the box around every step-th centre.
func bounds(entries []entry, step int) (low, high [2]uint32) {
	var x0, y0 uint32 = nowhere, nowhere
	var x1, y1 uint32
	for i := 0; i < len(entries); i += step {
		x, y := entries[i].centre[0], entries[i].centre[1]
		x0, y0 = min(x0, x), min(y0, y)
		x1, y1 = max(x1, x), max(y1, y)
	}
	return [2]uint32{x0, y0}, [2]uint32{x1, y1}
}

// orientation is how the curve passes through a cell.
//
// In a whole cell it enters at one corner and leaves at the next along axis, after
// a detour along the other axis. Split across axis, that makes an outward half and a
// homeward half. Split in turn, those make the four quarters of the Hilbert curve.
type orientation struct {
	axis       int
	descending [2]bool
	portion    portion
}

// portion says whether a cell is a whole one, or which half of one.
type portion uint8

const (
	whole portion = iota
	outward
	homeward
)

// split returns the direction in which to cut a cell with the given sides, and the orientations of its parts.
// Cutting the longer side keeps cells square, which matters more than an unbroken curve.
func (o orientation) split(sides [2]float64) (along direction, first, second orientation) {
	axis, across := o.axis, 1-o.axis
	if o.portion != whole && sides[axis] > sides[across] {
		o.portion = whole // a long half is passed like a whole cell
	}
	descending := o.descending
	switch o.portion {
	case whole:
		if sides[across] > sides[axis] {
			axis = across
		}
		first = orientation{axis, descending, outward}
		second = orientation{axis, descending, homeward}
		return newDirection(axis, descending[axis]), first, second
	case outward:
		first = orientation{across, descending, whole}
		second = orientation{axis, descending, whole}
		return newDirection(across, descending[across]), first, second
	default:
		reversed := [2]bool{!descending[0], !descending[1]}
		first = orientation{axis, descending, whole}
		second = orientation{across, reversed, whole}
		return newDirection(across, reversed[across]), first, second
	}
}
