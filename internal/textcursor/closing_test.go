package textcursor

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestClosingAgreesWithItsPlainTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := []byte("{{{")[:1+random.IntN(3)]
		marks, gap := []string{`{}"\`, `{}""`, `{}\\\"`}[random.IntN(3)], 1+random.IntN(20)
		for range random.IntN(400) {
			if text = append(text, 'a'); random.IntN(gap) == 0 {
				text[len(text)-1] = marks[random.IntN(len(marks))]
			}
		}
		if got, want := closing(text, 0, '{', '}'), (nesting{}).follow(text, '{', '}'); got != want {
			t.Fatalf("%s ends at %d, want %d", text, got, want)
		}
	}
}

func BenchmarkClosing(b *testing.B) {
	text := []byte(`{"properties":{"name":"1 Elm Court","built":1986},"geometry":{"type":"LineString","coordinates":[`)
	text = append(text, bytes.Repeat([]byte("[-101.7536936,38.4736187],"), 12)...)
	text = append(text, "[0,0]]}}"...)
	b.SetBytes(int64(len(text)))
	text = append(text, text...)
	for b.Loop() {
		closing(text, 0, '{', '}')
	}
}
