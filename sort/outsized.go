package sort

import (
	"cmp"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// One continent-sized feature makes every query on that continent fetch its row group.
// Such features get small groups of their own, if a trial on sample queries shows that to pay.
const (
	// A row is a candidate if its box is larger than this share of its group's cell.
	leastReach = 0.25
	// mostOutsized is the largest share of rows that can count as exceptions.
	mostOutsized = 0.05
	// leastGain is what setting them apart must save, since it makes each query fetch more groups.
	leastGain = 0.25
	// requestCost is the cost of fetching a group at all, in footer entries.
	requestCost = 16
	queries     = 512
)

// candidate is a row that juts well out of its group's cell.
type candidate struct {
	entry
	box   geo.Box
	reach float64 // its size over the cell's
}

// estimate is a row group as a query sees it.
type estimate struct {
	box   geo.Box
	bytes int64
}

// setOutsizedApart returns groups for a cell that was cut into the given ones:
// the same, or others that start with its outsized rows.
func (o *orderer) setOutsizedApart(a *arena, whole cell, groups []Group) []Group {
	located := whole.located()
	if o.plan.GroupCost == 0 || len(groups) < 2 || len(located) == 0 {
		return groups
	}
	cells := make([]geo.Box, len(groups))
	candidates := make([][]candidate, len(groups))
	_ = parallel.For(o.Threads, len(groups), func(i int) error {
		cells[i], candidates[i] = a.candidates(groups[i].cell.located())
		return nil
	})
	all := slices.Concat(candidates...)
	if len(all) == 0 {
		return groups
	}
	trial := trial{orderer: o, arena: a}
	count := min(queries, len(located))
	for i := range count {
		row := a.row(located[i*len(located)/count])
		trial.queries = append(trial.queries, row.Box().Centre())
	}
	var (
		best     []Group
		bestCost = trial.cost(remaining(groups, cells, candidates, math.Inf(1))) * (1 - leastGain)
	)
	for reach := 16.0; reach >= leastReach; reach /= 4 {
		var outsized []entry
		for _, s := range all {
			if s.reach >= reach {
				outsized = append(outsized, s.entry)
			}
		}
		if len(outsized) == 0 || float64(len(outsized)) > mostOutsized*float64(len(located)) {
			continue
		}
		restCost := trial.cost(remaining(groups, cells, candidates, reach))
		if restCost >= bestCost {
			continue
		}
		own, ownCost := trial.cheapestCut(cell{entries: outsized, orientation: whole.orientation})
		if cost := restCost + ownCost; cost < bestCost {
			best, bestCost = own, cost
		}
	}
	if best == nil {
		return groups
	}
	whole.entries = o.without(a, whole, best)
	return append(best, o.groups(whole)...)
}

// without returns the entries of a cell that are in none of the groups, with those that lie nowhere still last.
func (o *orderer) without(a *arena, whole cell, groups []Group) []entry {
	const setApart = math.MaxUint16 // in place of a side, which is needed no more and is never negative
	for _, g := range groups {
		for _, e := range g.cell.entries {
			a.addresses[e.row].side = setApart
		}
	}
	located := whole.located()
	nowhere := whole.entries[len(located):]
	kept := o.spare.partition(located, func(piece []entry) int {
		return len(slices.DeleteFunc(piece, func(e entry) bool { return a.addresses[e.row].side == setApart }))
	})
	return append(whole.entries[:kept], nowhere...)
}

// candidates returns the box of a group's centres, and the rows that jut out of it.
func (a *arena) candidates(entries []entry) (cell geo.Box, found []candidate) {
	if len(entries) == 0 {
		return geo.EmptyBox(), nil
	}
	low, high := bounds(entries, 1)
	cell = geo.Box{
		XMin: coordinate(low[0]), YMin: coordinate(low[1]),
		XMax: coordinate(high[0]), YMax: coordinate(high[1]),
	}
	side := max(cell.XMax-cell.XMin, cell.YMax-cell.YMin)
	if widenFloat(a.longestSide) <= leastReach*side {
		return cell, nil
	}
	for _, e := range entries {
		if size := a.boxSize(e); size > leastReach*side {
			found = append(found, candidate{e, a.row(e).Box(), size / side})
			if len(found) > 64+len(entries)/8 { // large is the rule here
				return geo.Everywhere(), nil
			}
		}
	}
	return cell, found
}

// remaining returns what the groups would be without the candidates of at least a reach.
func remaining(groups []Group, cells []geo.Box, candidates [][]candidate, reach float64) []estimate {
	estimates := make([]estimate, len(groups))
	for i, g := range groups {
		e := estimate{cells[i], g.Bytes}
		for _, s := range candidates[i] {
			if s.reach < reach || math.IsInf(reach, 1) {
				e.box = e.box.Union(s.box)
			} else {
				e.bytes -= int64(s.size)
			}
		}
		estimates[i] = e
	}
	return estimates
}

// trial prices row groups by queries at a sample of the rows.
type trial struct {
	*orderer
	arena   *arena
	queries []geo.Point
}

func (t trial) cost(groups []estimate) (mean float64) {
	for _, g := range groups {
		hits := 0
		for _, q := range t.queries {
			if g.box.Contains(geo.Box{XMin: q.X, YMin: q.Y, XMax: q.X, YMax: q.Y}) {
				hits++
			}
		}
		inFooter := float64(t.plan.GroupCost)
		perHit := float64(g.bytes + requestCost*t.plan.GroupCost)
		mean += inFooter + perHit*float64(hits)/float64(len(t.queries))
	}
	return mean
}

// cheapestCut cuts outsized rows into ever more groups for as long as that pays.
// Rows of like size go together, or the largest would swell these groups in turn.
func (t trial) cheapestCut(outsized cell) (groups []Group, cost float64) {
	size := t.arena.boxSize
	slices.SortFunc(outsized.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.row, b.row))
	})
	for rest := outsized.entries; len(rest) > 0; {
		largest := size(rest[0])
		end := slices.IndexFunc(rest, func(e entry) bool { return size(e) < largest/2 })
		if end < 0 {
			end = len(rest)
		}
		var best []Group
		least := math.Inf(1)
		for n := 1; n <= end; n *= 2 {
			alike := cell{entries: slices.Clone(rest[:end]), orientation: outsized.orientation}
			cut := t.divide(alike, n, byBytes, t.groups)
			if c := t.cost(t.estimates(cut)); c < least {
				best, least = cut, c
			} else if c > 1.2*least {
				break
			}
		}
		groups = append(groups, best...)
		cost += least
		rest = rest[end:]
	}
	return groups, cost
}

func (t trial) estimates(groups []Group) (estimates []estimate) {
	for _, g := range groups {
		box := geo.EmptyBox()
		for _, e := range g.cell.entries {
			box = box.Union(t.arena.row(e).Box())
		}
		estimates = append(estimates, estimate{box, g.Bytes})
	}
	return estimates
}
