package sort

import (
	"cmp"
	"maps"
	"slices"
)

// A district is about a 64th of the rows within these bounds, or one file if that is larger.
// The number of machines has no say, so that any cluster writes the same files.
const (
	usualDistricts                    = 64
	smallestDistrict, largestDistrict = 1 << 20, 256 << 20
)

// Division plans [Districts], gives each the cells that it is to start from, and joins those that it ends with.
type Division struct {
	Districts
	fileBytes, limit int64

	large  forest    // the partitions that have trees
	leaves []*branch // by district; nil for one that is no leaf of those
	// small holds, by district, the cells of whole partitions.
	small map[int]Cells
}

// sketchedPartition is the draws of one partition.
type sketchedPartition struct {
	tally
	splits []uint32 // of each, if the order is kept
}

// Divide plans the districts of the rows that were sketched. It follows the previous cells, which may be nil.
func Divide(plan Plan, sketches []*Sketch, previous Cells, keepOrder bool) (*Division, error) {
	before, err := previous.forest()
	if err != nil {
		return nil, err
	}
	partitions, total, err := sortDraws(&plan, sketches, keepOrder)
	if err != nil {
		return nil, err
	}
	d := &Division{fileBytes: plan.FileBytes, large: forest{}, small: map[int]Cells{}}
	d.KeepOrder = keepOrder
	d.limit = max(min(max(total/usualDistricts, smallestDistrict), largestDistrict), plan.FileBytes)
	filled := int64(0)
	for _, name := range slices.Sorted(maps.Keys(partitions)) {
		p := partitions[name]
		if d.Spans == nil && name != "" { // the sample may have missed some that come before
			d.addRange("")
		}
		if d.isTooLarge(p.bytes) {
			d.addTree(name, p, cmp.Or(before[name], &branch{}))
			d.addRange(name + "\x00") // the next name there can be
			filled = 0
			continue
		}
		if d.Spans == nil || filled > 0 && filled+p.bytes > d.limit {
			d.addRange(name)
			filled = 0
		}
		filled += p.bytes
	}
	if d.Spans == nil {
		d.addRange("")
	}
	for i := range d.Crowds {
		d.Crowds[i].First = d.Count
		d.addDistricts(make([]*branch, d.Crowds[i].Count))
	}
	for _, p := range previous {
		if d.large[p.Partition] == nil {
			district := d.Spans[d.spanOf(p.Partition)].First
			d.small[district] = append(d.small[district], p)
		}
	}
	return d, nil
}

func sortDraws(plan *Plan, sketches []*Sketch, keepOrder bool) (map[string]*sketchedPartition, int64, error) {
	partitions, by, total := map[string]*sketchedPartition{}, newLocator(plan), int64(0)
	for _, s := range sketches {
		for row, e := range s.draws(keepOrder) {
			if _, err := by.locate(row); err != nil {
				return nil, 0, err
			}
			p := partitions[string(by.partition)]
			if p == nil {
				p = &sketchedPartition{}
				partitions[string(by.partition)] = p
			}
			if keepOrder { // a position must tell one draw from all others
				e.row, p.splits = uint32(len(p.splits)), append(p.splits, uint32(s.Split))
			}
			p.sample = append(p.sample, drawnRow{e, string(by.key[:min(len(by.key), longestDrawnKey)])})
			p.bytes += int64(e.size)
			total += int64(e.size)
		}
	}
	return partitions, total, nil
}

// isTooLarge leaves room for the errors of a sample. Without a size for files, a partition is one file, however large.
func (d *Division) isTooLarge(bytes int64) bool { return d.fileBytes > 0 && bytes > d.limit+d.limit/2 }

// IsOverfull reports whether a district of so many bytes has several times what it was meant to.
func (d *Division) IsOverfull(bytes int64) bool { return d.isTooLarge(bytes / 2) }

func (d *Division) addDistricts(leaves []*branch) {
	d.leaves = append(d.leaves, leaves...)
	d.Count = len(d.leaves)
}

func (d *Division) addRange(from string) {
	if last := len(d.Spans) - 1; last >= 0 && d.Spans[last].Partition == from {
		return
	}
	d.Spans = append(d.Spans, Span{PartitionCells{Partition: from}, d.Count})
	d.addDistricts([]*branch{nil})
}

