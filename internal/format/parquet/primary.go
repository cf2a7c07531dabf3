package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// primary is the geometry by which the rows are sorted.
type primary struct {
	geomcolumn.Geometry
	declared *parquetio.GeometryField // nil if it was found by its values or its name
	geometry *geo.Geometry
	// parsed says that its values are text, or WKB whose SRIDs count.
	parsed bool
}

// findPrimary takes what the user names, else what the file declares, else what CSV's rules find.
func (f *file) findPrimary(names []string, geometries []parquetio.GeometryField) (p primary, err error) {
	options := f.feed.Named
	if len(geometries) > 0 && options.Geometry == "" && options.X == "" {
		options.Geometry = names[geometries[0].Field]
	}
	var sampleErr error
	p.Geometry, err = geomcolumn.Find(names, func(field int) bool {
		_, holds, err := f.sample(field, 1)
		sampleErr = errors.Join(sampleErr, err)
		return holds
	}, options)
	if err = cmp.Or(sampleErr, err); err != nil {
		return p, err
	}
	own := func() (crs.CRS, error) { return crs.CRS{}, nil }
	p.geometry = &geo.Geometry{}
	if i := slices.IndexFunc(geometries, func(g parquetio.GeometryField) bool { return g.Field == p.Column }); i >= 0 {
		p.declared = &geometries[i]
		p.geometry, own = describe(p.declared), func() (crs.CRS, error) { return declaredCRS(p.declared) }
	}
	switch {
	case p.declared != nil && !leavesCRSToValues(p.declared):
		if p.parsed = p.declared.IsText(); p.parsed {
			if f.srid, _, err = f.sample(p.Column, math.MaxInt); err != nil {
				return p, err
			}
		}
	case p.Column != geomcolumn.None:
		if nodes := f.footer.Fields[p.Column].Nodes; !mayHoldGeometry(nodes) {
			return p, fmt.Errorf("column %q is %s, which cannot hold a geometry; name another with --geometry", names[p.Column], parquetio.TypeName(nodes))
		}
		p.parsed = true
		if f.srid, _, err = f.sample(p.Column, math.MaxInt); err != nil {
			return p, err
		} else if f.srid != 0 {
			own = func() (crs.CRS, error) { return crs.FromCode("EPSG", f.srid) }
		}
	case p.LonLat:
		own = func() (crs.CRS, error) { return crs.LonLat(), nil }
	}
	p.geometry.CRS, err = f.feed.ChooseCRS(own)
	return p, err
}

// leavesCRSToValues reports whether a column is GeoArrow's WKB or WKT without a CRS, which an SRID may then supply.
func leavesCRSToValues(g *parquetio.GeometryField) bool {
	isSerialized := g.IsText() || g.Metadata.Encoding == "wkb"
	return g.ByExtension && isSerialized && string(g.Metadata.CRS) == "null"
}

func mayHoldGeometry(nodes []parquetio.Node) bool {
	t := parquetio.TypeOf(nodes)
	return t == geo.Binary || t == geo.Text || t == geo.JSON
}

// sample judges a column by its first value, looked for in up to so many spans.
func (f *file) sample(field, spans int) (srid int, holdsGeometry bool, err error) {
	if !mayHoldGeometry(f.footer.Fields[field].Nodes) {
		return 0, false, nil
	}
	reader, err := parquetio.NewReader(f.data, f.footer, parquetio.Scan{Fields: []int{field}, Threads: 1, MaxPageSize: f.scan.MaxPageSize})
	if err != nil {
		return 0, false, err
	}
	defer reader.Close()
	for range spans {
		span, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, false, err
		}
		for range span.Rows {
			if value := span.Leaves[f.footer.Fields[field].FirstLeaf].Next(); len(value) > 0 {
				_, srid, err := appendFound(nil, value)
				return srid, err == nil || errors.Is(err, geo.ErrCurve), nil
			}
		}
		span.Release()
	}
	return 0, false, nil
}

// appendFound appends the WKB for a value of a column that is not declared: WKB, which starts with its byte order, or text.
func appendFound(dst, value []byte) (wkb []byte, srid int, err error) {
	if len(value) > 0 && value[0] <= 1 {
		wkb, quirks, err := geo.Canonical(dst, value, false)
		return wkb, quirks.SRID, err
	}
	return geotext.Append(dst, value)
}

// numberReader returns how to read a column's values as coordinates, or nil if they are no numbers.
func numberReader(nodes []parquetio.Node) func([]byte) (float64, bool) {
	leaf, scale := parquetio.Leaf{Node: nodes[0]}, nodes[0].Scale.V
	switch t := leaf.LogicalType.Value.(type) {
	case *format.DecimalType:
		scale = t.Scale
	case *format.DateType, *format.TimeType, *format.TimestampType:
		return nil
	}
	switch order := leaf.Order(); {
	case parquetio.IsNested(nodes):
		return nil
	case parquetio.TypeOf(nodes) == geo.Text:
		return func(value []byte) (float64, bool) { return celltext.Float(bytes.TrimSpace(value)) }
	case order == parquetio.Floating:
		return func(value []byte) (float64, bool) { return parquetio.Float(value), true }
	case order == parquetio.Signed || order == parquetio.Unsigned || order == parquetio.BigSigned:
		return func(value []byte) (float64, bool) {
			var room [64]byte
			return celltext.Float(strconv.AppendInt(append(appendInteger(room[:0], value, order), 'e'), -int64(scale), 10))
		}
	}
	return nil
}

func appendInteger(dst, value []byte, order parquetio.Order) []byte {
	if order == parquetio.BigSigned {
		n := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		return n.Append(dst, 10)
	}
	var padded [8]byte
	unused := 64 - 8*copy(padded[:], value)
	bits := binary.LittleEndian.Uint64(padded[:])
	if order == parquetio.Unsigned {
		return strconv.AppendUint(dst, bits, 10)
	}
	return strconv.AppendInt(dst, int64(bits<<unused)>>unused, 10)
}
