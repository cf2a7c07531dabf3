package vector

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/geoparq/geoparq/geo"
)

func TestTakeAgreesWithAddingEachValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		const columns = 3
		var want [columns]Vector
		for i := range want {
			want[i].Reset([]int{0, 0, 0, 1, 4, 8, 8, 16}[random.IntN(8)], 2)
		}
		rows := make([]geo.Cells, 1+random.IntN(100))
		for i := range rows {
			kept := random.IntN(4 * columns) // the cells after it are missing
			for column := range want {
				var value []byte
				if column < kept && random.IntN(5) > 0 {
					anySize := random.IntN([]int{3, 40, 40, 300, 300, 17_000}[random.IntN(6)])
					value = make([]byte, cmp.Or(want[column].ValueSize, anySize))
					for at := range value {
						value[at] = byte(i + at)
					}
				}
				if column < kept {
					rows[i] = geo.AppendValue(rows[i], value)
				}
				if err := want[column].Add(value); err != nil {
					t.Fatal(err)
				}
			}
			rows[i] = slices.Grow(slices.Clip(rows[i]), random.IntN(2)*200)
		}
		for column := range want {
			var got Vector
			got.Reset(want[column].ValueSize, 2)
			if err := got.Take(rows, nil); err != nil {
				t.Fatal(err)
			}
			w := &want[column]
			same := bytes.Equal(got.Values, w.Values) && bytes.Equal(got.Definitions, w.Definitions)
			if !same || got.Count != w.Count {
				t.Fatalf("column %d of %d rows differs", column, len(rows))
			}
		}
	}
}

func TestTakeRefusesANumberOfAnotherSize(t *testing.T) {
	for _, size := range []int{0, 4, 9, 200} {
		var v Vector
		v.Reset(8, 1)
		if v.Take([]geo.Cells{geo.AppendCell(make([]byte, 0, 256), make([]byte, size))}, nil) == nil {
			t.Errorf("%d bytes passed for 8", size)
		}
	}
}

func BenchmarkTake(b *testing.B) {
	for name, width := range map[string]int{"texts": 0, "numbers": 8} {
		random := rand.New(rand.NewPCG(1, 2))
		rows, cursors := make([]geo.Cells, 128), make([]geo.Cells, 128)
		for i := range rows {
			rows[i] = geo.AppendCell(make([]byte, 0, 256), make([]byte, cmp.Or(width, random.IntN(48))))
		}
		b.Run(name, func(b *testing.B) {
			var v Vector
			for b.Loop() {
				v.Reset(width, 1)
				copy(cursors, rows)
				if err := v.Take(cursors, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
