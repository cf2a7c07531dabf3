package wkbzstd_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/wkbzstd"
)

// BenchmarkCompress sets each search beside the library's two quickest levels, on the same page.
// The searches' times include decoding the frame to check it. Run it with -tags purego for the plain twins.
func BenchmarkCompress(b *testing.B) {
	var roads, parcels, areas, corners, points []byte
	for road := range fixtures.Roads(700, 1) {
		roads = appendValue(b, roads, road.Geometry)
	}
	for parcel := range fixtures.Parcels(2000, 1) {
		parcels = appendValue(b, parcels, parcel.Geometry)
		areas = binary.LittleEndian.AppendUint64(areas, math.Float64bits(parcel.Area))
		corners = binary.LittleEndian.AppendUint32(corners, math.Float32bits(float32(parcel.Geometry.Coord(0).X())))
	}
	for place := range fixtures.Places(2000, 1) {
		points = appendValue(b, points, place.Geometry)
	}
	var e wkbzstd.Encoder
	geometries := func(dst, page []byte) ([]byte, bool) { return e.Geometries(dst, page, 0) }
	race(b, "roads", roads, geometries)
	race(b, "parcels", parcels, geometries)
	race(b, "points", points, geometries)
	race(b, "doubles", areas, func(dst, page []byte) ([]byte, bool) { return e.Numbers(dst, page, 0, 8) })
	race(b, "floats", corners, func(dst, page []byte) ([]byte, bool) { return e.Numbers(dst, page, 0, 4) })
	race(b, "text", namesPage(), e.Text)
	race(b, "thorough", namesPage(), e.Thorough)
}

type compressFunc func(dst, page []byte) (frame []byte, ok bool)

func race(b *testing.B, name string, page []byte, search compressFunc) {
	b.Run(name+"/wkbzstd", func(b *testing.B) { measure(b, page, search) })
	for _, level := range []zstd.EncoderLevel{zstd.SpeedFastest, zstd.SpeedDefault} {
		b.Run(name+"/"+level.String(), func(b *testing.B) {
			library, err := zstd.NewWriter(nil,
				zstd.WithEncoderLevel(level),
				zstd.WithEncoderConcurrency(1),
				zstd.WithEncoderCRC(false),
				zstd.WithAllLitEntropyCompression(true))
			if err != nil {
				b.Fatal(err)
			}
			measure(b, page, func(dst, page []byte) ([]byte, bool) { return library.EncodeAll(page, dst[:0]), true })
		})
	}
}

func measure(b *testing.B, page []byte, compress compressFunc) {
	b.SetBytes(int64(len(page)))
	var frame []byte
	for b.Loop() {
		var ok bool
		if frame, ok = compress(frame, page); !ok {
			b.Fatal("the frame does not decode to the page")
		}
	}
	b.ReportMetric(100*float64(len(frame))/float64(len(page)), "%size")
}
