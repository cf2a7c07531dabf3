package wkbzstd_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/wkbzstd"
)

const block, window = 128 << 10, 8 << 20

// sizes lie around those at which a field of the format changes its width.
var sizes = []int{
	1, 7, 8, 31, 32, 64, 255, 256, 1024, 4096, 16384, 65791, 65792,
	block - 1, block, block + 1, 2*block + 63,
}

func check(t *testing.T, page, frame []byte, ok bool) {
	t.Helper()
	decoded, err := zstd.DecodeTo(nil, frame)
	if len(page) > 0 && (!ok || err != nil || !bytes.Equal(decoded, page)) {
		t.Fatalf("a page of %d bytes did not survive: ok is %v, %v", len(page), ok, err)
	}
}

func appendValue(t testing.TB, page []byte, g geom.T) []byte {
	value, err := wkb.Marshal(g, wkb.NDR, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
	if err != nil {
		t.Fatal(err)
	}
	return append(binary.LittleEndian.AppendUint32(page, uint32(len(value))), value...)
}

func awkwardPage(t testing.TB) (page []byte) {
	for _, g := range fixtures.Awkward() {
		page = appendValue(t, page, g.Geometry)
	}
	return page
}

func TestGeometries(t *testing.T) {
	var e wkbzstd.Encoder
	random, awkward := rand.New(rand.NewPCG(1, 1)), awkwardPage(t)
	for _, layout := range []geom.Layout{geom.XY, geom.XYZ, geom.XYM, geom.XYZM} {
		for _, vertices := range []int{1, 5, 300, 20_000} {
			page, at := []byte("levels"), 45.0
			perUnit := []float64{1e6, 1e3, 1 << 20, 1 << 12}[random.IntN(4)] // the last two leave low bytes 0
			for len(page) < 3*block {
				flat := make([]float64, vertices*layout.Stride())
				for i := range flat {
					at += random.NormFloat64() / 1e4
					flat[i] = math.Round(at*perUnit) / perUnit
				}
				flat = append(flat, flat[:layout.Stride()]...)
				ends := []int{len(flat)}
				shapes := []geom.T{
					geom.NewPointFlat(layout, flat[:layout.Stride()]),
					geom.NewLineStringFlat(layout, flat),
					geom.NewPolygonFlat(layout, flat, ends),
					geom.NewMultiPointFlat(layout, flat),
					geom.NewMultiLineStringFlat(layout, flat, ends),
					geom.NewMultiPolygonFlat(layout, flat, [][]int{ends}),
				}
				shapes = append(shapes, geom.NewGeometryCollection().MustPush(shapes[:3]...))
				page = appendValue(t, page, shapes[random.IntN(len(shapes))])
				if random.IntN(50) == 0 {
					page = append(page, awkward...)
				}
			}
			for _, size := range append(sizes[1:], len(page)) {
				frame, ok := e.Geometries(nil, page[:size], len("levels"))
				check(t, page[:size], frame, ok)
			}
		}
	}
}

func TestPoints(t *testing.T) {
	var e wkbzstd.Encoder
	random := rand.New(rand.NewPCG(4, 4))
	for _, layout := range []geom.Layout{geom.XY, geom.XYZ, geom.XYZM} {
		for _, perUnit := range []float64{1, 1 << 12, 100, 1e5, 1e15} {
			var page []byte
			for len(page) < 2*block+100 {
				flat := make([]float64, layout.Stride())
				spread := []float64{0, 1e-4, 0.1, 50}[random.IntN(4)]
				for i := range flat {
					flat[i] = math.Round((45+spread*random.NormFloat64())*perUnit) / perUnit
				}
				if random.IntN(100) == 0 { // one off the grid
					flat[0] = random.Float64()
				}
				page = appendValue(t, page, geom.NewPointFlat(layout, flat))
			}
			for _, size := range sizes {
				frame, ok := e.Geometries(nil, page[:min(size, len(page))], 0)
				check(t, page[:min(size, len(page))], frame, ok)
			}
		}
	}
}

func TestRepeatsBeyondTheWindow(t *testing.T) {
	var e wkbzstd.Encoder
	for _, gap := range []int{window - 40, window, window + 40} {
		ends := awkwardPage(t)
		page := binary.LittleEndian.AppendUint32(bytes.Clone(ends), uint32(gap-len(ends)))
		page = append(page, make([]byte, gap-len(ends))...)
		page = append(page, ends...)
		frame, ok := e.Geometries(nil, page, 0)
		check(t, page, frame, ok)
		frame, ok = e.Numbers(frame, page[:gap], 0, 8)
		check(t, page[:gap], frame, ok)
	}
}

func TestNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for name, next := range map[string]func() uint64{
		"constant": func() uint64 { return 7 },
		"noise":    random.Uint64,
		"few":      func() uint64 { return random.Uint64N(9) * 0x0101010101010101 },
		"small":    func() uint64 { return random.Uint64N(70_000) },
		"whole":    func() uint64 { return math.Float64bits(float64(random.IntN(1e5))) },
		"decimals": func() uint64 { return math.Float64bits(float64(random.IntN(1e5)) / 100) },
	} {
		t.Run(name, func(t *testing.T) {
			var e wkbzstd.Encoder
			for _, width := range []int{4, 8} {
				var page []byte
				for len(page) < 3*block {
					page = binary.LittleEndian.AppendUint64(page, next())[:len(page)+width]
				}
				for _, size := range sizes {
					for _, at := range []int{0, 1, min(8, size)} {
						frame, ok := e.Numbers(nil, page[:size], at, width)
						check(t, page[:size], frame, ok)
					}
				}
			}
		})
	}
}

