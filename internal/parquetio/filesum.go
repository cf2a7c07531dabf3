package parquetio

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
)

// FileSum finds the [RowHasher.Sum] of a file that an Encoder wrote, from the spans of a pass over all its fields.
type FileSum struct {
	Seed maphash.Seed

	fields []Field
	hashes []ColumnHash
	sum    atomic.Uint64
}

// Begin comes before any span. The metadata is nil for a table without a geometry.
func (s *FileSum) Begin(footer *Footer, meta *geo.Metadata) {
	if s.fields = footer.Fields; meta != nil {
		s.fields = s.fields[:len(s.fields)-1] // the last is the covering
	}
	for _, field := range s.fields {
		isPrimary := meta != nil && field.Name == meta.PrimaryColumn
		s.hashes = append(s.hashes, NewColumnHash(s.Seed, field.Nodes, isPrimary))
	}
}

// Add takes in a span, and leaves its cursors where they were. Calls may overlap.
func (s *FileSum) Add(span *Span) {
	var hasher RowHasher
	var nested []byte
	unread := slices.Clone(span.Leaves)
	for range span.Rows {
		for i := range s.fields {
			if s.hashes[i].nested {
				nested = span.AppendNested(nested[:0], &s.fields[i])
				hasher.Add(&s.hashes[i], nested)
			} else {
				hasher.Add(&s.hashes[i], span.Leaves[s.fields[i].FirstLeaf].Next())
			}
		}
		hasher.EndRow(s.Seed)
	}
	copy(span.Leaves, unread)
	s.sum.Add(hasher.Sum)
}

// Sum is that of the spans so far.
func (s *FileSum) Sum() uint64 { return s.sum.Load() }
