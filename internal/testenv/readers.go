package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// readersVariable names the folder in which .ci/run installs Spark, Polars and hyparquet.
const readersVariable = "GEOPARQ_READERS"

// installedReader returns the path of something in that folder.
func installedReader(t testing.TB, path string) string {
	t.Helper()
	folder := os.Getenv(readersVariable)
	if folder == "" {
		Missing(t, "%s is not set; see CONTRIBUTING.md", readersVariable)
	}
	path = filepath.Join(folder, path)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "%v", err)
	}
	return path
}

// Polars runs a Python script that may import polars, and returns what it prints.
func Polars(t testing.TB, script string, args ...string) []byte {
	t.Helper()
	python := installedReader(t, "conda/bin/python")
	return output(t, exec.CommandContext(t.Context(), python, append([]string{"-c", script}, args...)...))
}

// Spark runs a Python script that may import pyspark, and returns what it prints.
// The session that it starts is local, in UTC, on loopback and without a web page.
func Spark(t testing.TB, script string, args ...string) []byte {
	t.Helper()
	python := installedReader(t, "conda/bin/python")
	cmd := exec.CommandContext(t.Context(), python, append([]string{"-c", script}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(),
		"JAVA_HOME="+installedReader(t, "conda/lib/jvm"),
		"SPARK_HOME="+installedReader(t, "conda/lib/python3.12/site-packages/pyspark"),
		"PYSPARK_PYTHON="+python,
		"SPARK_LOCAL_IP=127.0.0.1",
		"TZ=UTC",
		"PYSPARK_SUBMIT_ARGS=--master local[1] --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 "+
			"--driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell", // the slower compiler never pays here
	)
	return output(t, cmd)
}

// Hyparquet runs a JavaScript module that may import hyparquet and its compressors, and returns what it prints.
func Hyparquet(t testing.TB, script string, args ...string) []byte {
	t.Helper()
	args = append([]string{"--input-type=module", "--eval", script}, args...)
	cmd := exec.CommandContext(t.Context(), Program(t, "node"), args...)
	cmd.Dir = installedReader(t, "npm")
	return output(t, cmd)
}

func output(t testing.TB, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Path, err, &stderr)
	}
	return out
}
