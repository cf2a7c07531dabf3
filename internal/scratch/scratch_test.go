package scratch_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/scratch"
)

func TestFileKeepsItsBytesAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	file, err := scratch.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteAt([]byte("rows"), 3); err != nil {
		t.Fatal(err)
	}
	found := make([]byte, 8)
	n, err := file.ReadAt(found, 3)
	if string(found[:n]) != "rows" || err != io.EOF { //nolint:errorlint // readers compare with io.EOF
		t.Errorf("it read %q, %v", found[:n], err)
	}
	if err := file.Close(); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestErrorNamesTheFolderAndNotTheFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	_, err := scratch.New(dir)
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), dir+": ") {
		t.Errorf("it gave %v", err)
	}
}
