package sort

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// bufferSize is how much of a bucket is gathered before it is written.
const bufferSize = 2 * blockSize

// distributor fills buckets with rows. Its turns only hand out room, which keeps the rows' order.
// They are copied and written outside those.
type distributor struct {
	disk    *disk
	buckets []*bucket
	open    []*buffer // by bucket; nil for none
	spare   sync.Pool
}

// buffer is the next segment of a bucket. The last of its users writes it.
type buffer struct {
	data       *[bufferSize]byte
	size, rows int
	segment    segment      // once it is full
	users      atomic.Int32 // those who have yet to copy to it, and the distributor until it is full
}

// distribute empties a bucket into n new ones.
func (o *orderer) distribute(from *bucket, n int, newRouter func() router) ([]*bucket, error) {
	d := &distributor{disk: from.disk, open: make([]*buffer, n)}
	d.spare.New = func() any { return new([bufferSize]byte) }
	for range n {
		d.buckets = append(d.buckets, &bucket{disk: from.disk})
	}
	err := o.scan(from, true, func() visitor {
		w := &dealer{distributor: d, route: newRouter(), hands: parallel.Private[[]dealtRow](n, n)}
		return w.deal
	})
	from.segments = nil
	if err != nil {
		return nil, err
	}
	var last []*buffer
	for target, b := range d.open {
		if b != nil {
			last = append(last, d.seal(target))
		}
	}
	return d.buckets, parallel.For(o.Threads, len(last), func(i int) error { return d.release(last[i]) })
}

// seal gives a bucket's open buffer its place on disk. The caller must release it.
func (d *distributor) seal(target int) *buffer {
	b := d.open[target]
	b.segment, d.open[target] = d.buckets[target].reserve(b.size, b.rows), nil
	return b
}

func (d *distributor) release(b *buffer) error {
	if b.users.Add(-1) > 0 {
		return nil
	}
	defer d.spare.Put(b.data)
	return d.disk.write(b.segment, b.data[:b.size])
}

// dealer is one worker of a distributor.
type dealer struct {
	*distributor
	route router

	hands [][]dealtRow // the rows of a batch, by bucket
	moves []move
}

// dealtRow is where a row lies in its batch, and where it ends among those for the same bucket.
type dealtRow struct{ offset, size, end uint32 }

func (r dealtRow) compareEnd(end int) int { return int(r.end) - end }

// move is what remains to be done after a turn: to copy some rows, if any, to a buffer and release that.
// Without a buffer it is one row that is too large for any, and has a segment of its own.
type move struct {
	rows  []dealtRow
	to    *buffer
	at    int
	alone segment
}

func (d *dealer) deal(batch geo.Batch, position int64, turn *parallel.Turn) error {
	if err := d.sortOut(batch, position); err != nil {
		return err
	}
	d.moves = d.moves[:0]
	defer func() { clear(d.moves) }()
	err := turn.Do(func() error {
		for target, hand := range d.hands {
			d.makeRoom(target, hand)
		}
		return nil
	})
	for i := 0; i < len(d.moves) && err == nil; i++ {
		err = d.carryOut(d.moves[i], batch)
	}
	return err
}

func (d *dealer) sortOut(batch geo.Batch, position int64) error {
	for target, hand := range d.hands {
		if d.hands[target] = hand[:0]; cap(hand) > 4*len(hand)+64 { // sorted input gives each bucket whole batches
			d.hands[target] = nil
		}
	}
	for offset := 0; offset < len(batch); position++ {
		row := geo.FirstRow(batch[offset:])
		target, err := d.route(row, position)
		if err != nil {
			return err
		}
		hand, dealt := d.hands[target], dealtRow{uint32(offset), uint32(len(row)), uint32(len(row))}
		if len(hand) > 0 {
			dealt.end += hand[len(hand)-1].end
		}
		d.hands[target] = append(hand, dealt)
		offset += len(row)
	}
	return nil
}

// makeRoom plans the moves of a bucket's rows.
func (d *dealer) makeRoom(target int, rows []dealtRow) {
	for len(rows) > 0 {
		switch b, size := d.open[target], int(rows[0].size); {
		case b != nil && b.size+size > bufferSize:
			d.moves = append(d.moves, move{to: d.seal(target)})
		case size > bufferSize:
			d.moves = append(d.moves, move{rows: rows[:1], alone: d.buckets[target].reserve(size, 1)})
			rows = rows[1:]
		case b == nil:
			d.open[target] = &buffer{data: d.spare.Get().(*[bufferSize]byte)}
			d.open[target].users.Store(1)
		default:
			start := int(rows[0].end) - size
			tooLate := start + bufferSize - b.size + 1
			fitting, _ := slices.BinarySearchFunc(rows, tooLate, dealtRow.compareEnd)
			d.moves = append(d.moves, move{rows: rows[:fitting], to: b, at: b.size})
			b.users.Add(1)
			b.size += int(rows[fitting-1].end) - start
			b.rows += fitting
			rows = rows[fitting:]
		}
	}
}

func (d *dealer) carryOut(m move, batch geo.Batch) error {
	if m.to == nil {
		return d.disk.write(m.alone, geo.FirstRow(batch[m.rows[0].offset:]))
	}
	for _, row := range m.rows {
		m.at += copy(m.to.data[m.at:], batch[row.offset:][:row.size])
	}
	return d.release(m.to)
}
