package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Follow returns where a local path leads through symbolic links, even if nothing is there yet.
func Follow(name string) (string, error) {
	for {
		// The system refuses a loop here, and a link that is not safe to follow.
		_, err := os.Stat(name)
		if err == nil {
			return resolved(name), nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		link := strings.TrimRightFunc(name, func(r rune) bool { return r == '/' || r == filepath.Separator })
		parent, base := filepath.Split(link)
		target, err := os.Readlink(link)
		if err != nil {
			if direct := resolved(parent); direct != parent && parent != "" {
				name = filepath.Join(direct, base) + name[len(link):]
			}
			return name, nil
		}
		name = target
		if !filepath.IsAbs(target) {
			name = parent + target // not cleaned, since ".." after a link is not the folder before it
		}
	}
}

// resolved returns a path without its links, or as it is if it has no such form.
func resolved(name string) string {
	if direct, err := filepath.EvalSymlinks(name); err == nil {
		return direct
	}
	return name
}
