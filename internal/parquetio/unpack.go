package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

var errShortPage = errors.New("a page holds fewer values than its header says")

// ensureDecoded decodes the page, or waits for the goroutine that is doing so.
func (p *page) ensureDecoded() error {
	p.decoded.Do(func() { p.work.Aside(func() { p.err = p.decode() }) })
	p.work.Follow()
	return p.err
}

// recoverDamage is deferred around the library's decoders, which trust their input more than a file deserves.
func recoverDamage(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("a page is damaged: %v", r)
	}
}

func (p *page) decode() (err error) {
	defer recoverDamage(&err)
	if p.dictionary != nil {
		if err := p.dictionary.ensureDecoded(); err != nil {
			return err
		}
	}
	u := unpackers.Get().(*unpacker)
	defer u.putBack()
	body, err := u.unpack(p)
	if err != nil {
		return err
	}
	if p.inParts {
		p.splitter, err = newSplitter(p, body)
		return err
	}
	if p.repetitions, err = body.repetitions.decodeLevels(p.repetitions, p.entries); err != nil {
		return err
	}
	if p.definitions, err = body.definitions.decodeLevels(p.definitions, p.entries); err != nil {
		return err
	}
	p.count = p.countValues(0, p.entries)
	return p.decodeValues(body.values)
}

// pageBody is a page after decompression. Its levels may lie in the buffer of an unpacker.
type pageBody struct {
	repetitions, definitions levelRuns
	values                   []byte
}

// unpacker reads and decompresses pages. All files share them, so that a small file is cheap to read.
type unpacker struct {
	packed []byte
	zstd   *zstd.Decoder
}

var unpackers = sync.Pool{New: func() any { return new(unpacker) }}

func (u *unpacker) putBack() {
	if cap(u.packed) > largestReusedBuffer {
		u.packed = nil
	}
	unpackers.Put(u)
}

// slack is the room after a buffer's end that lets decoders work in whole words.
const slack = 32

func (u *unpacker) unpack(p *page) (body pageBody, err error) {
	stored, leaf := &p.stored, p.stream.leaf
	buffer := &u.packed
	if stored.codec == format.Uncompressed {
		buffer = &p.unpacked
	}
	*buffer = slices.Grow((*buffer)[:0], int(stored.packedSize)+slack)[:stored.packedSize]
	packed := *buffer
	if err := readFull(p.stream.reader.file, packed, stored.offset); err != nil {
		return body, fmt.Errorf("reading a page: %w", err)
	}
	p.stream.reader.fetcher.used(stored.body())
	if stored.crc != 0 && stored.crc != crc32.ChecksumIEEE(packed) {
		return body, errors.New("a page is damaged: its checksum is wrong")
	}

	// A page of version 2 has its levels before what is compressed.
	middle := int64(stored.repetitionBytes)
	end := middle + int64(stored.definitionBytes)
	if middle < 0 || end < middle || end > int64(min(stored.packedSize, stored.size)) {
		return body, errShortPage
	}
	body.values, err = u.decompress(p, packed[end:], int(stored.size)-int(end))
	if err != nil || stored.kind == format.DictionaryPage {
		return body, err
	}
	body.repetitions = levelRuns{packed[:middle], leaf.MaxRepetition, stored.bitPackedRepetitions}
	body.definitions = levelRuns{packed[middle:end], leaf.MaxDefinition, stored.bitPackedDefinitions}
	if stored.kind == format.DataPageV2 {
		return body, nil
	}
	if body.values, err = body.repetitions.cutFrom(body.values, p.entries); err != nil {
		return body, err
	}
	body.values, err = body.definitions.cutFrom(body.values, p.entries)
	return body, err
}

// cutFrom takes the levels from the front of a page of version 1, and returns what follows them.
func (l *levelRuns) cutFrom(body []byte, entries int) (rest []byte, err error) {
	var length int64
	switch {
	case l.most == 0:
	case l.bitPacked:
		length = (int64(entries)*int64(bits.Len8(l.most)) + 7) / 8
	case len(body) < 4:
		return nil, errShortPage
	default:
		length = int64(binary.LittleEndian.Uint32(body))
		body = body[4:]
	}
	if length > int64(len(body)) {
		return nil, errShortPage
	}
	l.data = body[:length]
	return body[length:], nil
}

func (u *unpacker) decompress(p *page, packed []byte, size int) (_ []byte, err error) {
	switch codec := p.stored.codec; {
	case size == 0:
		return nil, nil
	case codec == format.Uncompressed:
		return packed[:min(len(packed), size)], nil
	case codec == format.Zstd:
		p.unpacked, err = u.unzstd(slices.Grow(p.unpacked[:0], size+slack), packed)
	default:
		p.unpacked, err = decodePage(codec, slices.Grow(p.unpacked[:0], size+slack), packed)
	}
	if err == nil && len(p.unpacked) != size {
		err = fmt.Errorf("it gives %d bytes, not %d", len(p.unpacked), size)
	}
	if err != nil {
		return nil, fmt.Errorf("a page cannot be decompressed: %w", err)
	}
	return p.unpacked, nil
}

// unzstd fills no more than the capacity of dst.
func (u *unpacker) unzstd(dst, packed []byte) (_ []byte, err error) {
	if u.zstd == nil { // it starts no goroutine, and so needs no closing
		u.zstd, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, err
		}
	}
	return u.zstd.DecodeAll(packed, dst)
}
