package shapefile

import (
	"errors"
	"io"
	"reflect"
	"slices"

	"github.com/jonas-p/go-shp"
)

// shapeRecords has go-shp's writer encode shapes into memory.
type shapeRecords struct {
	writer        shp.Writer
	shapes, index memoryFile
}

var errOtherGoShp = errors.New("this program was built with a go-shp whose writer is not that of v0.1.1")

// newShapeRecords sets the writer's private files. It has no way to be given any but those that it opens by name,
// and to those it makes 15 system calls for each shape, and drops their errors.
func newShapeRecords() (*shapeRecords, error) {
	r := new(shapeRecords)
	for name, file := range map[string]*memoryFile{"shp": &r.shapes, "shx": &r.index} {
		field := reflect.ValueOf(&r.writer).Elem().FieldByName(name)
		if !field.IsValid() || !reflect.TypeOf(file).AssignableTo(field.Type()) {
			return nil, errOtherGoShp
		}
		reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(file))
	}
	return r, nil
}

func (r *shapeRecords) add(o *outline) {
	code, shape := shp.NULL, shp.Shape(&shp.Null{})
	if !o.isNull() {
		code, shape = o.code(), o.shape()
	}
	r.writer.GeometryType = code // which go-shp gives to any shape, even a null one
	r.writer.Write(shape)
}

// take returns the records since it was last called, which have yet to be numbered. They last until the next add.
func (r *shapeRecords) take() []byte {
	records := r.shapes.data
	r.shapes, r.index = memoryFile{data: records[:0]}, memoryFile{data: r.index.data[:0]}
	return records
}

// memoryFile is a file for a writer that fills every gap that it seeks over.
type memoryFile struct {
	data []byte
	at   int
}

func (f *memoryFile) Write(b []byte) (int, error) {
	end := f.at + len(b)
	if end > len(f.data) {
		f.data = slices.Grow(f.data, end-len(f.data))[:end]
	}
	f.at += copy(f.data[f.at:], b)
	return len(b), nil
}

func (f *memoryFile) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += int64(f.at)
	case io.SeekEnd:
		offset += int64(len(f.data))
	}
	f.at = int(offset)
	return offset, nil
}

func (*memoryFile) Close() error { return nil }
