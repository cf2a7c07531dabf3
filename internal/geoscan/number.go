package geoscan

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"strconv"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// numberReader returns how to read a column's values as coordinates, or nil if they are no numbers.
func numberReader(nodes []parquetio.Node) func([]byte) (float64, bool) {
	leaf, scale := parquetio.Leaf{Node: nodes[0]}, nodes[0].Scale.V
	switch t := leaf.LogicalType.Value.(type) {
	case *format.DecimalType:
		scale = t.Scale
	case *format.DateType, *format.TimeType, *format.TimestampType:
		return nil
	}
	switch order := leaf.Order(); {
	case parquetio.IsNested(nodes):
		return nil
	case parquetio.TypeOf(nodes) == geo.Text:
		return textReader(0)
	case order == parquetio.Floating:
		return func(value []byte) (float64, bool) { return parquetio.Float(value), true }
	case order == parquetio.Signed || order == parquetio.Unsigned || order == parquetio.BigSigned:
		return func(value []byte) (float64, bool) {
			var room [64]byte
			text := append(appendInteger(room[:0], value, order), 'e') // parsing rounds a decimal only once
			return celltext.Float(strconv.AppendInt(text, -int64(scale), 10))
		}
	}
	return nil
}

func textReader(thousands byte) func([]byte) (float64, bool) {
	return func(value []byte) (float64, bool) { return celltext.Number(bytes.TrimSpace(value), thousands) }
}

func appendInteger(dst, value []byte, order parquetio.Order) []byte {
	if order == parquetio.BigSigned {
		n := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		return n.Append(dst, 10)
	}
	var padded [8]byte
	unused := 64 - 8*copy(padded[:], value)
	bits := binary.LittleEndian.Uint64(padded[:])
	if order == parquetio.Unsigned {
		return strconv.AppendUint(dst, bits, 10)
	}
	return strconv.AppendInt(dst, int64(bits<<unused)>>unused, 10)
}
