package decode

import (
	"sync"

	"github.com/geoparq/geoparq/internal/parallel"
)

const (
	// ChunkSize is about how much input a format should put in one chunk:
	// enough to make the hand-over cheap, and little enough to stay in a core's cache.
	ChunkSize = 512 << 10
	// Slack is how many bytes past its length a grown [Buffer] has, for loops that copy a fixed size.
	Slack = 64

	// largestKept is the size past which memory is not used again, lest one huge row pin it in every worker.
	largestKept = 8 * ChunkSize
)

// Buffer is the bytes of a chunk. A format's own type for chunks embeds it, and [Run] recycles it.
type Buffer struct{ Data []byte }

// buffers is shared by all inputs, so that a small one costs no memory of its own.
var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, ChunkSize+ChunkSize/8)) }}

// Size returns about how much memory the chunk's input takes.
func (b *Buffer) Size() int { return len(b.Data) }

// Reserve makes room for Data to reach a length.
func (b *Buffer) Reserve(length int) {
	if b.Data == nil {
		b.Data = *buffers.Get().(*[]byte)
	}
	if cap(b.Data) < length+Slack {
		b.Data = append(make([]byte, 0, length+Slack), b.Data...)
	}
}

// Release gives the memory back.
func (b *Buffer) Release() {
	if b.Data != nil && cap(b.Data) <= largestKept {
		buffers.Put(new(b.Data[:0]))
	}
	b.Data = nil
}

// Scratch returns an empty buffer for a decoder to write to row after row, clear of other workers' memory.
func Scratch() []byte { return parallel.Private[byte](0, 1024) }
