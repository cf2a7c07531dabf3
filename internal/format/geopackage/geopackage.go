// Package geopackage reads one table or view of an OGC GeoPackage.
//
// SQLite never sees a path. It reads a snapshot through a file system that cannot write,
// so nothing appears beside the input, and a packed or remote file needs no named copy.
// The rows of an ordinary table are taken straight from its pages, since SQLite would read them on one core.
package geopackage

import (
	"bytes"
	"context"
	"errors"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// Format describes GeoPackage.
func Format() decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name:       "GeoPackage",
			Extensions: []string{".gpkg"},
			Layers:     listLayers,
			Recognise:  func(head []byte) bool { return bytes.HasPrefix(head, []byte(sqliteMagic)) },
		},
		Read: read,
	}
}

func listLayers(ctx context.Context, file *locate.File, tempDir string) (layers locate.Layers, err error) {
	snap, err := takeSnapshot(ctx, file, tempDir, fewPages)
	if err != nil {
		return layers, err
	}
	defer snap.close()
	const largestEntry = 1 << 20
	db, err := openDatabase(ctx, snap, largestEntry, tempDir)
	if err != nil {
		return layers, err
	}
	defer db.close()
	if _, layers.Spatial, err = db.featureTables(); err != nil {
		return layers, err
	}
	layers.Plain, layers.Unread, err = db.otherContents(layers.Spatial)
	return layers, err
}

func read(ctx context.Context, file *locate.File, feed *decode.Feed) error {
	need := allPages
	if feed.Limit > 0 {
		need = fewPages
	}
	snap, err := takeSnapshot(ctx, file, feed.TempDir, need)
	if err != nil {
		return err
	}
	defer snap.close()
	err = readSnapshot(ctx, snap, feed)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case snap.changed():
		err = errors.New("it changed while it was being read; try again when nothing is writing to it")
	case snap.readErr != nil:
		err = snap.readErr
	case errors.Is(err, errTooBig):
		err = feed.TooLarge(0)
	}
	return err
}

func readSnapshot(ctx context.Context, snap *snapshot, feed *decode.Feed) error {
	db, err := openDatabase(ctx, snap, feed.MaxRowSize, feed.TempDir)
	if err != nil {
		return err
	}
	defer db.close()
	l, err := openLayer(db, feed)
	if err != nil {
		return err
	}
	s := &scanner{db: db, layer: l, feed: feed}
	defer s.close()
	if feed.Limit == 0 { // for a few rows, SQLite reads fewer pages
		l.stored = l.findStored(db, snap)
	}
	if l.stored != nil {
		s.tree, s.reader = newTree(l.stored, feed.MaxRowSize), newRowReader(l)
	}
	fill := func(c *chunk) error {
		feed.Progress(min(snap.bytesRead, snap.size), snap.size)
		return s.fill(c)
	}
	err = decode.Run(ctx, feed, fill, func() func(*chunk, *decode.Rows) error { return newDecoder(l).decode })
	if err != nil || feed.Stopped {
		return err
	}
	return l.checkRowCount(db, s.rows, feed)
}
