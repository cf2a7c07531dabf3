package sort

import (
	"bytes"
	"math"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// censusTaker takes the census of several batches at once, and merges them in order.
type censusTaker struct {
	keepOrder   bool
	withEntries bool

	mutex   sync.Mutex // guards the rest, but for the census' totals
	census  Census
	entries entrySample
	merged  int64                 // rows
	waiting map[int64]*censusPart // by their first rows
	merges  parallel.Milestone
}

func newCensusTaker(keepOrder bool) censusTaker {
	return censusTaker{keepOrder: keepOrder, waiting: map[int64]*censusPart{}, merges: parallel.NewMilestone()}
}

// restartWithEntries has the same batches taken once more, with the sample that only rows on disk need.
func (t *censusTaker) restartWithEntries() {
	t.census = Census{Rows: t.census.Rows, Bytes: t.census.Bytes}
	t.merged, t.withEntries = 0, true
}

// take counts a batch whose first row has a position. It never waits for an earlier one.
func (t *censusTaker) take(batch geo.Batch, first int64) {
	t.mutex.Lock()
	part := t.census.newPart(first)
	if t.withEntries {
		part.entries.threshold = t.entries.threshold
	}
	t.mutex.Unlock()

	part.count(batch, 0, t.keepOrder)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.merges.Follow()
	defer t.merges.Reach()
	defer parallel.Step("census").End()
	t.waiting[first] = part
	for next := t.waiting[t.merged]; next != nil; next = t.waiting[t.merged] {
		delete(t.waiting, t.merged)
		t.census.merge(next)
		if t.withEntries {
			t.entries.merge(&next.entries.sample, sampleEntries)
		}
		t.merged += int64(next.rows)
	}
}

// censusPart is the census of one batch, which is taken beside those of others.
type censusPart struct {
	first int64 // the position of its first row
	rows  int

	boxes    sample[geo.Box]
	sample   sample[geo.Row]
	entries  entrySample
	runBoxes []geo.Box // from the run that holds its first row
	runShift uint
}

// newPart returns one for rows that are still to be merged. It leaves out what the census would turn away even now.
func (c *Census) newPart(first int64) *censusPart {
	p := &censusPart{first: first, runShift: c.runShift}
	p.boxes.threshold, p.sample.threshold = c.boxes.threshold, c.rows.threshold
	p.entries.threshold = math.MaxInt
	return p
}

// count takes the part's rows. start is as in [Census].
func (p *censusPart) count(batch geo.Batch, start int64, keepOrder bool) {
	position, least := p.first, min(p.boxes.threshold, p.sample.threshold)
	for len(batch) > 0 {
		run := emptyCorners()
		for end := position | (1<<p.runShift - 1); position <= end && len(batch) > 0; position++ {
			row := geo.FirstRow(batch)
			batch = batch[len(row):]
			header := row[:geo.RowHeaderSize]
			run.x0, run.y0 = min(run.x0, header.Corner(0)), min(run.y0, header.Corner(1))
			run.x1, run.y1 = max(run.x1, header.Corner(2)), max(run.y1, header.Corner(3))
			priority := priorityOf(start + position)
			if priority >= least {
				p.draw(row, priority)
			}
			if priority+priorityOfSize(len(row)) >= p.entries.threshold {
				// This counts the row itself, so a row that becomes a pivot lies just before its cut.
				p.entries.add(row, position+1, priority, keepOrder)
			}
		}
		p.runBoxes = append(p.runBoxes, run.box())
	}
	p.rows = int(position - p.first)
}

func (p *censusPart) draw(row geo.Row, priority int) {
	if box := row.Box(); priority >= p.boxes.threshold && !box.IsEmpty() {
		p.boxes.add(box, priority, 1, sampleBoxes)
	}
	if priority >= p.sample.threshold && len(row) <= sampleBytes/2 {
		p.sample.add(bytes.Clone(row), priority, len(row), sampleBytes)
	}
}

// corners is a box as rows hold it.
type corners struct{ x0, y0, x1, y1 float32 }

func emptyCorners() corners {
	far := float32(math.Inf(1))
	return corners{far, far, -far, -far}
}

func (c corners) box() geo.Box {
	return geo.Box{XMin: float64(c.x0), YMin: float64(c.y0), XMax: float64(c.x1), YMax: float64(c.y1)}
}
