package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// withGeometry returns a schema of a geometry and then the columns.
func withGeometry(columns ...geo.Column) geo.Schema {
	geometry := geo.Column{Name: "geometry", Type: geo.WKB, Geometry: &geo.Geometry{Extent: geo.EmptyExtent()}}
	return geo.Schema{Columns: append([]geo.Column{geometry}, columns...)}
}

// rowAt returns a row of a point and then the values, of which nil is null.
func rowAt(x, y float64, values ...[]byte) geo.Row {
	point := geo.AppendHeader(nil, geo.TypePoint)
	point = append(point, plainDouble(x)...)
	point = append(point, plainDouble(y)...)
	return rowOf(geo.Box{XMin: x, YMin: y, XMax: x, YMax: y}, append([][]byte{point}, values...))
}

func rowOf(box geo.Box, values [][]byte) geo.Row {
	row := make(geo.Row, geo.RowHeaderSize)
	for _, value := range values {
		row = geo.AppendValue(row, value)
	}
	row.Seal(box, 0)
	return row
}

func plainDouble(v float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)) }

func plainFloat(v float64) []byte {
	return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v)))
}

// repeatGroup yields the same rows for each of so many groups.
func repeatGroup(groups int, rows ...geo.Row) iter.Seq[[]geo.Row] {
	return slices.Values(slices.Repeat([][]geo.Row{rows}, groups))
}

// writeGroups returns a file that has the same rows in each of its row groups, and its footer.
// Each row has a point, and then the given cells of the columns.
func writeGroups(groups int, columns []geo.Column, cells ...[][]byte) ([]byte, *format.FileMetaData) {
	var rows []geo.Row
	for _, values := range cells {
		rows = append(rows, rowAt(0, 0, values...))
	}
	var file bytes.Buffer
	options := fileOptions{compression: "none", pageRows: 1}
	must(0, encodeFile(&file, withGeometry(columns...), repeatGroup(groups, rows...), options))
	footer := decodeAt[format.FileMetaData](footerOf(file.Bytes()), 0)
	return file.Bytes(), &footer
}

// footerOf returns the encoded FileMetaData of a file.
func footerOf(file []byte) []byte {
	end := len(file) - 8
	return file[end-int(binary.LittleEndian.Uint32(file[end:])) : end]
}

func decodeAt[T any](file []byte, offset int64) (v T) {
	must(0, thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(file[offset:])).Decode(&v))
	return v
}

func TestNaNsAreCounted(t *testing.T) {
	double, single := plainDouble, plainFloat
	half := leafNode("", format.FixedLenByteArray, &format.Float16Type{})
	half.TypeLength.Set(2)
	columns := []geo.Column{
		{Name: "double", Type: geo.Float64},
		{Name: "single", Type: geo.Float32},
		{Name: "half", Type: geo.Other, Parquet: []Node{half}},
		{Name: "numbers", Type: geo.Float64},
		{Name: "integers", Type: geo.Int64},
	}
	nan, infinity := math.NaN(), math.Inf(1)
	rows := [][][]byte{
		{double(nan), single(1), {0x00, 0x7c}, double(infinity), double(nan)},
		{double(math.Copysign(nan, -1)), single(nan), {0x01, 0xfc}, double(1), nil},
		{double(2), nil, {0x00, 0x3c}, nil, nil},
	}
	for _, times := range []int{1, 100} { // without and with dictionaries
		file, footer := writeGroups(1, columns, slices.Repeat(rows, times)...)
		n := int64(times)
		for leaf, want := range map[int]thrift.Null[int64]{
			0: {}, 1: thrift.New(2 * n), 2: thrift.New(n), 3: thrift.New(n), 4: thrift.New[int64](0), 5: {},
			6: thrift.New[int64](0),
		} {
			if chunk := footer.RowGroups[0].Columns[leaf].MetaData; chunk.Statistics.NaNCount != want {
				t.Errorf("%v has %v, not %v", chunk.PathInSchema, chunk.Statistics.NaNCount, want)
			}
		}
		index := decodeAt[format.ColumnIndex](file, footer.RowGroups[0].Columns[6].ColumnIndexOffset)
		if !slices.Equal(index.NaNCounts, make([]int64, len(rows)*times)) {
			t.Errorf("the covering's pages have %v", index.NaNCounts)
		}
	}
}

func TestLocalTimesHaveConvertedTypes(t *testing.T) {
	millis := format.TimeUnit{Value: &format.MilliSeconds{}}
	nanos := format.TimeUnit{Value: &format.NanoSeconds{}}
	carried := func(name string, nodes ...Node) geo.Column {
		return geo.Column{Name: name, Type: geo.Other, Parquet: nodes}
	}
	_, footer := writeGroups(0, []geo.Column{
		{Name: "own", Type: geo.Time},
		carried("listed", ListNodes("", leafNode("", format.Int32, &format.TimeType{Unit: millis}))...),
		carried("stamp", leafNode("", format.Int64, &format.TimestampType{Unit: millis})),
		carried("nanos", leafNode("", format.Int64, &format.TimeType{Unit: nanos})),
	})
	for node, want := range map[int]thrift.Null[deprecated.ConvertedType]{
		2: thrift.New(deprecated.TimeMicros),
		5: thrift.New(deprecated.TimeMillis),
		6: thrift.New(deprecated.TimestampMillis),
		7: {},
	} {
		if leaf := footer.Schema[node]; leaf.ConvertedType != want {
			t.Errorf("%v has %v, not %v", leaf.Name, leaf.ConvertedType, want)
		}
	}
	if TypeOf(footer.Schema[2:3]) != geo.Time {
		t.Error("the time is no longer local")
	}
	if TypeOf([]Node{leafNode("", format.Int64, nil, deprecated.TimeMicros)}) == geo.Time {
		t.Error("a converted type alone means UTC")
	}
}

