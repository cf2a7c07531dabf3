package shapefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

const (
	tableHeaderSize = 32
	descriptorSize  = 32
	endOfFields     = 0x0D
)

// dbfTable is a .dbf file.
type dbfTable struct {
	*part
	count      int64
	start      int64 // of the first record
	recordSize int
	charset    charset
	fields     []field // those that are kept
	nullFlags  []int   // the offsets of the bytes in which Visual FoxPro marks nulls
}

// fieldKind is a way to read a cell.
type fieldKind uint8

const (
	unreadable fieldKind = iota
	textField
	verbatimField // a number, date or logical that the user wants as text
	// The next three stay together, for the sake of the assembly.
	wholeField // declared without decimals, which binds nobody
	decimalField
	dateField
	logicalField
	memoField
	foxInteger
	foxDouble
	foxCurrency
	foxDateTime
)

var columnTypes = [...]geo.Type{
	textField:     geo.Text,
	verbatimField: geo.Text,
	decimalField:  geo.Float64,
	dateField:     geo.Date,
	logicalField:  geo.Bool,
	memoField:     geo.Text,
	foxInteger:    geo.Int32,
	foxDouble:     geo.Float64,
	foxCurrency:   geo.Float64,
	foxDateTime:   geo.Timestamp,
}

type field struct {
	name          string
	kind          fieldKind
	letter        byte // its type in the file
	offset, width int
	nullBit       int // in dbfTable.nullFlags, or none
}

func (t *dbfTable) offset(record int64) int64 { return t.start + record*int64(t.recordSize) }

func (t *dbfTable) readHeader(ctx context.Context, shp *locate.File, feed *decode.Feed) error {
	var header [tableHeaderSize]byte
	err := t.read(ctx, header[:], 0)
	if err != nil {
		return err
	}
	version, language := header[0], header[29]
	t.count = int64(le.Uint32(header[4:]))
	t.start = int64(le.Uint16(header[8:]))
	t.recordSize = int(le.Uint16(header[10:]))
	switch {
	case version == 0x04 || version == 0x8C:
		return errors.New("the .dbf is a dBASE 7 table, which cannot be read; save it as dBASE III or IV")
	case t.start < tableHeaderSize || t.recordSize == 0:
		return errors.New("the .dbf is not a dBASE table")
	case t.offset(t.count) > t.size:
		return fmt.Errorf("the .dbf is cut short: it holds %d of its %d records",
			max(0, t.size-t.start)/int64(t.recordSize), t.count)
	}
	descriptors := make([]byte, t.start-tableHeaderSize)
	if err := t.read(ctx, descriptors, tableHeaderSize); err != nil {
		return err
	}
	if t.charset, err = chooseCharset(ctx, shp, feed.Encoding, language); err != nil {
		return err
	}
	fields, err := t.layOut(descriptors, version >= 0x30 && version <= 0x32)
	if err != nil {
		return err
	}
	return t.keep(fields, feed)
}

// layOut returns the fields that the descriptors declare.
func (t *dbfTable) layOut(descriptors []byte, foxPro bool) ([]field, error) {
	var list [][]byte
	wideSize := 1
	for len(descriptors) >= descriptorSize && descriptors[0] != endOfFields {
		list = append(list, descriptors)
		wideSize += fieldWidth(descriptors, true)
		descriptors = descriptors[descriptorSize:]
	}
	var fields []field
	text, offset, flagBits := t.charset.newDecoder(), 1, 0
	for i, d := range list {
		f := field{letter: d[11], offset: offset, width: fieldWidth(d, wideSize == t.recordSize), nullBit: none}
		f.kind = kindOf(f.letter, f.width, d[17], foxPro)
		offset += f.width
		if foxPro && f.letter == '0' {
			for at := f.offset; at < offset; at++ {
				t.nullFlags = append(t.nullFlags, at)
			}
			continue
		}
		if foxPro && (f.letter == 'V' || f.letter == 'Q') { // these take a bit for their length
			flagBits++
		}
		if nullable := d[18]&2 != 0; foxPro && nullable {
			f.nullBit, flagBits = flagBits, flagBits+1
		}
		const nameSize = 10 // and a NUL, which some writers use for an eleventh letter
		rawName, _, _ := bytes.Cut(d[:nameSize+1], []byte{0})
		name, _, err := text.decode(trimRight(rawName), nameSize)
		if err != nil {
			return nil, fmt.Errorf("the name of field %d in the .dbf: %w", i+1, err)
		}
		f.name = string(name)
		fields = append(fields, f)
	}
	if offset > t.recordSize {
		return nil, fmt.Errorf("the fields of the .dbf take %d bytes and its records have %d", offset, t.recordSize)
	}
	return fields, nil
}

// fieldWidth reads a descriptor. Clipper widens text beyond 255 with the byte that counts decimals.
func fieldWidth(descriptor []byte, wide bool) int {
	if wide && descriptor[11] == 'C' {
		return int(le.Uint16(descriptor[16:]))
	}
	return int(descriptor[16])
}

func kindOf(letter byte, width int, decimals byte, foxPro bool) fieldKind {
	switch numeric := letter == 'N' || letter == 'F'; {
	case letter == 'C':
		return textField
	case numeric && decimals == 0:
		return wholeField
	case numeric:
		return decimalField
	case letter == 'D':
		return dateField
	case letter == 'L':
		return logicalField
	case letter == 'M':
		return memoField
	case !foxPro: // other dialects give these letters other meanings
	case letter == 'I' && width == 4:
		return foxInteger
	case letter == 'B' && width == 8:
		return foxDouble
	case letter == 'Y' && width == 8:
		return foxCurrency
	case letter == 'T' && width == 8:
		return foxDateTime
	}
	return unreadable
}

// keep names the fields, and declares those that are wanted.
func (t *dbfTable) keep(fields []field, feed *decode.Feed) error {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	names = feed.UniqueNames(names...)
	for i, f := range fields {
		f.name = names[i]
		if !feed.Wants(f.name) {
			continue
		}
		if f.kind == unreadable {
			return fmt.Errorf("column %q has the dBASE type %q, which cannot be read; "+
				"list the others with Options.Input.Columns", f.name, f.letter)
		}
		if f.nullBit/8 >= len(t.nullFlags) {
			f.nullBit = none
		}
		if feed.WantedType(f.name) == geo.Text && strings.IndexByte("NFDL", f.letter) >= 0 {
			f.kind = verbatimField
		}
		t.fields = append(t.fields, f)
		feed.AddColumn(f.column())
	}
	return nil
}

func (f field) column() geo.Column {
	if f.kind != wholeField {
		return geo.Column{Name: f.name, Type: columnTypes[f.kind]}
	}
	fits := geo.TypesOf(geo.Int64, geo.Float64, geo.Text)
	if f.width < 10 {
		fits |= geo.TypesOf(geo.Int32)
	}
	return geo.Column{Name: f.name, Type: fits.Narrowest(), Fits: fits}
}
