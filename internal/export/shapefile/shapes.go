package shapefile

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/jonas-p/go-shp"

	"github.com/geoparq/geoparq/geo"
)

const (
	fileHeaderSize   = 100
	recordHeaderSize = 8
	indexEntrySize   = 8
	nullRecordSize   = recordHeaderSize + 4
)

// shapeType is what all the shapes of a file are, unless they are null.
type shapeType struct {
	flat shp.ShapeType
	z, m bool
}

func (t shapeType) code() shp.ShapeType {
	switch {
	case t.z: // which has an M too
		return t.flat + shp.POINTZ - shp.POINT
	case t.m:
		return t.flat + shp.POINTM - shp.POINT
	}
	return t.flat
}

// size returns the bytes of some records that are not null, with so many parts and vertices in all.
func (t shapeType) size(records, parts, vertices int64) int64 {
	var extra int64 // ordinates
	if t.z {
		extra = 2
	} else if t.m {
		extra = 1
	}
	size := records*nullRecordSize + vertices*8*(2+extra)
	if t.flat == shp.POINT {
		return size
	}
	size += records * (16*(2+extra) + 4) // the range of each ordinate, and the count of vertices
	if t.flat == shp.MULTIPOINT {
		return size
	}
	return size + 4*(records+parts)
}

// shapeCensus counts the geometries of some rows.
type shapeCensus struct {
	rows, shapes, parts, vertices int64
	extent                        geo.Extent
	types                         geo.GeometryTypes // of those that are not empty
	startsWithM                   bool
	// These count the geometries that will not be read back just as they are.
	empty, withEmptyMembers, multiOfOne int64
}

func newShapeCensus() shapeCensus { return shapeCensus{extent: geo.EmptyExtent()} }

func (c *shapeCensus) add(o *tally) {
	c.rows++
	if o.isNull() {
		if o.kind != 0 {
			c.empty++
		}
		return
	}
	if c.rows == 1 {
		c.startsWithM = !o.walker.Extent.M.IsEmpty()
	}
	c.shapes++
	c.parts += int64(o.parts)
	c.vertices += int64(o.vertices)
	c.extent.Add(&o.walker.Extent)
	c.types = c.types.With(o.kind)
	if o.kept < o.members {
		c.withEmptyMembers++
	}
	if o.kept == 1 && o.kind.Flat() > geo.TypeMultiPoint {
		c.multiOfOne++
	}
}

func (c *shapeCensus) merge(o *shapeCensus) {
	if c.rows == 0 {
		c.startsWithM = o.startsWithM
	}
	c.rows += o.rows
	c.shapes += o.shapes
	c.parts += o.parts
	c.vertices += o.vertices
	c.extent.Add(&o.extent)
	c.types |= o.types
	c.empty += o.empty
	c.withEmptyMembers += o.withEmptyMembers
	c.multiOfOne += o.multiOfOne
}

// shapeLayout is what the headers of the .shp and the .shx say.
type shapeLayout struct {
	shapeType
	extent              geo.Extent
	fileSize, indexSize int64
}

func (c *shapeCensus) layOut(note func(string, ...any)) (shapeLayout, error) {
	t, err := c.chooseType(note)
	count := func(geometries int64, format string) {
		if geometries > 0 {
			note(format, geometries)
		}
	}
	count(c.empty, "empty geometries that are null in the shapefile, which cannot tell the two apart: %d")
	count(c.withEmptyMembers, "geometries whose empty members a shapefile cannot hold, and which are without them: %d")
	count(c.multiOfOne, "multi-geometries of one member, which a shapefile holds as just that member: %d")
	return shapeLayout{
		shapeType: t,
		extent:    c.extent,
		fileSize:  fileHeaderSize + (c.rows-c.shapes)*nullRecordSize + t.size(c.shapes, c.parts, c.vertices),
		indexSize: fileHeaderSize + c.rows*indexEntrySize,
	}, err
}

func (c *shapeCensus) chooseType(note func(string, ...any)) (t shapeType, err error) {
	var lacksZ, lacksM bool
	flats := map[shp.ShapeType]bool{}
	for kind := range c.types.All() {
		t = shapeType{flat: flatTypeOf(kind), z: t.z || kind.HasZ(), m: t.m || kind.HasM()}
		flats[t.flat] = true
		lacksZ, lacksM = lacksZ || !kind.HasZ(), lacksM || !kind.HasM()
	}
	if flats[shp.POINT] && flats[shp.MULTIPOINT] {
		note("the points are multipoints of one member, since a shapefile cannot hold both kinds")
		t.flat = shp.MULTIPOINT
		delete(flats, shp.POINT)
	}
	if len(flats) > 1 || t.z && lacksZ {
		return t, fmt.Errorf("a shapefile holds only points, only lines or only polygons, all with Z or all without, "+
			"but the rows have %s; %s, or pick one kind with Options.Input.Where if a column tells them apart",
			strings.Join(c.types.Names(), ", "), otherFormat)
	}
	if t.m && lacksM {
		note(`the geometries without M have "no data" for it, since others have one`)
	}
	if !c.extent.M.IsEmpty() && !c.startsWithM {
		note("the first row has no M, so GDAL reads those of the others only with -oo ADJUST_GEOM_TYPE=ALL_SHAPES")
	}
	return t, nil
}

func flatTypeOf(kind geo.GeometryType) shp.ShapeType {
	switch kind.Flat() {
	case geo.TypePoint:
		return shp.POINT
	case geo.TypeMultiPoint:
		return shp.MULTIPOINT
	case geo.TypeLineString, geo.TypeMultiLineString:
		return shp.POLYLINE
	}
	return shp.POLYGON
}

// header is not left to go-shp, which puts a null shape's origin into the box and leaves out the ranges of Z and M.
func (l *shapeLayout) header(fileSize int64) []byte {
	const fileCode, unused, version = 9994, 20, 1000
	b := binary.BigEndian.AppendUint32(nil, fileCode)
	b = appendWords(append(b, make([]byte, unused)...), fileSize)
	b = binary.LittleEndian.AppendUint32(b, version)
	b = binary.LittleEndian.AppendUint32(b, uint32(l.code()))
	box, z, m := boxOf(l.extent.Box), ends(l.extent.Z, 0), ends(l.extent.M, 0)
	for _, v := range []float64{box.MinX, box.MinY, box.MaxX, box.MaxY, z[0], z[1], m[0], m[1]} {
		b = geo.AppendOrdinate(b, v)
	}
	return b
}

// appendWords appends a size or an offset, which the format counts in 16-bit words.
func appendWords(b []byte, size int64) []byte {
	return binary.BigEndian.AppendUint32(b, uint32(size/2))
}

func words(b []byte) int { return 2 * int(binary.BigEndian.Uint32(b)) }
