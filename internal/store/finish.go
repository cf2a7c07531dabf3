package store

import (
	"cmp"
	"io/fs"
	"os"

	"golang.org/x/sync/errgroup"
)

// finishTree gives everything in a folder the access of what it replaces, and syncs it.
// It does many files at once, so that the file system can serve them with one write of its journal.
func finishTree(root string, old *treeAccess) error {
	tree, err := os.OpenRoot(root) // which follows no link out of it
	if err != nil {
		return err
	}
	defer tree.Close()
	var group errgroup.Group
	group.SetLimit(16)
	err = fs.WalkDir(tree.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." {
			group.Go(func() error { return finish(tree, path, entry.IsDir(), old) })
		}
		return err
	})
	if err := cmp.Or(err, group.Wait()); err != nil {
		return err
	}
	return finish(tree, ".", true, old) // last, so that its next owner cannot change what is being given away
}

func finish(tree *os.Root, path string, isFolder bool, old *treeAccess) error {
	flag, sync := os.O_RDWR, (*os.File).Sync
	if isFolder {
		flag, sync = os.O_RDONLY, syncFolder
	}
	file, err := tree.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := old.giveTo(file, path, isFolder); err != nil {
		return err
	}
	return sync(file)
}
