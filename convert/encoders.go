package convert

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/sort"
)

// groupEncoder turns the rows of one row group at a time into Parquet.
type groupEncoder struct {
	gatherer *shape.Gatherer
	encoder  *parquetio.Encoder
	pages    sort.Pages
	memory   int64 // the most that it has needed, and so holds
}

func newGroupEncoder(table outputTable) *groupEncoder {
	return &groupEncoder{
		gatherer: table.gathering.NewGatherer(),
		encoder:  parquetio.NewEncoder(table.Table),
		pages:    sort.Pages{MaxRows: table.pages.Rows, MaxBytes: table.pages.Bytes},
	}
}

func (e *groupEncoder) encode(rows []geo.Row, pageEnds []int) (*parquetio.RowGroup, error) {
	return e.encoder.Encode(len(rows), e.gatherer.Vectors(rows, pageEnds))
}

// encodingCost is about what a groupEncoder holds for a row group.
type encodingCost struct {
	fixed   int64   // the compressors' tables
	perByte float64 // of the rows: their columns, a page twice, and the result with its Bloom filters
	best    bool
}

func costOfEncoding(table outputTable, census *sort.Census) encodingCost {
	const compressors, perLeaf = 7 << 20, 200
	cost := encodingCost{
		fixed:   compressors + perLeaf*int64(table.Leaves()),
		perByte: 3.5,
		best:    table.Compression == "best",
	}
	if table.gathering.IsBanded() { // little but the result is held whole
		cost.perByte = 1.5
	} else if table.gathering.ListsMostCells(census.Bytes / max(census.Rows, 1)) {
		cost.perByte = 6.5
	}
	for _, leaf := range table.Filtered() {
		cost.perByte += table.FilterBytesPerValue(leaf) * float64(census.Rows) / float64(max(census.Bytes, 1))
	}
	return cost
}

func (c encodingCost) of(groupBytes int64) int64 {
	size := c.fixed + int64(c.perByte*float64(groupBytes))
	if c.best {
		size += 4<<20 + 9*min(groupBytes, parquetio.LargestThoroughPage)
	}
	return size
}

// largestGroup returns the size of the rows that can be encoded in so much memory.
func (c encodingCost) largestGroup(memory int64) int64 {
	return max(int64(float64(memory-c.fixed)/c.perByte), 1<<20)
}

// encoderPool lends out encoders, and lets only as many exist as fit. A huge row group gets the memory of all.
type encoderPool struct {
	table   outputTable
	cost    encodingCost
	limit   int64
	collect func() // may be nil

	held     int64              // by all that exist
	returned chan *groupEncoder // takes them back
}

// take waits until there is room for a group. Calls must not overlap.
func (p *encoderPool) take(ctx context.Context, groupBytes int64) (*groupEncoder, error) {
	need := p.cost.of(groupBytes)
	var chosen *groupEncoder
	if len(p.returned) > 0 {
		chosen = p.keepBetter(chosen, <-p.returned, need)
	}
	for !p.hasRoom(chosen, need) {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case other := <-p.returned:
			chosen = p.keepBetter(chosen, other, need)
		}
	}
	if need > p.limit && p.collect != nil && groupBytes > p.cost.largestGroup(p.limit) {
		// Even its own buffers would be too small, and so be held beside their successors.
		p.held, chosen = 0, nil
		p.collect()
	}
	if chosen == nil {
		chosen = newGroupEncoder(p.table)
	}
	p.held += max(need-chosen.memory, 0)
	chosen.memory = max(need, chosen.memory)
	return chosen, nil
}

// hasRoom reports whether an encoder, which is nil for a new one, may grow to a size. One that is alone always may.
func (p *encoderPool) hasRoom(e *groupEncoder, need int64) bool {
	others := p.held
	if e != nil {
		others, need = others-e.memory, max(need, e.memory)
	}
	return others == 0 || others+need <= p.limit
}

// keepBetter keeps the larger of two encoders, unless it is far larger than needed, and lets the other go.
func (p *encoderPool) keepBetter(chosen, other *groupEncoder, need int64) *groupEncoder {
	isBloated := other.memory > max(p.limit/2, 2*need)
	if isBloated || chosen != nil && chosen.memory >= other.memory {
		p.held -= other.memory
		return chosen
	}
	if chosen != nil {
		p.held -= chosen.memory
	}
	return other
}
