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

// readAhead reads r on another core, so that decompression or a slow pipe runs beside the decoding.
// r is closed, by closer, once no read of it is under way.
func readAhead(ctx context.Context, r io.Reader, closer func() error) (io.Reader, func() error) {
	const buffers, size = 4, 256 << 10
	type piece struct {
		data []byte
		err  error
	}
	ctx, stop := context.WithCancel(ctx)
	full, free := make(chan piece, buffers), make(chan []byte, buffers)
	for range buffers {
		free <- nil
	}
	go func() {
		defer closer() //nolint:errcheck // nothing was written
		for err := error(nil); err == nil; {
			select {
			case <-ctx.Done():
				return
			case b := <-free:
				if b == nil {
					b = make([]byte, size)
				}
				var n int
				n, err = Fill(r, b[:size])
				full <- piece{b[:n], err}
			}
		}
	}()
	var current piece
	var used int
	return readerFunc(func(b []byte) (int, error) {
		for used == len(current.data) {
			if current.err != nil {
				return 0, current.err
			}
			if current.data != nil {
				free <- current.data
			}
			select {
			case current = <-full:
			case <-ctx.Done():
				current = piece{err: context.Cause(ctx)}
			}
			used = 0
		}
		n := copy(b, current.data[used:])
		used += n
		return n, nil
	}), func() error { stop(); return nil }
}

// ahead returns a stream of r, which reads from s, read on another core.
func (s *Stream) ahead(ctx context.Context, r io.Reader, closer func()) *Stream {
	r, stop := readAhead(ctx, r, func() error {
		closer()
		return s.Close()
	})
	return &Stream{Reader: r, close: stop, done: s.done, total: s.total}
}
