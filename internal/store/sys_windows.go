package store

import (
	"io/fs"
	"os"
)

// tryLock has nothing to do: Windows lets nobody remove or rename what is open.
func tryLock(*os.File) bool { return true }

// removeUnlocked renames first, because that fails for a folder in use before anything in it is gone.
func removeUnlocked(name string) {
	if os.Rename(name, name+".tmp") == nil {
		os.RemoveAll(name + ".tmp")
	}
}

func closeAndMove(f *os.File, move func() error) error {
	if err := f.Close(); err != nil {
		return err
	}
	return move()
}

func ownerOf(fs.FileInfo) owner { return owner{} }

// syncFolder has nothing to do: Windows cannot sync a folder.
func syncFolder(*os.File) error { return nil }
