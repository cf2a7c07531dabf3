package geomcolumn

import (
	"fmt"
	"math"
	"testing"
)

func TestParsePair(t *testing.T) {
	for cell, want := range map[string]string{
		"(39.29, -76.61)":                 "39.29 -76.61",
		"39.29,-76.61":                    "39.29 -76.61",
		"( −39.29° , 76.61° )":            "-39.29 76.61",
		"[39, 7]":                         "39 7",
		"1 Elm St\nBaltimore\n(39.29, 7)": "39.29 7",
		"Elm St 12, 39.29, -76.61":        "39.29 -76.61",
		"Elm Lane(39.29, -76.61)":         "39.29 -76.61",
		"Suite 5, 12":                     "",
		"Halls (1, 2)":                    "",
		"(1.5, 2.5, 3.5)":                 "",
		"at 1.5, 2.5, 3.5":                "",
		"LINESTRING (1.5 2.5, 3.5 4.5)":   "",
		"(39.29, )":                       "",
		"39.29, -76.61)":                  "",
	} {
		got := ""
		if p, ok := parsePair([]byte(cell)); ok {
			got = fmt.Sprint(p.first, p.second)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

func FuzzPair(f *testing.F) {
	f.Add("1 Elm St\n(", 39.29, -76.61)
	f.Fuzz(func(t *testing.T, address string, first, second float64) {
		parsePair([]byte(address))
		if sum := first + second; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return
		}
		cell := fmt.Sprintf("%s(%.17e, %.17e)", address, first, second)
		if p, ok := parsePair([]byte(cell)); !ok || p.first != first || p.second != second {
			t.Errorf("%q: got %v, %v", cell, p, ok)
		}
	})
}
