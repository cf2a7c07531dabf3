package parquetio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// madeFooter describes a file of doubles: a struct of the given corners, and then further columns.
// Every value in group g is from g to g+1. The first further column has native statistics in odd groups.
func madeFooter(groups, further int, corners ...string) *format.FileMetaData {
	m := &format.FileMetaData{Version: 1, CreatedBy: "a test", NumRows: int64(3 * groups)}
	m.Schema = []Node{groupNode("root", format.Required, 1+further), groupNode("box", format.Required, len(corners))}
	for _, name := range corners {
		m.Schema = append(m.Schema, NodeOf(name, geo.Float64))
	}
	for i := range further {
		m.Schema = append(m.Schema, NodeOf(fmt.Sprint("column", i), geo.Float64))
	}
	double := func(v int) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(v))) }
	offset := int64(4)
	for g := range groups {
		group := format.RowGroup{NumRows: 3, TotalByteSize: 1000, Ordinal: int16(g % 100)}
		for i, node := range m.Schema[2:] {
			chunk := format.ColumnMetaData{
				Type: format.Double, Encoding: []format.Encoding{format.Plain}, PathInSchema: []string{node.Name},
				Codec: format.CompressionCodec(i % 7), NumValues: 3, DataPageOffset: offset,
				TotalCompressedSize: int64(40 + i%90), TotalUncompressedSize: int64(60 + g%9),
				Statistics: format.Statistics{MinValue: double(g), MaxValue: double(g + 1)},
			}
			if i == len(corners) && g%2 == 1 {
				chunk.GeospatialStatistics.BBox.XMax = float64(g)
			}
			offset += chunk.TotalCompressedSize
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		}
		m.RowGroups = append(m.RowGroups, group)
	}
	return m
}

func encodeThrift(v any) []byte { return must(thrift.Marshal(new(thrift.CompactProtocol), v)) }

func fileWithFooter(footer []byte) []byte {
	file := append([]byte(magic), footer...)
	return append(binary.LittleEndian.AppendUint32(file, uint32(len(footer))), magic...)
}

func TestALargeFooterIsReadOnceAndNotHeld(t *testing.T) {
	for name, size := range map[string][2]int{"long": {10_000, 16}, "wide": {40, 5000}} {
		want := madeFooter(size[0], size[1], "xmin", "ymin", "xmax", "ymax")
		file := fileWithFooter(encodeThrift(want))
		watched := &watchedReads{ReaderAt: bytes.NewReader(file)}
		before := heapInUse()
		footer := must(ReadFooter(watched, int64(len(file))))
		held := heapInUse() - before
		boxes := footer.GroupBoxes("", geo.CoveringIn("box"))
		if held > footer.Size/2 || watched.bytes != int(footer.Size) || watched.largest > footerWindow {
			t.Errorf("%s: of %d bytes, %d are held, after reading %d, up to %d at once",
				name, footer.Size, held, watched.bytes, watched.largest)
		}
		if footer.Size < 2*footerWindow || footer.CreatedBy != want.CreatedBy || footer.Fields[2].Name != "column1" {
			t.Errorf("%s: %d bytes by %q have the column %q",
				name, footer.Size, footer.CreatedBy, footer.Fields[2].Name)
		}
		for g := range want.RowGroups {
			checkGroup(t, footer, g, &want.RowGroups[g])
			low, high := float64(g), float64(g+1)
			if boxes[g] != (geo.Box{XMin: low, YMin: low, XMax: high, YMax: high}) {
				t.Fatalf("%s: group %d has the box %v", name, g, boxes[g])
			}
		}
	}
}

