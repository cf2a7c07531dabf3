package shapefile_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/geoparq/geoparq/convert/source"
)

// A limit on the size of files makes writes fail as a full disk does.
func TestAFullDiskLeavesTheOldSet(t *testing.T) {
	const limit = 1 << 20
	folder := t.TempDir()
	old := oldSet(t, folder)
	inputs := map[string]string{
		"writing the .shp": geometries(t, "LINESTRING ("+strings.Repeat("1 2,", limit/16)+"3 4)"),
		"writing the .dbf": values(t, slices.Repeat([]string{strings.Repeat("a", 250)}, limit/250)...),
	}
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for want, input := range inputs {
		_, err := extract(t, input, filepath.Join(folder, "out.shp"), source.Options{})
		wantError(t, err, want)
		wantUnchanged(t, folder, old)
		wantNames(t, temporary, "")
	}
}
