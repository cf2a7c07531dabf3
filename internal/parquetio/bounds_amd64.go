//go:build amd64 && !purego

package parquetio

import "github.com/geoparq/geoparq/internal/simd"

// extremes returns the least and greatest rank among numbers of 4 or 8 bytes.
func (r ranking) extremes(values []byte, size int) (lowest, highest uint64) {
	const step = 64
	if !simd.HasAVX2 || len(values) < step {
		return r.plainExtremes(values, size)
	}
	var lanes [4 * 32]byte
	if size == 4 {
		extremes32(&lanes, values, r.flips())
	} else {
		extremes64(&lanes, values, r.flips())
	}
	return r.plainExtremes(lanes[:], size)
}

// flips returns the bits to flip, in all numbers and in negative ones, so that they compare as signed integers.
func (r ranking) flips() *[2]uint64 { return &[2]uint64{r.sign ^ 1<<63, r.negative} }

// extremes32 writes the least and greatest value of each lane, among 64 bytes or more of values of 4 bytes.
//
//go:noescape
func extremes32(lanes *[128]byte, values []byte, flips *[2]uint64)

// extremes64 is extremes32 for values of 8 bytes.
//
//go:noescape
func extremes64(lanes *[128]byte, values []byte, flips *[2]uint64)
