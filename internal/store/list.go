package store

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
		return entries, atLocation("list", folder, err)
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

// ListThroughLinks is [List] with the files of linked folders too.
// A file that can be reached in several ways is listed once, and repeats names the links that were not followed.
func ListThroughLinks(ctx context.Context, folder string) (entries []Entry, repeats []string, err error) {
	if IsRemote(folder) {
		entries, err = List(ctx, folder)
		return entries, nil, err
	}
	root, err := realPath(folder)
	if err != nil {
		return nil, nil, err
	}
	w := linkWalk{root: root, seen: map[string]bool{}}
	err = w.visit(root, "")
	// Links come last, so that a file is listed by its own name where it has one.
	for i := 0; i < len(w.links) && err == nil; i++ {
		err = w.follow(w.links[i])
	}
	slices.SortFunc(w.entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return w.entries, w.repeats, err
}

type linkWalk struct {
	root    string
	seen    map[string]bool // by real path
	links   []string
	entries []Entry
	repeats []string
}

func (w *linkWalk) follow(link string) error {
	target, err := filepath.EvalSymlinks(filepath.Join(w.root, link))
	if err != nil {
		return fmt.Errorf("the link %q leads nowhere: %w", link, err)
	}
	// A link to a folder above is a loop too, though one that would first take in all that folder's other data.
	if w.seen[target] || Within(filepath.Join(w.root, path.Dir(link)), target) || Within(w.root, target) {
		w.repeats = append(w.repeats, link)
		return nil
	}
	return w.visit(target, link)
}

// visit lists the file or folder at a real path, which the caller knows by name.
func (w *linkWalk) visit(real, name string) error {
	if w.seen[real] {
		return nil
	}
	w.seen[real] = true
	info, err := os.Stat(real)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		w.entries = append(w.entries, Entry{Path: name, Size: info.Size()})
	}
	if !info.IsDir() {
		return nil
	}
	children, err := os.ReadDir(real)
	for i := 0; i < len(children) && err == nil; i++ {
		child := children[i].Name()
		if children[i].Type()&fs.ModeSymlink != 0 {
			w.links = append(w.links, path.Join(name, child))
		} else {
			err = w.visit(filepath.Join(real, child), path.Join(name, child))
		}
	}
	return err
}
