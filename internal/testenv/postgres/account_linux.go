package postgres

import (
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// accountFor returns how to run the server, which refuses to be root, and hands it a folder or file.
// The server also ends with this process, so that a test that panics leaves none running.
func accountFor(path string) (*syscall.SysProcAttr, error) {
	account := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return account, nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil {
		if owner, err = user.Lookup("nobody"); err != nil {
			return nil, err
		}
	}
	uid, _ := strconv.Atoi(owner.Uid)
	gid, _ := strconv.Atoi(owner.Gid)
	account.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return account, os.Chown(path, uid, gid)
}
