package csv

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

// randomLines returns lines of about a width, of which most are tidy.
func randomLines(random *rand.Rand, d *dialect, width int) (text []byte) {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for range 30 {
		cells := make([]string, width+random.IntN(12)/11)
		for i := range cells {
			long := strings.Repeat("é", random.IntN(1+random.IntN(200)))
			cells[i] = pick("", "7", "a b", `""`, `" x "`, long, `"`+long+string(d.delimiter)+`"`)
			if random.IntN(3*width) == 0 {
				odd := pick(" ", "\t", "\r", "\n", `"`, `""`, "\"\n\"", `, "`, "\x01")
				at := random.IntN(2) * len(cells[i])
				cells[i] = cells[i][:at] + odd + cells[i][at:]
			}
		}
		text = append(text, strings.Join(cells, string(d.delimiter))+pick("", "\r")+string(d.newline)...)
	}
	return text
}

func randomDialect(random *rand.Rand) *dialect {
	return newDialect(",;\t "[random.IntN(4)], "\n\n\r"[random.IntN(3)], random.IntN(4) > 0)
}

func encoded(r *records, run columnRun) []byte {
	out := make([]byte, r.room(run))
	return out[:r.encode(out, run)]
}

func TestTidyRecordsAreReadAsAnyOther(t *testing.T) {
	random, tidy := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		d, width := randomDialect(random), 1+random.IntN(1+random.IntN(90))
		quick, plain := newRecords(d, width), newRecords(d, width)
		quick.start(randomLines(random, d, width))
		plain.start(quick.text)
		for at := 0; at < len(quick.text); {
			got, want := quick.read(at), d.split(plain.text, at, plain.spans)
			at = want.end
			if !quick.tidy {
				continue
			}
			tidy++
			line := plain.text[want.start:want.end]
			if want.quoted = false; got != want || d.lines(line) != 1 {
				t.Fatalf("%q: got %+v, want %+v", line, got, want)
			}
			first := random.IntN(width)
			run := columnRun{first, first + 1 + random.IntN(width-first)}
			cells, wantCells := encoded(&quick, run), encoded(&plain, run)
			if !bytes.Equal(cells, wantCells) || !bytes.Equal(quick.value(first), plain.value(first)) {
				t.Fatalf("%q: columns %v are %q, want %q", line, run, cells, wantCells)
			}
		}
	}
	probe := newRecords(newDialect(',', '\n', true), 1)
	probe.start([]byte("a\n"))
	if probe.findTidy(0) == 0 {
		t.Skip("there are no vector instructions")
	}
	if tidy < 10_000 {
		t.Errorf("only %d records were tidy", tidy)
	}
}

func TestCutFromTheTailIsAtTheEndOfARecord(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		d := randomDialect(random)
		text := randomLines(random, d, 1+random.IntN(4))
		text = text[:bytes.LastIndexByte(text[:random.IntN(len(text))], d.newline)+1]
		wantEnd, wantOpen := d.cutAfter(text, 0)
		if end, open := d.cutByTail(text, 1+random.IntN(300)); end != wantEnd || open != wantOpen {
			t.Fatalf("%q: cut at %d with %d open, want %d and %d", text, end, open, wantEnd, wantOpen)
		}
	}
}

func BenchmarkRecords(b *testing.B) {
	line := `100002,San Jose,"Dareso,Komedandu,San Jose",7.92977,-120.56172,P,PPL,,01,1361,America/Denver,2021-08-25`
	const width = 12
	r := newRecords(newDialect(',', '\n', true), width)
	r.start(bytes.Repeat([]byte(line+"\n"), 1000))
	out := make([]byte, 1024)
	b.SetBytes(int64(len(r.text)))
	for b.Loop() {
		for at := 0; at < len(r.text); {
			at = r.read(at).end
			r.encode(out, columnRun{0, width})
		}
	}
}
