package postgis

import (
	"encoding/binary"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parallel"
)

// decoder turns the chunks of one worker into rows.
type decoder struct {
	*export
	value []byte
}

func (e *export) newDecoder() func(*chunk, *decode.Rows) error {
	d := &parallel.Private[decoder](1, 1)[0]
	*d = decoder{export: e, value: decode.Scratch()}
	return d.decode
}

// nextField splits off a value that follows its 32-bit length. A null is nil.
func nextField(data []byte) (value, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	size := int(int32(binary.BigEndian.Uint32(data)))
	if size < 0 || size > len(data)-4 {
		return nil, data[4:], size == -1
	}
	return data[4 : 4+size], data[4+size:], true
}

func (d *decoder) decode(c *chunk, rows *decode.Rows) error {
	data := c.Data
	for position := c.first; len(data) > 0; position++ {
		if len(data) < 2 || int(binary.BigEndian.Uint16(data)) != len(d.columns) {
			return errProtocol
		}
		var firstFault error
		data = data[2:]
		fields := data
		for i := range d.columns {
			value, rest, ok := nextField(data)
			if !ok {
				return errProtocol
			}
			data = rest
			if addShort(&d.columns[i], value, rows) {
				continue
			}
			fault, err := d.add(&d.columns[i], value, rows)
			if err != nil {
				return err
			}
			if fault != nil && firstFault == nil {
				firstFault = decode.InColumn(d.feed.Schema.Columns[i].Name, fault)
			}
		}
		place := func() decode.Place { return decode.Place{Unit: "row", Position: position} }
		raw := func() []byte { return d.describe(fields) }
		if err := rows.End(firstFault, place, raw); err != nil {
			return err
		}
	}
	return nil
}

// describe shows the fields of a bad row as text.
func (d *decoder) describe(fields []byte) []byte {
	var (
		columns []geo.Column
		cells   geo.Cells
		value   []byte
	)
	for i, c := range d.columns {
		columns = append(columns, geo.Column{Name: d.feed.Schema.Columns[i].Name, Type: geo.Text})
		value, fields, _ = nextField(fields)
		if value == nil {
			cells = geo.AppendNull(cells)
		} else {
			cells = geo.AppendCell(cells, []byte(c.display(value)))
		}
	}
	return celltext.Describe(columns, cells)
}

// addShort adds a cell if its value needs no conversion and is short, or is a number. It reports whether it did.
// It writes a whole block, since the length cannot be predicted.
func addShort(c *column, value []byte, rows *decode.Rows) bool {
	if len(value) > geo.ShortCell || cap(value) < geo.ShortCell || c.geometry != nil {
		return false
	}
	from, cell := value[:geo.ShortCell], rows.Room(1 + geo.ShortCell)[:1+geo.ShortCell]
	switch {
	case c.convert == nil:
		*(*[16]byte)(cell[1:]), *(*[16]byte)(cell[17:]) = [16]byte(from), [16]byte(from[16:])
	case c.isNumber && (len(value) == 4 || len(value) == 8):
		le.PutUint64(cell[1:], be.Uint64(from)>>(64-8*len(value)))
	default:
		return false
	}
	cell[0] = byte(1 + len(value))
	rows.Wrote(1 + len(value))
	return true
}

// add adds a cell. A fault makes the row a bad one and adds nothing, and an error ends the export.
func (d *decoder) add(c *column, value []byte, rows *decode.Rows) (fault, err error) {
	switch g := c.geometry; {
	case g != nil:
		index := slices.Index(d.geometries, g)
		if fault := rows.Geometry(index, value); fault != nil || value == nil {
			return fault, nil
		}
		return nil, g.checkSRID(rows.SRID)
	case value == nil:
		rows.Null()
	case c.convert == nil:
		rows.Bytes(value)
	default:
		d.value, fault = c.convert(d.value[:0], value)
		if fault == nil {
			rows.Bytes(d.value)
		}
	}
	return fault, nil
}
