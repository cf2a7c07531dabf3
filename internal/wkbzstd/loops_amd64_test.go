//go:build !purego

package wkbzstd

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/geoparq/geoparq/internal/simd"
)

// likePage returns bytes that repeat in every way that a search tells apart: parts of words, near and far.
func likePage(random *rand.Rand, size int) []byte {
	page := make([]byte, size)
	for at := range page {
		page[at] = byte(random.IntN(256))
	}
	kinds := 1 + random.IntN(8)
	for at := 8; at+8 <= size; at += 8 {
		earlier := 8 * random.IntN(at/8)
		switch random.IntN(kinds) {
		case 0, 1:
			copy(page[at+5:at+8], page[at-3:])
		case 2:
			copy(page[at:at+5], page[earlier:])
			copy(page[at+5:at+8], page[at-3:])
		case 3:
			from := random.IntN(8)
			copy(page[at+from:at+8], page[at-8+from:])
		case 4:
			copy(page[at:at+8], page[earlier:])
		case 5:
			length := min(random.IntN(300), size-at-8)
			copy(page[at:at+length], page[random.IntN(at):])
			at += length &^ 7
		}
	}
	return page
}

func TestAssemblyAgreesWithItsTwins(t *testing.T) {
	if !simd.HasAVX2 {
		t.Skip("this CPU lacks AVX2 or BMI2")
	}
	t.Cleanup(func() { simd.HasAVX2 = true })
	var e Encoder
	searches := map[string]func(page []byte) ([]byte, bool){
		"doubles": func(page []byte) ([]byte, bool) { return e.Numbers(nil, page, 0, 8) },
		"floats":  func(page []byte) ([]byte, bool) { return e.Numbers(nil, page, 0, 4) },
		"text":    func(page []byte) ([]byte, bool) { return e.Text(nil, page) },
	}
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		page := likePage(random, 1+random.IntN(8<<random.IntN(17)))
		for name, search := range searches {
			simd.HasAVX2 = true
			quick, quickOK := search(page)
			simd.HasAVX2 = false
			plain, plainOK := search(page)
			if !quickOK || !plainOK || !bytes.Equal(quick, plain) {
				t.Fatalf("%s, %d bytes: assembly gives %d (%v), and plain Go %d (%v)",
					name, len(page), len(quick), quickOK, len(plain), plainOK)
			}
		}
	}
}
