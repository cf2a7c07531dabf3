package celltext

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/geoparq/geoparq/geo"
)

// randomNumeral returns nil or a text that is a number, or nearly one, with digits in the memory after it.
func randomNumeral(random *rand.Rand) []byte {
	if random.IntN(10) == 0 {
		return nil
	}
	text := make([]byte, 64)
	for i := range text {
		text[i] = "00123456789"[random.IntN(11)]
	}
	text = text[:random.IntN(1+random.IntN(30))]
	for _, marks := range []string{".", ".-+,e /:\xb1"} {
		if len(text) > 0 && random.IntN(1+len(marks)) == 0 {
			text[random.IntN(len(text))] = marks[random.IntN(len(marks))]
		}
	}
	if len(text) > 0 && random.IntN(3) == 0 {
		text[0] = '-'
	}
	return text
}

func cellsOf(values ...[]byte) (cells geo.Cells) {
	for _, value := range values {
		cells = geo.AppendValue(cells, value)
	}
	return slices.Grow(cells, 32)
}

func TestNumeralReaderAgreesWithTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, typ := range []geo.Type{geo.Int64, geo.Float64} {
		read, all := NumeralReaderOf(typ), 0
		if read == nil {
			t.Skip("there are no vector instructions")
		}
		for range 100_000 {
			text, after := randomNumeral(random), bytes.Repeat([]byte("1"), random.IntN(60))
			rows, values, levels := []geo.Cells{cellsOf(text, after)}, make([]byte, 8), []byte{9}
			taken, size := read(rows, values, levels, 3)
			if all += taken; taken == 0 {
				if !bytes.Equal(rows[0], cellsOf(text, after)) {
					t.Fatalf("%q was not taken, but its row changed", text)
				}
				continue
			}
			var want []byte
			var err error
			if text != nil {
				want, err = Parser(typ)(nil, slices.Clip(text))
			}
			if err != nil || !bytes.Equal(values[:size], want) || int(levels[0]) != 3*size/8 {
				t.Fatalf("%q as %v is %x at level %d, want %x, %v", text, typ, values[:size], levels[0], want, err)
			}
			if !bytes.Equal(rows[0], cellsOf(after)) {
				t.Fatalf("%q leaves %q", text, rows[0])
			}
		}
		if all < 30_000 {
			t.Errorf("only %d cells were taken as %v", all, typ)
		}
	}
}

func TestTallyCountsWhatClassifySees(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, tally := range []func(geo.Cells, []Tally, int, int) (int, int){TallyRow, tallyRow} {
		all := 0
		for range 100_000 {
			text, ignored := randomNumeral(random), make([]byte, random.IntN(300))
			cells, tallies := cellsOf(ignored, text), make([]Tally, 2)
			expected := looks[random.IntN(len(looks))]
			tallies[1].Watch()
			tallies[1].Expect(expected.kind, expected.marks)
			cell, at := tally(cells, tallies, 0, 0)
			count, lengths := tallies[1].Count(Integer)+tallies[1].Count(Fraction), tallies[1].Lengths()
			if cell == 1 && text != nil && at == len(cellsOf(ignored)) || cell == 2 && text == nil {
				if count != 0 || lengths != 0 {
					t.Fatalf("%q was counted", text)
				}
				continue
			}
			all++
			kind, marks := Classify(slices.Clip(text))
			if cell != 2 || at != len(cells) || kind != expected.kind || marks != expected.marks ||
				count != 1 || tallies[1].Count(kind) != 1 || lengths != 1<<len(text) {
				t.Fatalf("%q, of kind %d with marks %d, was counted as %v: %+v", text, kind, marks, expected, tallies)
			}
		}
		if all < 5000 {
			t.Errorf("only %d cells were counted", all)
		}
	}
}

func TestQuickPrefixAgreesWithStrconv(t *testing.T) {
	random, all := rand.New(rand.NewPCG(5, 6)), 0
	for range 200_000 {
		text := randomNumeral(random)
		got, length := quickPrefix(text)
		if length == 0 {
			continue
		}
		all++
		want, err := strconv.ParseFloat(string(text[:length]), 64)
		goesOn := length < len(text) && isDigit(text[length])
		if err != nil || math.Float64bits(got) != math.Float64bits(want) || goesOn {
			t.Fatalf("%q starts with %v, of length %d; want %v", text, got, length, want)
		}
	}
	if all < 50_000 {
		t.Errorf("only %d numbers were read", all)
	}
}

func TestISODateAgreesWithTime(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 50_000 {
		text := time.Unix(random.Int64N(2e11)-6e10, 0).UTC().AppendFormat(nil, time.DateOnly)
		text[random.IntN(len(text))] = "0123459-/:"[random.IntN(10)]
		want, err := time.Parse(time.DateOnly, string(text))
		year, month, day, ok := isoDate(text)
		if ok != (err == nil && want.Year() > 0) || ok && int64(daysTo(year, month, day)) != want.Unix()/86400 {
			t.Fatalf("%s is %d-%d-%d, %v; want %v, %v", text, year, month, day, ok, want, err)
		}
	}
}

func BenchmarkFloatPrefix(b *testing.B) {
	for _, number := range []string{"-101.7536936", "-101.75369361234567"} {
		b.Run(number, func(b *testing.B) {
			text := bytes.Repeat([]byte(number+" "), 4)
			for b.Loop() {
				FloatPrefix(text)
			}
		})
	}
}

func BenchmarkNumerals(b *testing.B) {
	const width = 100
	row, tallies := cellsOf(slices.Repeat([][]byte{[]byte("13.51")}, width)...), make([]Tally, width)
	for i := range tallies {
		tallies[i].Watch()
		tallies[i].Expect(Fraction, DecimalPoint)
	}
	b.Run("tally", func(b *testing.B) {
		for b.Loop() {
			TallyRow(row, tallies, 0, 0)
		}
	})
	if read := NumeralReaderOf(geo.Float64); read != nil {
		b.Run("read", func(b *testing.B) {
			rows, values, levels := make([]geo.Cells, width), make([]byte, 8*width), make([]byte, width)
			for b.Loop() {
				for i := range rows {
					rows[i] = row
				}
				read(rows, values, levels, 1)
			}
		})
	}
}
