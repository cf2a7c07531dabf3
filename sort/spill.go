package sort

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// cellLimit is the most that a table takes from disk. There are two, so that one is filled while the other is written out.
func (o *orderer) cellLimit() int64 { return min(o.Memory/2, 1<<30) }

// fanOut is the most piles that rows are dealt into at once. Their buffers take the place of one table.
func (o *orderer) fanOut() int { return int(min(max(o.cellLimit()/bufferSize, 4), 512)) }

func (o *orderer) orderSpool(spool *pile, sample []entry) error {
	o.tables = make(chan *table, 2)
	for range cap(o.tables) {
		o.tables <- &table{home: o.tables}
	}
	if o.plan.Partition != nil {
		return o.orderPile(spool, course{}, nil)
	}
	return o.orderPile(spool, o.plan.courseOf("", spool.bytes), sample)
}

// orderPile finishes rows that fit in memory, and deals others into smaller piles. The sample may be nil.
func (o *orderer) orderPile(p *pile, c course, sample []entry) error {
	if p.rows == 0 {
		return nil
	}
	if footprint(p.bytes, p.rows) <= o.cellLimit() || p.rows == 1 {
		return o.load(p, c)
	}
	// The buffers and a table do not fit beside another table.
	var tables [2]*table
	for i := range tables {
		if tables[i] = o.takeTable(); tables[i] == nil {
			return context.Cause(o.ctx)
		}
	}
	o.tables <- tables[0]
	o.tables <- &table{home: o.tables}
	route := o.routeByPlace
	if c.files == 0 {
		route = o.routeByKey
	}
	router, courses, err := route(p, c, sample)
	if err != nil {
		return err
	}
	piles := []*pile{p}
	if len(courses) > 1 {
		if piles, err = o.deal(p, len(courses), router); err != nil {
			return err
		}
	}
	for i, part := range piles {
		if err := o.orderPile(part, courses[i], nil); err != nil {
			return err
		}
		part.segments = nil
	}
	return nil
}

// takeTable waits for a table whose groups have all been released. It is nil after a cancellation.
func (o *orderer) takeTable() *table {
	select {
	case t := <-o.tables:
		return t
	case <-o.ctx.Done():
		return nil
	}
}

func (o *orderer) load(p *pile, c course) error {
	t := o.takeTable()
	if t == nil {
		return context.Cause(o.ctx)
	}
	t.reset(p.bytes, o.cellLimit()-footprint(0, p.rows), o.Collect)
	for _, s := range p.segments {
		t.reserve(int(s.size), int(s.rows))
	}
	err := parallel.For(o.Threads, len(p.segments), func(i int) error { return p.disk.read(p.segments[i], t.batch(t.runs[i]), true) })
	if err != nil {
		return err
	}
	return o.orderTable(t, c)
}

// router returns the pile for a row at a position. scratch is the caller's.
type router func(row geo.Row, position int64, scratch *[]byte) (int, error)

// routeByKey deals neighbouring keys into piles that fit in memory, and a larger key into one of its own.
func (o *orderer) routeByKey(p *pile, _ course, _ []entry) (router, []course, error) {
	counts := tally{numbers: map[string]int{}}
	err := o.scan(p, false, func() visitor {
		return func(batch geo.Batch, _ int64, _ *parallel.Turn) error { return counts.add(o.plan, batch, nil) }
	})
	if err != nil {
		return nil, nil, err
	}
	var (
		courses []course
		filled  int64
	)
	// Any two piles in a row pass the limit together, which bounds their number.
	limit := max(o.cellLimit(), footprint(p.bytes, p.rows)*2/int64(o.fanOut()-1))
	for _, k := range counts.sorted() {
		if size := footprint(k.bytes, k.rows); courses == nil || filled+size > limit {
			courses, filled = append(courses, o.plan.courseOf(k.key, k.bytes)), size
		} else {
			courses[len(courses)-1], filled = course{}, filled+size
		}
		counts.numbers[k.key] = len(courses) - 1
	}
	return func(row geo.Row, _ int64, key *[]byte) (_ int, err error) {
		*key, err = o.plan.Partition((*key)[:0], row)
		return counts.numbers[string(*key)], err
	}, courses, nil
}

// routeByPlace takes the top splits of the curve from a sample.
func (o *orderer) routeByPlace(p *pile, c course, sample []entry) (router, []course, error) {
	if len(sample) < 2 {
		var s entrySample
		err := o.scan(p, false, func() visitor {
			return func(batch geo.Batch, position int64, turn *parallel.Turn) error {
				return turn.Do(func() error {
					for row := range batch.All() {
						s.add(row, position, luckOf(position), o.KeepOrder)
						position++
					}
					return nil
				})
			}
		})
		if sample = s.entries(p.rows); err != nil {
			return nil, nil, err
		}
	}
	// Aim low, since the sample is a few percent off. A pile that is still too large is dealt again.
	var t tree
	t.grow(cell{sample, c.heading}, c, int(min(footprint(p.bytes, p.rows)/(o.cellLimit()/5*4+1)+1, int64(o.fanOut()))))
	return func(row geo.Row, position int64, _ *[]byte) (int, error) {
		return t.leafOf(newEntry(row, coarsePosition(position, p.rows), o.KeepOrder)), nil
	}, t.leaves, nil
}
