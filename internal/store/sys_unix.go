//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// tryLock takes a lock that ends with the process. Where there are no locks, nothing can be swept either.
func tryLock(f *os.File) bool { return !errors.Is(flock(f), unix.EWOULDBLOCK) }

func flock(f *os.File) error { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

func removeUnlocked(name string) {
	if f, err := os.OpenFile(name, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0); err == nil {
		defer f.Close()
		if flock(f) == nil {
			os.RemoveAll(name)
		}
	}
}

// closeAndMove moves first, so that the lock holds for as long as the temporary name exists.
// The file has been synced, so closing it has nothing left to report.
func closeAndMove(f *os.File, move func() error) error {
	defer f.Close()
	return move()
}

func ownerOf(info fs.FileInfo) owner {
	stat := info.Sys().(*syscall.Stat_t)
	return owner{int(stat.Uid), int(stat.Gid)}
}

// syncFolder makes the names in a folder durable, on file systems that can.
func syncFolder(dir *os.File) error {
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
