package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func draftFolder(t *testing.T, target, text string, replaceable func(string) error) *Folder {
	t.Helper()
	folder, err := CreateFolder(target, replaceable, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(folder.Abort)
	file, err := folder.Create("a/b")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := file.Commit(func(Object) error { return nil }); err != nil {
		t.Fatal(err)
	}
	return folder
}

func anyFolder(string) error { return nil }

func expectOnlyFolder(t *testing.T, target, text string) {
	t.Helper()
	found, err := os.ReadFile(Join(target, "a/b"))
	if beside, _ := os.ReadDir(filepath.Dir(target)); string(found) != text || len(beside) != 1 {
		t.Errorf("the folder holds %q (%v), not %q, and its parent %v", found, err, text, beside)
	}
}

func TestFolderIsSwapped(t *testing.T) {
	for name, exchange := range map[string]func(a, b string) error{
		"as the system can": exchange,
		"by renames":        func(_, _ string) error { return errors.ErrUnsupported },
	} {
		t.Run(name, func(t *testing.T) {
			target := filepath.Join(t.TempDir(), "out")
			for _, text := range []string{"old", "new"} {
				folder := draftFolder(t, target, text, anyFolder)
				folder.exchange = exchange
				if err := folder.Commit(); err != nil {
					t.Fatal(err)
				}
				expectOnlyFolder(t, target, text)
			}
			refusal := errors.New("a file appeared in it")
			folder := draftFolder(t, target, "refused", func(folder string) error {
				if filepath.Base(folder) != "out" {
					return refusal
				}
				return nil
			})
			folder.exchange = exchange
			if err := folder.Commit(); !errors.Is(err, refusal) {
				t.Errorf("the commit gave %v", err)
			}
			folder.Abort()
			expectOnlyFolder(t, target, "new")
		})
	}
}

func TestFolderRecoversFromAKillBetweenRenames(t *testing.T) {
	for renames, want := range []string{"old", "old", "new"} {
		target := filepath.Join(t.TempDir(), "out")
		if err := draftFolder(t, target, "old", anyFolder).Commit(); err != nil {
			t.Fatal(err)
		}
		killed := draftFolder(t, target, "new", anyFolder)
		killed.dir.Close()
		for _, step := range [][2]string{{target, killed.aside()}, {killed.dir.Name(), target}}[:renames] {
			if err := os.Rename(step[0], step[1]); err != nil {
				t.Fatal(err)
			}
		}
		draftFolder(t, target, "next", anyFolder).Abort()
		expectOnlyFolder(t, target, want)
	}
}

func TestSwapThatCannotBeUndoneIsACommit(t *testing.T) {
	target := filepath.Join(t.TempDir(), "out")
	if err := draftFolder(t, target, "old", anyFolder).Commit(); err != nil {
		t.Fatal(err)
	}
	var folder *Folder
	folder = draftFolder(t, target, "new", func(name string) error {
		if filepath.Base(name) == "out" {
			return nil
		}
		folder.exchange = func(_, _ string) error { return os.ErrPermission }
		return errors.New("a file appeared in it")
	})
	var note string
	folder.options.Note = func(text string) { note = text }
	if err := folder.Commit(); err != nil {
		t.Fatal(err)
	}
	draftFolder(t, target, "next", anyFolder).Abort() // which sweeps
	kept := folder.dir.Name() + ".kept"
	now, _ := os.ReadFile(Join(target, "a/b"))
	before, _ := os.ReadFile(Join(kept, "a/b"))
	if string(now) != "new" || string(before) != "old" || !strings.Contains(note, kept) {
		t.Errorf("it holds %q, and %q was kept, with the note %q", now, before, note)
	}
}
