package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// accessLists holds a file's POSIX access control lists as the kernel encodes them, or nil for each that it lacks.
type accessLists [len(accessListNames)][]byte

var accessListNames = [...]string{"system.posix_acl_access", "system.posix_acl_default"}

func readAccessLists(name string) (lists accessLists) {
	for i, attribute := range accessListNames {
		size, err := unix.Getxattr(name, attribute, nil)
		if err != nil {
			continue
		}
		list := make([]byte, size)
		if size, err = unix.Getxattr(name, attribute, list); err == nil {
			lists[i] = list[:size]
		}
	}
	return lists
}

func (lists accessLists) giveTo(f *os.File) error {
	for i, attribute := range accessListNames {
		if lists[i] == nil {
			_ = unix.Fremovexattr(int(f.Fd()), attribute) // one that it inherited, if any
		} else if err := unix.Fsetxattr(int(f.Fd()), attribute, lists[i], 0); err != nil {
			return err
		}
	}
	return nil
}
