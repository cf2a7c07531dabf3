package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

var errLost = errors.New("bytes were lost")

func TestFlusherSyncsAtEachStepAndKeepsTheFirstFailure(t *testing.T) {
	var f flusher
	syncs := 0
	syncFile := func() error {
		if syncs++; syncs == 1 {
			return errLost
		}
		return nil
	}
	for quarter := 1; quarter <= 12; quarter++ {
		f.wrote(flushStep/4, syncFile)
		if err := f.wait(); syncs != quarter/4 || errors.Is(err, errLost) != (syncs > 0) {
			t.Fatalf("%d quarters gave %d syncs and %v", quarter, syncs, err)
		}
	}
}

func TestFailedFlushStopsTheCommit(t *testing.T) {
	fail := func() error { return errLost }
	accept := func(Object) error { return nil }
	name := filepath.Join(t.TempDir(), "a")
	alone, err := Create(t.Context(), name, false)
	if err != nil {
		t.Fatal(err)
	}
	defer alone.Abort()
	alone.(*localPending).flusher.wrote(flushStep, fail)
	if err := alone.Commit(accept); !errors.Is(err, errLost) {
		t.Errorf("a file gave %v", err)
	}
	if _, err := os.Stat(name); err == nil {
		t.Error("the file is in place")
	}

	folder, err := CreateFolder(filepath.Join(t.TempDir(), "d"), func(string) error { return nil }, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Abort()
	member, err := folder.Create("b")
	if err != nil {
		t.Fatal(err)
	}
	defer member.Abort()
	member.(*folderFile).flusher.wrote(flushStep, fail)
	if err := member.Commit(accept); !errors.Is(err, errLost) {
		t.Errorf("a file in a folder gave %v", err)
	}
}
