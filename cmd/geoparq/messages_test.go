//go:build unix

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const onePoint = "lon,lat\n1,2\n"

func TestPasswordsAreNotPrinted(t *testing.T) {
	t.Chdir(t.TempDir())
	orFatal(t, os.WriteFile("in.csv", []byte(onePoint), 0o666))
	for _, address := range []string{
		"postgresql://u:SECRET@127.0.0.1/db", "postgresql://u:a SECRET@127.0.0.1/db",
		`postgres://u:SECRET"/?x@127.0.0.1/db`,
		"PG:host=127.0.0.1 password='a SECRET'", "host=127.0.0.1 password=SECRET", "mysql://u:SECRET@127.0.0.1/db",
	} {
		for _, args := range [][]string{
			{"convert", "in.csv", address}, {"convert", "in.csv", "-o", address, "--release", "v1"},
			{"convert", "in.csv", "out.parquet", "--rejects", address},
			{"convert", "in.csv", "out.parquet", "--html=" + address},
			{"convert", "in.csv", "out.parquet", "--threads", address},
			{"convert", "in.csv", "out.parquet", "--crs", address},
			{"inspect", address}, {"validate", address}, {address},
		} {
			if out, err := geoparq(t, args...).CombinedOutput(); err == nil || strings.Contains(string(out), "SECRET") {
				t.Errorf("%q printed %s", args, out)
			}
		}
	}
	if files := must(os.ReadDir(".")); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestANameForgesNoLine(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "a\nFORGED\u2028FORGED\u202e"
	orFatal(t, os.WriteFile(name+".csv", []byte(`"`+name+`","`+name+`",x,y`+"\n1,2,3,4\n"), 0o666))
	forged := regexp.MustCompile("(?m)^FORGED|[\u2028\u202e]")
	for _, args := range [][]string{
		{"convert", name + ".csv", name + ".parquet"}, {"convert", name + ".csv", name, "--release", "v1"},
		{"convert", name + ".shp", "out.parquet"}, {"convert", name + ".csv", name + "x/out.parquet"},
		{"inspect", name + ".parquet"}, {"inspect", name}, {"validate", name + ".parquet"}, {"validate", name + ".csv"},
	} {
		if out, _ := geoparq(
			t,
			args...).CombinedOutput(); forged.Match(out) ||
			!strings.Contains(string(out), "FORGED") {
			t.Errorf("%q printed %s", args, out)
		}
	}
}

func TestARunThatReplacedItsOutputExitsZero(t *testing.T) {
	t.Chdir(t.TempDir())
	orFatal(t, os.WriteFile("in.csv", []byte(onePoint), 0o666))
	reader, writer, err := os.Pipe()
	orFatal(t, err)
	orFatal(t, reader.Close())
	defer writer.Close()
	closed := geoparq(t, "convert", "in.csv", "closed.parquet")
	closed.Stdout = writer
	orFatal(t, closed.Run())

	// The limit on a file's size lets the output through, and not the page.
	limited := geoparq(t)
	limited.Path, limited.Args = "/bin/sh", []string{
		"sh",
		"-c",
		"ulimit -f 8 && exec geoparq convert in.csv out.parquet --html page.html",
	}
	if out, err := limited.CombinedOutput(); err != nil ||
		!strings.Contains(string(out), "in place, but not the page") {
		t.Errorf("%v: %s", err, out)
	}
	succeed(t, "validate", "closed.parquet")
	succeed(t, "validate", "out.parquet")
}

func TestRepeatedConditionsMustAllHold(t *testing.T) {
	var all string
	for _, condition := range []string{"a OR b -- why", "c"} {
		orFatal(t, conditionFlag(&all)(condition))
	}
	if want := "(a OR b -- why\n) AND (c\n)"; all != want {
		t.Errorf("got %q", all)
	}
}
