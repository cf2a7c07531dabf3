package locate

import (
	"context"
	"io"
	"sync/atomic"
)

// Stream is a file being read from start to end. It stops when its context does.
type Stream struct {
	io.Reader
	close func() error
	done  *atomic.Int64
	total int64
}

// Close ends the reading.
func (s *Stream) Close() error { return s.close() }

// Progress tells how much has been read. The total is -1 if it is not known.
func (s *Stream) Progress() (done, total int64) { return s.done.Load(), s.total }

func newStream(ctx context.Context, r io.Reader, total int64, closer func() error) *Stream {
	s := &Stream{close: closer, done: new(atomic.Int64), total: total}
	s.Reader = readerFunc(func(b []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		n, err := r.Read(b)
		s.done.Add(int64(n))
		return n, err
	})
	return s
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(b []byte) (int, error) { return f(b) }

// Fill reads until b is full or the stream ends, which alone it reports as io.EOF.
// Unlike io.ReadFull it keeps that apart from the io.ErrUnexpectedEOF of a truncated archive.
func Fill(r io.Reader, b []byte) (n int, err error) {
	for n < len(b) && err == nil {
		var more int
		more, err = r.Read(b[n:])
		n += more
	}
	return n, err
}

const (
	// headSize is enough of a file to tell its format.
	headSize = 4 << 10
	// A stream is read ahead in pieces that grow to pieceSize, so that a small file or a look at its head costs little.
	pieceSize   = 256 << 10
	piecesAhead = 4
)

// aheadReader reads on another core, so that decompression or a slow pipe runs beside the decoding.
type aheadReader struct {
	ctx  context.Context
	full chan piece
	free chan []byte

	current piece
	used    int
	grown   int // how many pieces of the full size there are
}

type piece struct {
	data []byte
	err  error
}

// readAhead reads r until stop is called. r is closed, by closer, once no read of it is under way.
func readAhead(ctx context.Context, r io.Reader, closer func() error) (_ io.Reader, stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	a := &aheadReader{ctx: ctx, full: make(chan piece, piecesAhead), free: make(chan []byte, piecesAhead)}
	a.free <- make([]byte, headSize)
	go func() {
		defer closer() //nolint:errcheck // nothing was written
		a.fill(r)
	}()
	return a, func() error {
		cancel()
		return nil
	}
}

func (a *aheadReader) fill(r io.Reader) {
	for {
		select {
		case <-a.ctx.Done():
			return
		case b := <-a.free:
			n, err := Fill(r, b[:cap(b)])
			a.full <- piece{b[:n], err}
			if err != nil {
				return
			}
		}
	}
}

func (a *aheadReader) Read(b []byte) (int, error) {
	for a.used == len(a.current.data) {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.recycle(a.current.data)
		select {
		case a.current = <-a.full:
		case <-a.ctx.Done():
			a.current = piece{err: context.Cause(a.ctx)}
		}
		a.used = 0
	}
	n := copy(b, a.current.data[a.used:])
	a.used += n
	return n, nil
}

// recycle hands a piece back to be filled, or a larger one in its place.
func (a *aheadReader) recycle(data []byte) {
	switch {
	case data == nil:
	case cap(data) < pieceSize:
		a.free <- make([]byte, 8*cap(data))
	case a.grown < piecesAhead-1:
		a.grown++
		a.free <- data
		a.free <- make([]byte, pieceSize)
	default:
		a.free <- data
	}
}

// ahead returns a stream of r, which reads from s, read on another core.
func (s *Stream) ahead(ctx context.Context, r io.Reader, closer func()) *Stream {
	r, stop := readAhead(ctx, r, func() error {
		closer()
		return s.Close()
	})
	return &Stream{Reader: r, close: stop, done: s.done, total: s.total}
}
