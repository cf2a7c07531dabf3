package store_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/geoparq/geoparq/internal/store"
)

func start(t *testing.T, path, content string, overwrite bool) store.Pending {
	p, err := store.Create(t.Context(), path, overwrite)
	if err == nil {
		_, err = io.WriteString(p, content)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// The second run must not sweep away the first one's file, and the first must not replace what appeared meanwhile.
func TestTwoRunsAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	first := start(t, path, "first", false)
	second := start(t, path, "second", false)
	failing := start(t, path, "third", true)
	if err := second.Commit(accept); err != nil {
		t.Fatal(err)
	}
	if err := first.Commit(accept); !errors.Is(err, store.ErrExists) {
		t.Errorf("the later commit gave %v", err)
	}
	if err := failing.Commit(reject); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failed check gave %v", err)
	}
	for _, p := range []store.Pending{first, second, failing} {
		p.Abort()
	}
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); string(content) != "second" || len(files) != 1 {
		t.Errorf("left %q among %v", content, files)
	}
}
