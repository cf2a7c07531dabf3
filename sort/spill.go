package sort

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// cellLimit is the most that an arena takes from disk.
// There are two, so that one is filled while the other is written out.
func (o Options) cellLimit() int64 {
	const ample, most = 256 << 20, 1 << 30
	return min(max(o.Memory/8, ample), most, o.Memory/2)
}

// annexSize is the memory that the arenas leave.
func (o Options) annexSize() int64 { return o.Memory - 2*o.cellLimit() }

// fanOut is the most buckets that rows are distributed into at once. Their buffers take the place of one arena.
func (o *orderer) fanOut() int { return int(min(max(o.cellLimit()/bufferSize, 4), 512)) }

func (o *orderer) orderSpilled(spilled *bucket, sample []entry) error {
	o.arenas = make(chan *arena, 2)
	for range cap(o.arenas) {
		o.arenas <- &arena{pool: o.arenas}
	}
	if layout := o.plan.Layout; layout != nil {
		return o.orderSpilledBlocks(spilled, 0, len(layout.blocks))
	}
	if o.plan.Partition != nil {
		return o.orderBucket(spilled, section{}, nil)
	}
	return o.orderBucket(spilled, o.plan.sectionOf("", spilled.bytes), sample)
}

// orderBucket finishes rows that fit in memory, and distributes others into smaller buckets.
// The sample may be nil.
func (o *orderer) orderBucket(b *bucket, sec section, sample []entry) error {
	if b.rows == 0 {
		return nil
	}
	if footprint(b.bytes, b.rows) <= o.cellLimit() || b.rows == 1 {
		a, err := o.load(b)
		if err != nil {
			return err
		}
		return o.orderArena(a, sec)
	}
	if err := o.makeRoomForBuffers(); err != nil {
		return err
	}
	route := o.routeByPlace
	if sec.files == 0 {
		route = o.routeByPartition
	} else if o.plan.Key != nil {
		route = o.routeByKeyAndPlace
	}
	newRouter, sections, err := route(b, sec, sample)
	if err != nil {
		return err
	}
	buckets := []*bucket{b}
	if len(sections) > 1 {
		if buckets, err = o.distribute(b, len(sections), newRouter); err != nil {
			return err
		}
	}
	for i, part := range buckets {
		if err := o.orderBucket(part, sections[i], nil); err != nil {
			return err
		}
		part.segments = nil
	}
	return nil
}

// makeRoomForBuffers waits for both arenas, and swaps one of them for an empty one.
func (o *orderer) makeRoomForBuffers() error {
	kept, err := o.takeArena()
	if err != nil {
		return err
	}
	if _, err := o.takeArena(); err != nil {
		return err
	}
	o.arenas <- kept
	o.arenas <- &arena{pool: o.arenas}
	return nil
}

// takeArena waits for an arena whose groups have all been released.
func (o *orderer) takeArena() (*arena, error) {
	select {
	case a := <-o.arenas:
		a.used.Follow()
		return a, nil
	case <-o.ctx.Done():
		return nil, context.Cause(o.ctx)
	}
}

// load reads a bucket into an arena.
func (o *orderer) load(b *bucket) (*arena, error) {
	a, err := o.takeArena()
	if err != nil {
		return nil, err
	}
	a.reset(b.bytes, o.cellLimit()-footprint(0, b.rows), o.Collect)
	for _, s := range b.segments {
		a.reserve(int(s.size), int(s.rows))
	}
	return a, parallel.For(o.Threads, len(b.segments), func(i int) error {
		return b.disk.read(b.segments[i], a.batch(a.batches[i]), true)
	})
}

// router returns the bucket for a row at a position. Each worker has its own.
type router func(row geo.Row, position int64) (int, error)

// routeByPartition puts neighbouring partitions into buckets that fit in memory, and a larger one into its own.
func (o *orderer) routeByPartition(b *bucket, _ section, _ []entry) (func() router, []section, error) {
	counts := keyCounter{numbers: map[string]int{}}
	err := o.scan(b, false, func() visitor {
		return func(batch geo.Batch, _ int64, _ *parallel.Turn) error { return counts.add(o.plan, batch, nil) }
	})
	if err == nil {
		err = o.tellCounts(&counts)
	}
	if err != nil {
		return nil, nil, err
	}
	var (
		sections []section
		filled   int64
	)
	// Any two buckets in a row pass the limit together, which bounds their number.
	limit := max(o.cellLimit(), footprint(b.bytes, b.rows)*2/int64(o.fanOut()-1))
	for _, k := range counts.sorted() {
		size := footprint(k.bytes, k.rows)
		if sections == nil || filled+size > limit {
			sections = append(sections, o.plan.sectionOf(k.key, k.bytes))
			filled = size
		} else {
			sections[len(sections)-1] = section{} // it now has several keys, to be told apart later
			filled += size
		}
		counts.numbers[k.key] = len(sections) - 1
	}
	newRouter := func() router {
		key := parallel.Private[byte](0, 256)
		return func(row geo.Row, _ int64) (_ int, err error) {
			key, err = o.plan.Partition(key[:0], row)
			return counts.numbers[string(key)], err
		}
	}
	return newRouter, sections, nil
}

// routeByPlace takes the top splits of the curve from a sample.
func (o *orderer) routeByPlace(b *bucket, sec section, sample []entry) (func() router, []section, error) {
	if len(sample) < 2 {
		var err error
		if sample, err = o.sampleOf(b); err != nil {
			return nil, nil, err
		}
	}
	var t tree
	t.grow(cell{entries: sample, orientation: sec.orientation}, nil, sec, o.bucketsFor(b))
	newRouter := func() router {
		return func(row geo.Row, position int64) (int, error) {
			var e entry
			e.set(row, coarsePosition(position, b.rows), o.KeepOrder)
			return t.leafOf(nil, &e), nil
		}
	}
	return newRouter, t.leaves, nil
}

// bucketsFor returns into how many buckets a sample is to split one.
func (o *orderer) bucketsFor(b *bucket) int {
	// Aim low, since the sample is a few percent off. A bucket that is still too large is distributed again.
	aim := o.cellLimit()/5*4 + 1
	return int(min(footprint(b.bytes, b.rows)/aim+1, int64(o.fanOut())))
}

// sampleOf reads a bucket to take a sample of it.
func (o *orderer) sampleOf(b *bucket) ([]entry, error) {
	var s entrySample
	err := o.scanInOrder(b, func(batch geo.Batch, position int64) error {
		for row := range batch.All() {
			s.add(row, position, priorityOf(position), o.KeepOrder)
			position++
		}
		return nil
	})
	return s.entries(b.rows), err
}

// scanInOrder reads a bucket on several cores, and visits one batch after the other.
func (o *orderer) scanInOrder(b *bucket, visit func(batch geo.Batch, position int64) error) error {
	return o.scan(b, false, func() visitor {
		return func(batch geo.Batch, position int64, turn *parallel.Turn) error {
			return turn.Do(func() error { return visit(batch, position) })
		}
	})
}
