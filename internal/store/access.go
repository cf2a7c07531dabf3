package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// access says who may use a file or folder. What replaces one takes it over, so that it neither becomes public
// nor locks its readers out.
type access struct {
	mode  fs.FileMode
	owner owner
	lists accessLists
}

// owner is a user and a group. It is the zero value on systems that have neither.
type owner struct{ user, group int }

const (
	groupReads  fs.FileMode = 0o040
	othersRead  fs.FileMode = 0o004
	ownerWrites fs.FileMode = 0o700
)

func accessOf(name string, info fs.FileInfo) access {
	return access{info.Mode() & (fs.ModePerm | fs.ModeSetgid | fs.ModeSticky), ownerOf(info), readAccessLists(name)}
}

// giveTo applies the access to a new file or folder. Only root may give one away, and only a member may name a
// group. Where that would change who can read it, it is an error.
func (a access) giveTo(f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return withoutPath(err)
	}
	const remedy = "or remove the old output first"
	now := ownerOf(info)
	if now.group != a.owner.group {
		groupMatters := (a.mode&groupReads == 0) != (a.mode&othersRead == 0)
		if err := f.Chown(-1, a.owner.group); err != nil && groupMatters {
			return fmt.Errorf("its group %d cannot be kept: %w; run as a member of it, %s",
				a.owner.group, withoutPath(err), remedy)
		}
	}
	if err := a.lists.giveTo(f); err != nil {
		return fmt.Errorf("its access control list cannot be kept: %w; run as its owner, %s", err, remedy)
	}
	if err := f.Chmod(a.mode); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return withoutPath(err)
	}
	if now.user != a.owner.user {
		ownerMatters := a.mode&(groupReads|othersRead) == 0
		if err := f.Chown(a.owner.user, -1); err != nil && ownerMatters {
			return fmt.Errorf("its owner %d cannot be kept: %w; run as that user, %s",
				a.owner.user, withoutPath(err), remedy)
		}
	}
	return nil
}

// treeAccess is the access of everything in a folder, by path.
type treeAccess struct {
	byPath map[string]access
	// What has no counterpart takes after the last of its kind, which lies among the data.
	file, folder *access
}

// readTreeAccess finds nothing in a folder that does not exist.
func readTreeAccess(root string) (*treeAccess, error) {
	tree := &treeAccess{byPath: map[string]access{}}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		a := accessOf(Join(root, path), info)
		tree.byPath[path] = a
		if !entry.IsDir() {
			tree.file = &a
		} else if path != "." {
			tree.folder = &a
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return tree, err
}

// giveTo applies the access of its counterpart, if there is any, to what has a path in the folder's successor.
func (t *treeAccess) giveTo(f *os.File, path string, isFolder bool) error {
	model := t.file
	if isFolder {
		model = t.folder
	}
	if a, ok := t.byPath[path]; ok {
		model = &a
	}
	if model == nil {
		return nil
	}
	return model.giveTo(f)
}
