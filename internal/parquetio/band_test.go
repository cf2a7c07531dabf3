package parquetio

import (
	"bytes"
	"testing"

	"github.com/geoparq/geoparq/geo"
)

// bandOver returns one with a strip for each field.
func bandOver(footer *Footer) *Band {
	band := new(Band)
	for i := range footer.Fields {
		if field := &footer.Fields[i]; isFlatField(footer, field) {
			band.AddCells([]int{field.FirstLeaf})
		} else {
			band.AddNested(field)
		}
	}
	return band
}

func isFlatField(footer *Footer, field *Field) bool {
	return len(field.Nodes) == 1 && footer.Leaves[field.FirstLeaf].MaxRepetition == 0
}

func TestBandsHoldWhatCursorsGive(t *testing.T) {
	for seed := range uint64(60) {
		data, footer := openBytes(randomFile(seed, 700))
		band := bandOver(footer)
		for span, err := range Spans(data, footer, allFields(footer, Scan{Threads: 1})) {
			if err != nil {
				t.Fatal(err)
			}
			twin := Span{Leaves: append([]Cursor(nil), span.Leaves...)}
			for left := span.Rows; left > 0; {
				rows := band.Fill(span, left)
				left -= rows
				for row := range rows {
					for i := range footer.Fields {
						var want []byte
						if field := &footer.Fields[i]; isFlatField(footer, field) {
							want = geo.AppendValue(nil, twin.Leaves[field.FirstLeaf].Next())
						} else {
							want = twin.AppendNested(nil, field)
						}
						if got := band.At(i, row); !bytes.Equal(got, want) {
							t.Fatalf("seed %d, field %d: got %x, want %x", seed, i, got, want)
						}
					}
				}
			}
		}
	}
}

func BenchmarkBand(b *testing.B) {
	data, footer := openBytes(randomFile(1, 20_000))
	band := bandOver(footer)
	for b.Loop() {
		for span, err := range Spans(data, footer, allFields(footer, Scan{Threads: 1})) {
			if err != nil {
				b.Fatal(err)
			}
			for left := span.Rows; left > 0; {
				left -= band.Fill(span, left)
			}
		}
	}
}
