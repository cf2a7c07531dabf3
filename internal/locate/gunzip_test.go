package locate

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

func member(t testing.TB, text []byte, isBlock bool) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if isBlock {
		w.Extra = []byte("BC\x02\x00\x00\x00")
	}
	if _, err := w.Write(text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	if isBlock {
		binary.LittleEndian.PutUint16(packed.Bytes()[16:], uint16(packed.Len()-1))
	}
	return packed.Bytes()
}

func blocks(t testing.TB, count int) (packed []byte) {
	for i := range count {
		packed = append(packed, member(t, bytes.Repeat(fmt.Append(nil, i, ",a\n"), 1000), true)...)
	}
	return packed
}

func readGunzipped(t *testing.T, packed io.Reader) ([]byte, error) {
	r, err := gunzip(t.Context(), packed, 3)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func TestBlocksAreReadAsAnyGzipIs(t *testing.T) {
	many := blocks(t, 50)
	spoilt := slices.Clone(many)
	spoilt[len(blocks(t, 20))-6]++ // in a checksum
	for name, packed := range map[string][]byte{
		"blocks":          slices.Concat(many, member(t, nil, true)),
		"then a member":   slices.Concat(many, member(t, []byte("plain"), false), many),
		"a block too big": slices.Concat(many, member(t, make([]byte, 3<<20), true), many),
		"cut short":       many[:len(many)-9],
		"spoilt":          spoilt,
		"then rubbish":    slices.Concat(many, []byte("rubbish that is no member")),
	} {
		oracle, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := io.ReadAll(oracle)
		got, err := readGunzipped(t, bytes.NewReader(packed))
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !bytes.Equal(got, want) {
			t.Errorf("%s: %d bytes and %v, want %d and %v", name, len(got), err, len(want), wantErr)
		}
	}
}

func TestAFailedReadBetweenBlocksIsNoEnd(t *testing.T) {
	failure := errors.New("the disk failed")
	_, err := readGunzipped(t, io.MultiReader(bytes.NewReader(blocks(t, 3)), iotest.ErrReader(failure)))
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func FuzzGunzip(f *testing.F) {
	f.Add(blocks(f, 10))
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := readGunzipped(t, bytes.NewReader(packed))
		if err != nil {
			return
		}
		oracle, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return
		}
		if want, err := io.ReadAll(oracle); err == nil && !bytes.Equal(got, want) {
			t.Errorf("%d bytes, want %d", len(got), len(want))
		}
	})
}
