package annotations

import (
	"bytes"
	"encoding/binary"
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/flatbuf"
)

// The slots of the tables in Arrow's Message.fbs and Schema.fbs.
const (
	messageVersion    = 0
	messageHeaderType = 1
	messageHeader     = 2

	schemaFields   = 1
	schemaMetadata = 2

	fieldName       = 0
	fieldNullable   = 1
	fieldKind       = 2
	fieldType       = 3
	fieldDictionary = 4
	fieldChildren   = 5
	fieldMetadata   = 6

	dictionaryID      = 0
	dictionaryIndex   = 1
	dictionaryOrdered = 2

	pairKey   = 0
	pairValue = 1

	timestampZone = 1

	mostSlots = 7
)

const (
	continuation   = "\xff\xff\xff\xff"
	version5       = 4
	headerIsSchema = 1
	maxDepth       = 128
)

// param is a number in a type's table: its size in bytes, and its value when it is left out.
type param struct {
	size     int
	fallback int32
}

func (k kind) params() []param {
	switch k {
	case kindInt: // bits, signed
		return []param{{4, 0}, {1, 0}}
	case kindFloat, kindTimestamp, kindInterval: // precision or unit
		return []param{{2, 0}}
	case kindDecimal: // precision, scale, bits
		return []param{{4, 0}, {4, 0}, {4, 128}}
	case kindDate, kindDuration:
		return []param{{2, milliseconds}}
	case kindTime: // unit, bits
		return []param{{2, milliseconds}, {4, 32}}
	case kindFixedBinary, kindFixedList: // length
		return []param{{4, 0}}
	case kindMap: // whether the keys are sorted
		return []param{{1, 0}}
	}
	return nil
}

// decoder reads a schema that cannot be trusted. arrow-go's reader believes its counts and follows
// shared tables without limit, so a kilobyte can make it run out of memory.
type decoder struct{ flatbuf.Reader }

var errNotASchema = errors.New("it is not an Arrow schema")

// decodeSchema reads an Arrow IPC message that holds a schema.
func decodeSchema(message []byte) ([]field, []format.KeyValue, error) {
	message = bytes.TrimPrefix(message, []byte(continuation)) // which old writers leave out
	var d decoder
	root := d.Open(message[min(4, len(message)):])
	schema := d.Table(root, messageHeader)
	if schema == 0 || d.scalar(root, messageHeaderType, param{size: 1}) != headerIsSchema {
		return nil, nil, errNotASchema
	}
	fields := d.fields(schema, schemaFields, 0)
	metadata := d.pairs(schema, schemaMetadata)
	if d.Failed {
		return nil, nil, errNotASchema
	}
	return fields, metadata, nil
}

func (d *decoder) scalar(table flatbuf.Table, slot int, p param) int32 {
	return int32(d.Uint(table, slot, p.size, uint64(p.fallback)))
}

func (d *decoder) pairs(table flatbuf.Table, slot int) (pairs []format.KeyValue) {
	list := d.Tables(table, slot)
	for i := 0; i < list.Len && !d.Failed; i++ {
		at := d.At(list, i)
		pairs = append(pairs, format.KeyValue{Key: d.Text(at, pairKey), Value: d.Text(at, pairValue)})
	}
	return pairs
}

func (d *decoder) arrowType(table flatbuf.Table, k kind) arrowType {
	if k < kindNull || k > kindLargeListView || k == kindUnion { // Parquet cannot store a union
		d.Failed = true
	}
	t := arrowType{kind: k}
	for i, p := range k.params() {
		t.params[i] = d.scalar(table, i, p)
	}
	if k == kindTimestamp {
		t.zone = d.Text(table, timestampZone)
	}
	return t
}

