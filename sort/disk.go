package sort

import (
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/scratch"
)

const blockSize = 128 << 10

// mostStripes bounds the scratch files. There are several, since a file system lets one write to a file at a time.
const mostStripes = 16

// disk is blocks, which take turns among some scratch files. One that has been read for the last time takes
// other rows, so the files stay about as large as the data however often that is distributed.
type disk struct {
	annex   annex
	stripes []*scratch.File

	mutex   sync.Mutex
	blocks  []block
	free    []uint32
	failure error
}

type block struct{ next, checksum uint32 }

// segment is whole rows, in a chain of blocks.
type segment struct{ first, size, rows uint32 }

func newDisk(dir string, threads int, first annex) (*disk, error) {
	d := &disk{annex: first, blocks: make([]block, first.count)}
	for range min(threads, mostStripes) {
		file, err := scratch.New(dir)
		if err != nil {
			d.close()
			return nil, err
		}
		d.stripes = append(d.stripes, file)
	}
	return d, nil
}

// close takes a while, as the system frees its copy of each file.
func (d *disk) close() {
	d.annex.close()
	_ = parallel.For(len(d.stripes), len(d.stripes), func(i int) error {
		d.stripes[i].Close()
		return nil
	})
}

// lend lets rows be written to the next blocks of the annex.
func (d *disk) lend(blocks int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for range blocks {
		d.free = append(d.free, d.annex.lent)
		d.annex.lent++
	}
}

// placeOf returns where a block lies.
func (d *disk) placeOf(number uint32) (file storage, offset int64) {
	if number < d.annex.count {
		return &d.annex, int64(number) * blockSize
	}
	number -= d.annex.count
	stripes := uint32(len(d.stripes))
	return d.stripes[number%stripes], int64(number/stripes) * blockSize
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
	var previous uint32
	for i := range ceilDiv(size, blockSize) {
		number := d.takeBlock()
		if i == 0 {
			first = number
		} else {
			d.blocks[previous].next = number
		}
		previous = number
	}
	return first
}

// takeBlock returns a free block, or else a new one at the end of the file. The caller holds the mutex.
func (d *disk) takeBlock() uint32 {
	if last := len(d.free) - 1; last >= 0 {
		number := d.free[last]
		d.free = d.free[:last]
		return number
	}
	d.blocks = append(d.blocks, block{})
	return uint32(len(d.blocks) - 1)
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func (d *disk) write(s segment, data []byte) error {
	number := s.first
	for part := range slices.Chunk(data, blockSize) {
		checksum := crc32.Checksum(part, castagnoli())
		file, offset := d.placeOf(number)
		_, err := file.WriteAt(part, offset)
		d.mutex.Lock()
		d.blocks[number].checksum = checksum
		number = d.blocks[number].next
		if d.failure == nil {
			d.failure = err
		}
		d.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

var errSpillDamaged = errors.New(
	"rows came back changed from the temporary file, so its disk is faulty; choose another with Options.TempDir")

// read fills data, which has the segment's size. With last, the segment's blocks are then free.
func (d *disk) read(s segment, data []byte, last bool) error {
	number := s.first
	for part := range slices.Chunk(data, blockSize) {
		file, offset := d.placeOf(number)
		_, err := file.ReadAt(part, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		d.mutex.Lock()
		b := d.blocks[number]
		if last {
			d.free = append(d.free, number)
		}
		d.mutex.Unlock()
		if err != nil || b.checksum != crc32.Checksum(part, castagnoli()) {
			return errSpillDamaged
		}
		number = b.next
	}
	return nil
}

// bucket is rows on disk, in the order in which they came.
type bucket struct {
	disk        *disk
	segments    []segment
	rows, bytes int64
}

// reserve adds a segment, which the caller then writes.
func (b *bucket) reserve(size, rows int) segment {
	s := segment{b.disk.allocate(size), uint32(size), uint32(rows)}
	b.segments = append(b.segments, s)
	b.rows += int64(rows)
	b.bytes += int64(size)
	return s
}

func (b *bucket) largestSegment() (size int64) {
	for _, s := range b.segments {
		size = max(size, int64(s.size))
	}
	return size
}
