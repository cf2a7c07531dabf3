package sort

import (
	"sync"
	"sync/atomic"

	"github.com/geoparq/geoparq/internal/parallel"
)

// cores holds a token for each extra goroutine at work. With nil, the caller works alone.
// Work is cut into the same pieces either way, so no result depends on it.
type cores chan struct{}

// both calls two functions, side by side if a core is spare.
func (c cores) both(first, second func()) {
	start, end := parallel.NewMilestone(), parallel.NewMilestone()
	defer end.Follow()
	do := func(f func()) {
		start.Resume()
		f()
		end.Reach()
	}
	select {
	case c <- struct{}{}:
	default:
		do(first)
		do(second)
		return
	}
	release := sync.OnceFunc(func() { <-c }) // by the one that ends sooner, so that the other can use its core
	var aside sync.WaitGroup
	aside.Go(func() {
		do(first)
		release()
	})
	do(second)
	release()
	aside.Wait()
}

// each calls f for the numbers from start up to end, on the cores that are spare.
func (c cores) each(start, end int, f func(i int)) {
	if middle := (start + end) / 2; middle > start {
		c.both(func() { c.each(start, middle, f) }, func() { c.each(middle, end, f) })
	} else if start < end {
		f(start)
	}
}

// A pass over manyEntries or more is made in pieces of pieceEntries.
const (
	pieceEntries = 1 << 15
	manyEntries  = 4 * pieceEntries
)

func pieceOf(entries []entry, i int) []entry {
	return entries[i*pieceEntries : min((i+1)*pieceEntries, len(entries))]
}

// measure is [measure.of].
func (c cores) measure(m measure, entries []entry) int64 {
	if m == byRows || len(entries) < manyEntries {
		return m.of(entries)
	}
	var total atomic.Int64
	c.each(0, ceilDiv(len(entries), pieceEntries), func(i int) { total.Add(m.of(pieceOf(entries, i))) })
	return total.Load()
}

// partition moves some entries to the front, and returns their number. It takes a function that does so for a piece.
func (c cores) partition(entries []entry, inPiece func([]entry) int) (front int) {
	counts := make([]int, ceilDiv(len(entries), pieceEntries))
	c.each(0, len(counts), func(i int) { counts[i] = inPiece(pieceOf(entries, i)) })
	for _, count := range counts {
		front += count
	}
	// As many entries now lie too early as too late, in a run for each piece.
	var early, late [][]entry
	for i, count := range counts {
		start := i * pieceEntries
		edge, end := start+count, start+len(pieceOf(entries, i))
		if edge < min(end, front) {
			early = append(early, entries[edge:min(end, front)])
		}
		if max(start, front) < edge {
			late = append(late, entries[max(start, front):edge])
		}
	}
	pairs := pairUp(early, late)
	c.each(0, len(pairs), func(i int) {
		a, b := pairs[i][0], pairs[i][1]
		for j := range a {
			a[j], b[j] = b[j], a[j]
		}
	})
	return front
}

// pairUp cuts two lists of runs, with as many entries each, into pairs of equal length.
func pairUp(a, b [][]entry) (pairs [][2][]entry) {
	for len(a) > 0 {
		n := min(len(a[0]), len(b[0]))
		pairs = append(pairs, [2][]entry{a[0][:n], b[0][:n]})
		if a[0] = a[0][n:]; len(a[0]) == 0 {
			a = a[1:]
		}
		if b[0] = b[0][n:]; len(b[0]) == 0 {
			b = b[1:]
		}
	}
	return pairs
}
