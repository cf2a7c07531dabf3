package parquetio

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func FuzzDeprecatedLZ4(f *testing.F) {
	f.Add([]byte("abcabcabcabcabcabcabcabcabcabcabcabc"), uint8(10))
	f.Fuzz(func(t *testing.T, page []byte, blockSize uint8) {
		_, _ = decodePage(format.Lz4, make([]byte, 0, 1000), page) // any bytes, without a panic
		if len(page) == 0 {
			return
		}
		var framed []byte
		for part := range slices.Chunk(page, int(blockSize)+1) {
			block := must(parquet.Lz4Raw.Encode(nil, part))
			framed = binary.BigEndian.AppendUint32(framed, uint32(len(part)))
			framed = binary.BigEndian.AppendUint32(framed, uint32(len(block)))
			framed = append(framed, block...)
		}
		for _, packed := range [][]byte{framed, must(parquet.Lz4Raw.Encode(nil, page))} {
			got, err := decodePage(format.Lz4, make([]byte, 0, len(page)), packed)
			if err != nil || !bytes.Equal(got, page) {
				t.Errorf("%x gave %q and %v", packed, got, err)
			}
		}
	})
}
