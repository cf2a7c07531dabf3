//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/geoparq/geoparq/fixtures"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// TestMain puts geoparq on PATH.
func geoparq(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "geoparq", args...)
}

// signalHalfway sends a signal to a run that has read some of its input and waits for more.
func signalHalfway(t *testing.T, signal syscall.Signal) *exec.Cmd {
	cmd := geoparq(t, "convert", "-", "out.parquet", "--overwrite")
	stdin := must(cmd.StdinPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	must(stdin.Write(must(os.ReadFile("in.csv")))) // more than a pipe holds
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return cmd
}

func TestInterruptedRunLeavesTheOldOutput(t *testing.T) {
	for name, c := range map[string]struct {
		run          func(*testing.T) *exec.Cmd
		exit, strays int
	}{
		"interrupt": {func(t *testing.T) *exec.Cmd { return signalHalfway(t, syscall.SIGINT) }, 1, 0},
		"kill":      {func(t *testing.T) *exec.Cmd { return signalHalfway(t, syscall.SIGKILL) }, -1, 1},
		"full disk": {func(t *testing.T) *exec.Cmd {
			const script = "ulimit -f 64 && exec geoparq convert in.csv out.parquet --overwrite"
			cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
			if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "out.parquet: file too large") {
				t.Errorf("it printed %q", out)
			}
			return cmd
		}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := fixtures.WritePlaces("in.csv", 10_000, 1); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile("out.parquet", []byte("old"), 0o600); err != nil {
				t.Fatal(err)
			}
			exit := c.run(t).ProcessState.ExitCode()
			files := must(os.ReadDir("."))
			if exit != c.exit || len(files) != 2+c.strays || string(must(os.ReadFile("out.parquet"))) != "old" {
				t.Errorf("exit code %d, and files %v", exit, files)
			}
			must(geoparq(t, "convert", "in.csv", "out.parquet", "--overwrite").Output())
			files = must(os.ReadDir("."))
			info := must(os.Stat("out.parquet"))
			if len(files) != 2 || info.Size() < 1000 || info.Mode().Perm() != 0o600 {
				t.Errorf("the next run left %v, and an output of %d bytes and mode %v", files, info.Size(), info.Mode())
			}
		})
	}
}

func TestControlCharactersStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "a\x1b[2J\u009b\u202e"
	if err := os.WriteFile(name+".csv", []byte(name+","+name+",lon,lat\n1,2,3,4\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, flag := range []string{"--threads=1", "--columns=other", "--" + name} {
		out, _ := geoparq(t, "convert", name+".csv", name+".parquet", "--overwrite", flag).CombinedOutput()
		if strings.ContainsAny(string(out), "\x1b\u009b\u202e") || !strings.Contains(string(out), `a\x1b[2J`) {
			t.Errorf("it printed %q", out)
		}
	}
}
