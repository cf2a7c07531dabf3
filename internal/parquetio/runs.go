package parquetio

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
)

// levelRuns is the repetition or definition levels of a page, as they are stored.
type levelRuns struct {
	data []byte
	most uint8 // 0 if the leaf has no such levels
	// bitPacked is the deprecated encoding: no runs, and from the top bit down.
	bitPacked bool
}

// decodeLevels returns all of a page's levels. The library is faster at that than a runReader.
func (l levelRuns) decodeLevels(dst []byte, entries int) ([]byte, error) {
	if l.most == 0 {
		return dst[:0], nil
	}
	if l.bitPacked {
		reader := l.reader()
		return reader.readLevels(dst, entries, l.most)
	}
	width := bits.Len8(l.most)
	encoding := rle.Encoding{BitWidth: width}
	levels, err := encoding.DecodeLevels(slices.Grow(dst[:0], entries+8), neededRuns(l.data, width, entries))
	if err != nil {
		return nil, err
	}
	if len(levels) < entries {
		return nil, errShortPage
	}
	return levels[:entries], checkLevels(levels[:entries], l.most)
}

func checkLevels(levels []byte, most uint8) error {
	fillsItsBits := most&(most+1) == 0
	if !fillsItsBits && slices.Max(levels) > most {
		return errImpossibleLevel
	}
	return nil
}

var errImpossibleLevel = errors.New("a page has a level that its column cannot have")

// neededRuns returns the runs of the RLE encoding that hold count values. It leaves out
// padding, and a run that claims so many more that it would only fill the memory.
func neededRuns(runs []byte, width, count int) []byte {
	at := 0
	for count > 0 && at < len(runs) {
		header, n := binary.Uvarint(runs[at:])
		values, size := header>>1, uint64(width+7)/8
		if header&1 != 0 {
			values, size = values*8, values*uint64(width)
		}
		if n <= 0 || header>>1 > uint64(count)+1<<16 {
			break
		}
		at = min(at+n+int(size), len(runs))
		count -= int(values)
	}
	return runs[:at]
}

// runReader reads Parquet's mix of repeated and bit-packed runs some values at a time, which the library cannot.
type runReader struct {
	data  []byte // from the run at hand on, if that is packed, and else from the next
	width int

	left     int64  // values of the run at hand
	repeated uint32 // its value, unless it is packed
	packed   bool
	topFirst bool
	bit      int64 // of the next packed value in data
}

func (l levelRuns) reader() runReader {
	r := runReader{data: l.data, width: bits.Len8(l.most)}
	if l.bitPacked && r.width > 0 {
		r.packed, r.topFirst = true, true
		r.left = 8 * int64(len(l.data)) / int64(r.width)
	}
	return r
}

// readLevels returns the next levels, in the memory of dst.
func (r *runReader) readLevels(dst []byte, count int, most uint8) ([]byte, error) {
	if most == 0 {
		return dst[:0], nil
	}
	dst = slices.Grow(dst[:0], count)[:count]
	if err := readRuns(r, dst); err != nil {
		return nil, err
	}
	return dst, checkLevels(dst, most)
}

// readRuns fills dst with the next values.
func readRuns[T byte | int32](r *runReader, dst []T) error {
	for len(dst) > 0 {
		if r.left == 0 {
			if err := r.beginRun(); err != nil {
				return err
			}
		}
		run := dst[:min(int64(len(dst)), r.left)]
		dst = dst[len(run):]
		r.left -= int64(len(run))
		if !r.packed {
			for i := range run {
				run[i] = T(r.repeated)
			}
			continue
		}
		if r.bit+int64(len(run))*int64(r.width) > 8*int64(len(r.data)) {
			return errShortPage
		}
		for i := range run {
			run[i] = T(r.nextPacked())
		}
	}
	return nil
}

func (r *runReader) beginRun() error {
	r.data = r.data[r.bit/8:]
	r.bit = 0
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header > 1<<32 || r.topFirst {
		return errShortPage
	}
	r.data = r.data[n:]
	r.left = int64(header >> 1)
	r.packed = header&1 != 0
	if r.packed {
		r.left *= 8
		return nil
	}
	size := (r.width + 7) / 8
	if len(r.data) < size {
		return errShortPage
	}
	r.repeated = uint32(leadingWord(r.data[:size]))
	r.data = r.data[size:]
	return nil
}

func (r *runReader) nextPacked() uint32 {
	word, skipped := leadingWord(r.data[r.bit/8:]), int(r.bit%8)
	r.bit += int64(r.width)
	if r.topFirst {
		return uint32(bits.ReverseBytes64(word) << skipped >> (64 - r.width))
	}
	return uint32(word >> skipped & (1<<r.width - 1))
}

// leadingWord returns up to eight bytes as a little-endian number.
func leadingWord(data []byte) uint64 {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	}
	var padded [8]byte
	copy(padded[:], data)
	return binary.LittleEndian.Uint64(padded[:])
}
