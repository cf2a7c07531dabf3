package sort

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/hugepage"
	"github.com/geoparq/geoparq/internal/parallel"
)

// orderSpilledBlocks finishes a range of the layout's blocks, whose rows are in a bucket.
func (o *orderer) orderSpilledBlocks(b *bucket, first, end int) error {
	blocks := o.plan.Layout.blocks[first:end]
	limit := o.cellLimit()
	if len(blocks) == 1 { // which a sample may have made a little too large
		limit += limit / 8
	}
	switch {
	case b.rows == 0:
		return nil
	case footprint(b.bytes, b.rows) <= limit || b.rows == 1:
		a, err := o.load(b)
		if err != nil {
			return err
		}
		return o.orderBlocks(a, first, end)
	case len(blocks) == 1: // rows so alike that only their positions tell them apart
		return o.orderBucket(b, o.enter(blocks[0]), nil)
	}
	if err := o.makeRoomForBuffers(); err != nil {
		return err
	}
	bucketOf, ends := o.bucketsOfBlocks(blocks)
	buckets, err := o.distribute(b, len(ends), func() router {
		by := newLocator(&o.plan)
		return func(row geo.Row, _ int64) (int, error) {
			block, err := o.plan.Layout.blockOf(row, by)
			if err != nil {
				return 0, err
			}
			return bucketOf[block-first], nil
		}
	})
	for i, start := 0, 0; i < len(buckets) && err == nil; i++ {
		err = o.orderSpilledBlocks(buckets[i], first+start, first+ends[i])
		buckets[i].segments, start = nil, ends[i]
	}
	return err
}

// bucketsOfBlocks puts neighbours into two or more buckets that should fit in memory, or else into as many as may be.
func (o *orderer) bucketsOfBlocks(blocks []plannedBlock) (bucketOf, ends []int) {
	var total, filled int64
	for _, b := range blocks {
		total += b.footprint
	}
	// Any two buckets in a row pass the limit together, which bounds their number.
	limit := min(max(o.cellLimit()/4*3, total*2/int64(o.fanOut()-1)), total-1)
	for i, b := range blocks {
		isLastOfOne := i == len(blocks)-1 && ends == nil
		if i > 0 && (filled+b.footprint > limit || isLastOfOne) {
			ends, filled = append(ends, i), 0
		}
		filled += b.footprint
		bucketOf = append(bucketOf, len(ends))
	}
	return bucketOf, append(ends, len(blocks))
}

// enter returns the section of the next block that has rows.
func (o *orderer) enter(b plannedBlock) section {
	b.continues = b.file == o.latestFile
	o.latestFile = b.file
	return b.section
}

// orderBlocks finishes a range of the layout's blocks, whose rows are in memory.
func (o *orderer) orderBlocks(a *arena, first, end int) error {
	entries, starts, err := o.separateBlocks(a, first, end)
	if err != nil {
		return err
	}
	blocks := o.plan.Layout.blocks[first:end]
	sections := make([]section, len(blocks))
	for i, b := range blocks {
		if starts[i] < starts[i+1] {
			sections[i] = o.enter(b)
		}
	}
	a.renumberByContent(o.Threads, entries, starts)
	groups := make([][]Group, len(blocks))
	err = parallel.For(o.Threads, len(blocks), func(i int) error {
		part := partitionEntries{entries: entries[starts[i]:starts[i+1]]}
		within := o.forBlock(blocks[i], len(part.entries))
		cells, err := within.cellsOf(a, []partitionEntries{part}, blocks[i].orientation)
		if err == nil && len(part.entries) > 0 {
			groups[i] = within.cutFiles(a, cells[0], sections[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return o.send(a, slices.Concat(groups...))
}

// separateBlocks returns the arena's entries with those of each block together, and where each block starts.
func (o *orderer) separateBlocks(a *arena, first, end int) (entries []entry, starts []uint32, err error) {
	a.isIndexed = false // an index made ahead may have kept the order
	if end-first == 1 {
		return a.index(o.Threads, false, nil), []uint32{0, uint32(a.rows)}, nil
	}
	numbers := make([]uint32, a.rows)
	err = parallel.For(o.Threads, len(a.batches), func(i int) error {
		by, at := newLocator(&o.plan), a.batches[i].firstRow
		for row := range a.batch(a.batches[i]).All() {
			block, err := o.plan.Layout.blockOf(row, by)
			if err != nil {
				return err
			}
			numbers[at] = uint32(block - first)
			at++
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	starts = placeByNumber(o.Threads, numbers, end-first)
	return a.index(o.Threads, false, numbers), starts, nil
}

// renumberByContent makes it as if the rows of each block had come in the order of what they hold.
func (a *arena) renumberByContent(threads int, entries []entry, starts []uint32) {
	if cap(a.spareAddresses) < len(a.addresses) {
		a.spareAddresses = hugepage.Make[address](len(a.addresses))
	}
	renumbered := a.spareAddresses[:len(a.addresses)]
	_ = parallel.For(threads, len(starts)-1, func(block int) error {
		a.sortByContent(entries[starts[block]:starts[block+1]])
		for i := starts[block]; i < starts[block+1]; i++ {
			renumbered[i] = a.addresses[entries[i].row]
			entries[i].row = i
		}
		return nil
	})
	a.addresses, a.spareAddresses = renumbered, a.addresses
}

// forBlock returns the orderer of one block. A part of a file gets the number of groups at which it was aimed.
func (o *orderer) forBlock(b plannedBlock, rows int) *orderer {
	within := &orderer{Options: o.Options, ctx: o.ctx, plan: o.plan, spare: o.spare}
	within.KeepOrder = false
	if least := o.plan.MinRows; b.isPart && least > 0 && rows > least {
		nearest := (rows + least/2) / least
		within.plan.MinRows = min(least, rows/nearest)
	}
	return within
}
