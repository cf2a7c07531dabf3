package sort

import (
	"github.com/geoparq/geoparq/geo"
)

// Census is what a [Sorter] knows of its rows before sorting them. Its size is bounded,
// and it depends on the rows alone, not on how they were batched.
type Census struct {
	Rows  int64
	Bytes int64

	boxes    sample[geo.Box]
	rows     sample[geo.Row]
	runBoxes []geo.Box // each around a run of consecutive rows
	runShift uint      // a run has 1<<runShift rows
	start    int64     // sets the priorities of a part apart from those of others
}

const (
	sampleBoxes = 1 << 15
	sampleBytes = 1 << 20
	maxRuns     = 1 << 14
)

// merge takes in the samples and runs of the next part.
func (c *Census) merge(p *censusPart) {
	c.boxes.merge(&p.boxes, sampleBoxes)
	c.rows.merge(&p.sample, sampleBytes)
	for i, box := range p.runBoxes {
		position := (p.first>>p.runShift + int64(i)) << p.runShift
		c.cover(position, position, box)
	}
}

// cover adds a box to the runs that hold the rows from first to last.
func (c *Census) cover(first, last int64, box geo.Box) {
	for last>>c.runShift >= int64(len(c.runBoxes)) {
		c.startRun()
	}
	for run := first >> c.runShift; run <= last>>c.runShift; run++ {
		c.runBoxes[run] = c.runBoxes[run].Union(box)
	}
}

// startRun adds a run, after joining the others in pairs if there are too many.
func (c *Census) startRun() {
	if len(c.runBoxes) == maxRuns {
		c.joinRuns()
	}
	c.runBoxes = append(c.runBoxes, geo.EmptyBox())
}

func (c *Census) joinRuns() {
	last := len(c.runBoxes) - 1
	for i := range last/2 + 1 {
		c.runBoxes[i] = c.runBoxes[2*i].Union(c.runBoxes[min(2*i+1, last)])
	}
	c.runBoxes = c.runBoxes[:last/2+1]
	c.runShift++
}

// Boxes returns the boxes of an even sample of the rows that have one.
func (c *Census) Boxes() []geo.Box { return c.boxes.values() }

// Sample returns an even sample of whole rows, of at most a megabyte.
func (c *Census) Sample() []geo.Row { return c.rows.values() }

// InputBox returns the box around the rows from start to end, in the order in which they were added.
// In a large input both ends are rounded by up to one part in 16,000 of it.
func (c *Census) InputBox(start, end int64) geo.Box {
	runs := int64(len(c.runBoxes))
	half := int64(1) << c.runShift / 2
	first := min((start+half)>>c.runShift, runs-1)
	last := min(max((end+half)>>c.runShift, first+1), runs)
	box := geo.EmptyBox()
	for _, b := range c.runBoxes[first:last] {
		box = box.Union(b)
	}
	return box
}
