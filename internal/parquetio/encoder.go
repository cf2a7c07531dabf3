package parquetio

import (
	"bytes"
	"hash/maphash"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// Encoder encodes whole row groups. Each worker has its own, and it reuses its memory.
type Encoder struct {
	gatherer
	compressor compressor
	trial      Trial
	dictionary dictionary
	out        []byte
	header     bytes.Buffer
	headers    *thrift.Encoder
	// A page before compression, and a part of it.
	page, part []byte
}

// RowGroup is an encoded row group, whose offsets count from its own start.
type RowGroup struct {
	// Data is valid until the Encoder is used again.
	Data []byte

	meta       format.RowGroup
	sizeInFile int64
	indexes    []pageIndex  // of each leaf
	extents    []geo.Extent // of each column that is a geometry
}

type pageIndex struct {
	offsets format.OffsetIndex
	bounds  *format.ColumnIndex
}

// NewEncoder returns an encoder for the table's row groups.
func NewEncoder(t *Table) *Encoder {
	e := &Encoder{gatherer: newGatherer(t), compressor: compressor{codec: t.codec, best: t.Compression == "best"}, dictionary: dictionary{seed: maphash.MakeSeed()}}
	e.headers = thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(&e.header))
	return e
}

// Encode encodes rows as one row group. pageEnds says where the covering's pages
// end; those of other columns end at some of the same rows.
func (e *Encoder) Encode(rows []geo.Row, pageEnds []int, trial Trial) (_ *RowGroup, err error) {
	e.trial = trial
	defer trial.end()
	if err := e.gather(rows, pageEnds); err != nil {
		return nil, err
	}
	e.out = e.out[:0]
	t := e.table
	g := &RowGroup{meta: format.RowGroup{NumRows: int64(len(rows))}, extents: make([]geo.Extent, len(t.Schema.Columns))}
	g.meta.Columns, g.indexes = make([]format.ColumnChunk, len(e.columns)), make([]pageIndex, len(e.columns))
	for i := range e.columns {
		c := &e.columns[i]
		var native format.GeospatialStatistics
		if c.role == roleGeometry {
			if g.extents[c.field], err = e.measure(c, t.Schema.Columns[c.field].Geometry, &native); err != nil {
				return nil, err
			}
		}
		meta, index, err := e.chunk(c)
		if err != nil {
			return nil, err
		}
		meta.GeospatialStatistics = native
		g.meta.Columns[i].MetaData, g.indexes[i] = meta, index
		g.meta.TotalByteSize += meta.TotalUncompressedSize
	}
	g.Data = e.out
	g.meta.TotalCompressedSize = int64(len(g.Data))
	return g, nil
}

// measure returns the extent of a geometry chunk, and fills in the statistics that GeoParquet 2 wants.
func (e *Encoder) measure(c *column, g *geo.Geometry, s *format.GeospatialStatistics) (geo.Extent, error) {
	if e.table.Version != geo.Version2 && !e.table.Partial {
		return g.Extent, nil // that of the whole table, which is all that the footer needs
	}
	extent, walker := geo.EmptyExtent(), g.Walker()
	for at := headroom; at < len(c.values); {
		var wkb []byte
		wkb, at = c.next(at)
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

// Rows returns the number of rows.
func (g *RowGroup) Rows() int64 { return g.meta.NumRows }

// SizeInFile returns at most how many bytes the group adds to a file.
func (g *RowGroup) SizeInFile() int64 {
	if g.sizeInFile == 0 {
		footer, index := g.Overhead()
		g.sizeInFile = int64(len(g.Data)) + footer + footer/4 + index
	}
	return g.sizeInFile
}

// Overhead returns about how many bytes the group adds to the footer, and at most how many to the page index.
func (g *RowGroup) Overhead() (footer, index int64) {
	// What is still to be filled in: two offsets in the file for a chunk, and the place of each of its indexes.
	const perChunk, perBounds, perPage, perPageBounds = 18, 10, 24, 16
	encoded, _ := thrift.Marshal(new(thrift.CompactProtocol), &g.meta)
	footer = int64(len(encoded))
	for _, i := range g.indexes {
		pages := int64(len(i.offsets.PageLocations))
		footer, index = footer+perChunk, index+4+pages*perPage
		if i.bounds != nil {
			footer, index = footer+perBounds, index+16+pages*perPageBounds
		}
	}
	return footer, index
}
