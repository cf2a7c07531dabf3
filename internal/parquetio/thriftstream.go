package parquetio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// footerWindow is how much of a footer is in memory at once, unless a single value is larger.
const footerWindow = 4 << 20

// thriftStream decodes a footer value by value, through a window that only moves forward.
type thriftStream struct {
	file   io.ReaderAt
	end    int64 // of the footer in the file
	length int64

	window    []byte
	windowEnd int64  // in the file
	rest      []byte // the part of the window that is not yet decoded

	in      thrift.BytesReader
	decoder *thrift.Decoder
}

func newThriftStream(file io.ReaderAt, start, length int64) (*thriftStream, error) {
	s := &thriftStream{file: file, end: start + length, length: length, windowEnd: start}
	s.window = make([]byte, min(length, footerWindow))
	s.in = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
	s.decoder = thrift.NewDecoder(s.in)
	return s, s.slide()
}

// isWhole reports whether the window holds the whole footer.
func (s *thriftStream) isWhole() bool { return s.length <= footerWindow }

// offset returns the place of the next value in the file.
func (s *thriftStream) offset() int64 { return s.windowEnd - int64(len(s.rest)) }

// slide moves what is left to the front of the window, and fills it up.
func (s *thriftStream) slide() error {
	kept := copy(s.window, s.rest)
	added := int(min(int64(len(s.window)-kept), s.end-s.windowEnd))
	if err := readFull(s.file, s.window[kept:kept+added], s.windowEnd); err != nil {
		return err
	}
	s.rest = s.window[:kept+added]
	s.windowEnd += int64(added)
	return nil
}

// take lets read take one value from s.in, and returns that value's bytes. If the window ends first, it tries again.
func (s *thriftStream) take(read func() error) ([]byte, error) {
	for {
		s.in.ResetBytes(s.rest)
		err := read()
		if err == nil {
			value := s.rest[:s.in.BytesRead()]
			s.rest = s.rest[len(value):]
			return value, nil
		}
		full := len(s.rest) == len(s.window)
		cutShort := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
		if s.windowEnd == s.end || full && !cutShort {
			return nil, damagedFooter(err)
		}
		if full {
			s.window = make([]byte, min(2*int64(len(s.window)), s.end-s.offset()))
		}
		if err := s.slide(); err != nil {
			return nil, err
		}
	}
}

func damagedFooter(cause error) error {
	if errors.Is(cause, io.EOF) {
		cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("its footer is damaged: %w", cause)
}

// decode takes a value whose strings and bytes are valid only until the next one is taken.
func (s *thriftStream) decode(into any) error {
	_, err := s.take(func() error { return s.decoder.Decode(into) })
	return err
}

// decodeToKeep takes a value that stays valid.
func (s *thriftStream) decodeToKeep(into any) error {
	value, err := s.take(func() error { return s.decoder.Decode(into) })
	if err != nil || s.isWhole() {
		return err
	}
	return thrift.Unmarshal(s.in.Protocol(), value, into) // which decodes a copy
}

// eachField takes a struct. visit must take the value of each field. A required field must come exactly once.
func (s *thriftStream) eachField(required []thrift.Field, visit func(thrift.Field) error) error {
	var seen uint // a bit for each that is required
	var lastID int16
	for {
		var field thrift.Field
		_, err := s.take(func() (err error) {
			field, err = s.in.ReadField()
			return err
		})
		if err != nil {
			return err
		}
		if field.Type == thrift.STOP {
			break
		}
		if field.Delta {
			field = thrift.Field{ID: lastID + field.ID, Type: field.Type}
		}
		lastID = field.ID
		if i := slices.Index(required, field); i >= 0 {
			if seen&(1<<i) != 0 {
				return damagedFooter(fmt.Errorf("field %d comes twice", field.ID))
			}
			seen |= 1 << i
		}
		if err := visit(field); err != nil {
			return err
		}
	}
	for i, field := range required {
		if seen&(1<<i) == 0 {
			return damagedFooter(&thrift.MissingField{Field: field})
		}
	}
	return nil
}

// eachStruct takes a list of structs. visit must take one each time.
func (s *thriftStream) eachStruct(visit func() error) error {
	var list thrift.List
	_, err := s.take(func() (err error) {
		list, err = s.in.ReadList()
		return err
	})
	if err != nil {
		return err
	}
	if list.Size > 0 && list.Type != thrift.STRUCT {
		return damagedFooter(fmt.Errorf("a list holds %v in place of structs", list.Type))
	}
	for range list.Size {
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

// skip passes over the value of a field. The library skips whatever does not fit the type that it decodes into.
func (s *thriftStream) skip(t thrift.Type) error {
	switch t {
	case thrift.TRUE, thrift.FALSE: // the field's header holds the value
		return nil
	case thrift.I8:
		return s.decode(new(int8))
	case thrift.I16, thrift.I32, thrift.I64:
		return s.decode(new(int64))
	case thrift.DOUBLE:
		return s.decode(new(float64))
	case thrift.BINARY:
		return s.decode(new([]byte))
	case thrift.LIST, thrift.SET:
		return s.decode(new([]struct{}))
	case thrift.MAP:
		return s.decode(new(map[int8]int8))
	case thrift.STRUCT:
		return s.decode(new(struct{}))
	case thrift.UUID:
		return errors.Join(s.skip(thrift.DOUBLE), s.skip(thrift.DOUBLE))
	}
	return damagedFooter(fmt.Errorf("a field has the unknown type %d", t))
}
