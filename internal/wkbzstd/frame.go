package wkbzstd

import "encoding/binary"

const (
	maxBlock = 128 << 10
	// window is the largest that the format asks every decoder to support.
	window   = 8 << 20
	minMatch = 3
)

// The types of a block, and also of its literals.
const (
	typeRaw        = 0
	typeRepeated   = 1
	typeCompressed = 2
)

// frameWriter writes a page as a zstd frame. A search gives it the matches in order, and ends each block.
type frameWriter struct {
	page, out []byte
	written   int // how much of the page is in out
	covered   int // where the latest match ends, or else the block starts
	// recent holds the latest offsets, which have short codes, and recentBefore those at the start of the block.
	recent, recentBefore [3]int

	literals  literals
	sequences sequences
}

func (f *frameWriter) start(dst, page []byte) {
	const magic, singleSegment = 0xFD2FB528, 1 << 5
	f.page, f.written = page, 0
	f.recentBefore = [3]int{1, 4, 8}
	f.restartBlock()
	f.out = binary.LittleEndian.AppendUint32(dst, magic)
	switch size := len(page); {
	case size < 256:
		f.out = append(f.out, singleSegment, byte(size))
	case size < 256+1<<16:
		f.out = binary.LittleEndian.AppendUint16(append(f.out, 1<<6|singleSegment), uint16(size-256))
	case size <= window:
		f.out = binary.LittleEndian.AppendUint32(append(f.out, 2<<6|singleSegment), uint32(size))
	default:
		const windowDescriptor = (23 - 10) << 3
		f.out = binary.LittleEndian.AppendUint32(append(f.out, 2<<6, windowDescriptor), uint32(size))
	}
}

// restartBlock forgets the matches since the last block.
func (f *frameWriter) restartBlock() {
	f.covered, f.recent = f.written, f.recentBefore
	f.literals.count = 0
	f.sequences.reset()
}

// finish returns the frame, and lets go of the caller's memory.
func (f *frameWriter) finish() []byte {
	f.writeUpTo(len(f.page))
	out := f.out
	f.page, f.out = nil, nil
	return out
}

// room ends the block at a position unless some vertices still fit, and returns how many bytes do.
func (f *frameWriter) room(at int) int {
	if at+64 > f.written+maxBlock {
		f.writeUpTo(max(at, f.covered))
	}
	return f.written + maxBlock - at
}

// reachBack returns how many of the last few literals before a position repeat at an offset.
func (f *frameWriter) reachBack(at, offset int) int {
	if at-offset < 8 {
		return 0
	}
	return min(sameTop(load64(f.page, at-8), load64(f.page, at-8-offset)), at-f.covered)
}

// blockEnd returns how far the matches of this block may reach.
func (f *frameWriter) blockEnd() int { return min(f.written+maxBlock, len(f.page)) }

// match says that length bytes at a position repeat those offset bytes before.
type match struct{ at, length, offset int32 }

// matchAll adds matches. Where there is assembly, that takes the usual ones.
func (f *frameWriter) matchAll(matches []match) {
	for i := matchUsual(f, matches); i < len(matches); i += matchUsual(f, matches[i:]) {
		m := matches[i]
		f.match(int(m.at), int(m.length), int(m.offset))
		i++
	}
}

// match adds one.
func (f *frameWriter) match(at, length, offset int) {
	run := at - f.covered
	f.literals.add(f.page, f.covered, run)
	f.covered = at + length
	first, second, third := f.recent[0], f.recent[1], f.recent[2]
	if run|(offset^first) == 0 && f.sequences.count > 0 {
		f.sequences.lengthen(uint32(length))
		return
	}
	// With no literal before it, a match cannot repeat the latest offset, and the codes move up by one.
	hasLiterals := isPositive(run)
	value, nextSecond, nextThird := offset+3, first, second
	if offset == third {
		value = 2 + hasLiterals
	}
	if offset == second {
		value, nextThird = 1+hasLiterals, third
	}
	if offset == first&-hasLiterals {
		value, nextSecond, nextThird = 1, second, third
	}
	f.recent[0], f.recent[1], f.recent[2] = offset, nextSecond, nextThird
	f.sequences.add(uint32(run), uint32(length), uint32(value))
}

// writeUpTo ends the block. The page up to end may take several, of which only the first has matches.
func (f *frameWriter) writeUpTo(end int) {
	for f.written < end {
		f.writeBlock(min(end, f.blockEnd()))
		f.restartBlock()
	}
}

func (f *frameWriter) writeBlock(end int) {
	const headerSize = 3
	f.out = append(f.out, make([]byte, headerSize)...)
	start := len(f.out)
	f.literals.add(f.page, f.covered, end-f.covered)
	f.out = f.literals.appendTo(f.out)
	f.out = f.sequences.appendTo(f.out)
	kind := typeCompressed
	if len(f.out)-start < end-f.written {
		f.recentBefore = f.recent
	} else {
		kind = typeRaw
		f.out = append(f.out[:start], f.page[f.written:end]...)
	}
	fields := (len(f.out)-start)<<3 | kind<<1
	if end == len(f.page) {
		fields |= 1 // the last block
	}
	header := f.out[start-headerSize:]
	header[0], header[1], header[2] = byte(fields), byte(fields>>8), byte(fields>>16)
	f.written = end
}
