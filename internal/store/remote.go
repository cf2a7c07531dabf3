package store

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/geoparq/geoparq/internal/store/driver"
)

var errWebWrite = errors.New("a web address can only be read; write to s3://, gs:// or azblob://")

// rangeOpener starts to read a part of a remote file, and tells which version that is of.
type rangeOpener func(ctx context.Context, offset, length int64) (io.ReadCloser, driver.Version, error)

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

// atLocation names the location in an error, as the os package does. The result is safe to print.
func atLocation(operation, location string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: Display(location), Err: err}
}
