package postgis

import (
	"math"
	"strconv"
	"testing"
)

// A server that has run for long hands out OIDs that pass 31 bits.
func TestLargestOID(t *testing.T) {
	row := textRow{unread: [][]byte{[]byte("4294967295")}}
	if got := row.oid(); got != math.MaxUint32 || row.err != nil {
		t.Errorf("got %d, %v", got, row.err)
	}
	if got := oidArray([]uint32{1, math.MaxUint32}); got != "{1,4294967295}" {
		t.Error(got)
	}
}

func TestNullOrAbsentValueIsAFault(t *testing.T) {
	for _, values := range [][][]byte{nil, {nil}} {
		row := textRow{unread: values}
		if got := row.text(); row.err == nil {
			t.Errorf("%q gives %q", values, got)
		}
	}
}

// FuzzTextRow checks that a good value does not hide the fault of the one before it.
func FuzzTextRow(f *testing.F) {
	for _, seed := range []string{"", "-1", "7", "t", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		row := textRow{unread: [][]byte{[]byte(text), []byte("t")}}
		got := row.integer()
		next := row.boolean()
		want, err := strconv.Atoi(text)
		if got != want || !next || (row.err == nil) != (err == nil) {
			t.Errorf("got %d, %t, %v", got, next, row.err)
		}
	})
}
