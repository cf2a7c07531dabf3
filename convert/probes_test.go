package convert_test

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"testing"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/convert"
)

// probe is a value of a Parquet type that some reader might not know.
type probe struct {
	name  string
	node  parquet.Node
	value parquet.Value
	// text is the value as the readers' scripts print it, and as portable output spells it if it becomes text.
	text string
}

// labelled is a physical type under annotations for which parquet-go has no node.
type labelled struct {
	parquet.Type
	logical   format.LogicalTypeValue
	converted *deprecated.ConvertedType
}

func (l labelled) LogicalType() *format.LogicalType {
	if l.logical == nil {
		return nil
	}
	return &format.LogicalType{Value: l.logical}
}

func (l labelled) ConvertedType() *deprecated.ConvertedType { return l.converted }

const (
	probeUUID = "0190e2b4-7c1d-7abc-8def-0123456789ab"
	// probeSeconds is 2024-01-31T12:34:56 since 1970, and probeClock its time of day.
	probeSeconds = 1706704496
	probeClock   = probeSeconds % 86400
)

func probes() []probe {
	fixed := parquet.FixedLenByteArrayType
	small, large, raw := parquet.Int32Value, parquet.Int64Value, parquet.FixedLenByteArrayValue
	text := func(s string) parquet.Value { return parquet.ByteArrayValue([]byte(s)) }
	clock := func(unit parquet.TimeUnit) parquet.Node { return parquet.TimeAdjusted(unit, false) }
	local := func(unit parquet.TimeUnit) parquet.Node { return parquet.TimestampAdjusted(unit, false) }
	id := uuid.MustParse(probeUUID)
	nanos := large(probeSeconds*1e9 + 123456789)
	const julianDay = 2440588 + probeSeconds/86400
	const ofDay uint64 = probeClock*1e9 + 123456000
	int96 := parquet.Int96Value(deprecated.Int96{uint32(ofDay % (1 << 32)), uint32(ofDay >> 32), julianDay})
	interval := must(binary.Append(nil, binary.LittleEndian, []uint32{14, 3, 4005}))
	const digits38 = "12345678901234567890123456789012345678"
	return []probe{
		{"uuid", parquet.UUID(), raw(id[:]), probeUUID},
		{"time_ms", clock(parquet.Millisecond), small(probeClock*1e3 + 123), "12:34:56.123"},
		{"time_us", clock(parquet.Microsecond), large(probeClock*1e6 + 123456), "12:34:56.123456"},
		{"time_ns", clock(parquet.Nanosecond), large(probeClock*1e9 + 123456789), "12:34:56.123456789"},
		{"time_utc", parquet.Time(parquet.Microsecond), large(probeClock * 1e6), "12:34:56Z"},
		{"date", parquet.Date(), small(probeSeconds / 86400), "2024-01-31"},
		{"local_ms", local(parquet.Millisecond), large(probeSeconds*1e3 + 123), "2024-01-31T12:34:56.123"},
		{"local_us", local(parquet.Microsecond), large(probeSeconds*1e6 + 123000), "2024-01-31T12:34:56.123"},
		{"local_ns", local(parquet.Nanosecond), nanos, "2024-01-31T12:34:56.123456789"},
		{"utc_ms", parquet.Timestamp(parquet.Millisecond), large(probeSeconds * 1e3), "2024-01-31T12:34:56Z"},
		{"utc_us", parquet.Timestamp(parquet.Microsecond), large(probeSeconds * 1e6), "2024-01-31T12:34:56Z"},
		{"utc_ns", parquet.Timestamp(parquet.Nanosecond), nanos, "2024-01-31T12:34:56.123456789Z"},
		{"int96", parquet.Leaf(parquet.Int96Type), int96, "2024-01-31T12:34:56.123456"},
		{"float16", parquet.Leaf(labelled{fixed(2), &format.Float16Type{}, nil}), raw([]byte{0, 0xbe}), "-1.5"},
		{"boolean", parquet.Leaf(parquet.BooleanType), parquet.BooleanValue(true), "true"},
		{"float", parquet.Leaf(parquet.FloatType), parquet.FloatValue(0.25), "0.25"},
		{"double", parquet.Leaf(parquet.DoubleType), parquet.DoubleValue(0.1), "0.1"},
		{"text", parquet.String(), text("東京"), "東京"},
		{"int64", parquet.Int(64), large(-1 << 63), "-9223372036854775808"},
		{"int8", parquet.Int(8), small(-128), "-128"},
		{"uint8", parquet.Uint(8), small(255), "255"},
		{"uint16", parquet.Uint(16), small(65535), "65535"},
		{"uint32", parquet.Uint(32), small(-1), "4294967295"},
		{"uint64", parquet.Uint(64), large(-1), "18446744073709551615"},
		{"interval", parquet.Leaf(labelled{fixed(12), nil, new(deprecated.Interval)}), raw(interval), "P14M3DT4.005S"},
		{"json", parquet.JSON(), text(`{"a":1}`), `{"a":1}`},
		{"bson", parquet.BSON(), text("\x05\x00\x00\x00\x00"), "0500000000"},
		{"enum", parquet.Enum(), text("red"), "red"},
		{"fixed", parquet.Leaf(fixed(3)), raw([]byte{0xff, 0, 1}), "ff0001"},
		{"decimal9", parquet.Decimal(2, 9, parquet.Int32Type), small(-1234), "-12.34"},
		{"decimal38", parquet.Decimal(0, 38, fixed(16)), raw(twosComplement(digits38, 16)), digits38},
		{"decimal38_in_32", parquet.Decimal(2, 38, fixed(32)), raw(twosComplement("-1234", 32)), "-12.34"},
		{"decimal_bytes", parquet.Decimal(2, 20, parquet.ByteArrayType), text("\xfb\x2e"), "-12.34"},
		{"decimal50", parquet.Decimal(3, 50, fixed(21)), raw(twosComplement("-"+digits38+"9012", 21)),
			"-" + digits38 + "9.012"},
		{"decimal50_bytes", parquet.Decimal(0, 50, parquet.ByteArrayType),
			text(string(twosComplement(digits38+"9012", 21))), digits38 + "9012"},
		{"decimal80", parquet.Decimal(3, 80, fixed(34)), raw(twosComplement("5", 34)), "0.005"},
		{"null", parquet.Leaf(labelled{parquet.Int32Type, &format.NullType{}, nil}), parquet.NullValue(), "null"},
	}
}

