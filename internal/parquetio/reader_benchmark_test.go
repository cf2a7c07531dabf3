package parquetio

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

var benchmarkFile = flag.String("parquet", "", "a file for BenchmarkRead, in place of a generated one")

func parcelsToRead() []byte {
	if *benchmarkFile != "" {
		return must(os.ReadFile(*benchmarkFile))
	}
	type parcel struct {
		ID       int64   `parquet:"id,optional"`
		Address  string  `parquet:"address,optional,plain"`
		Use      string  `parquet:"use,optional,dict"`
		Area     float64 `parquet:"area,optional"`
		Geometry []byte  `parquet:"geometry,optional,plain"`
	}
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([]parcel, 200_000)
	for i := range rows {
		vertices := 4 + random.IntN(8)
		line := geo.AppendCount(geo.AppendHeader(nil, geo.TypeLineString), vertices)
		for range 2 * vertices {
			line = geo.AppendOrdinate(line, float64(i)+random.Float64())
		}
		rows[i] = parcel{int64(i), fmt.Sprint(i, " Main Street"), fmt.Sprint("use ", i%20), random.Float64(), line}
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1)))
	return file.Bytes()
}

// BenchmarkRead visits every value of a file. Run it with -cpu 1, since only our reader uses further cores.
func BenchmarkRead(b *testing.B) {
	file := parcelsToRead()
	want := countOurs(file)
	for _, reader := range []struct {
		name  string
		count func([]byte) int
	}{{"ours", countOurs}, {"parquet-go rows", countRows}, {"parquet-go columns", countColumns}} {
		b.Run(reader.name, func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				if got := reader.count(file); got != want {
					b.Fatalf("%d values, not %d", got, want)
				}
			}
		})
	}
}

func countOurs(file []byte) (values int) {
	data, footer := openBytes(file)
	for span, err := range Spans(data, footer, allFields(footer, Scan{})) {
		must(0, err)
		for range span.Rows {
			for leaf := range span.Leaves {
				cursor, repeats := &span.Leaves[leaf], footer.Leaves[leaf].MaxRepetition > 0
				for more := true; more; more = repeats && cursor.InRow() {
					if cursor.Next() != nil {
						values++
					}
				}
			}
		}
	}
	return values
}

func countNonNull(values []parquet.Value) (n int) {
	for i := range values {
		if !values[i].IsNull() {
			n++
		}
	}
	return n
}

// goesOn reports whether a reader has more to give.
func goesOn(err error) bool {
	if errors.Is(err, io.EOF) {
		return false
	}
	return must(true, err)
}

func countRows(file []byte) (values int) {
	rows := make([]parquet.Row, 256)
	for _, group := range must(parquet.OpenFile(bytes.NewReader(file), int64(len(file)))).RowGroups() {
		reader := group.Rows()
		for more := true; more; {
			n, err := reader.ReadRows(rows)
			for _, row := range rows[:n] {
				values += countNonNull(row)
			}
			more = goesOn(err)
		}
		must(0, reader.Close())
	}
	return values
}

// countColumns is the library at its fastest, which gives no rows.
func countColumns(file []byte) (values int) {
	batch := make([]parquet.Value, 1024)
	for _, group := range must(parquet.OpenFile(bytes.NewReader(file), int64(len(file)))).RowGroups() {
		for _, chunk := range group.ColumnChunks() {
			reader := parquet.NewColumnChunkValueReader(chunk)
			for more := true; more; {
				n, err := reader.ReadValues(batch)
				values += countNonNull(batch[:n])
				more = goesOn(err)
			}
			must(0, reader.Close())
		}
	}
	return values
}

// BenchmarkOpen reads a footer of ordinary size, and the whole of a file with one row.
func BenchmarkOpen(b *testing.B) {
	encoded := encodeThrift(madeFooter(200, 10, "xmin", "ymin", "xmax", "ymax"))
	file := fileWithFooter(encoded)
	b.Run("footer", func(b *testing.B) {
		for b.Loop() {
			openBytes(file)
		}
	})
	b.Run("footer by parquet-go", func(b *testing.B) {
		for b.Loop() {
			decodeAt[format.FileMetaData](encoded, 0)
		}
	})
	one := func(int) parquet.Value { return parquet.Int64Value(1) }
	small := uniformFile(parquet.Int(64), 6, 1, one, parquet.Compression(&parquet.Zstd))
	b.Run("one row", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			countOurs(small)
		}
	})
}
