package celltext_test

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/infer"
)

func TestParser(t *testing.T) {
	for _, c := range []struct {
		t         geo.Type
		good, bad string
	}{
		{geo.Bool, "true", "2"}, {geo.Int16, "-32768", "32768"}, {geo.Int32, "2147483647", "2147483648"},
		{geo.Int64, "-9223372036854775808", "9223372036854775808"}, {geo.Uint64, "18446744073709551615", "-1"},
		{geo.Float32, "0.1", "1e39"}, {geo.Float64, "NaN", "0x1p2"}, {geo.Date, "1969-12-31", "1969-12-31T01:00"},
		{geo.Time, "23:59:59.000001", "24:00"}, {geo.Timestamp, "1969-12-31T23:59:59.5", "2020-01-01T00:00Z"},
		{geo.TimestampUTC, "2020-01-01T00:00:00Z", "2020-01-01T00:00+24"}, {geo.JSON, `{"a":1}`, "{"},
		{geo.UUID, "123e4567-e89b-12d3-a456-426614174000", "123"},
	} {
		value, err := celltext.Parser(c.t)(nil, []byte(c.good))
		if got := string(celltext.AppendText(nil, c.t, value)); err != nil || got != c.good {
			t.Errorf("%v: %s became %s, %v", c.t, c.good, got, err)
		}
		if _, err := celltext.Parser(c.t)(nil, []byte(c.bad)); err == nil {
			t.Errorf("%v took %s", c.t, c.bad)
		}
	}
}

func TestDaysAgreeWithPackageTime(t *testing.T) {
	for year := 1; year <= 9999; year += 3 {
		for month := 1; month <= 12; month++ {
			for _, day := range []int{1, 28, 29, 30, 31, 32} {
				want := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
				got, ok := celltext.Days(year, month, day)
				if ok != (want.Day() == day) || ok && int64(got)*86400 != want.Unix() {
					t.Fatalf("%d-%d-%d: got %d, %v", year, month, day, got, ok)
				}
			}
		}
	}
}

// agreesWithStrconv checks a number with digits after it in memory, as a cell in a chunk may have.
func agreesWithStrconv(t rapid.TB, text string) {
	want, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	got, ok := celltext.Float([]byte(text + "12345678")[:len(text)])
	decimal := !strings.ContainsAny(text, "xXnN_")
	if ok != (err == nil && decimal) || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q: got %v, %v; want %v, %v", text, got, ok, want, err)
	}
	whole, err := strconv.ParseInt(text, 10, 64)
	if got, ok := celltext.Int([]byte(text)); ok != (err == nil) || ok && got != whole {
		t.Fatalf("%q: got %v, %v; want %v, %v", text, got, ok, whole, err)
	}
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	number := rapid.StringMatching(`[-+]?[0-9]{0,20}([.,][0-9]{0,20})?([eE][-+]?[0-9]{1,3})?`)
	rapid.Check(t, func(t *rapid.T) { agreesWithStrconv(t, number.Draw(t, "number")) })
}

func TestLongFractions(t *testing.T) {
	for _, tie := range []string{
		"9007199254740993", "9007199254740995", "4503599627370496.5", "4503599627370497.5", "4503599627370496.501",
	} {
		agreesWithStrconv(t, tie)
	}
	state := uint64(1)
	for i := range 50_000 {
		state = state*6364136223846793005 + 1442695040888963407
		digits := strconv.FormatUint(state|1<<63, 10)[i%2:][:16+i%3]
		point := 1 + int(state>>40)%15
		if digits[0] == '0' || digits[len(digits)-1] == '0' {
			continue
		}
		text := digits[:point] + "." + digits[point:]
		agreesWithStrconv(t, text)
		v, _ := strconv.ParseFloat(text, 64)
		want := big.NewFloat(v).Text('f', len(digits)-point) == text || strconv.FormatFloat(v, 'f', -1, 64) == text
		if celltext.FitsDouble([]byte(text)) != want {
			t.Fatalf("%s: want %v", text, want)
		}
	}
}

func FuzzValue(f *testing.F) {
	for _, seed := range []string{
		"true", "-12", "1,5", "52.558898925781251e-3", "2020-02-29", "2020-02-29 23:59:59.25+01:30",
		"−1 234,5", "12,34,567", "Wed, 31 Jan 2024 1:05 PM UTC", "1/31/2024", "NA", "-inf",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		agreesWithStrconv(t, text)
		var e infer.Evidence
		e.AddText([]byte(text))
		verdict := e.Judge(infer.Given{})
		for kind := geo.Bool; kind < geo.Text; kind++ {
			_, err := celltext.SpeltParser(kind, verdict.Spelling)(nil, []byte(text))
			if err != nil && !errors.Is(err, geo.ErrNull) && verdict.Fits.Has(kind) {
				t.Fatal(err)
			}
		}
	})
}
