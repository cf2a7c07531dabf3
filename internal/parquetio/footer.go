package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// Footer is the metadata of anyone's Parquet file, checked far enough that it can be indexed safely.
type Footer struct {
	format.FileMetaData
	// FileSize is the size of the file, and Size that of the footer, with its length and magic number.
	FileSize, Size int64
	// Fields are the root columns, and Leaves the columns as Parquet stores them.
	Fields []Field
	Leaves []Leaf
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

// ReadFooter reads the footer of a file of the given size, and nothing else.
func ReadFooter(file io.ReaderAt, size int64) (*Footer, error) {
	var tail [8]byte
	if size < 12 {
		return nil, errors.New("it is too short to be a Parquet file")
	}
	if n, err := file.ReadAt(tail[:], size-8); n < len(tail) {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return nil, errors.New("it is an encrypted Parquet file")
	case string(tail[4:]) != magic:
		return nil, errors.New("it is not a Parquet file, or it is cut short: it does not end in PAR1")
	case length > min(size-12, MaxFooterSize):
		return nil, fmt.Errorf("its footer claims %d bytes, which is more than the file has or than the limit of 1 GiB", length)
	}
	data := make([]byte, length)
	if n, err := file.ReadAt(data, size-8-length); n < len(data) {
		return nil, err
	}
	f := &Footer{FileSize: size, Size: length + 8}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data)).Decode(&f.FileMetaData); err != nil {
		return nil, fmt.Errorf("its footer is damaged: %w", err)
	}
	return f, f.index()
}

func (f *Footer) index() error {
	if len(f.Schema) == 0 {
		return errors.New("its schema is empty")
	}
	nodes := f.Schema[1:]
	for range f.Schema[0].NumChildren.V {
		leaves, used, err := Leaves(nodes)
		if err != nil {
			return err
		}
		f.Fields = append(f.Fields, Field{nodes[0].Name, nodes[:used:used], len(f.Leaves), len(f.Leaves) + len(leaves)})
		f.Leaves, nodes = append(f.Leaves, leaves...), nodes[used:]
	}
	for i, g := range f.RowGroups {
		if len(g.Columns) != len(f.Leaves) || g.NumRows < 0 {
			return fmt.Errorf("row group %d has %d columns and %d rows, and the schema has %d columns", i, len(g.Columns), g.NumRows, len(f.Leaves))
		}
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

// Geo returns the file's GeoParquet metadata, or nil if it has none.
func (f *Footer) Geo() (*geo.Metadata, error) {
	if text, ok := f.Key(geo.MetadataKey); ok {
		return geo.ParseMetadata(text)
	}
	return nil, nil
}

// Leaf returns the index of the leaf with the given path, or -1.
func (f *Footer) Leaf(path []string) int {
	return slices.IndexFunc(f.Leaves, func(l Leaf) bool { return slices.Equal(l.Path, path) })
}

// GroupBytes returns the size of all columns of a row group.
func (f *Footer) GroupBytes(group int) (size int64) {
	for i := range f.RowGroups[group].Columns {
		size += f.RowGroups[group].Columns[i].MetaData.TotalCompressedSize
	}
	return size
}

// HiveNull stands for null in the name of a partition's folder.
const HiveNull = "__HIVE_DEFAULT_PARTITION__"
