package store

import (
	"context"
	"io"
	"os"

	"github.com/geoparq/geoparq/internal/store/network"
)

// This file is for scratch files that several machines share, in a bucket or on a network file system.

// CreateShared starts a file that need not outlast its job. A local one is seen at once, and is never synced.
func CreateShared(ctx context.Context, location string, o UploadOptions) (Reusable, error) {
	if IsRemote(location) {
		return CreateUpload(ctx, location, o)
	}
	file, err := os.OpenFile(location, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &sharedFile{folderFile{localPending: localPending{file: file}}}, nil
}

type sharedFile struct{ folderFile }

// Write starts no writeback: the file may be gone before it ever has to reach a disk.
func (f *sharedFile) Write(b []byte) (int, error) {
	n, err := f.file.Write(b)
	f.size += int64(n)
	f.writeback.sent = f.size
	return n, withoutPath(err)
}

// Offer is left to [Folder.Adopt].
func (*sharedFile) Offer(*Twin) {}

// Name returns where the folder is until its commit.
func (f *Folder) Name() string { return f.dir.Name() }

// Adopt moves a finished file from the same file system to a path in the folder. The twin may be nil.
func (f *Folder) Adopt(from, path string, twin *Twin) error {
	place, err := f.Create(path)
	if err != nil {
		return err
	}
	defer place.Abort()
	if err := os.Rename(from, Join(f.Name(), path)); err != nil {
		return withoutPath(err)
	}
	place.Offer(twin)
	return place.Commit(func(Object) error { return nil })
}

// ReadRange fills dst from a file that never changes. In a bucket it takes one request.
func ReadRange(ctx context.Context, location string, dst []byte, offset int64) error {
	a := parse(location)
	if a.scheme == "" {
		file, err := os.Open(location)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = file.ReadAt(dst, offset)
		return err
	}
	b, err := bucketOf(ctx, a)
	if err != nil {
		return atLocation("read", location, err)
	}
	return atLocation("read", location, network.Retry(ctx, func(func()) error {
		body, _, err := b.driver.Read(ctx, a.key, offset, int64(len(dst)))
		if err != nil {
			return b.explain(ctx, err)
		}
		defer body.Close()
		if _, err := io.ReadFull(body, dst); err != nil {
			return network.Broken(err)
		}
		return nil
	}))
}
