package flatgeobuf

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parallel"
)

var (
	errCutValue = errors.New("its value runs past the end of the feature's properties")
	errRepeated = errors.New("it has two values")
)

// propertyReader turns the properties of features into cells.
type propertyReader struct {
	*attributes
	values  [][]byte // of the feature in hand, for each field; nil for a null
	decoder *encoding.Decoder
	decoded []byte
}

func newPropertyReader(t *attributes) propertyReader {
	n := len(t.fields)
	return propertyReader{t, parallel.Private[[]byte](n, n), t.charset.NewDecoder(), decode.Scratch()}
}

// split finds each field's value. They come in any order, each after its column's number, and a null is left out.
func (p *propertyReader) split(data []byte) (column string, err error) {
	clear(p.values)
	p.decoded = p.decoded[:0]
	for len(data) >= 2 { // some writers leave a byte of padding
		i := int(binary.LittleEndian.Uint16(data))
		if i >= len(p.fields) {
			return "", fmt.Errorf("it has a value for column %d, and the header has %d columns", i+1, len(p.fields))
		}
		data = data[2:]
		size := int64(p.fields[i].size)
		if size == 0 {
			if len(data) < prefixSize {
				return p.names[i], errCutValue
			}
			size, data = int64(binary.LittleEndian.Uint32(data)), data[prefixSize:]
		}
		if size > int64(len(data)) {
			return p.names[i], errCutValue
		}
		if p.values[i] != nil {
			return p.names[i], errRepeated
		}
		p.values[i], data = data[:size], data[size:]
	}
	return "", nil
}

// add adds a cell for each kept field. With an error it names any column at fault.
func (p *propertyReader) add(data []byte, rows *decode.Rows) (column string, err error) {
	if column, err := p.split(data); err != nil {
		return column, err
	}
	le := binary.LittleEndian
	for i, f := range p.fields {
		if !f.kept {
			continue
		}
		value := p.values[i]
		if value == nil {
			rows.Null()
			continue
		}
		switch f.kind {
		case kindBool:
			rows.Bool(value[0] != 0)
		case kindByte:
			rows.Int32(int32(int8(value[0])))
		case kindUByte:
			rows.Int32(int32(value[0]))
		case kindShort:
			rows.Int32(int32(int16(le.Uint16(value))))
		case kindUShort:
			rows.Int32(int32(le.Uint16(value)))
		case kindUInt:
			rows.Int64(int64(le.Uint32(value)))
		case kindString, kindJSON, kindDateTime:
			if p.values[i], err = p.text(value); err != nil {
				return p.names[i], err
			}
			rows.Bytes(p.values[i])
			if f.kind == kindJSON {
				rows.Narrow(f.cell, typesFitting(p.values[i]))
			}
		default: // already in a cell's form
			rows.Bytes(value)
		}
	}
	return "", nil
}

// text returns a value as UTF-8, which lasts until the next feature.
func (p *propertyReader) text(value []byte) (_ []byte, err error) {
	if !p.charset.IsUTF8() {
		start := len(p.decoded)
		p.decoded, _, err = transform.Append(p.decoder, p.decoded, value)
		value = p.decoded[start:]
	}
	if err != nil || !p.charset.Valid(value) {
		return nil, p.charset.Invalid()
	}
	return value, nil
}

// typesFitting returns the types that hold a value that claims to be JSON.
func typesFitting(text []byte) geo.Types {
	if json.Valid(text) {
		return geo.TypesOf(geo.JSON, geo.Text)
	}
	return geo.TypesOf(geo.Text)
}
