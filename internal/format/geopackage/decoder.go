package geopackage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/suggest"
)

// decoder turns chunks into rows, for one worker.
type decoder struct {
	*layer
	rowReader
	toUTF8  *encoding.Decoder
	scratch []byte
}

func newDecoder(l *layer) *decoder {
	d := &parallel.Private[decoder](1, 1)[0]
	*d = decoder{l, newRowReader(l), l.charset.NewDecoder(), decode.Scratch()}
	return d
}

func (d *decoder) decode(c *chunk, rows *decode.Rows) error {
	copied := c.Data
	for i := range c.rows {
		if len(c.records) == 0 {
			copied = d.takeCopied(copied)
		} else if err := d.takeStored(c.Data, c.records[i]); err != nil {
			return err
		}
		place := func() decode.Place { return decode.Place{Unit: "row", Position: c.first + int64(i)} }
		if err := rows.End(d.row(rows), place, d.describe); err != nil {
			return err
		}
	}
	return nil
}

// row adds the values at hand.
func (d *decoder) row(rows *decode.Rows) (fault error) {
	for cell, column := range d.columns {
		v := &d.values[cell]
		fits, err := d.add(rows, column.allowed, v.class, v.data)
		if err != nil {
			return decode.InColumn(column.name, err)
		}
		if v.class != classNull && column.widens() {
			rows.Narrow(cell, fits&column.allowed)
		}
	}
	return nil
}

// add adds the cell for a value, and returns the types that the value fits.
func (d *decoder) add(rows *decode.Rows, allowed geo.Types, class class, value []byte) (fits geo.Types, err error) {
	switch {
	case allowed == geometries:
		if class != classNull {
			if value, err = unwrapGeometry(value, d.srsID.Load()); err != nil {
				return 0, err
			}
		}
		return geometries, rows.Geometry(0, value)
	case class == classNull:
		rows.Null()
		return geo.AnyType, nil
	case class == classReal && allowed == doubles:
		rows.Bytes(value)
		return doubles, nil
	case class == classBlob && allowed.Has(geo.Binary):
		rows.Bytes(value)
		return blobs, nil
	}
	if value, fits, err = d.text(allowed, class, value); err != nil {
		return 0, err
	}
	if allowed != doubles {
		rows.Bytes(value)
		return fits, nil
	}
	if !fits.Has(geo.Float64) {
		return 0, fmt.Errorf("%s is not a double; keep the column as written with Options.Input.Types NAME=text",
			suggest.Quote(value))
	}
	v, _ := celltext.Float(value) // an integer, which a view can put in such a column
	rows.Float64(v)
	return doubles, nil
}

// text returns a value as text, which is how cells wait for their column's type to be known.
func (d *decoder) text(allowed geo.Types, class class, value []byte) (text []byte, fits geo.Types, err error) {
	switch {
	case class == classInteger:
		d.scratch = celltext.AppendText(d.scratch[:0], geo.Int64, value)
		return d.scratch, integerFits(int64(binary.LittleEndian.Uint64(value))), nil
	case class == classReal:
		d.scratch = celltext.AppendText(d.scratch[:0], geo.Float64, value)
		return d.scratch, realFits(math.Float64frombits(binary.LittleEndian.Uint64(value))), nil
	case allowed == blobs:
		return value, blobs, nil
	case !d.charset.IsUTF8():
		d.scratch, _, err = transform.Append(d.toUTF8, d.scratch[:0], value)
		value = d.scratch
	}
	if err == nil && d.charset.Valid(value) {
		return value, textFits(value, allowed), nil
	}
	if class == classBlob {
		return nil, 0, errors.New("binary data is in a column of another type; " +
			"leave the column out with Options.Input.Columns")
	}
	return nil, 0, d.charset.Invalid()
}

// describe shows a bad row with each value as it is stored.
func (d *decoder) describe() []byte {
	columns := make([]geo.Column, len(d.columns))
	var cells geo.Cells
	for i, c := range d.columns {
		class, value := d.values[i].class, d.values[i].data
		columns[i] = geo.Column{Name: c.name, Type: geo.Binary}
		switch {
		case class == classNull:
			value = nil
		case class == classInteger:
			columns[i].Type = geo.Int64
		case class == classReal:
			columns[i].Type = geo.Float64
		case class == classText && utf8.Valid(value):
			columns[i].Type = geo.Text
		}
		cells = geo.AppendValue(cells, value)
	}
	return celltext.Describe(columns, cells)
}

// unwrapGeometry returns the WKB after a GeoPackage geometry's header:
// "GP", a version, flags, an srs_id and an envelope.
// The envelope and the flag for an empty geometry only repeat what the WKB says.
func unwrapGeometry(blob []byte, srsID int64) ([]byte, error) {
	const extended = 1 << 5
	if len(blob) < fixedSize || string(blob[:3]) != "GP\x00" {
		return nil, errors.New("the value does not start as a GeoPackage geometry does")
	}
	flags, envelopeSizes := blob[3], [...]int{0, 32, 48, 48, 64}
	if flags&extended != 0 {
		return nil, errors.New("the geometry is of a vendor's own type, which is not WKB")
	}
	envelope := int(flags >> 1 & 7)
	if envelope >= len(envelopeSizes) || len(blob) <= fixedSize+envelopeSizes[envelope] {
		return nil, errors.New("the geometry's header is damaged, or nothing follows it")
	}
	if id := srsIDOf(blob); srsID != 0 && id != 0 && id != srsID {
		return nil, fmt.Errorf("the geometry has srs_id %d and its layer has %d; "+
			"if all its geometries are in one CRS, name that with Options.Input.CRS", id, srsID)
	}
	return blob[fixedSize+envelopeSizes[envelope]:], nil
}

// fixedSize is that of a geometry's header without its envelope.
const fixedSize = 8

// srsIDOf returns the srs_id in a geometry's header, or 0 if it names none.
func srsIDOf(blob []byte) int64 {
	const littleEndian = 1
	if len(blob) < fixedSize || string(blob[:3]) != "GP\x00" {
		return 0
	}
	id := binary.BigEndian.Uint32(blob[4:])
	if blob[3]&littleEndian != 0 {
		id = binary.LittleEndian.Uint32(blob[4:])
	}
	return max(int64(int32(id)), 0)
}