// addTree takes a partition's tree as the previous release had it, or a bare root.
func (d *Division) addTree(name string, p *sketchedPartition, root *branch) {
	if !d.KeepOrder {
		p.sample = d.withoutCrowds(p.sample)
	}
	routes, files := root.flatten()
	for _, drawn := range p.sample {
		var key []byte
		if drawn.key != "" {
			key = []byte(drawn.key)
		}
		t := &files[routes.leafOf(key, &drawn.entry)].tally
		t.bytes += int64(drawn.size)
		t.sample = append(t.sample, drawn)
	}
	first := d.Count
	top := d.carve(root, p.splits)
	d.Spans = append(d.Spans, Span{PartitionCells{name, top.appendCells(nil)}, first})
	d.large[name] = root
}

func (d *Division) withoutCrowds(sample []drawnRow) []drawnRow {
	sizes := map[Crowd]int64{}
	crowdOf := func(drawn drawnRow) Crowd { return Crowd{Hash: drawn.row, Centre: drawn.centre} }
	for _, drawn := range sample {
		sizes[crowdOf(drawn)] += int64(drawn.size)
	}
	listed := map[Crowd]bool{}
	return slices.DeleteFunc(sample, func(drawn drawnRow) bool {
		crowd := crowdOf(drawn)
		size := sizes[crowd]
		// One draw may stand for a single huge row, or for much of a thin sample.
		isCrowd := d.isTooLarge(size) && size >= 4*int64(drawn.size)
		if isCrowd && !listed[crowd] {
			listed[crowd] = true
			crowd.Count = int(ceilDiv(size, d.limit))
			d.Crowds = append(d.Crowds, crowd)
		}
		return isCrowd
	})
}

// carve makes districts of the largest branches that are small enough, and returns the tree above those.
func (d *Division) carve(b *branch, splits []uint32) *branch {
	if b.parts == nil && d.isTooLarge(b.tally.bytes) {
		d.growDistricts(b, splits)
	} else if b.parts == nil || b.aim == 0 && b.bytes() <= d.limit {
		d.addDistricts([]*branch{b})
		return &branch{}
	}
	if b.parts == nil { // too few draws to cut by
		return d.carve(b, splits)
	}
	return &branch{fork: b.fork, parts: []*branch{d.carve(b.parts[0], splits), d.carve(b.parts[1], splits)}}
}

// growDistricts cuts a leaf where one machine would first cut its files.
func (d *Division) growDistricts(leaf *branch, splits []uint32) {
	files := int(ceilDiv(leaf.tally.bytes, d.fileBytes))
	sample, keys := leaf.tally.cell(1, leaf.facing)
	*leaf = *grow(sample, keys, files, func(shares int) bool { return int64(shares)*d.fileBytes <= d.limit })
	leaf.takeAim(files, splits)
}

// takeAim notes how many files [grow] meant each branch to make. With splits, it has the cuts fall between those.
func (b *branch) takeAim(files int, splits []uint32) {
	if b.aim = files; b.parts == nil {
		return
	}
	if splits != nil && b.fork.amongNowhere {
		b.fork.pivot = uint64(splits[b.fork.pivot])
	}
	b.parts[0].takeAim(files/2, splits)
	b.parts[1].takeAim(files-files/2, splits)
}

// CellsOf returns those from which a district's [Sorter.Survey] starts.
func (d *Division) CellsOf(district int) Cells {
	if leaf := d.leaves[district]; leaf != nil {
		return Cells{{d.partitionOf(district), leaf.appendCells(nil)}}
	}
	return d.small[district]
}

func (d *Division) partitionOf(district int) string {
	after, _ := slices.BinarySearchFunc(d.Spans, district+1, func(s Span, first int) int { return s.First - first })
	return d.Spans[after-1].Partition
}

// Settle takes the cells that a district has ended with, which are nil if it had no rows.
func (d *Division) Settle(district int, cells Cells) {
	switch leaf := d.leaves[district]; {
	case leaf != nil && len(cells) == 0:
		*leaf = branch{facing: leaf.facing}
	case leaf != nil:
		settled, _ := takeBranch(cells[0].Cells)
		*leaf = *settled
	case len(d.Crowds) == 0 || district < d.Crowds[0].First:
		d.small[district] = cells
	}
}

// Cells returns those of all the districts, once each is settled.
func (d *Division) Cells() Cells {
	cells := d.large.cells()
	for _, own := range d.small {
		cells = append(cells, own...)
	}
	slices.SortFunc(cells, func(a, b PartitionCells) int { return cmp.Compare(a.Partition, b.Partition) })
	return cells
}
