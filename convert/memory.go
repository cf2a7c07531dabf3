package convert

import (
	"errors"
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parquetio"
)

const (
	// MinMemory is the lowest bound that a conversion can keep.
	MinMemory = 128 << 20
	// programMemory is set aside for the program's code, the runtime, and small things.
	programMemory = 56 << 20
)

// DefaultMemory returns half of the machine's memory, or of the container's limit if that is lower.
func DefaultMemory() int64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 4 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return max(int64(min(total/2, math.MaxInt)), MinMemory)
}

// HeapLimit returns the value for [runtime/debug.SetMemoryLimit] that keeps a process within Options.Memory.
func HeapLimit(memory int64) int64 {
	if memory == 0 {
		memory = DefaultMemory()
	}
	return memory - programMemory*4/5
}

// budget is the memory for data. Its shares leave room for garbage.
type budget int64

func (b budget) rows() int64     { return int64(b) * 42 / 100 }
func (b budget) encoders() int64 { return int64(b) * encoderPercent / 100 }
func (b budget) upload() int64   { return min(int64(b)*uploadPercent/100, 256<<20) }

func (b budget) fitsTwoUploads() bool { return 2*b.upload() <= int64(b)*uploadPercent/100 }

// buffers is what a format may hold besides its chunks. The encoders' share is idle while it reads.
func (b budget) buffers() int64 { return int64(b) * bufferPercent / 100 }

// largestRow lets a row be held four times over, as it is on its way from record to row, and from row to page.
func (b budget) largestRow() int { return int(min(b*rowPercent/100, geo.MaxRowSize)) }

// threads is how many readers fit, each with a few chunks in flight.
func (b budget) threads() int { return int(max(b/(16<<20), 1)) }

const (
	rowPercent     = 22
	bufferPercent  = 36
	encoderPercent = 36
	uploadPercent  = 12
)

// memoryNeeded returns the bound under which an error would not have arisen, or 0 if no bound would help.
func memoryNeeded(err error) int64 {
	if row, ok := errors.AsType[*decode.TooLargeError](err); ok && row.Size < geo.MaxRowSize {
		return memoryForRow(max(row.Size, int64(row.Limit)))
	}
	if page, ok := errors.AsType[*parquetio.SizeError](err); ok && page.Size < geo.MaxRowSize {
		return memoryForRow(page.Size)
	}
	if reading, ok := errors.AsType[*parquetio.MemoryError](err); ok {
		return programMemory + reading.Need*100/bufferPercent
	}
	return 0
}

// memoryForRow leaves a margin, since a row has a header and tags that its record lacks.
func memoryForRow(size int64) int64 { return programMemory + (size+size/20)*100/rowPercent }

func memoryForEncoder(size int64) int64 { return programMemory + size*100/encoderPercent }

// formatMemory rounds a bound up to one that a person would type.
func formatMemory(size int64) string {
	const step = 32 << 20
	return fmt.Sprintf("%dMiB", (size+step-1)/step*step>>20)
}
