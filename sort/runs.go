package sort

import (
	"iter"
	"slices"
)

// runs describes a cell whose entries have several keys. Each key's entries lie together, and are a cell of their own.
// The zero value is that of a cell with one key, or none.
type runs struct {
	// starts says of each entry but the first whether its key differs from the one before.
	starts []bool
	// last is the orientation of the last run, as the cell's own is that of the first.
	// Only those two can be what a split has left of a key's whole curve.
	last orientation
}

// keyedCell returns the cell of entries that are in the order of their keys.
func keyedCell(entries []entry, starts []bool, first, last orientation) cell {
	c := cell{entries: entries, orientation: first}
	if len(starts) > 1 && slices.Contains(starts[1:], true) {
		c.runs = runs{starts, last}
	}
	return c
}

func (c cell) hasSeveralKeys() bool { return c.runs.starts != nil }

// startsRun reports whether the key changes just before an entry.
func (c cell) startsRun(i int) bool { return c.hasSeveralKeys() && c.runs.starts[i] }

// runEnd returns where the run that holds an entry ends.
func (c cell) runEnd(i int) int {
	if c.hasSeveralKeys() {
		if rest := slices.Index(c.runs.starts[i+1:], true); rest >= 0 {
			return i + 1 + rest
		}
	}
	return len(c.entries)
}

// run returns the cell of the run between two indexes.
func (c cell) run(start, end int) cell {
	run := cell{entries: c.entries[start:end]}
	if start == 0 {
		run.orientation = c.orientation
	} else if end == len(c.entries) {
		run.orientation = c.runs.last
	}
	return run
}

func (c cell) firstRun() cell { return c.run(0, c.runEnd(0)) }

// allRuns yields each run, after the index at which it starts.
func (c cell) allRuns() iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		for start := 0; start < len(c.entries); {
			end := c.runEnd(start)
			if !yield(start, c.run(start, end)) {
				return
			}
			start = end
		}
	}
}

// splitRuns is splitAt for a cell with several keys. The run in which the target falls is split by place.
func (c cell) splitRuns(spare cores, target int64, m measure) (first, second cell, along direction) {
	at := min(max(m.prefix(c.entries, target), 1), len(c.entries)-1)
	if c.startsRun(at) {
		first, second = c.cutBetweenRuns(at)
		return first, second, along
	}
	start := at
	for start > 0 && !c.startsRun(start) {
		start--
	}
	head, tail, along := c.run(start, c.runEnd(at)).splitAt(spare, target-spare.measure(m, c.entries[:start]), m)
	first, second = c.cut(start+len(head.entries), head.orientation, tail.orientation)
	return first, second, along
}

func (c cell) cutBetweenRuns(at int) (first, second cell) {
	var before, after orientation
	if at == c.runEnd(0) {
		before = c.orientation
	}
	if c.runEnd(at) == len(c.entries) {
		after = c.runs.last
	}
	return c.cut(at, before, after)
}

// cut divides a cell with several keys at an index. The orientations are those of the runs on either side of that.
func (c cell) cut(at int, before, after orientation) (first, second cell) {
	first = keyedCell(c.entries[:at], c.runs.starts[:at], c.orientation, before)
	if !first.hasSeveralKeys() {
		first.orientation = before
	}
	return first, keyedCell(c.entries[at:], c.runs.starts[at:], after, c.runs.last)
}

// edgeOfLargeRun returns the index, nearest to the middle, at which a run that measures large or more
// starts or ends, and which leaves least or more on both sides. It is 0 if there is none.
func (c cell) edgeOfLargeRun(m measure, large, least int64) (edge int) {
	total := m.of(c.entries)
	var before, previous, best int64
	for start, run := range c.allRuns() {
		size := m.of(run.entries)
		smallerSide := min(before, total-before)
		if max(previous, size) >= large && smallerSide >= least && smallerSide > best {
			edge, best = start, smallerSide
		}
		before += size
		previous = size
	}
	return edge
}

// groupsOfFile cuts a file's cell into groups. A key with enough rows for a group gets groups of its own, which are
// compact in space. The others share theirs, and join a large neighbour where they would not fill one together.
func (o *orderer) groupsOfFile(a *arena, whole cell) []Group {
	if !whole.hasSeveralKeys() {
		return o.setOutsizedApart(a, whole, o.groups(whole))
	}
	n, m := o.plan.count(len(whole.entries), o.spare.measure(byBytes, whole.entries))
	if n == 1 || o.ctx.Err() != nil {
		return o.groups(whole)
	}
	var first, second cell
	equal := m.of(whole.entries) / int64(n)
	if edge := whole.edgeOfLargeRun(m, equal, o.plan.leastGroup(equal, m)); edge > 0 {
		first, second = whole.cutBetweenRuns(edge)
	} else {
		first, second, _ = whole.splitOn(o.spare, n/2, n, m)
	}
	var before, after []Group
	o.spare.both(
		func() { before = o.groupsOfFile(a, first) },
		func() { after = o.groupsOfFile(a, second) },
	)
	return append(before, after...)
}

// leastGroup returns how small a group may be so that it ends with a key, where equal groups would have a size.
func (p Plan) leastGroup(equal int64, m measure) int64 {
	if m == byRows && p.MinRows > 0 {
		return min(int64(p.MinRows), equal)
	}
	return equal / 2
}
