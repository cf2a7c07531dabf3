package parquetio

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// packed is a queue of numbers and runs of bytes, in which metadata waits for the end of the file.
// They are taken in the order in which they were put.
type packed []byte

func (p *packed) putNumber(n int64) { *p = binary.AppendVarint(*p, n) }

func (p *packed) takeNumber() int64 {
	n, size := binary.Varint(*p)
	*p = (*p)[size:]
	return n
}

func (p *packed) putBytes(b []byte) {
	p.putNumber(int64(len(b)))
	*p = append(*p, b...)
}

func (p *packed) takeBytes() []byte {
	size := p.takeNumber()
	b := (*p)[:size]
	*p = (*p)[size:]
	return b
}

// A Thrift struct is encoded before its row group has a place in the file, and its offsets have no fixed width.
// So it is packed as the runs of bytes between them, each followed by an offset or by endOfStruct.
const endOfStruct = -1

// relative marks an offset as one that counts from the start of its row group.
// It does so by the sign, since no other 64-bit integer in a chunk's metadata is negative.
func relative(offset int64) int64 { return ^offset }

// thriftWriter can be embedded, which thrift.Writer cannot, since it has a method of its own name.
type thriftWriter = thrift.Writer

// structPacker packs Thrift structs that hold [relative] offsets.
type structPacker struct {
	thriftWriter
	run     *thriftBuffer // since the last offset
	encoder *thrift.Encoder
	out     *packed
	size    int64
}

func newStructPacker(out *packed) *structPacker {
	run := newThriftBuffer()
	p := &structPacker{thriftWriter: run.protocol, run: run, out: out}
	p.encoder = thrift.NewEncoder(p)
	return p
}

// put packs a struct, and returns its encoded size without the values of its offsets.
func (p *structPacker) put(value any) int64 {
	p.size = 0
	_ = p.encoder.Encode(value) // it writes to memory
	p.endRun(endOfStruct)
	return p.size
}

// WriteInt64 is where the encoder hands over an offset.
func (p *structPacker) WriteInt64(value int64) error {
	if value >= 0 {
		return p.thriftWriter.WriteInt64(value)
	}
	p.endRun(^value)
	return nil
}

func (p *structPacker) endRun(offset int64) {
	p.size += int64(p.run.Len())
	p.out.putBytes(p.run.Bytes())
	p.out.putNumber(offset)
	p.run.Reset()
}

// takeStruct returns, in dst's memory, the encoding of a struct whose row group starts at base.
func (p *packed) takeStruct(dst []byte, base int64) []byte {
	dst = dst[:0]
	for {
		dst = append(dst, p.takeBytes()...)
		offset := p.takeNumber()
		if offset == endOfStruct {
			return dst
		}
		dst = binary.AppendVarint(dst, base+offset)
	}
}
