package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback sends bytes on to the disk while more are being made, so that the final sync is short.
func startWriteback(f *os.File, offset, size int64) {
	const page = 4096 // a partly filled page would be written twice
	if start, end := offset/page*page, (offset+size)/page*page; end > start {
		_ = unix.SyncFileRange(int(f.Fd()), start, end-start, unix.SYNC_FILE_RANGE_WRITE)
	}
}

// isOnExt4 reports whether writes to a file are a third quicker after [allocate], and go on beside a sync.
// Elsewhere allocating can cost a round trip or turn compression off, and a sync can lock the file.
func isOnExt4(f *os.File) bool {
	var system unix.Statfs_t
	return unix.Fstatfs(int(f.Fd()), &system) == nil && system.Type == unix.EXT4_SUPER_MAGIC
}

// allocate takes the blocks for a write that follows, which tells of any failure.
func allocate(f *os.File, offset, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, size)
}

// dropFromCache frees the system's copy of some bytes, as far as they have reached the disk.
func dropFromCache(f *os.File, offset, size int64) {
	_ = unix.Fadvise(int(f.Fd()), offset, size, unix.FADV_DONTNEED)
}
