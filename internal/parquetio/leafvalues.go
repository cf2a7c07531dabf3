package parquetio

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// LogicalType returns what a node's annotations mean, in an old file too, or nil if they add nothing.
func LogicalType(n Node) format.LogicalTypeValue { return logicalType(n) }

// IsInterval reports whether a node is an INTERVAL, for which there is no logical type.
func IsInterval(n Node) bool { return isInterval(n) }

// LeafConversions holds the conversion of each leaf of a nested column, or nil for a leaf that stays as it is.
type LeafConversions []geo.Conversion

// Append appends a nested cell with its values converted, and its levels unchanged. It is a [geo.Conversion].
func (conversions LeafConversions) Append(dst, cell []byte) (_ []byte, err error) {
	for _, convert := range conversions {
		var count uint64
		count, cell = entryCount(cell)
		dst = binary.AppendUvarint(dst, count)
		for range count {
			var e entry
			e, cell = nextEntry(cell)
			if e.value == nil || convert == nil {
				dst = geo.AppendEntry(dst, e.repetition, e.definition, e.value)
				continue
			}
			// The value is made past the end, its entry past that, and the entry is then moved up.
			start := len(dst)
			if dst, err = convert(dst, e.value); err != nil {
				return dst, err
			}
			entryAt := len(dst)
			dst = geo.AppendEntry(dst, e.repetition, e.definition, dst[start:])
			dst = append(dst[:start], dst[entryAt:]...)
		}
	}
	return dst, nil
}
