package store

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/geoparq/geoparq/internal/store/driver"
)

var (
	urlScheme = regexp.MustCompile(`^(PG:\s*)?[A-Za-z][A-Za-z0-9+.:-]+://`)
	// plainHost is an authority with no user or password in it.
	plainHost = regexp.MustCompile(`^(\[[^\]@]*\]|[^:@]*)(:\d+)?$`)
	// passwordKeyword starts the secret part of a connection string in libpq's other form.
	passwordKeyword = regexp.MustCompile(`(?i)(^|^PG:|\s)(ssl)?password\s*=`)
)

// Display returns a location as messages show it: without any user, password or signed query.
// People type passwords without escapes, so where one may hold a delimiter, more is left out rather than less.
func Display(location string) string {
	scheme := urlScheme.FindString(location)
	if scheme == "" {
		if at := passwordKeyword.FindStringIndex(location); at != nil {
			return location[:at[1]] + "…"
		}
		return location
	}
	a := parse(location)
	rest := location[len(scheme):]
	authority := before(rest, "/?#")
	isPlain := plainHost.MatchString(authority)
	_, query, _ := strings.Cut(rest, "?")
	switch {
	case isPlain && a.inBucket() && !strings.Contains(query, "="):
		return location // in a key, ? and # are ordinary characters
	case isPlain && (a.scheme != "" || !strings.Contains(authority, ":")):
		return scheme + before(rest, "?#")
	}
	address := before(rest, "?#")
	lastAt := strings.LastIndexByte(rest, '@')
	if lastAt >= len(address) || lastAt < 0 && !isPlain {
		return scheme + "…"
	}
	return scheme + address[lastAt+1:]
}

// before returns text up to the first of the delimiters.
func before(text, delimiters string) string {
	if i := strings.IndexAny(text, delimiters); i >= 0 {
		return text[:i]
	}
	return text
}

// CheckLocation refuses a URL or connection string that leads to no file.
// Taken for a local path, it would appear with its password in the system's errors and in the names of files.
func CheckLocation(location string) error {
	a := parse(location)
	switch scheme := urlScheme.FindString(location); {
	case a.inBucket() && !plainHost.MatchString(a.host):
		return errors.New("a bucket's URL holds no keys; they come from the environment")
	case a.inBucket():
		_, err := driver.Find(a.scheme)
		return err
	case a.onWeb():
		return nil
	case scheme != "":
		return fmt.Errorf("a file is named by a path, or an s3://, gs://, azblob:// or https:// URL, "+
			"and not by %s", scheme)
	case strings.HasPrefix(location, "PG:") || passwordKeyword.MatchString(location):
		return errors.New("it is a database's address, where a file is needed; put PG: before it to use it as an input")
	}
	return nil
}
