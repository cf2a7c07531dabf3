package store

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/geoparq/geoparq/internal/store/driver"
)

// address is a remote location taken apart.
type address struct {
	scheme string // in lower case; "" for a local path
	host   string // or bucket
	key    string // as typed, without its first slash
	query  string // with its "?". Only the web has one: in a bucket every character is part of the key.
}

func parse(location string) address {
	scheme, rest, found := strings.Cut(location, "://")
	a := address{scheme: strings.ToLower(scheme)}
	if !found || !a.inBucket() && !a.onWeb() {
		return address{}
	}
	if i := strings.IndexAny(rest, "?#"); i >= 0 && a.onWeb() {
		rest, a.query = rest[:i], rest[i:]
	}
	a.host, a.key, _ = strings.Cut(rest, "/")
	return a
}

func (a address) inBucket() bool { return driver.IsScheme(a.scheme) }
func (a address) onWeb() bool    { return a.scheme == "http" || a.scheme == "https" }
func (a address) String() string { return a.scheme + "://" + a.host + "/" + a.key + a.query }

// prefix returns what the keys below a folder start with.
func (a address) prefix() string {
	if a.key == "" {
		return ""
	}
	return strings.TrimSuffix(a.key, "/") + "/"
}

func (a address) stem() string { return strings.TrimSuffix(a.key, path.Ext(a.key)) }

// IsRemote reports whether a location is a URL of object storage or of a web server.
func IsRemote(location string) bool { return parse(location).scheme != "" }

// IsOnWeb reports whether a location is a URL of a web server, which can be neither listed nor written.
func IsOnWeb(location string) bool { return parse(location).onWeb() }

// Join returns the location of a path below a folder. A web URL keeps its query.
func Join(folder, below string) string {
	a := parse(folder)
	if a.scheme == "" {
		return filepath.Join(folder, filepath.FromSlash(below))
	}
	below = path.Clean("./" + below)
	if a.onWeb() {
		below = (&url.URL{Path: below}).EscapedPath()
	}
	a.key = a.prefix() + below
	if below == "." || strings.HasPrefix(below+"/", "../") {
		a.key = path.Clean("/" + a.key)[1:]
	}
	return a.String()
}

// Same reports whether two locations name one file, which need not exist yet.
func Same(a, b string) bool {
	if x, y := parse(a), parse(b); x.scheme != "" || y.scheme != "" {
		return x.scheme == y.scheme && x.host == y.host && x.prefix() == y.prefix()
	}
	same := func(a, b string) bool {
		x, errX := os.Stat(a)
		y, errY := os.Stat(b)
		return errX == nil && errY == nil && os.SameFile(x, y)
	}
	return same(a, b) || filepath.Base(a) == filepath.Base(b) && same(filepath.Dir(a), filepath.Dir(b))
}

// Within reports whether a location that exists is a file or folder, or lies below it, however either is spelt.
func Within(location, folder string) bool {
	if x, y := parse(location), parse(folder); x.scheme != "" || y.scheme != "" {
		return x.scheme == y.scheme && x.host == y.host && strings.HasPrefix(x.prefix(), y.prefix())
	}
	outer, err := os.Stat(folder)
	if err != nil {
		return false
	}
	if !outer.IsDir() {
		return Same(location, folder)
	}
	real, err := realPath(location)
	if err != nil {
		return false
	}
	for {
		if info, err := os.Stat(real); err == nil && os.SameFile(info, outer) {
			return true
		}
		parent := filepath.Dir(real)
		if parent == real {
			return false
		}
		real = parent
	}
}

// realPath returns the absolute path of a file, without links.
func realPath(name string) (string, error) {
	name, err := filepath.EvalSymlinks(name) // first, since Abs would cancel a link against the .. after it
	if err != nil || filepath.IsAbs(name) {
		return name, err
	}
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	return filepath.Join(working, name), err
}

// Canonical returns one spelling of the location of a file that exists.
func Canonical(location string) string {
	if real, err := realPath(location); err == nil && !IsRemote(location) {
		return real
	}
	return location
}
