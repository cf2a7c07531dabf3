package sort

import (
	"io"
	"slices"

	"github.com/geoparq/geoparq/internal/scratch"
)

// storage is where blocks lie.
type storage interface {
	io.ReaderAt
	io.WriterAt
}

// annex is the first blocks of a disk. They lie in the slabs that the rows had before they spilled,
// so that an input a little too large for memory sends only that little to the files.
type annex struct {
	blocks [][]byte // nil once they are in the file
	count  uint32
	lent   uint32        // how many of them the disk may use
	file   *scratch.File // nil until the memory is wanted for something else
}

// newAnnex takes the first slabs, as many as fit a size. None is used before [disk.lend].
func newAnnex(slabs [][]byte, size int64) (a annex, taken int) {
	for _, slab := range slabs {
		if size -= int64(cap(slab)); size < 0 {
			break
		}
		a.blocks = slices.AppendSeq(a.blocks, slices.Chunk(slab[:blocksIn(slab)*blockSize], blockSize))
		taken++
	}
	a.count = uint32(len(a.blocks))
	return a, taken
}

func blocksIn(slab []byte) int { return cap(slab) / blockSize }

// ReadAt reads from the start of a block.
func (a *annex) ReadAt(part []byte, offset int64) (int, error) {
	if a.file != nil {
		return a.file.ReadAt(part, offset)
	}
	return copy(part, a.blocks[offset/blockSize]), nil
}

// WriteAt writes to the start of a block.
func (a *annex) WriteAt(part []byte, offset int64) (int, error) {
	if a.file != nil {
		return a.file.WriteAt(part, offset)
	}
	return copy(a.blocks[offset/blockSize], part), nil
}

// evict moves the blocks to a file. Nothing may read or write meanwhile.
func (a *annex) evict(dir string) error {
	file, err := scratch.New(dir)
	if err != nil {
		return err
	}
	for i, block := range a.blocks {
		if _, err := file.WriteAt(block, int64(i)*blockSize); err != nil {
			file.Close()
			return err
		}
	}
	a.blocks, a.file = nil, file
	return nil
}

func (a *annex) close() {
	a.blocks = nil
	if a.file != nil {
		a.file.Close()
	}
}
