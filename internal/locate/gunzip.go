package locate

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/geoparq/geoparq/internal/parallel"
)

// A gzip member must be inflated in order, and only that shows where the next starts.
// But bgzip writes small members, and the size of each in its header (BGZF), so those are inflated side by side.
const (
	blockHeaderSize = 18
	maxBlockSize    = 64 << 10 // before and after inflating
	blocksInBatch   = 8
	maxInflaters    = 8
)

// gunzip returns what a gzip stream holds. It is not read after the result is closed.
func gunzip(ctx context.Context, packed io.Reader, threads int) (io.ReadCloser, error) {
	head := make([]byte, blockHeaderSize)
	n, err := Fill(packed, head)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a read that failed
		return nil, err
	}
	packed = io.MultiReader(bytes.NewReader(head[:n]), packed)
	if blockSize(head[:n]) == 0 {
		return gzip.NewReader(bufio.NewReaderSize(packed, maxBlockSize))
	}
	r, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(inflateBlocks(ctx, w, bufio.NewReaderSize(packed, maxBlockSize), threads))
	}()
	return awaitedPipe{r, done}, nil
}

// awaitedPipe is a pipe that is closed only once its writer is done.
type awaitedPipe struct {
	*io.PipeReader
	done <-chan struct{}
}

func (p awaitedPipe) Close() error {
	err := p.PipeReader.Close()
	<-p.done
	return err
}

// blockSize returns the size of the BGZF block that has a header, or 0 if it is none.
func blockSize(header []byte) int {
	const start, extraField = "\x1f\x8b\x08\x04", "\x06\x00BC\x02\x00"
	if len(header) < blockHeaderSize || string(header[:4]) != start || string(header[10:16]) != extraField {
		return 0
	}
	return int(binary.LittleEndian.Uint16(header[16:])) + 1
}

// inflateBlocks inflates the BGZF blocks with which a stream starts in parallel, and then any rest in order.
func inflateBlocks(ctx context.Context, w io.Writer, packed *bufio.Reader, threads int) error {
	next := func() ([]byte, error) { return nextBatch(packed) }
	newWorker := func() func([]byte, *parallel.Turn) error { return (&inflater{to: w}).inflate }
	if err := parallel.Ordered(ctx, min(parallel.Threads(threads), maxInflaters), next, newWorker); err != nil {
		return err
	}
	rest, err := gzip.NewReader(packed)
	if err != nil {
		return err // which is io.EOF if there is no rest
	}
	_, err = io.Copy(w, rest)
	return err
}

// nextBatch returns some whole blocks, or io.EOF if something else comes next.
func nextBatch(packed *bufio.Reader) (batch []byte, err error) {
	for range blocksInBatch {
		var block []byte
		if block, err = packed.Peek(blockHeaderSize); err == nil {
			block, err = packed.Peek(blockSize(block))
		}
		if err != nil || len(block) < blockHeaderSize {
			break
		}
		batch = append(batch, block...)
		packed.Discard(len(block)) //nolint:errcheck // they are buffered
	}
	if err != nil && err != io.EOF {
		return nil, err
	}
	if batch == nil {
		return nil, io.EOF
	}
	return batch, nil
}

type inflater struct {
	to       io.Writer
	members  gzip.Reader
	inflated []byte
}

func (f *inflater) inflate(batch []byte, turn *parallel.Turn) error {
	if f.inflated == nil {
		f.inflated = make([]byte, blocksInBatch*maxBlockSize+1)
	}
	n, err := 0, f.members.Reset(bytes.NewReader(batch))
	if err == nil {
		n, err = Fill(&f.members, f.inflated)
	}
	return turn.Do(func() error {
		if _, err := f.to.Write(f.inflated[:n]); err != nil {
			return err
		}
		if err == nil { // the blocks hold more than they should
			_, err = io.Copy(f.to, readerFunc(f.members.Read))
		}
		if err == io.EOF { //nolint:errorlint // readers compare with io.EOF
			return nil
		}
		return err
	})
}
