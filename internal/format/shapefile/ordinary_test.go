package shapefile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/geoparq/geoparq/geo"
)

// randomField returns a field, a value as writers lay it out, and the cell for that.
func randomField(random *rand.Rand) (f field, value string, cell []byte) {
	number := strconv.FormatUint(random.Uint64N(1e18)>>random.IntN(64), 10)
	sign := []string{"", "", "-"}[random.IntN(3)]
	f = field{kind: []fieldKind{textField, wholeField, decimalField, dateField}[random.IntN(4)], nullBit: none}
	switch f.kind {
	case textField:
		value = strings.Repeat(" a b", 50)[:2*random.IntN(1+random.IntN(100))]
		cell = geo.AppendCell(nil, []byte(value))
		if value == "" {
			cell = geo.AppendNull(nil)
		}
		return f, value + strings.Repeat([]string{" ", "\x00"}[random.IntN(2)], random.IntN(70)), cell
	case wholeField:
		value = sign + number[:min(len(number), exactDigits)]
		cell = geo.AppendCell(nil, []byte(value))
	case decimalField:
		point := 1 + random.IntN(len(number))
		value = sign + number[:point] + "." + number[point:] + strings.Repeat("0", 1+random.IntN(12))
		v, _ := strconv.ParseFloat(value, 64)
		cell = geo.AppendFloat64(nil, v)
	default:
		days := random.Int64N(200_000) - 100_000
		return f, time.Unix(days*86400, 0).UTC().Format("20060102"), geo.AppendInt32(nil, int32(days))
	}
	return f, strings.Repeat(" ", random.IntN(20)) + value, cell
}

// writeAlone has a function write the cell of a lone field. It returns nil if that declines.
func writeAlone(write func(cells, record []byte, fields []field) (int, int), f field, value []byte) []byte {
	f.width = len(value)
	fields := []field{f}
	cells := make([]byte, roomFor(value, fields))
	size, count := write(cells, append(bytes.Clone(value), strings.Repeat("7", blockSize)...), fields)
	if count == 0 {
		return nil
	}
	return cells[:size]
}

func TestOrdinaryValuesAreTheSameOnEveryProcessor(t *testing.T) {
	const trials, spoilers = 200_000, " 0019-+.,e*\x00\x7f\x80\xff/:"
	random := rand.New(rand.NewPCG(1, 2))
	taken := map[fieldKind]int{}
	for range trials {
		f, text, want := randomField(random)
		value := []byte(text)
		if got := writeAlone(writeOrdinaryPortably, f, value); !bytes.Equal(got, want) {
			t.Fatalf("%q of kind %d gives %x, want %x", value, f.kind, got, want)
		}
		for range random.IntN(3) * min(len(value), 1) {
			value[random.IntN(len(value))] = spoilers[random.IntN(len(spoilers))]
		}
		got, want := writeAlone(writeOrdinary, f, value), writeAlone(writeOrdinaryPortably, f, value)
		if got == nil {
			continue
		}
		if taken[f.kind]++; !bytes.Equal(got, want) {
			t.Fatalf("%q of kind %d gives %x, and portably %x", value, f.kind, got, want)
		}
	}
	for _, kind := range []fieldKind{textField, wholeField, decimalField, dateField} {
		if taken[kind] < trials/4/8 {
			t.Errorf("only %d values of kind %d were taken for ordinary", taken[kind], kind)
		}
	}
}

func BenchmarkWriteOrdinary(b *testing.B) {
	var fields []field
	var record []byte
	add := func(kind fieldKind, value string) {
		fields = append(fields, field{kind: kind, offset: len(record), width: len(value), nullBit: none})
		record = append(record, value...)
	}
	add(wholeField, "     40213")
	add(textField, fmt.Sprintf("%-80s", "12 Harbour Road"))
	add(decimalField, "    1804.250")
	add(dateField, "20190307")
	cells, padded := make([]byte, roomFor(record, fields)), append(record, make([]byte, blockSize)...)
	for name, write := range map[string]func(cells, record []byte, fields []field) (int, int){
		"native": writeOrdinary, "portable": writeOrdinaryPortably,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				write(cells, padded, fields)
			}
		})
	}
}
