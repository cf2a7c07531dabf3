package parquetio

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/internal/parallel"
)

// MemoryError says that one page of each column of a scan does not fit in [Scan.Memory].
type MemoryError struct {
	// Need is a Scan.Memory with which they do, with a margin for the pages that follow.
	Need int64
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("reading its columns side by side takes %s", humanize.IBytes(uint64(e.Need)))
}

// SizeError says that a page or a row passes [Scan.MaxPageSize].
type SizeError struct {
	What string
	// Size is at most its size.
	Size  int64
	Limit int
}

func (e *SizeError) Error() string {
	return fmt.Sprintf("a %s is larger than %s, the most that fits in memory", e.What, humanize.IBytes(uint64(e.Limit)))
}

// What the reader's own structures take.
const (
	pageOverhead        = int64(unsafe.Sizeof(page{}))
	streamOverhead      = int64(unsafe.Sizeof(pageStream{}) + unsafe.Sizeof(Chunk{}))
	spanOverheadPerLeaf = int64(unsafe.Sizeof(Cursor{}) + unsafe.Sizeof(segment{}))
)

// pageLoad is the memory that some pages take.
type pageLoad struct{ usual, large int64 }

// add counts a page, and what must be held with it.
func (l *pageLoad) add(p *page) {
	if p.whole != nil {
		p = p.whole
	}
	if p.inParts {
		l.usual += 2 * (pageOverhead + p.stream.reader.partBytes())
	}
	for ; p != nil; p = p.dictionary {
		if p.large {
			l.large += p.cost
		} else {
			l.usual += p.cost
		}
	}
}

// readerMemory accounts for what a reader and its spans hold, and keeps what they give back for reuse.
type readerMemory struct {
	limit int64

	mu    sync.Mutex
	freed sync.Cond
	held  int64 // by pages and spans in use
	idle  int64 // by pages kept for reuse
	spans int   // not yet released
	spare []spanBuffers
	// queued counts the pages that the background holds. If it lags, those may be ones that are otherwise done with.
	queued int
}

// spanBuffers are the slices of a span, which are long in a wide file.
type spanBuffers struct {
	cursors  []Cursor
	segments []segment
}

func (b spanBuffers) cost() int64 { return int64(len(b.segments)) * spanOverheadPerLeaf }

func (m *readerMemory) init(limit int64) {
	m.limit = limit
	m.freed.L = &m.mu
}

// awaitRoom waits, with the lock held, until bytes fit or nothing is left whose release could help.
func (m *readerMemory) awaitRoom(bytes int64) {
	for m.held+bytes > m.limit && m.spans+m.queued > 0 {
		m.freed.Wait()
	}
}

// reserve takes memory that is needed now.
func (m *readerMemory) reserve(bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.awaitRoom(bytes)
	m.held += bytes
}

// reserveAhead takes memory that is needed only later, if plenty is left.
func (m *readerMemory) reserveAhead(bytes int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.held+bytes > m.limit/4*3 {
		return false
	}
	m.held += bytes
	return true
}

// countQueued notes that the background has taken pages or, with a negative number, let them go.
func (m *readerMemory) countQueued(pages int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.queued += pages; m.queued == 0 {
		m.freed.Signal()
	}
}

// takePage returns an empty page for a stream, with the buffers of an earlier one if those are about the right size.
func (m *readerMemory) takePage(s *pageStream, cost int64) *page {
	m.mu.Lock()
	defer m.mu.Unlock()
	for s.idle != nil {
		p := s.idle
		s.idle = p.nextIdle
		capacity := p.capacity()
		m.idle -= capacity
		if capacity <= 2*cost {
			*p = page{stream: s, cost: cost, pageBuffers: p.emptied()}
			return p
		}
	}
	return &page{stream: s, cost: cost}
}

// returnPage takes back a page that nobody uses.
func (m *readerMemory) returnPage(p *page) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.reserved && !p.large {
		m.held -= p.cost
		m.freed.Signal()
	}
	capacity := p.capacity()
	if !p.large && capacity <= largestReusedBuffer && m.idle+capacity <= m.limit/4 {
		m.idle += capacity
		p.nextIdle = p.stream.idle
		p.stream.idle = p
	}
}

// takeSpanBuffers returns the slices for a span of some of a file's leaves.
func (m *readerMemory) takeSpanBuffers(leaves, streams int) spanBuffers {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.awaitRoom(int64(streams) * spanOverheadPerLeaf)
	if last := len(m.spare) - 1; last >= 0 {
		buffers := m.spare[last]
		m.spare = m.spare[:last]
		return buffers
	}
	return spanBuffers{parallel.Private[Cursor](leaves, leaves), make([]segment, 0, streams)}
}

// lendSpan notes a span that is handed out.
func (m *readerMemory) lendSpan(b spanBuffers) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.awaitRoom(b.cost()) // pages may have taken what was free before it was cut
	m.held += b.cost()
	m.spans++
}

func (m *readerMemory) returnSpan(b spanBuffers) {
	// Neither may keep pages alive.
	clear(b.cursors)
	clear(b.segments[:cap(b.segments)])
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held -= b.cost()
	m.spans--
	m.spare = append(m.spare, b)
	m.freed.Signal()
}