func checkGroup(t *testing.T, footer *Footer, g int, want *format.RowGroup) {
	t.Helper()
	var size int64
	for leaf, chunk := range footer.Chunks(g) {
		m := &want.Columns[leaf].MetaData
		summary := Chunk{
			Offset: m.DataPageOffset, Bytes: m.TotalCompressedSize, UncompressedBytes: m.TotalUncompressedSize,
			Entries: 3, Codec: m.Codec, StatesNulls: true,
		}
		if chunk != summary || footer.NativeStatistics(g, leaf).BBox != m.GeospatialStatistics.BBox {
			t.Fatalf("leaf %d of group %d is %+v, not %+v", leaf, g, chunk, m)
		}
		size += chunk.Bytes
	}
	if got := footer.Groups[g]; got.First != int64(3*g) || got.Rows != 3 || got.Bytes != size {
		t.Fatalf("group %d is %+v", g, got)
	}
	if g%13 == 0 && !bytes.Equal(encodeThrift(must(footer.RowGroup(g))), encodeThrift(want)) {
		t.Fatalf("the entry of group %d is not what was written", g)
	}
}

func TestAKeyMayBeLargerThanTheWindow(t *testing.T) {
	want := madeFooter(2, 0, "x")
	want.KeyValueMetadata = []format.KeyValue{{Key: "long", Value: strings.Repeat("0123456789", footerWindow/4)}}
	_, footer := openBytes(fileWithFooter(encodeThrift(want)))
	if !reflect.DeepEqual(footer.KeyValueMetadata, []format.KeyValue(want.KeyValueMetadata)) {
		t.Error("the key has changed")
	}
	if footer.CreatedBy != want.CreatedBy || footer.Fields[0].Name != "box" {
		t.Errorf("around it are %q and %q", footer.Fields[0].Name, footer.CreatedBy)
	}
}

func TestACoveringMayHaveAnyNames(t *testing.T) {
	_, footer := openBytes(fileWithFooter(encodeThrift(madeFooter(3, 0, "w", "s", "e", "n"))))
	var c geo.Covering
	c.BBox.XMin, c.BBox.YMin = footer.Leaves[0].Path, footer.Leaves[1].Path
	c.BBox.XMax, c.BBox.YMax = footer.Leaves[2].Path, footer.Leaves[3].Path
	if got := footer.GroupBoxes("", &c)[2]; got != (geo.Box{XMin: 2, YMin: 2, XMax: 3, YMax: 3}) {
		t.Errorf("got %v", got)
	}
}

func TestUnknownFieldsOfAFooterAreSkipped(t *testing.T) {
	type future struct {
		format.FileMetaData
		Flag   bool              `thrift:"20,required"`
		Byte   int8              `thrift:"21,required"`
		Double float64           `thrift:"22,required"`
		Flags  []bool            `thrift:"23,required"`
		Map    map[string]string `thrift:"24,required"`
		Struct format.KeyValue   `thrift:"300,required"`
	}
	m := future{*madeFooter(2, 0, "x"), true, 1, 2, []bool{true, false}, map[string]string{"a": "b"}, format.KeyValue{}}
	encoded := encodeThrift(&m)
	if _, footer := openBytes(fileWithFooter(encoded)); len(footer.Groups) != 2 {
		t.Errorf("got %+v", footer)
	}
	for length := range encoded {
		file := fileWithFooter(encoded[:length])
		_, err := ReadFooter(bytes.NewReader(file), int64(len(file)))
		if err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Fatalf("its first %d bytes give %v", length, err)
		}
	}
}

func FuzzFooter(f *testing.F) {
	f.Add(encodeThrift(madeFooter(2, 1, "xmin", "y")))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		file := fileWithFooter(encoded)
		footer, err := ReadFooter(bytes.NewReader(file), int64(len(file)))
		var want format.FileMetaData
		if err != nil || thrift.Unmarshal(new(thrift.CompactProtocol), encoded, &want) != nil {
			return
		}
		if footer.NumRows != want.NumRows || len(footer.Groups) != len(want.RowGroups) {
			t.Fatalf("got %+v, not %+v", footer, want)
		}
		for g, group := range want.RowGroups {
			for leaf, chunk := range footer.Chunks(g) {
				m := &group.Columns[leaf].MetaData
				if chunk.Bytes != m.TotalCompressedSize || chunk.Entries != m.NumValues || chunk.Codec != m.Codec {
					t.Fatalf("got %+v, not %+v", chunk, m)
				}
			}
		}
	})
}
