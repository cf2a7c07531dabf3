package store

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

func orFatal(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
}

// grant sets the access of a file, with a strange owner if the test may, and returns it.
func grant(t *testing.T, name string, mode fs.FileMode, id int) access {
	if os.Geteuid() == 0 {
		orFatal(t, os.Chown(name, id, id+1))
	}
	orFatal(t, os.Chmod(name, mode))
	return accessAt(t, name)
}

func accessAt(t *testing.T, name string) access {
	info, err := os.Stat(name)
	orFatal(t, err)
	return accessOf(name, info)
}

func expectAccess(t *testing.T, name string, want access) {
	t.Helper()
	if diff := cmp.Diff(want, accessAt(t, name), cmp.AllowUnexported(access{}, owner{})); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func replace(t *testing.T, name string) error {
	return Put(t.Context(), name, []byte("new"), CreateOptions{Overwrite: true})
}

func TestReplacedFileKeepsItsAccess(t *testing.T) {
	name := filepath.Join(t.TempDir(), "out")
	orFatal(t, replace(t, name))
	want := grant(t, name, 0o640, 4000)
	orFatal(t, replace(t, name))
	expectAccess(t, name, want)
}

func TestReplacedFileKeepsItsAccessList(t *testing.T) {
	name := filepath.Join(t.TempDir(), "out")
	orFatal(t, replace(t, name))
	const version, ofOwner, ofUser, ofGroup, mask, ofOthers = 2, 1, 2, 4, 16, 32
	list, err := binary.Append([]byte{version, 0, 0, 0}, binary.LittleEndian, []struct {
		Kind, Rights uint16
		ID           uint32
	}{{ofOwner, 6, 0}, {ofUser, 4, 4000}, {ofGroup, 0, 0}, {mask, 4, 0}, {ofOthers, 0, 0}})
	orFatal(t, err)
	if err := unix.Setxattr(name, "system.posix_acl_access", list, 0); err != nil {
		t.Skip(err)
	}
	want := accessAt(t, name)
	orFatal(t, replace(t, name))
	expectAccess(t, name, want)
	if want.lists[0] == nil {
		t.Error("the list was not read")
	}
}

func TestReplacedFolderKeepsItsAccess(t *testing.T) {
	target := filepath.Join(t.TempDir(), "out")
	orFatal(t, draftFolder(t, target, "old", anyFolder).Commit())
	file := grant(t, Join(target, "a/b"), 0o440, 4000)
	inner := grant(t, Join(target, "a"), 0o750, 4010)
	top := grant(t, target, 0o770|fs.ModeSetgid, 4020)
	folder := draftFolder(t, target, "new", anyFolder)
	added, err := folder.Create("c/d")
	orFatal(t, err)
	orFatal(t, Fill(added, nil), folder.Commit())
	for path, want := range map[string]access{".": top, "a": inner, "a/b": file, "c": inner, "c/d": file} {
		expectAccess(t, Join(target, path), want)
	}
}

// asUser runs a function with an ordinary user's rights to files, in a folder that anybody may write.
func asUser(t *testing.T, folder string, run func()) {
	orFatal(t, os.Chmod(filepath.Dir(folder), 0o755), os.Chmod(folder, 0o777))
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // for good, so that the thread ends with its rights
		_ = unix.Setfsuid(4100)
		run()
	}()
	<-done
}

func TestUserWhoWouldLockReadersOutIsRefused(t *testing.T) {
	needRoot(t)
	for mode, says := range map[fs.FileMode]string{0o640: "its group 4001", 0o600: "its owner 4000", 0o644: ""} {
		name := filepath.Join(t.TempDir(), "out")
		orFatal(t, os.WriteFile(name, []byte("old"), 0o666))
		grant(t, name, mode, 4000)
		var err error
		asUser(t, filepath.Dir(name), func() { err = replace(t, name) })
		content, _ := os.ReadFile(name)
		if says == "" && string(content) == "new" && err == nil {
			continue
		}
		if says == "" || err == nil || !strings.Contains(err.Error(), says) || string(content) != "old" {
			t.Errorf("with mode %o it gave %v, and left %q", mode, err, content)
		}
	}
}

func TestOldFolderThatCannotBeRemovedIsANote(t *testing.T) {
	needRoot(t)
	target := filepath.Join(t.TempDir(), "out")
	orFatal(t, draftFolder(t, target, "old", anyFolder).Commit())
	var notes []string
	asUser(t, filepath.Dir(target), func() {
		folder, err := CreateFolder(target, anyFolder, func(note string) { notes = append(notes, note) })
		if err == nil {
			err = folder.Commit()
		}
		if err != nil {
			t.Error(err)
		}
	})
	if left, _ := os.ReadDir(target); len(left) > 0 || len(notes) != 1 || !strings.Contains(notes[0], "remains") {
		t.Errorf("it holds %v, with the notes %q", left, notes)
	}
}

func TestDanglingLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	orFatal(t,
		os.MkdirAll("far/away", 0o777),
		os.Symlink("far/away", "near"),
		os.Symlink("near/next", "out"),
		os.Symlink("../file", "far/away/next"),
		os.Symlink("loop", "loop"),
		Put(t.Context(), "out", []byte("new"), CreateOptions{}),
	)
	content, _ := os.ReadFile("far/file")
	if _, err := os.Readlink("out"); err != nil || string(content) != "new" {
		t.Errorf("the link gives %v, and its target holds %q", err, content)
	}
	if replace(t, "loop") == nil {
		t.Error("a loop was replaced")
	}
}
