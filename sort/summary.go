package sort

import "github.com/geoparq/geoparq/geo"

// Summary is the [Census] of one part of the rows, as plain data.
type Summary struct {
	Rows, Bytes int64
	Boxes       Ranked[geo.Box]
	Sample      Ranked[geo.Row]
	Runs        []geo.Box
	RunShift    uint
}

// Ranked is the values whose priority has reached a threshold.
type Ranked[T any] struct {
	Values     []T
	Priorities []uint8
	Threshold  int
}

// NewCensus returns an empty census for the part of the rows with a number.
func NewCensus(part int) *Census { return &Census{start: int64(part) << 40} }

// Add counts rows that no sorter takes.
func (c *Census) Add(batch geo.Batch) {
	part := c.newPart(c.Rows)
	part.count(batch, c.start, false)
	c.merge(part)
	c.Rows += int64(part.rows)
	c.Bytes += int64(len(batch))
}

// Summary ends the census of one of so many parts, and keeps about as much as is needed of it.
func (c *Census) Summary(parts int) Summary {
	// Filters may leave some parts far more rows than others.
	smaller := min(max(parts/4, 1), 16)
	c.boxes.shrink(sampleBoxes / smaller)
	c.rows.shrink(sampleBytes / smaller)
	for len(c.runBoxes) > max(4*maxRuns/parts, 1) {
		c.joinRuns()
	}
	return Summary{c.Rows, c.Bytes, c.boxes.ranked(), c.rows.ranked(), c.runBoxes, c.runShift}
}

// Join takes in the next part.
func (c *Census) Join(part Summary) {
	c.boxes.join(part.Boxes, sampleBoxes, func(geo.Box) int { return 1 })
	c.rows.join(part.Sample, sampleBytes, func(row geo.Row) int { return len(row) })
	for i, box := range part.Runs {
		first := c.Rows + int64(i)<<part.RunShift
		last := c.Rows + min(int64(i+1)<<part.RunShift, part.Rows) - 1
		c.cover(first, last, box)
	}
	c.Rows += part.Rows
	c.Bytes += part.Bytes
}

func (s *sample[T]) ranked() Ranked[T] {
	r := Ranked[T]{Values: s.values(), Threshold: s.threshold}
	for _, item := range s.items {
		r.Priorities = append(r.Priorities, uint8(item.priority))
	}
	return r
}

func (s *sample[T]) join(part Ranked[T], limit int, sizeOf func(T) int) {
	s.raise(part.Threshold)
	for i, value := range part.Values {
		if priority := int(part.Priorities[i]); priority >= s.threshold {
			s.add(value, priority, sizeOf(value), limit)
		}
	}
}
