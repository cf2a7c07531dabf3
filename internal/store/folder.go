package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// ErrBusy is returned for a folder that another process is changing.
var ErrBusy = errors.New("another run is writing to it")

// Folder is a local folder being written beside its target. Nobody sees it before Commit.
type Folder struct {
	dir         *os.File // locked
	target      string
	replaceable func(folder string) error
	exchange    func(a, b string) error
	options     CreateOptions // for its Note
	committed   bool
	hasLinks    bool // to files elsewhere, whose access must not change
}

// CreateFolder starts a folder. If there is one at the location, now or at the commit, replaceable says whether it
// may go. note is as in [CreateOptions].
func CreateFolder(location string, replaceable func(folder string) error, note func(string)) (*Folder, error) {
	target, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	if target, err = Follow(target); err != nil {
		return nil, err
	}
	target = filepath.Clean(target)
	f := &Folder{
		target:      target,
		replaceable: replaceable,
		exchange:    exchange,
		options:     CreateOptions{Note: note},
	}
	f.restoreSetAside()
	sweep(target)
	old, err := f.checkTarget()
	if err != nil {
		return nil, err
	}
	f.dir, err = createLocked(target, func(name string) (*os.File, error) {
		if err := os.Mkdir(name, 0o777); err != nil {
			return nil, err
		}
		return os.Open(name)
	})
	if err != nil {
		return nil, err
	}
	if old != nil {
		if err := f.keepPrivate(accessOf(target, old)); err != nil {
			f.Abort()
			return nil, err
		}
	}
	return f, nil
}

// keepPrivate gives the draft the old folder's access before the work, but keeps it ours to write until the commit.
func (f *Folder) keepPrivate(old access) error {
	draft, err := f.dir.Stat()
	if err != nil {
		return withoutPath(err)
	}
	old.owner.user = ownerOf(draft).user
	old.mode |= ownerWrites
	return old.giveTo(f.dir)
}

// checkTarget returns what is at the target, if anything.
func (f *Folder) checkTarget() (fs.FileInfo, error) {
	old, err := os.Lstat(f.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, withoutPath(err)
	case !old.IsDir():
		return nil, errors.New("it exists and is not a folder")
	case Same(f.target, ".") || isMountPoint(f.target):
		return nil, errors.New("the working folder or a mount point cannot be swapped for another; " +
			"name a folder inside it")
	}
	return old, f.replaceable(f.target)
}

// Create starts a file at a path with forward slashes. It reaches the disk with the folder's commit, not its own.
func (f *Folder) Create(path string) (Reusable, error) {
	name := Join(f.dir.Name(), path)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s: this file system takes it for another of the names, "+
			"which may differ only in letter case", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	return &folderFile{localPending: localPending{file: file}, folder: f}, nil
}

type folderFile struct {
	localPending
	folder *Folder
	twin   *Twin
}

func (p *folderFile) Offer(twin *Twin) { p.twin = twin }

func (p *folderFile) Commit(check func(Object) error) error {
	p.writeback.finish(p.file, p.size)
	if err := p.flusher.wait(); err != nil {
		return withoutPath(err)
	}
	if err := check(localObject{p.file, p.size}); err != nil {
		return err
	}
	if err := p.file.Close(); err != nil {
		return withoutPath(err)
	}
	p.committed = true
	if p.twin == nil {
		return nil
	}
	switch err := p.link(); {
	case err == nil:
		p.twin.Reused = true
		p.folder.hasLinks = true
	case !errors.Is(err, errors.ErrUnsupported):
		p.twin.Failure = err
	}
	return nil
}

// Commit puts the folder in the target's place, and removes the one that was there.
// After an error the target is as it was.
func (f *Folder) Commit() error {
	old, err := readTreeAccess(f.target)
	if err != nil {
		return err
	}
	if f.hasLinks && len(old.byPath) > 0 { // there was none when they were made
		return ErrConflict
	}
	if err := finishTree(f.dir.Name(), old); err != nil {
		return withoutPath(err)
	}
	return closeAndMove(f.dir, f.move)
}

func (f *Folder) move() error {
	// The lock also keeps other runs from sweeping up the old folder while it may yet be put back.
	unlock, err := Lock(f.target)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.Rename(f.dir.Name(), f.target); err != nil { // which replaces no folder that holds anything
			return err
		}
		f.committed = true
		f.options.syncCommit(f.target)
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	if _, err := f.checkTarget(); err != nil {
		return err
	}
	old, err := f.swap(f.dir.Name())
	if err != nil {
		return err
	}
	refusal := f.replaceable(old)
	if refusal != nil { // something was put there at the last moment
		if _, err := f.swap(old); err == nil {
			return refusal
		}
	}
	f.committed = true
	f.options.syncCommit(f.target)
	if refusal != nil {
		f.options.note("%s is replaced, and the old folder is kept as %s: %v", f.target, keepFromSweep(old), refusal)
	} else if err := os.RemoveAll(old); err != nil {
		f.options.note("%s is replaced, but the old folder remains as %s: %v", f.target, old, withoutPath(err))
	}
	return nil
}

// keepFromSweep tries to give a folder a name that no run sweeps up, and returns the name that it then has.
func keepFromSweep(folder string) string {
	if kept := folder + ".kept"; os.Rename(folder, kept) == nil {
		return kept
	}
	return folder
}

// swap puts a folder in the target's place, and returns where the one that was there has gone.
func (f *Folder) swap(folder string) (displaced string, err error) {
	if err := f.exchange(folder, f.target); !errors.Is(err, errors.ErrUnsupported) {
		return folder, err
	}
	if err := os.Rename(f.target, f.aside()); err != nil {
		return "", err
	}
	if err := os.Rename(folder, f.target); err != nil {
		return "", errors.Join(err, os.Rename(f.aside(), f.target))
	}
	if os.Rename(f.aside(), folder) == nil {
		return folder, nil
	}
	return f.aside(), nil
}

// aside is where the old folder waits between the renames.
func (f *Folder) aside() string {
	return filepath.Join(filepath.Dir(f.target), tempPrefix(f.target)+"old")
}

// restoreSetAside puts back the folder that a killed run had set aside.
// If its successor is in place, it leaves it to the sweep.
func (f *Folder) restoreSetAside() {
	unlock, err := Lock(f.aside())
	if err != nil {
		return
	}
	defer unlock()
	if _, err := os.Lstat(f.target); errors.Is(err, fs.ErrNotExist) {
		_ = os.Rename(f.aside(), f.target)
	} else if err == nil {
		_ = os.Rename(f.aside(), f.aside()+".tmp")
	}
}

// Abort discards the folder. After Commit it does nothing.
func (f *Folder) Abort() {
	if !f.committed {
		f.dir.Close()
		os.RemoveAll(f.dir.Name())
	}
}

// Lock keeps other runs from locking a local folder or file until unlock is called or the process ends.
func Lock(name string) (unlock func(), err error) {
	dir, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if !tryLock(dir) {
		dir.Close()
		return nil, ErrBusy
	}
	if runtime.GOOS == "windows" { // where what is open cannot be renamed
		return func() {}, dir.Close()
	}
	return func() { dir.Close() }, nil
}

// SweepFolder removes what killed runs left in a local folder, whatever their targets were.
func SweepFolder(name string) {
	drafts, _ := fs.Glob(os.DirFS(name), ".geoparq-????????-*.tmp")
	for _, draft := range drafts {
		removeUnlocked(filepath.Join(name, draft))
	}
}
