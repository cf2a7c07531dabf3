package store

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFileThatOutgrowsTheCacheIsWhole(t *testing.T) {
	want := make([]byte, keptInCache+3*writebackStep+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	name := filepath.Join(t.TempDir(), "large")
	pending, err := Create(t.Context(), name, false)
	if err != nil {
		t.Fatal(err)
	}
	defer pending.Abort()
	for piece := range slices.Chunk(want, 700_001) {
		if _, err := pending.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := pending.Commit(func(Object) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that differ from the %d written: %v", len(got), len(want), err)
	}
}
