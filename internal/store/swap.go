package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/geoparq/geoparq/internal/store/driver"
	"github.com/geoparq/geoparq/internal/store/network"
)

// ErrConflict is returned by [Swap] for a file that is not as it was.
var ErrConflict = errors.New("somebody else has changed it meanwhile")

// Swap writes a small file in one step, but only if it holds exactly old, or is absent and old is nil.
// The store itself decides that, so of two swaps from one content at most one succeeds. note may be nil.
func Swap(ctx context.Context, location string, old, text []byte, note func(string)) error {
	o := CreateOptions{Overwrite: old != nil, Note: note}
	var err error
	switch a := parse(location); {
	case old == nil:
		err = Put(ctx, location, text, o)
	case a.inBucket():
		err = swapRemote(ctx, a, old, text, o)
	default:
		err = swapLocal(ctx, location, old, text, o)
	}
	if errors.Is(err, ErrExists) {
		return ErrConflict
	}
	return err
}

// Put writes a small file whole.
func Put(ctx context.Context, location string, text []byte, o CreateOptions) error {
	pending, err := CreateWith(ctx, location, o)
	if err != nil {
		return err
	}
	return Fill(pending, text)
}

// Fill writes all of a file and commits it, or discards it.
func Fill(pending Pending, text []byte) error {
	return fillIf(pending, text, func() error { return nil })
}

func fillIf(pending Pending, text []byte, check func() error) error {
	defer pending.Abort()
	if _, err := pending.Write(text); err != nil {
		return err
	}
	return pending.Commit(func(Object) error { return check() })
}

func swapRemote(ctx context.Context, a address, old, text []byte, o CreateOptions) error {
	b, err := bucketOf(ctx, a)
	if err != nil {
		return err
	}
	found, err := b.find(ctx, a.key)
	if err != nil {
		return conflictIfChanged(err)
	}
	if err := expectContent(old, func() (Object, error) { return b.open(ctx, a, found) }); err != nil {
		return err
	}
	u, err := createUpload(ctx, a, o)
	if err != nil {
		return err
	}
	u.request.Condition = driver.Condition{Tag: found.Tag}
	if found.key != a.key { // it is under an escaped key, which the new one hides
		u.request.Condition = driver.Condition{Absent: true}
	}
	return Fill(u, text)
}

// swapLocal locks the old file from before it is compared until it has been replaced.
func swapLocal(ctx context.Context, location string, old, text []byte, o CreateOptions) error {
	pending, err := CreateWith(ctx, location, o)
	if err != nil {
		return err
	}
	defer pending.Abort()
	unlock, err := Lock(location)
	if err != nil {
		return conflictIfChanged(err)
	}
	defer unlock()
	return fillIf(pending, text, func() error {
		return expectContent(old, func() (Object, error) { return Open(ctx, location) })
	})
}

// expectContent returns ErrConflict unless a file holds what is wanted.
func expectContent(want []byte, open func() (Object, error)) error {
	object, err := open()
	if err != nil {
		return conflictIfChanged(err)
	}
	defer object.Close()
	found, err := io.ReadAll(io.NewSectionReader(object, 0, min(object.Size(), int64(len(want))+1)))
	if err == nil && !bytes.Equal(found, want) {
		return ErrConflict
	}
	return conflictIfChanged(err)
}

func conflictIfChanged(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, network.ErrChanged) {
		return ErrConflict
	}
	return err
}
