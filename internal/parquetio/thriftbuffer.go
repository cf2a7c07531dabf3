package parquetio

import (
	"bytes"
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// thriftBuffer collects Thrift's compact encoding. It can write a struct field by field,
// for those that hold parts which are encoded already. Writing to memory cannot fail.
type thriftBuffer struct {
	bytes.Buffer
	protocol thrift.Writer
	encoder  *thrift.Encoder
}

func newThriftBuffer() *thriftBuffer {
	b := new(thriftBuffer)
	b.protocol = new(thrift.CompactProtocol).NewWriter(&b.Buffer)
	b.encoder = thrift.NewEncoder(b.protocol)
	return b
}

// encode writes a value of one of parquet-go's format types.
func (b *thriftBuffer) encode(value any) { _ = b.encoder.Encode(value) }

// thriftStruct is a struct that is being written. Its fields come in the order of their ids.
type thriftStruct struct {
	*thriftBuffer
	lastID int16
}

func (b *thriftBuffer) beginStruct() thriftStruct { return thriftStruct{thriftBuffer: b} }

// field starts a field, whose value must follow.
func (s *thriftStruct) field(id int16, t thrift.Type) {
	_ = s.protocol.WriteField(thrift.Field{ID: id - s.lastID, Type: t, Delta: true})
	s.lastID = id
}

// integer writes a field of type I16, I32 or I64, whose values are encoded alike.
func (s *thriftStruct) integer(id int16, t thrift.Type, value int64) {
	s.field(id, t)
	_ = s.protocol.WriteInt64(value)
}

// value writes a field that the library can encode.
func (s *thriftStruct) value(id int16, t thrift.Type, value any) {
	s.field(id, t)
	s.encode(value)
}

// structList starts a list, whose structs must follow.
func (s *thriftStruct) structList(id int16, length int) {
	s.field(id, thrift.LIST)
	_ = s.protocol.WriteList(thrift.List{Size: int32(length), Type: thrift.STRUCT})
}

func (s *thriftStruct) end() { _ = s.protocol.WriteField(thrift.Field{Type: thrift.STOP}) }

// integerSize returns how many bytes an integer field takes.
func integerSize(value int64) int64 {
	var room [binary.MaxVarintLen64]byte
	return 1 + int64(binary.PutVarint(room[:], value))
}
