package flatgeobuf_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/format/flatgeobuf"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

// The members of GeometryType and ColumnType.
const (
	point, line, polygon, multiPoint, multiLine, multiPolygon, collection = 1, 2, 3, 4, 5, 6, 7
	circularString, surface, tin, triangle                                = 8, 15, 16, 17

	tByte, tUByte, tBool, tShort, tUShort, tInt, tUInt, tLong   = 0, 1, 2, 3, 4, 5, 6, 7
	tULong, tFloat, tDouble, tString, tJSON, tDateTime, tBinary = 8, 9, 10, 11, 12, 13, 14
)

type (
	offset  = flatbuffers.UOffsetT
	builder struct{ *flatbuffers.Builder }
	numbers = []float64
)

type column struct {
	name string
	kind byte
}

type shape struct {
	kind        byte
	ends        []uint32
	xy, z, m, t numbers
	parts       []*shape
}

type feature struct {
	shape      *shape
	properties []byte
	columns    []column
}

type file struct {
	kind            byte
	z, m, t, tm     bool
	columns         []column
	count           uint64
	nodeSize        uint16
	indexEntries    int
	org, wkt, named string
	code            int32
	features        []feature
}

// value returns one property. v is a string or a number of a fixed size.
func value[T any](column uint16, v T) []byte {
	data := binary.LittleEndian.AppendUint16(nil, column)
	if s, ok := any(v).(string); ok {
		return append(binary.LittleEndian.AppendUint32(data, uint32(len(s))), s...)
	}
	data, _ = binary.Append(data, binary.LittleEndian, v)
	return data
}

func vector[T any](b builder, values []T, size int, prepend func(T)) offset {
	if len(values) == 0 {
		return 0
	}
	b.StartVector(size, len(values), size)
	for i := range values {
		prepend(values[len(values)-1-i])
	}
	return b.EndVector(len(values))
}

// start begins a table, given what it points to by slot.
func (b builder) start(pointers []offset) {
	b.StartObject(14)
	for slot, to := range pointers {
		b.PrependUOffsetTSlot(slot, to, 0)
	}
}

func (b builder) text(s string) offset {
	if s == "" {
		return 0
	}
	return b.CreateString(s)
}

func (b builder) columns(columns []column) offset {
	var tables []offset
	for _, c := range columns {
		b.start([]offset{b.CreateString(c.name)})
		b.PrependByteSlot(1, c.kind, 0)
		tables = append(tables, b.EndObject())
	}
	return vector(b, tables, 4, b.PrependUOffsetT)
}

// shape writes a part that is given twice in a row only once.
func (b builder) shape(s *shape) offset {
	if s == nil {
		return 0
	}
	parts := make([]offset, len(s.parts))
	for i, p := range s.parts {
		if i > 0 && p == s.parts[i-1] {
			parts[i] = parts[i-1]
		} else {
			parts[i] = b.shape(p)
		}
	}
	doubles := func(v numbers) offset { return vector(b, v, 8, b.PrependFloat64) }
	b.start(
		[]offset{
			vector(b, s.ends, 4, b.PrependUint32),
			doubles(s.xy),
			doubles(s.z),
			doubles(s.m),
			doubles(s.t),
			7: vector(b, parts, 4, b.PrependUOffsetT),
		},
	)
	b.PrependByteSlot(6, s.kind, 0)
	return b.EndObject()
}

func (f file) bytes() []byte {
	b, data := builder{flatbuffers.NewBuilder(0)}, []byte("fgb\x03fgb\x01")
	finish := func() {
		b.FinishSizePrefixed(b.EndObject())
		data = append(data, b.FinishedBytes()...)
		b.Reset()
	}
	b.start([]offset{0: b.text(f.org), 4: b.text(f.wkt), 5: b.text(f.named)})
	b.PrependInt32Slot(1, f.code, 0)
	system := b.EndObject()
	b.start([]offset{7: b.columns(f.columns), 10: system})
	b.PrependByteSlot(2, f.kind, 0)
	for i, has := range []bool{f.z, f.m, f.t, f.tm} {
		b.PrependBoolSlot(3+i, has, false)
	}
	b.PrependUint64Slot(8, f.count, 0)
	b.PrependUint16Slot(9, f.nodeSize, 16)
	finish()
	data = append(data, make([]byte, 40*f.indexEntries)...)
	for _, one := range f.features {
		b.start([]offset{b.shape(one.shape), b.CreateByteVector(one.properties), b.columns(one.columns)})
		finish()
	}
	return data
}

func read(
	t *testing.T,
	name string,
	data []byte,
	options source.Options,
	collectRejects bool,
) (*formattest.Table, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return formattest.Read(t.Context(), flatgeobuf.Format(), path, options, collectRejects)
}

func (f file) read(t *testing.T, options source.Options) *formattest.Table {
	t.Helper()
	table, err := read(t, "layer.fgb", f.bytes(), options, false)
	if err != nil {
		t.Fatal(err)
	}
	return table
}