func twosComplement(digits string, size int) []byte {
	n, _ := new(big.Int).SetString(digits, 10)
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	return n.Mod(n, modulus).FillBytes(make([]byte, size))
}

// file returns a Parquet file of one point. Its column "flat" has the value, and "deep" has it
// as [{"n": 7, "v": value}, {"n": 8, "v": null}].
func (p probe) file(columns ...string) string {
	schema := parquet.Group{"geometry": parquet.Leaf(parquet.ByteArrayType)}
	var row parquet.Row
	defined := 1
	if p.value.IsNull() {
		defined = 0
	}
	leaf := 0
	for _, name := range columns { // in order of name, as parquet-go has them
		if name == "flat" {
			schema[name] = parquet.Optional(p.node)
			row = append(row, p.value.Level(0, defined, leaf))
			leaf++
			continue
		}
		schema[name] = parquet.List(parquet.Group{"n": parquet.Int(32), "v": parquet.Optional(p.node)})
		row = append(row, parquet.Int32Value(7).Level(0, 1, leaf), parquet.Int32Value(8).Level(1, 1, leaf))
		row = append(row, p.value.Level(0, 1+defined, leaf+1), parquet.NullValue().Level(1, 1, leaf+1))
		leaf += 2
	}
	row = append(row, parquet.ByteArrayValue(pointAt(1, 2)).Level(0, 0, leaf))
	return fileOfRow(schema, row)
}

func fileOfRow(schema parquet.Group, row parquet.Row) string {
	var b bytes.Buffer
	w := parquet.NewWriter(&b, parquet.NewSchema("probe", schema), geoKey(plainGeometry))
	must(w.WriteRows([]parquet.Row{row}))
	must(0, w.Close())
	return b.String()
}

func (p probe) source(t *testing.T, columns ...string) convert.Source {
	return fromParts(t, p.file(columns...))
}
