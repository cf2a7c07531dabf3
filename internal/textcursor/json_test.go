package textcursor_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/textcursor"
)

// Package json is the plain twin: of any value that it accepts, both must find the same end.
func FuzzValueEnd(f *testing.F) {
	values := []string{`-1.5e3`, `null`, `""`, `"a\"b\\"`, `[[1,2],["]"]]`, `{"a}":{"b":"\\","c":"\"}"}}`}
	for _, value := range values {
		f.Add(value)
		for padding := range 17 { // so that each byte comes at every place in a word
			f.Add(`["` + strings.Repeat("x", padding) + `",` + value + `]`)
		}
	}
	f.Fuzz(func(t *testing.T, value string) {
		c := textcursor.Cursor{Text: []byte(" " + value + `, "]}"]}`)}
		end := c.ValueEnd()
		if !json.Valid([]byte(value)) {
			return
		}
		if want := len(strings.TrimRight(" "+value, " \t\r\n")); end != want {
			t.Fatalf("%q ends at %d, not at %d", c.Text, end, want)
		}
		c.Text = c.Text[:end-1]
		if end := c.ValueEnd(); end != textcursor.NotClosed {
			t.Fatalf("%q is cut short, yet ends at %d", c.Text, end)
		}
	})
}

func BenchmarkValueEnd(b *testing.B) {
	text := []byte(`{"type":"LineString","coordinates":[` + strings.Repeat("[13.404954,52.520008],", 50) + `[0,0]]}`)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		c := textcursor.Cursor{Text: text}
		if end := c.ValueEnd(); end != len(text) {
			b.Fatalf("it ends at %d", end)
		}
	}
}
