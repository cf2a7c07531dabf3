package sort

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// keySample is an [entrySample] that has the rows' keys too.
type keySample struct{ sample[keyedEntry] }

type keyedEntry struct {
	positioned
	key []byte
}

const (
	keySampleBytes = 64 * MaxKeySize
	// keyedEntryBytes is what an item of the sample takes beside its key.
	keyedEntryBytes = 64
)

// keySampleOf reads a bucket to take a sample of it. None is kept as rows are added, when keys are not yet known.
func (o *orderer) keySampleOf(b *bucket) (s keySample, err error) {
	var key []byte
	err = o.scanInOrder(b, func(batch geo.Batch, position int64) (err error) {
		for row := range batch.All() {
			if priority := priorityOf(position) + priorityOfSize(len(row)); priority >= s.threshold {
				if key, err = o.plan.keyOf(key, row); err != nil {
					return err
				}
				item := keyedEntry{positioned{newEntry(row, 0, o.KeepOrder), position}, bytes.Clone(key)}
				s.add(item, priority, keyedEntryBytes+len(key), keySampleBytes)
			}
			position++
		}
		return nil
	})
	return s, err
}

// cell returns the sample of so many rows in the order of their keys, and the key of each entry by its position.
func (s *keySample) cell(rows int64, facing orientation) (cell, sampleKeys) {
	slices.SortFunc(s.items, func(a, b sampled[keyedEntry]) int {
		return cmp.Or(bytes.Compare(a.value.key, b.value.key), cmp.Compare(a.value.position, b.value.position))
	})
	entries := make([]entry, len(s.items))
	keys := make([][]byte, len(s.items))
	for i, item := range s.items {
		entries[i], keys[i] = item.value.weighted(s.threshold, rows), item.value.key
	}
	return sampleCell(entries, keys, facing)
}

// sampleCell returns the cell of entries that are in the order of their keys.
func sampleCell(entries []entry, keys [][]byte, facing orientation) (cell, sampleKeys) {
	starts := make([]bool, len(entries))
	byPosition := sampleKeys{}
	for i, key := range keys {
		starts[i] = i > 0 && !bytes.Equal(key, keys[i-1])
		if len(key) > 0 {
			byPosition[entries[i].row] = key
		}
	}
	c := keyedCell(entries, starts, facing, orientation{})
	for _, run := range c.allRuns() {
		moveNowhereLast(run.entries)
	}
	return c, byPosition
}

// routeByKeyAndPlace takes the top splits from a sample: between keys, and by place within a key that has many rows.
func (o *orderer) routeByKeyAndPlace(b *bucket, sec section, _ []entry) (func() router, []section, error) {
	sample, err := o.keySampleOf(b)
	if err != nil {
		return nil, nil, err
	}
	whole, keys := sample.cell(b.rows, sec.orientation)
	var t tree
	t.grow(whole, keys, sec, o.bucketsFor(b))
	newRouter := func() router {
		key := parallel.Private[byte](0, 256)
		return func(row geo.Row, position int64) (_ int, err error) {
			key, err = o.plan.keyOf(key, row)
			var e entry
			e.set(row, coarsePosition(position, b.rows), o.KeepOrder)
			return t.leafOf(key, &e), err
		}
	}
	return newRouter, t.leaves, nil
}
