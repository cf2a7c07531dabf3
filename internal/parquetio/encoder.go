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
	g := newRowGroup(len(rows), len(e.columns))
	for i := range e.columns {
		c := &e.columns[i]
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
		g.addChunk(&meta, &index)
	}
	g.finish(e.out)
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
