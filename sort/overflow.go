package sort

import "github.com/geoparq/geoparq/internal/parallel"

// Spill frees the memory that the rows take, and sends later ones straight to disk. It must not overlap with Add.
func (s *Sorter) Spill() error {
	if s.spilled == nil {
		return s.startSpilling(0)
	}
	annex := &s.spilled.disk.annex
	if annex.blocks == nil {
		return nil
	}
	s.unfinished.Wait()
	if err := annex.evict(s.options.TempDir); err != nil {
		return err
	}
	s.options.Collect()
	return nil
}

// startSpilling moves the rows to a disk, which keeps so much of their memory as its annex.
func (s *Sorter) startSpilling(annexSize int64) error {
	annex, keptSlabs := newAnnex(s.held.slabs, annexSize)
	d, err := newDisk(s.options.TempDir, s.options.Threads, annex)
	if err != nil {
		return err
	}
	s.unfinished.Wait()
	s.taker.restartWithEntries()
	s.spilled = &bucket{disk: d}
	left := s.held.batches
	for number, slab := range s.held.slabs[:keptSlabs] { // each takes rows of the next, once its own are out
		n := 0
		for n < len(left) && int(left[n].slab) == number {
			n++
		}
		if err := s.moveToDisk(left[:n]); err != nil {
			return err
		}
		left = left[n:]
		d.lend(blocksIn(slab))
	}
	if err := s.moveToDisk(left); err != nil {
		return err
	}
	s.held = arena{}
	s.options.Collect() // so that the next stage reuses this memory, and does not add to it
	return nil
}

func (s *Sorter) moveToDisk(batches []storedBatch) error {
	segments := make([]segment, len(batches))
	for i, b := range batches {
		segments[i] = s.spilled.reserve(b.size, b.rows)
	}
	return parallel.For(s.options.Threads, len(batches), func(i int) error {
		batch := s.held.batch(batches[i])
		s.taker.take(batch, int64(batches[i].firstRow))
		return s.spilled.disk.write(segments[i], batch)
	})
}
