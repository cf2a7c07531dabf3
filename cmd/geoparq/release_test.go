//go:build unix

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/testenv"
	"github.com/geoparq/geoparq/validate"
)

const (
	checkout   = "../.."
	modulePath = "github.com/geoparq/geoparq"
)

const importingProgram = `package main

import (
	"context"
	"fmt"
	"log"

	"` + modulePath + `/convert"
)

func main() {
	_, err := convert.Run(context.Background(), convert.From("in.shp"), "out.parquet", convert.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(convert.Version())
}
`

// outputIn runs a program in a folder, and returns its standard output.
func outputIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// convertsElsewhere checks that a program turns in.shp into out.parquet in a new folder, and returns what it printed.
func convertsElsewhere(t *testing.T, program string, args ...string) string {
	t.Helper()
	const rows = 1000
	dir := t.TempDir()
	orFatal(t, fixtures.WriteParcels(filepath.Join(dir, "in.shp"), rows, 1))
	out := outputIn(t, dir, program, args...)
	report := must(validate.Run(t.Context(), filepath.Join(dir, "out.parquet"), validate.Options{}))
	if !report.Valid || report.Rows != rows {
		t.Errorf("%s wrote:\n%v", program, report)
	}
	return out
}

func TestReleasedBinary(t *testing.T) {
	dist, name := t.TempDir(), "geoparq-"+runtime.GOOS+"-"+runtime.GOARCH
	outputIn(t, checkout, testenv.Program(t, "make"), "release", "DIST="+dist,
		"PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "SHA256SUM="+testenv.Program(t, "sha256sum"))
	binary := filepath.Join(dist, name)
	want := fmt.Sprintf("%x  %s\n", sha256.Sum256(must(os.ReadFile(binary))), name)
	if sums := string(must(os.ReadFile(filepath.Join(dist, "SHA256SUMS")))); sums != want {
		t.Errorf("SHA256SUMS holds %q, want %q", sums, want)
	}
	convertsElsewhere(t, binary, "convert", "in.shp", "out.parquet")

	version := strings.TrimPrefix(outputIn(t, dist, binary, "--version"), "geoparq version ")
	if !strings.Contains(string(must(os.ReadFile(checkout+"/CHANGELOG.md"))), "\n## "+version+"\n") {
		t.Errorf("CHANGELOG.md has no section for version %q", version)
	}
}

func TestImportFromAnotherModule(t *testing.T) {
	// The tag is not that of a release, so that the program's version can only have come from git.
	const tag = "v0.999.0"
	serveCheckout(t, tag)

	// An empty module cache keeps that tag out of the real one, which serves the dependencies in place of the network.
	module := t.TempDir()
	for name, value := range map[string]string{
		"GOPROXY":     "file://" + outputIn(t, checkout, "go", "env", "GOMODCACHE") + "/cache/download",
		"GOMODCACHE":  t.TempDir(),
		"GONOPROXY":   modulePath,
		"GOSUMDB":     "off",
		"GOWORK":      "off",
		"GOFLAGS":     "-modcacherw",
		"CGO_ENABLED": "0",
	} {
		t.Setenv(name, value)
	}
	var fetched struct{ Sum, GoModSum string }
	download := outputIn(t, module, "go", "mod", "download", "-json", modulePath+"@"+tag)
	orFatal(t, json.Unmarshal([]byte(download), &fetched))

	// "go get" would write the same requirements, but it also looks at modules that no build has put in the cache.
	requirements := string(must(os.ReadFile(checkout + "/go.mod")))
	requirements = strings.Replace(requirements, modulePath, "example.org/importer", 1)
	for name, text := range map[string]string{
		"main.go": importingProgram,
		"go.mod":  fmt.Sprintf("%s\nrequire %s %s\n", requirements, modulePath, tag),
		"go.sum": fmt.Sprintf("%[1]s%[2]s %[3]s %[4]s\n%[2]s %[3]s/go.mod %[5]s\n",
			must(os.ReadFile(checkout+"/go.sum")), modulePath, tag, fetched.Sum, fetched.GoModSum),
	} {
		orFatal(t, os.WriteFile(filepath.Join(module, name), []byte(text), 0o666))
	}
	// With the Makefile's flags the dependencies are in the build cache already.
	outputIn(t, module, "go", "build", "-trimpath", "-tags=disable_grpc_modules", "-ldflags=-s -w", "-o", "importer")
	if version := convertsElsewhere(t, filepath.Join(module, "importer")); version != tag[1:] {
		t.Errorf("the library says that it is version %q", version)
	}
}

// serveCheckout commits the files as they are now to a new repository, and has git go there for the module's URL.
func serveCheckout(t *testing.T, tag string) {
	git, repository := testenv.Program(t, "git"), t.TempDir()
	settings := filepath.Join(t.TempDir(), "gitconfig")
	const user = "[user]\nname = test\nemail = test@example.org\n"
	redirect := fmt.Sprintf("[url %q]\ninsteadOf = https://%s\n", "file://"+repository, modulePath)
	orFatal(t, os.WriteFile(settings, []byte(user+redirect), 0o666))
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT_") { // under a git hook these name the real repository
			t.Setenv(name, "")
			orFatal(t, os.Unsetenv(name))
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	outputIn(t, repository, git, "init", "--bare")
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--message=Release"}, {"tag", tag}} {
		outputIn(t, checkout, git, append([]string{"--git-dir=" + repository, "--work-tree=."}, args...)...)
	}
}
