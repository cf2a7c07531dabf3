package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrExists is returned for an output that may not be replaced.
var ErrExists = errors.New("it exists; pass Options.Overwrite to replace it")

// ErrUncertain is in the error of a commit that the store may have carried out.
var ErrUncertain = errors.New("the store could not be asked whether the write arrived, so check with geoparq inspect")

// uncertainError adds [ErrUncertain] to the reason why a commit failed.
type uncertainError struct{ reason error }

func (e uncertainError) Error() string   { return e.reason.Error() + "; " + ErrUncertain.Error() }
func (e uncertainError) Unwrap() []error { return []error{e.reason, ErrUncertain} }

// WithoutDoubt takes [ErrUncertain] from the error of a commit that would not have changed what readers have.
func WithoutDoubt(err error) error {
	if uncertain, ok := errors.AsType[uncertainError](err); ok {
		return uncertain.reason
	}
	return err
}

// Pending is a file being written. Nobody sees it before Commit.
type Pending interface {
	io.Writer
	// KeepTail marks where the part begins that Commit's check needs. Without [CreateOptions.ReadBack],
	// the check of a remote file can read nothing before that. It still sees the true size.
	KeepTail()
	// Commit calls check with what was written, and if that passes makes the file visible, whole.
	// After an error other than [ErrUncertain], the location is as it was.
	Commit(check func(Object) error) error
	// Abort discards the file. After Commit it does nothing.
	Abort()
}

// CreateOptions says how a file is written.
type CreateOptions struct {
	// Overwrite lets the file replace another.
	Overwrite bool
	// ReadBack lets Commit's check read the whole file. A remote file is then also copied to TempDir.
	ReadBack bool
	TempDir  string
	// Buffer is the most memory for the parts of an upload. Zero means 128 MiB, and less than 15 MiB is not kept to.
	Buffer int64
	// Note is told of trouble after the commit, which is no error since readers have the new file. It may be nil.
	Note func(string)
}

func (o CreateOptions) note(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// syncCommit makes the rename that committed a target durable.
func (o CreateOptions) syncCommit(target string) {
	dir, err := os.Open(filepath.Dir(target))
	if err == nil {
		defer dir.Close()
		err = syncFolder(dir)
	}
	if err != nil && !errors.Is(err, fs.ErrPermission) { // a folder can be writable and not readable
		o.note("%s is in place, but a power cut could undo that: syncing its folder: %v", target, withoutPath(err))
	}
}

// Create is [CreateWith] for a file that needs no other option.
func Create(ctx context.Context, location string, overwrite bool) (Pending, error) {
	return CreateWith(ctx, location, CreateOptions{Overwrite: overwrite})
}

// CreateWith starts a file. Whatever is at the location stays whole until the commit.
func CreateWith(ctx context.Context, location string, o CreateOptions) (Pending, error) {
	a := parse(location)
	if a.scheme == "" {
		return createLocal(location, o)
	}
	u, err := createUpload(ctx, a, o)
	if err != nil {
		return nil, err
	}
	return u, nil
}

func createLocal(location string, o CreateOptions) (Pending, error) {
	location, err := Follow(location)
	if err != nil {
		return nil, err
	}
	old, err := os.Stat(location)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case err == nil && !old.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	sweep(location)
	mode := fs.FileMode(0o666)
	if old != nil {
		if !o.Overwrite {
			return nil, ErrExists
		}
		mode = 0o600 // until it has the old file's, since whoever opens it meanwhile could read on
	}
	f, err := createLocked(location, func(name string) (*os.File, error) {
		return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	})
	if err != nil {
		return nil, err
	}
	p := &localPending{file: f, target: location, options: o, writeback: writeback{recycles: !o.ReadBack}}
	if old != nil {
		if err := accessOf(location, old).giveTo(f); err != nil {
			p.Abort()
			return nil, err
		}
	}
	return p, nil
}

// tempPrefix starts the names of a target's temporary files.
// A hash stands for the name, which may be too long to extend.
func tempPrefix(target string) string {
	return fmt.Sprintf(".geoparq-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(target))))
}

// createLocked makes a temporary file or folder beside the target, and locks it so that no other run sweeps it away.
func createLocked(target string, create func(name string) (*os.File, error)) (*os.File, error) {
	for {
		name := filepath.Join(filepath.Dir(target), tempPrefix(target)+rand.Text()+".tmp")
		f, err := create(name)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(target), pathErr.Err)
		} else if err != nil {
			return nil, err
		}
		if tryLock(f) {
			if _, err := os.Lstat(name); err == nil {
				return f, nil
			}
		}
		f.Close() // another run swept it up before the lock
	}
}

// sweep removes what killed runs left of their attempts at the target.
func sweep(target string) {
	entries, _ := os.ReadDir(filepath.Dir(target))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), tempPrefix(target)) && strings.HasSuffix(e.Name(), ".tmp") {
			removeUnlocked(filepath.Join(filepath.Dir(target), e.Name()))
		}
	}
}

type localPending struct {
	file      *os.File
	target    string
	options   CreateOptions
	size      int64
	writeback writeback
	flusher   flusher
	committed bool
}

func (p *localPending) Write(b []byte) (int, error) {
	const worthAllocating = 128 << 10
	if len(b) >= worthAllocating && isOnExt4(p.file) {
		allocate(p.file, p.size, int64(len(b)))
	}
	n, err := p.file.Write(b)
	p.size += int64(n)
	p.writeback.advance(p.file, p.size)
	p.flusher.wrote(n, p.syncAhead)
	return n, withoutPath(err)
}

func (p *localPending) syncAhead() error {
	if !isOnExt4(p.file) {
		return nil
	}
	return p.file.Sync()
}

func (p *localPending) KeepTail() {}

func (p *localPending) Commit(check func(Object) error) error {
	p.writeback.wait()
	if err := cmp.Or(p.file.Sync(), p.flusher.wait()); err != nil {
		return withoutPath(err)
	}
	if err := check(localObject{p.file, p.size}); err != nil {
		return err
	}
	written, err := p.file.Stat()
	if err != nil {
		return withoutPath(err)
	}
	if err := closeAndMove(p.file, p.move); err != nil {
		// The move may have failed only to drop the temporary name, or NFS may have lost the reply to it.
		if found, statErr := os.Stat(p.target); statErr != nil || !os.SameFile(found, written) {
			return err
		}
	}
	p.committed = true
	p.options.syncCommit(p.target)
	return nil
}

func (p *localPending) move() error {
	if !p.options.Overwrite {
		// Unlike a rename, a link cannot replace a file that appeared meanwhile. Some file systems have none.
		switch err := os.Link(p.file.Name(), p.target); {
		case err == nil:
			return os.Remove(p.file.Name())
		case errors.Is(err, fs.ErrExist):
			return ErrExists
		}
		if _, err := os.Lstat(p.target); err == nil {
			return ErrExists
		}
	}
	return os.Rename(p.file.Name(), p.target)
}

func (p *localPending) Abort() {
	if !p.committed {
		p.writeback.wait()
		_ = p.flusher.wait()
		p.file.Close()
		os.Remove(p.file.Name())
	}
}

// withoutPath strips the name of a temporary file from an error, since it means nothing to the user.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
