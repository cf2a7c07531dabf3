package sort

import (
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/internal/scratch"
)

const blockSize = 128 << 10

// disk is a scratch file of blocks. One that has been read for the last time takes
// other rows, so the file stays about as large as the data however often that is dealt out.
type disk struct {
	file *scratch.File

	mutex   sync.Mutex
	blocks  []block
	free    []uint32
	failure error
}

type block struct{ next, checksum uint32 }

// segment is whole rows, in a chain of blocks.
type segment struct{ first, size, rows uint32 }

func newDisk(dir string) (*disk, error) {
	file, err := scratch.New(dir)
	return &disk{file: file}, err
}

// err returns the first error in writing.
func (d *disk) err() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.failure
}

func (d *disk) allocate(size int) (first uint32) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for n, previous := 0, uint32(0); n < size; n += blockSize {
		number := uint32(len(d.blocks))
		if last := len(d.free) - 1; last >= 0 {
			number, d.free = d.free[last], d.free[:last]
		} else {
			d.blocks = append(d.blocks, block{})
		}
		if n == 0 {
			first = number
		} else {
			d.blocks[previous].next = number
		}
		previous = number
	}
	return first
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func (d *disk) write(s segment, data []byte) error {
	number := s.first
	for part := range slices.Chunk(data, blockSize) {
		checksum := crc32.Checksum(part, castagnoli())
		_, err := d.file.WriteAt(part, int64(number)*blockSize)
		d.mutex.Lock()
		if d.blocks[number].checksum, number = checksum, d.blocks[number].next; d.failure == nil {
			d.failure = err
		}
		d.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

var errSpillDamaged = errors.New("rows came back changed from the temporary file, so its disk is faulty; choose another with --tmp-dir")

// read fills data, which has the segment's size. With last, the segment's blocks are then free.
func (d *disk) read(s segment, data []byte, last bool) error {
	number := s.first
	for part := range slices.Chunk(data, blockSize) {
		_, err := d.file.ReadAt(part, int64(number)*blockSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		d.mutex.Lock()
		b := d.blocks[number]
		if last {
			d.free = append(d.free, number)
		}
		d.mutex.Unlock()
		if number = b.next; err != nil || b.checksum != crc32.Checksum(part, castagnoli()) {
			return errSpillDamaged
		}
	}
	return nil
}

// pile is rows on disk, in the order in which they came.
type pile struct {
	disk        *disk
	segments    []segment
	rows, bytes int64
}

// reserve adds a segment, which the caller then writes.
func (p *pile) reserve(size, rows int) segment {
	s := segment{p.disk.allocate(size), uint32(size), uint32(rows)}
	p.segments, p.rows, p.bytes = append(p.segments, s), p.rows+int64(rows), p.bytes+int64(size)
	return s
}
