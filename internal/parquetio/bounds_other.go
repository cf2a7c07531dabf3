//go:build !amd64 || purego

package parquetio

// extremes returns the least and greatest rank among numbers of 4 or 8 bytes.
func (r ranking) extremes(values []byte, size int) (lowest, highest uint64) {
	return r.plainExtremes(values, size)
}