func (d *decoder) fields(table flatbuf.Table, slot, depth int) (fields []field) {
	list := d.Tables(table, slot)
	for i := 0; i < list.Len && !d.Failed; i++ {
		at := d.At(list, i)
		if d.Failed || depth == maxDepth {
			d.Failed = true
			return nil
		}
		f := field{
			arrowType: d.arrowType(d.Table(at, fieldType), kind(d.scalar(at, fieldKind, param{size: 1}))),
			name:      d.Text(at, fieldName),
			nullable:  d.Bool(at, fieldNullable),
			children:  d.fields(at, fieldChildren, depth+1),
			metadata:  d.pairs(at, fieldMetadata),
		}
		if dictionary := d.Table(at, fieldDictionary); dictionary != 0 {
			f.ordered = d.Bool(dictionary, dictionaryOrdered)
			f.index = typeOf(kindInt, 32, 1)
			if index := d.Table(dictionary, dictionaryIndex); index != 0 {
				f.index = d.arrowType(index, kindInt)
			}
		}
		fields = append(fields, f)
	}
	return fields
}

type (
	offset  = flatbuffers.UOffsetT
	encoder struct {
		*flatbuffers.Builder
		dictionaries int64
	}
)

// encodeSchema returns the Arrow IPC message that holds a schema.
func encodeSchema(fields []field, metadata []format.KeyValue) []byte {
	e := newEncoder()
	return e.message(e.fields(fields), e.pairs(metadata))
}

func newEncoder() *encoder { return &encoder{Builder: flatbuffers.NewBuilder(256)} }

func (e *encoder) message(fields, metadata offset) []byte {
	e.start(pointers{schemaFields: fields, schemaMetadata: metadata})
	schema := e.EndObject()
	e.start(pointers{messageHeader: schema})
	e.PrependInt16Slot(messageVersion, version5, 0)
	e.PrependByteSlot(messageHeaderType, headerIsSchema, 0)
	e.Finish(e.EndObject())
	body := e.FinishedBytes()
	padding := make([]byte, -len(body)&7)
	message := binary.LittleEndian.AppendUint32([]byte(continuation), uint32(len(body)+len(padding)))
	return append(append(message, body...), padding...)
}

// pointers holds, by slot, what a table points to.
type pointers [mostSlots]offset

func (e *encoder) start(p pointers) {
	e.StartObject(mostSlots)
	for slot, to := range p {
		e.PrependUOffsetTSlot(slot, to, 0)
	}
}

func (e *encoder) pairs(pairs []format.KeyValue) offset {
	if len(pairs) == 0 {
		return 0
	}
	tables := make([]offset, len(pairs))
	for i, kv := range pairs {
		e.start(pointers{pairKey: e.CreateString(kv.Key), pairValue: e.CreateString(kv.Value)})
		tables[i] = e.EndObject()
	}
	return e.CreateVectorOfTables(tables)
}

func (e *encoder) arrowType(t arrowType) offset {
	var p pointers
	if t.zone != "" {
		p[timestampZone] = e.CreateString(t.zone)
	}
	e.start(p)
	for i, p := range t.kind.params() {
		switch p.size {
		case 1:
			e.PrependByteSlot(i, byte(t.params[i]), byte(p.fallback))
		case 2:
			e.PrependInt16Slot(i, int16(t.params[i]), int16(p.fallback))
		default:
			e.PrependInt32Slot(i, t.params[i], p.fallback)
		}
	}
	return e.EndObject()
}

func (e *encoder) fields(fields []field) offset {
	tables := make([]offset, len(fields))
	for i, f := range fields {
		p := pointers{
			fieldName:     e.CreateString(f.name),
			fieldType:     e.arrowType(f.arrowType),
			fieldChildren: e.fields(f.children),
			fieldMetadata: e.pairs(f.metadata),
		}
		if f.index.kind != 0 {
			e.start(pointers{dictionaryIndex: e.arrowType(f.index)})
			e.PrependInt64Slot(dictionaryID, e.dictionaries, 0)
			e.PrependBoolSlot(dictionaryOrdered, f.ordered, false)
			p[fieldDictionary] = e.EndObject()
			e.dictionaries++
		}
		e.start(p)
		e.PrependBoolSlot(fieldNullable, f.nullable, false)
		e.PrependByteSlot(fieldKind, byte(f.kind), 0)
		tables[i] = e.EndObject()
	}
	return e.CreateVectorOfTables(tables)
}
