package geopackage

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
)

const (
	walMagic        = 0x377f0682 // plus 1 if checksums take the bytes as big-endian
	walVersion      = 3007000
	walHeaderSize   = 32
	frameHeaderSize = 24
)

// writeAheadLog is a -wal file, which holds the pages that were committed but are not yet in the database file.
// SQLite's own reading of one needs a -shm file beside it, or a file system that can lock and write.
type writeAheadLog struct {
	data      localFile
	header    [walHeaderSize]byte
	pages     map[uint32]int64 // where the latest committed copy of each page starts
	pageCount int64            // of the database after the last commit, or 0 if there is none
}

// index finds the committed pages.
// As in SQLite, the log ends at the first frame that is torn or left from an earlier use.
func (w *writeAheadLog) index(ctx context.Context, pageSize int64) error {
	size := w.data.Size()
	if size < walHeaderSize {
		return nil
	}
	r := bufio.NewReaderSize(io.NewSectionReader(w.data, 0, size), 256<<10)
	if _, err := io.ReadFull(r, w.header[:]); err != nil {
		return err
	}
	be := binary.BigEndian
	magic := be.Uint32(w.header[:])
	salts := w.header[16:24]
	sum := checksum{order: binary.LittleEndian}
	if magic&1 != 0 {
		sum.order = be
	}
	sum.add(w.header[:24])
	if magic&^1 != walMagic || !sum.matches(w.header[24:]) {
		return nil
	}
	if be.Uint32(w.header[4:]) != walVersion || int64(be.Uint32(w.header[8:])) != pageSize {
		return errors.New("its version or page size does not match the database")
	}
	w.pages = map[uint32]int64{}
	uncommitted := map[uint32]int64{}
	frameSize := frameHeaderSize + pageSize
	frame := make([]byte, frameSize)
	for at := int64(walHeaderSize); at+frameSize <= size && ctx.Err() == nil; at += frameSize {
		if _, err := io.ReadFull(r, frame); err != nil {
			return err
		}
		page := be.Uint32(frame)
		sum.add(frame[:8])
		sum.add(frame[frameHeaderSize:])
		if page == 0 || !bytes.Equal(frame[8:16], salts) || !sum.matches(frame[16:]) {
			break
		}
		uncommitted[page] = at + frameHeaderSize
		if pageCount := be.Uint32(frame[4:]); pageCount != 0 { // the frame ends a commit
			maps.Copy(w.pages, uncommitted)
			uncommitted = map[uint32]int64{}
			w.pageCount = int64(pageCount)
		}
	}
	return context.Cause(ctx)
}

// restarted reports whether a writer has begun to reuse the frames that were indexed.
func (w *writeAheadLog) restarted() bool {
	var header [walHeaderSize]byte
	_, err := w.data.ReadAt(header[:], 0)
	return len(w.pages) > 0 && (err != nil || header != w.header)
}

// checksum runs on from the log's header through every frame.
type checksum struct {
	order binary.ByteOrder
	a, b  uint32
}

func (c *checksum) add(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		c.a += c.order.Uint32(data) + c.b
		c.b += c.order.Uint32(data[4:]) + c.a
	}
}

func (c *checksum) matches(stored []byte) bool {
	return binary.BigEndian.Uint32(stored) == c.a && binary.BigEndian.Uint32(stored[4:]) == c.b
}
