package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"time"
)

var (
	errChanged  = errors.New("it changed while it was being read; run again")
	errWebWrite = errors.New("a web address can only be read; write to s3://, gs:// or azblob://")
	errStalled  = errors.New("the server sent nothing for two minutes")
)

const (
	attempts   = 8
	firstPause = 100 * time.Millisecond
	longPause  = 5 * time.Second
	patience   = 2 * time.Minute // with a server that is silent
)

// version tells one content of a remote file from the next.
type version struct {
	size int64
	tag  string
}

// rangeOpener starts to read a part of a remote file, and tells which version that is of.
type rangeOpener func(ctx context.Context, offset, length int64) (io.ReadCloser, version, error)

func openRemote(ctx context.Context, a address) (Object, error) {
	if a.onWeb() {
		return openWeb(ctx, a.String())
	}
	b, err := bucketOf(ctx, a)
	if err != nil {
		return nil, err
	}
	object, err := b.find(ctx, a.key)
	if err != nil {
		return nil, err
	}
	return b.open(ctx, a, object)
}

func statRemote(ctx context.Context, a address) (size int64, folder bool, err error) {
	if a.onWeb() {
		object, err := openWeb(ctx, a.String())
		if err != nil {
			return 0, false, err
		}
		return object.Size(), false, object.Close()
	}
	b, err := bucketOf(ctx, a)
	if err != nil {
		return 0, false, err
	}
	return b.stat(ctx, a)
}

func listRemote(ctx context.Context, a address) ([]Entry, error) {
	if a.onWeb() {
		return nil, errors.New("a web server does not list its files")
	}
	b, err := bucketOf(ctx, a)
	if err != nil {
		return nil, err
	}
	entries, err := b.list(ctx, a.prefix(), false)
	if err == nil && len(entries) == 0 && a.key != "" {
		err = fs.ErrNotExist
	}
	return entries, err
}

func removeRemote(ctx context.Context, a address) error {
	if a.onWeb() {
		return errWebWrite
	}
	b, err := bucketOf(ctx, a)
	if err != nil {
		return err
	}
	return b.remove(ctx, a.key)
}

// located names the location in an error, as the os package does. The result is safe to print.
func located(operation, location string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: Display(location), Err: err}
}

// transient marks an error that another attempt may not meet.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// pause returns how long to wait after a number of failures.
func pause(failures int) time.Duration {
	most := min(firstPause<<min(failures, 16), longPause)
	return most/2 + rand.N(most/2)
}

// retry calls try until its error is not transient. The attempt is cut off unless it calls alive now and then.
func retry(ctx context.Context, try func(ctx context.Context, alive func()) error) error {
	for failures := 1; ; failures++ {
		attempt, cancel := context.WithCancelCause(ctx)
		watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
		err := try(attempt, func() { watchdog.Reset(patience) })
		if !watchdog.Stop() && err != nil {
			err = transient{errStalled}
		}
		cancel(nil)
		again, ok := errors.AsType[transient](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case !ok:
			return err
		case failures == attempts:
			return again.error
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause(failures)):
		}
	}
}

// broken describes a reply that ended early. It hides io.EOF, which callers would take for the end of the file.
func broken(err error) error {
	return transient{errors.New("the connection broke: " + plain(err).Error())}
}
