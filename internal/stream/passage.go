package stream

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/shape"
)

// largestKept is the size of batch after which a worker is let go, with the buffers that it has grown.
const largestKept = 8 << 20

// passage takes batches to workers, and has those flush in order. None waits for its turn, since it would
// keep a core from an earlier one. Whoever finds the first ready flushes it, and all that are ready after it.
type passage struct {
	table     *shape.Table
	newWorker func() Worker
	room      chan struct{} // has an element for each batch that is not flushed

	mutex      sync.Mutex // guards the rest
	idle, busy []*station
	isFlushing bool
	rows       int64 // in the batches whose turn has come
	err        error // the earliest
}

// station is a worker, and the state of its batch.
type station struct {
	Worker
	reader           *shape.RowReader
	isReady, isLarge bool
	rows             int64 // up to any that failed
	err              error
}

func newPassage(table *shape.Table, threads int, newWorker func() Worker) *passage {
	return &passage{table: table, newWorker: newWorker, room: make(chan struct{}, parallel.Workers(threads)+1)}
}

// add is as [shape.Sink] has it. The error of a batch is returned for a later one, or by end.
func (p *passage) add(batch geo.Batch) (finish func(), err error) {
	if err := p.failure(); err != nil || len(batch) == 0 {
		return func() {}, err
	}
	p.room <- struct{}{}
	s := p.takeStation()
	return func() {
		s.isLarge, s.err = len(batch) > largestKept, s.addAll(batch)
		p.flushFrom(s)
	}, nil
}

func (p *passage) takeStation() (s *station) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		s, p.idle = p.idle[last], p.idle[:last]
	} else {
		s = &station{Worker: p.newWorker(), reader: p.table.NewRowReader()}
	}
	s.isReady = false
	p.busy = append(p.busy, s)
	return s
}

func (s *station) addAll(batch geo.Batch) error {
	s.rows = 0
	for row := range batch.All() {
		s.rows++
		values, err := s.reader.Values(row)
		if err == nil {
			err = s.Add(values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// flushFrom takes a station whose rows have been added.
func (p *passage) flushFrom(ready *station) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	ready.isReady = true
	for !p.isFlushing && len(p.busy) > 0 && p.busy[0].isReady {
		s := p.busy[0]
		p.busy[0], p.busy = nil, p.busy[1:]
		if p.rows += s.rows; p.err == nil && s.err != nil {
			p.err = fmt.Errorf("row %d of the result: %w", p.rows, s.err)
		}
		if p.err == nil {
			p.isFlushing = true
			p.mutex.Unlock()
			err := s.Flush()
			p.mutex.Lock()
			p.isFlushing, p.err = false, err
		}
		if !s.isLarge {
			p.idle = append(p.idle, s)
		}
		<-p.room
	}
}

func (p *passage) failure() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.err
}

// end returns the consumer's own error, if there is one, without the name of the input that the reading adds.
func (p *passage) end(readErr error) error { return cmp.Or(p.failure(), readErr) }
