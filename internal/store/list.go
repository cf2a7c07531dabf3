package store

import (
	"context"
	"io/fs"
	"os"
)

// Entry is a file in a folder.
type Entry struct {
	Path string // below the folder, with forward slashes
	Size int64
}

// List returns the files below a folder, sorted by path.
func List(ctx context.Context, folder string) (entries []Entry, err error) {
	if a := parse(folder); a.scheme != "" {
		entries, err = listRemote(ctx, a)
		return entries, located("list", folder, err)
	}
	dir := os.DirFS(folder)
	err = fs.WalkDir(dir, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		info, err := fs.Stat(dir, path)
		if err == nil && info.Mode().IsRegular() {
			entries = append(entries, Entry{path, info.Size()})
		}
		return err
	})
	return entries, err
}