func TestBeatsTheLibraryOnRoads(t *testing.T) {
	var page []byte
	for road := range fixtures.Roads(3000, 1) {
		page = appendValue(t, page, road.Geometry)
	}
	frame, ok := new(wkbzstd.Encoder).Geometries(nil, page, 0)
	check(t, page, frame, ok)
	if general := zstd.EncodeTo(nil, page); len(frame) >= len(general) {
		t.Errorf("%d bytes, and the library makes %d", len(frame), len(general))
	}
}

func FuzzGeometries(f *testing.F) {
	f.Add(awkwardPage(f), uint8(0))
	f.Add([]byte("no geometry at all"), uint8(3))
	var e wkbzstd.Encoder
	f.Fuzz(func(t *testing.T, page []byte, at uint8) {
		frame, ok := e.Geometries(nil, page, min(int(at), len(page)))
		check(t, page, frame, ok)
	})
}

func FuzzNumbers(f *testing.F) {
	f.Add(awkwardPage(f)[:600], uint8(0), true)
	f.Add(make([]byte, 99), uint8(3), false)
	var e wkbzstd.Encoder
	f.Fuzz(func(t *testing.T, page []byte, at uint8, wide bool) {
		width := 4
		if wide {
			width = 8
		}
		frame, ok := e.Numbers(nil, page, min(int(at), len(page)), width)
		check(t, page, frame, ok)
	})
}

func namesPage() (page []byte) {
	for place := range fixtures.Places(6000, 1) {
		page = binary.LittleEndian.AppendUint32(page, uint32(len(place.AlternateNames)))
		page = append(page, place.AlternateNames...)
	}
	return page
}

func TestTextBesideTheLibrary(t *testing.T) {
	var e wkbzstd.Encoder
	page := namesPage()
	general := len(zstd.EncodeTo(nil, page))
	for percent, search := range map[int]compressFunc{102: e.Text, 95: e.Thorough} {
		for _, size := range sizes {
			for _, page := range [][]byte{page[:size], make([]byte, size)} {
				frame, ok := search(nil, page)
				check(t, page, frame, ok)
			}
		}
		if frame, _ := search(nil, page); len(frame) >= general*percent/100 {
			t.Errorf("%d bytes, which is not under %d%% of the library's %d", len(frame), percent, general)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(namesPage()[:900])
	var e wkbzstd.Encoder
	f.Fuzz(func(t *testing.T, page []byte) {
		frame, ok := e.Text(nil, page)
		check(t, page, frame, ok)
	})
}

func FuzzThorough(f *testing.F) {
	f.Add(awkwardPage(f)[:900])
	var e wkbzstd.Encoder
	f.Fuzz(func(t *testing.T, page []byte) {
		frame, ok := e.Thorough(nil, page)
		check(t, page, frame, ok)
	})
}

// Every count of distinct bytes, and every skew, gives Huffman's tree another shape.
func TestUnmatchedComesNearTheEntropy(t *testing.T) {
	var e wkbzstd.Encoder
	random := rand.New(rand.NewPCG(5, 5))
	for range 400 {
		page := make([]byte, 1+random.IntN(16<<random.IntN(15)))
		values, first, skew := 1+random.IntN(256), random.IntN(2)*random.IntN(256), 8*random.Float64()
		var counts [256]float64
		for i := range page {
			page[i] = byte(first + int(float64(values)*math.Pow(random.Float64(), max(skew, 1))))
			counts[page[i]]++
		}
		frame, ok := e.Unmatched(nil, page)
		check(t, page, frame, ok)
		entropy := 0.0
		for _, n := range counts {
			entropy += n * math.Log2(float64(len(page))/max(n, 1)) / 8
		}
		if most := entropy + float64(len(page))/8 + 200; float64(len(frame)) > most {
			t.Fatalf("%d bytes of %d values take %d, and their entropy is %.0f", len(page), values, len(frame), entropy)
		}
	}
}
