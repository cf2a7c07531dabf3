// These tests are a program that imports no driver.
package store_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/testenv"
	"github.com/geoparq/geoparq/validate"
)

const module = "github.com/geoparq/geoparq/"

var driverOfScheme = map[string]string{
	"s3":     module + "convert/store/s3",
	"gs":     module + "convert/store/gcs",
	"azblob": module + "convert/store/azure",
}

// clientPackages matches what only the users of each cloud should have to link.
var clientPackages = map[string]*regexp.Regexp{
	"s3":     regexp.MustCompile(`^github\.com/aws/`),
	"gs":     regexp.MustCompile(`^(cloud\.google\.com|google\.golang\.org/api|golang\.org/x/oauth2)\b|grpc`),
	"azblob": regexp.MustCompile(`^github\.com/Azure`),
}

// linkedBy returns the packages that a package of the module needs.
func linkedBy(t *testing.T, path string) []string {
	t.Helper()
	list := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-deps", path)
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestLibraryLinksNoCloud(t *testing.T) {
	for _, name := range []string{"convert", "inspect", "validate", "sort"} {
		linked := linkedBy(t, module+name)
		for _, client := range clientPackages {
			if i := slices.IndexFunc(linked, client.MatchString); i >= 0 {
				t.Errorf("%s links %s", name, linked[i])
			}
		}
	}
}

func TestDriverLinksOnlyItsOwnCloud(t *testing.T) {
	for scheme, driver := range driverOfScheme {
		linked := linkedBy(t, driver)
		for cloud, client := range clientPackages {
			if found := slices.ContainsFunc(linked, client.MatchString); found != (cloud == scheme) {
				t.Errorf("that %s links the client for %s is %v", driver, cloud, found)
			}
		}
	}
}

func TestSortLinksNoStore(t *testing.T) {
	for _, path := range linkedBy(t, module+"sort") {
		if path == "net" || path == module+"internal/store" {
			t.Errorf("sort links %s", path)
		}
	}
}

// The command's own tests cannot tell, since their emulators bring the drivers along.
func TestCommandLinksEveryDriver(t *testing.T) {
	linked := linkedBy(t, module+"cmd/geoparq")
	for _, driver := range driverOfScheme {
		if !slices.Contains(linked, driver) {
			t.Errorf("it lacks %s", driver)
		}
	}
}

func TestMissingDriverNamesItsImport(t *testing.T) {
	// The row is bad, so an error about the output shows that no row was read first.
	input := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(input, []byte("wkt\nPOINT (1 2)\nPOINT (\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	output := filepath.Join(t.TempDir(), "out.parquet")
	for scheme, driver := range driverOfScheme {
		remote := scheme + "://bucket/a.parquet"
		errs := map[string]error{}
		_, errs["reading"] = convert.Run(t.Context(), convert.From(remote), output, convert.Options{})
		_, errs["writing"] = convert.Run(t.Context(), convert.From(input), remote, convert.Options{})
		_, errs["inspecting"] = inspect.Run(t.Context(), remote, inspect.Options{})
		_, errs["validating"] = validate.Run(t.Context(), remote, validate.Options{})
		for action, err := range errs {
			if err == nil || !strings.Contains(err.Error(), `import _ "`+driver+`"`) {
				t.Errorf("%s %s gave %v", action, remote, err)
			}
		}
	}
}
