package parquetio

import (
	"hash/maphash"
	"iter"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/vector"
)

// Encoder encodes whole row groups. Each worker has its own, and it reuses its memory.
type Encoder struct {
	table      *Table
	compressor compressor
	dictionary dictionary
	order      dictionaryOrder
	out        []byte
	header     *thriftBuffer
	// Where the pages of a chunk end.
	pageEnds []vector.Mark
	// A page before compression, and a part of it.
	page, part []byte
}

// NewEncoder returns an encoder for the table's row groups.
func NewEncoder(t *Table) *Encoder {
	return &Encoder{
		header:     newThriftBuffer(),
		table:      t,
		compressor: compressor{codec: t.codec, best: t.Compression == "best"},
		dictionary: dictionary{column: column{Vector: new(vector.Vector)}, seed: maphash.MakeSeed()},
	}
}

// Encode encodes one row group, from a vector for each leaf in turn. It may spoil the vectors.
// Pages end at marks: those of the covering at every one.
func (e *Encoder) Encode(rows int, vectors iter.Seq2[*vector.Vector, error]) (*RowGroup, error) {
	e.out = e.out[:0]
	t := e.table
	g := newRowGroup(rows, len(t.leaves))
	g.sorting = t.sorting
	c := &column{leaf: -1}
	for v, err := range vectors {
		if err != nil {
			return nil, err
		}
		t.advance(c, v)
		e.compressor.startChunk()
		var native format.GeospatialStatistics
		if c.role == roleGeometry {
			extent, err := e.measure(c, t.Schema.Columns[c.field].Geometry, &native)
			if err != nil {
				return nil, err
			}
			g.setExtent(c.field, extent)
		}
		meta, index, err := e.chunk(c)
		if err != nil {
			return nil, err
		}
		meta.GeospatialStatistics = native
		g.noteNaNs(c.leaf, &meta.Statistics)
		g.addChunk(&meta, &index)
		if t.watched[c.leaf] {
			bounds := &meta.Statistics
			g.setKeys(c.leaf, ChunkKeys{c.Count > 0, bounds.MinValue, bounds.MaxValue, c.filter})
		}
	}
	g.finish(e.out)
	return g, nil
}

// advance makes c the next leaf, with the given values.
func (t *Table) advance(c *column, values *vector.Vector) {
	c.leaf++
	c.Leaf, c.Vector = &t.leaves[c.leaf], values
	c.filter = nil
	if c.field < len(t.Schema.Columns) && c.leaf == t.firstLeaf[c.field+1] {
		c.field++
	}
	switch {
	case c.field == len(t.Schema.Columns):
		c.role = roleCovering
	case t.Schema.Columns[c.field].Geometry != nil:
		c.role = roleGeometry
	default:
		c.role = roleAttribute
	}
}

// measure returns the extent of a geometry chunk, and fills in the statistics that GeoParquet 2 wants.
func (e *Encoder) measure(c *column, g *geo.Geometry, s *format.GeospatialStatistics) (geo.Extent, error) {
	if e.table.Version != geo.Version2 && !e.table.Partial {
		return g.Extent, nil // that of the whole table, which is all that the footer needs
	}
	extent, walker := geo.EmptyExtent(), g.Walker()
	for wkb := range c.All() {
		if err := walker.Walk(wkb); err != nil {
			return extent, err
		}
		extent.Add(&walker.Extent)
	}
	if e.table.Version != geo.Version2 {
		return extent, nil
	}
	for t := range extent.Types.All() {
		s.GeoSpatialTypes = append(s.GeoSpatialTypes, int32(t))
	}
	if b := extent.Box; !b.IsEmpty() {
		s.BBox = format.BoundingBox{XMin: b.XMin, XMax: b.XMax, YMin: b.YMin, YMax: b.YMax}
		if !extent.Z.IsEmpty() {
			s.BBox.ZMin, s.BBox.ZMax = thrift.New(extent.Z.Min), thrift.New(extent.Z.Max)
		}
		if !extent.M.IsEmpty() {
			s.BBox.MMin, s.BBox.MMax = thrift.New(extent.M.Min), thrift.New(extent.M.Max)
		}
	}
	return extent, nil
}