func TestOrdinalsAreTrueOrAbsent(t *testing.T) {
	type ordinals struct {
		RowGroups []struct {
			Ordinal thrift.Null[int16] `thrift:"7,optional"`
		} `thrift:"4,required"`
	}
	for groups, numbered := range map[int]bool{3: true, 32_769: false} {
		file, footer := writeGroups(groups, nil, nil)
		if len(footer.RowGroups) != groups || len(footer.KeyValueMetadata) != 1 || len(footer.ColumnOrders) != 5 {
			t.Fatalf("the footer of %d groups is not whole", groups)
		}
		for i, g := range decodeAt[ordinals](footerOf(file), 0).RowGroups {
			if ordinal, stated := g.Ordinal.Get(); stated != numbered || stated && int(ordinal) != i {
				t.Fatalf("group %d of %d has the ordinal %v", i, groups, g.Ordinal)
			}
		}
	}
}

// wideRow returns a schema of so many integer columns besides the geometry, and a row of it.
func wideRow(width int) (geo.Schema, geo.Row) {
	var columns []geo.Column
	var values [][]byte
	for i := range width {
		columns = append(columns, geo.Column{Name: fmt.Sprint("column", i), Type: geo.Int64})
		values = append(values, binary.LittleEndian.AppendUint64(nil, uint64(i)))
	}
	return withGeometry(columns...), rowAt(1, 2, values...)
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// heapWatcher is an output that notes the most memory in use whenever it has taken another 2 MiB.
type heapWatcher struct{ unwatched, peak int64 }

func (w *heapWatcher) Write(b []byte) (int, error) {
	if w.unwatched += int64(len(b)); w.unwatched > 2<<20 {
		w.unwatched, w.peak = 0, max(w.peak, liveHeap())
	}
	return len(b), nil
}

func TestMemoryDoesNotGrowWithTheFooter(t *testing.T) {
	schema, row := wideRow(200)
	options := fileOptions{compression: "none", pageRows: 1, tempDir: t.TempDir()}
	before := liveHeap()
	var out heapWatcher
	if err := encodeFile(&out, schema, repeatGroup(800, row), options); err != nil { // a footer of 12 MB
		t.Fatal(err)
	}
	if grown := out.peak - before; out.peak == 0 || grown > 5<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestSpooledMetadataIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var groups [][]geo.Row
	for range 200 {
		var rows []geo.Row
		for range 150 {
			rows = append(rows, rowAt(random.Float64(), random.Float64()))
		}
		groups = append(groups, rows)
	}
	for range 4000 {
		groups = append(groups, []geo.Row{rowAt(random.Float64(), random.Float64())})
	}
	var file bytes.Buffer
	options := fileOptions{compression: "none", pageRows: 1, tempDir: t.TempDir()}
	if err := encodeFile(&file, withGeometry(), slices.Values(groups), options); err != nil {
		t.Fatal(err)
	}
	first := decodeAt[format.FileMetaData](footerOf(file.Bytes()), 0).RowGroups[0].Columns
	footerSize := int64(len(footerOf(file.Bytes())))
	columnIndexes := first[0].OffsetIndexOffset - first[1].ColumnIndexOffset
	offsetIndexes := int64(file.Len()) - footerSize - first[0].OffsetIndexOffset
	if min(columnIndexes, offsetIndexes, footerSize*3/4) <= spoolMemory {
		t.Fatalf("parts of %d, %d and %d bytes are not all spooled", columnIndexes, offsetIndexes, footerSize)
	}
	var want []groupEntries
	for _, rows := range groups {
		entries := make(groupEntries, 1+geo.Corners)
		for _, row := range rows {
			entries.addGeometry(row)
		}
		want = append(want, entries)
	}
	checkFile(t, file.Bytes(), want, options.pageRows)
}

func TestOnlyALargeFooterNeedsTheTemporaryFolder(t *testing.T) {
	schema, row := wideRow(200)
	options := fileOptions{compression: "none", pageRows: 1, tempDir: filepath.Join(t.TempDir(), "missing")}
	if err := encodeFile(io.Discard, schema, repeatGroup(10, row), options); err != nil {
		t.Error(err)
	}
	err := encodeFile(io.Discard, schema, repeatGroup(200, row), options)
	if err == nil || !strings.Contains(err.Error(), options.tempDir) {
		t.Errorf("got %v, which does not name the folder", err)
	}
}

var errDiskFull = errors.New("the disk is full")

// smallDisk is an output with room for so many bytes.
type smallDisk struct{ room int }

func (d *smallDisk) Write(b []byte) (int, error) {
	if d.room -= len(b); d.room < 0 {
		return 0, errDiskFull
	}
	return len(b), nil
}

func TestAFailedWriteIsReportedAndLeavesNoFileOpen(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would close what was left open
	schema, row := wideRow(200)
	options := fileOptions{compression: "none", pageRows: 1, tempDir: t.TempDir()}
	var whole bytes.Buffer
	must(0, encodeFile(&whole, schema, repeatGroup(120, row), options))
	footerStart := whole.Len() - len(footerOf(whole.Bytes()))
	before, _ := os.ReadDir("/proc/self/fd") // where there is none, only the error is checked
	for place, room := range map[string]int{
		"the rows":      footerStart * 2 / 3,
		"the indexes":   footerStart - 100_000,
		"the footer":    footerStart + 500_000,
		"the last byte": whole.Len() - 1,
	} {
		if err := encodeFile(&smallDisk{room}, schema, repeatGroup(120, row), options); !errors.Is(err, errDiskFull) {
			t.Errorf("in %s: got %v", place, err)
		}
	}
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) {
		t.Errorf("%d files were left open", len(after)-len(before))
	}
}
