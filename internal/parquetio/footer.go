package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// Footer is the metadata of anyone's Parquet file, checked far enough that it can be indexed safely.
//
// Decoded, the entries of all column chunks can take more memory than a whole conversion. So a Footer keeps
// a few bytes for each, which [Footer.Chunks] gives, and [Footer.RowGroup] decodes the rest on demand.
type Footer struct {
	// FileSize is the size of the file, and Size that of the footer, with its length and magic number.
	FileSize, Size int64

	NumRows          int64
	CreatedBy        string
	KeyValueMetadata []format.KeyValue
	ColumnOrders     []format.ColumnOrder

	// Fields are the root columns, and Leaves the columns as Parquet stores them.
	Fields []Field
	Leaves []Leaf
	Groups []Group

	file    io.ReaderAt
	encoded []byte // the whole footer, if it is small
	// The statistics that tell where rows lie, by leaf and then by row group.
	corners map[int][]geo.Range
	natives map[int][]format.GeospatialStatistics

	geo func() (*geo.Metadata, error)
}

// Field is a root column.
type Field struct {
	Name  string
	Nodes []Node
	// Its leaves are Footer.Leaves[FirstLeaf:EndLeaf].
	FirstLeaf, EndLeaf int
}

// MaxFooterSize is the size of the largest footer that is read.
const MaxFooterSize = 1 << 30

// tailSize is that of the footer's length and the magic number, which end a file.
const tailSize = 8

// ReadFooter reads the footer of a file of the given size, once, and nothing else.
// The file must stay open for as long as the footer's row groups are looked into.
func ReadFooter(file io.ReaderAt, size int64) (*Footer, error) {
	length, err := readFooterLength(file, size)
	if err != nil {
		return nil, err
	}
	f := &Footer{
		FileSize: size,
		Size:     length + tailSize,
		file:     file,
		corners:  map[int][]geo.Range{},
		natives:  map[int][]format.GeospatialStatistics{},
	}
	f.geo = sync.OnceValues(f.parseGeo)
	stream, err := newThriftStream(file, size-f.Size, length)
	if err != nil {
		return nil, err
	}
	if stream.isWhole() {
		f.encoded = stream.window
	}
	if err := f.decode(stream); err != nil {
		return nil, err
	}
	return f, nil
}

func readFooterLength(file io.ReaderAt, size int64) (int64, error) {
	room := size - tailSize - int64(len(magic))
	if room < 0 {
		return 0, errors.New("it is too short to be a Parquet file")
	}
	var tail [tailSize]byte
	if err := readFull(file, tail[:], size-tailSize); err != nil {
		return 0, err
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return 0, errors.New("it is an encrypted Parquet file")
	case string(tail[4:]) != magic:
		return 0, errors.New("it is not a Parquet file, or it is cut short: it does not end in PAR1")
	case length > min(room, MaxFooterSize):
		return 0, fmt.Errorf("its footer claims %d bytes, which is more than the file has or than the limit of 1 GiB",
			length)
	}
	return length, nil
}

// readFull never returns io.EOF, which callers would take for the end of the rows.
func readFull(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// The fields of Parquet's FileMetaData.
var (
	versionField      = thrift.Field{ID: 1, Type: thrift.I32}
	schemaField       = thrift.Field{ID: 2, Type: thrift.LIST}
	fileRowsField     = thrift.Field{ID: 3, Type: thrift.I64}
	rowGroupsField    = thrift.Field{ID: 4, Type: thrift.LIST}
	keyValuesField    = thrift.Field{ID: 5, Type: thrift.LIST}
	createdByField    = thrift.Field{ID: 6, Type: thrift.BINARY}
	columnOrdersField = thrift.Field{ID: 7, Type: thrift.LIST}
)

func (f *Footer) decode(stream *thriftStream) error {
	groups := groupSummarizer{footer: f, stream: stream}
	required := []thrift.Field{versionField, schemaField, fileRowsField, rowGroupsField}
	err := stream.eachField(required, func(field thrift.Field) error {
		switch field {
		case schemaField:
			var schema thrift.Slice[Node]
			if err := stream.decodeToKeep(&schema); err != nil {
				return err
			}
			return f.indexSchema(schema)
		case fileRowsField:
			return stream.decode(&f.NumRows)
		case rowGroupsField:
			return stream.eachStruct(groups.readGroup)
		case keyValuesField:
			return stream.decodeToKeep(&f.KeyValueMetadata)
		case createdByField:
			return stream.decodeToKeep(&f.CreatedBy)
		case columnOrdersField:
			return stream.decodeToKeep(&f.ColumnOrders)
		}
		return stream.skip(field.Type)
	})
	if err != nil {
		return err
	}
	for i, g := range f.Groups {
		if g.columns != len(f.Leaves) || g.Rows < 0 {
			return fmt.Errorf("row group %d has %d columns and %d rows, and the schema has %d columns",
				i, g.columns, g.Rows, len(f.Leaves))
		}
	}
	return nil
}

func (f *Footer) indexSchema(schema []Node) error {
	if len(schema) == 0 {
		return errors.New("its schema is empty")
	}
	nodes := schema[1:]
	f.Fields = make([]Field, 0, len(nodes))
	f.Leaves = make([]Leaf, 0, len(nodes))
	for range schema[0].NumChildren.V {
		leaves, used, err := Leaves(nodes)
		if err != nil {
			return err
		}
		first := len(f.Leaves)
		f.Leaves = append(f.Leaves, leaves...)
		f.Fields = append(f.Fields, Field{nodes[0].Name, nodes[:used:used], first, len(f.Leaves)})
		nodes = nodes[used:]
	}
	return nil
}

// Key returns the value of a footer key.
func (f *Footer) Key(key string) (value string, ok bool) {
	for _, kv := range f.KeyValueMetadata {
		if kv.Key == key {
			return kv.Value, true
		}
	}
	return "", false
}

// Geo returns the file's GeoParquet metadata, or nil if it has none. All callers share it.
func (f *Footer) Geo() (*geo.Metadata, error) { return f.geo() }

func (f *Footer) parseGeo() (*geo.Metadata, error) {
	if text, ok := f.Key(geo.MetadataKey); ok {
		return geo.ParseMetadata(text)
	}
	return nil, nil
}

// Leaf returns the index of the leaf with the given path, or -1.
func (f *Footer) Leaf(path []string) int {
	return slices.IndexFunc(f.Leaves, func(l Leaf) bool { return slices.Equal(l.Path, path) })
}

// FieldOf returns the index of the field to which a leaf belongs.
func (f *Footer) FieldOf(leaf int) int {
	return slices.IndexFunc(f.Fields, func(field Field) bool { return leaf < field.EndLeaf })
}

// LeavesOf returns the leaves of a field.
func (f *Footer) LeavesOf(field *Field) []Leaf { return f.Leaves[field.FirstLeaf:field.EndLeaf] }

// HiveNull stands for null in the name of a partition's folder.
const HiveNull = "__HIVE_DEFAULT_PARTITION__"
