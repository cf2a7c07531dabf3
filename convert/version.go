package convert

import (
	"runtime/debug"
	"strings"
)

// release is the version of the latest release.
const release = "0.1.0"

// Version returns the version of geoparq:
// the module's if this build is of a tagged one, else that of the latest release.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			tagged := strings.HasPrefix(module.Version, "v") && !strings.ContainsAny(module.Version, "-+")
			if module.Path == "github.com/geoparq/geoparq" && tagged {
				return module.Version[1:]
			}
		}
	}
	return release
}
