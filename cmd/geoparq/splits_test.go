//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestInputsAreOpenOnlyWhileTheyAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(must(w.Create("a.csv")).Write([]byte(onePoint)))
	orFatal(t, w.Close())
	for i := range 300 {
		orFatal(t, os.WriteFile(fmt.Sprint(i, ".zip"), archive.Bytes(), 0o666))
	}
	const script = "ulimit -n 64 && exec geoparq convert *.zip -o out.parquet --threads 2"
	out, err := exec.CommandContext(t.Context(), "sh", "-c", script).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "300 rows") {
		t.Errorf("%v: %s", err, out)
	}
}
