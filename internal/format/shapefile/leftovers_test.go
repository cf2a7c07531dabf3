package shapefile_test

import "testing"

func TestAValueEndsAtNUL(t *testing.T) {
	const note = "after which the rest of their field was not read: "
	one := func(letter byte, decimals int, cells ...string) files {
		return attributes([]field{{"v", letter, 12, decimals}}, cells...)
	}
	check(t, []outcome{
		{name: "decimal", files: one('N', 2, "12.25\x00QZ", "  3.50"), rows: rows("12.25", "3.5"), note: note + "1"},
		{name: "whole", files: one('N', 0, " 12\x00345", "7 \x00 "), rows: rows("12", "7"), note: note + "1"},
		{name: "emptied", files: one('N', 2, "\x002.25", "**\x001"), rows: rows(null, null), note: note + "2"},
		{name: "padded", files: one('N', 0, "\x00\x00\x0012"), rows: rows("12")},
		{name: "date", files: one('D', 0, "20240131\x00x"), rows: rows("2024-01-31"), note: note + "1"},
		{name: "logical", files: one('L', 0, "T\x00F"), rows: rows("true"), note: note + "1"},
		{name: "text", files: one('C', 0, "Elm\x00old st", "Oak\x00"), rows: rows("Elm", "Oak"), note: note + "1"},
		{name: "no number before it", files: one('N', 0, "x\x0012"), err: `"x" is not a number`},
	})
}

func TestOverstatedLengthsInTheIndex(t *testing.T) {
	const count = 50
	f, want := numbered(count)
	overstated := func(length int) files {
		changed := f
		for i := range count {
			changed = changed.patched(".shx", 100+8*i, words(100+28*i, length)...)
		}
		return changed
	}
	check(t, []outcome{
		{name: "by the header", files: overstated(28), rows: want},
		{name: "by far", files: overstated(4000), rows: want},
		{name: "and cut short", files: overstated(28).cut(".shp", 4), err: "it ends after 49 of its 50 records"},
	})
}
