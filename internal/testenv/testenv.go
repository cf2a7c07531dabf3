// Package testenv finds the outside programs that some tests need.
//
// A test that lacks one skips with a message, so that `make test` needs only
// Go. Under CI=true it fails instead, so that nothing is skipped unnoticed.
package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test that cannot run on this machine.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must provide this: %s", fmt.Sprintf(format, args...))
	}
	t.Skipf(format, args...)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not on PATH", name)
	}
	return path
}

// Python runs a script that imports the given modules, and returns what it prints.
func Python(t testing.TB, modules, script string, args ...string) []byte {
	t.Helper()
	const absent = 77
	imports := fmt.Sprintf("import sys\ntry:\n    import %s\nexcept ImportError:\n    sys.exit(%d)\n", modules, absent)
	cmd := exec.CommandContext(t.Context(), Program(t, "python3"), "-c", imports+script)
	cmd.Args = append(cmd.Args, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == absent {
		Missing(t, "python3 lacks one of: %s", modules)
	}
	if err != nil {
		t.Fatalf("python3: %v\n%s%s", err, out, &stderr)
	}
	return out
}
