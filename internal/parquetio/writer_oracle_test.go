package parquetio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// leafEntry is Parquet's two levels, and a value or nil.
type leafEntry struct {
	repetition, definition uint8
	value                  []byte
}

// groupEntries holds what each leaf of a row group must give. The first is the geometry, and the last the covering.
type groupEntries [][]leafEntry

// addGeometry adds the entries of a row's geometry and covering.
func (g groupEntries) addGeometry(row geo.Row) {
	geometry := leafEntry{value: row.Cells().At(0)}
	if geometry.value != nil {
		geometry.definition = 1
	}
	g[0] = append(g[0], geometry)
	covering := g[len(g)-geo.Corners:]
	for corner := range covering {
		entry := leafEntry{definition: geometry.definition}
		if !row.Box().IsEmpty() {
			entry = leafEntry{definition: 2, value: plainFloat(float64(row.Corner(corner)))}
		}
		covering[corner] = append(covering[corner], entry)
	}
}

// checkFile fails unless parquet-go's reader finds the entries in a file, and true statistics and indexes.
func checkFile(t *testing.T, data []byte, want []groupEntries, pageRows int) {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if len(file.RowGroups()) != len(want) {
		t.Fatalf("%d row groups, not %d", len(file.RowGroups()), len(want))
	}
	footer := decodeAt[format.FileMetaData](footerOf(data), 0)
	checkPlaces(t, data, &footer)
	rows := int64(0)
	for g, group := range file.RowGroups() {
		if group.NumRows() != int64(len(want[g][0])) || len(group.ColumnChunks()) != len(want[g]) {
			t.Fatalf("group %d has %d rows and %d leaves", g, group.NumRows(), len(group.ColumnChunks()))
		}
		rows += group.NumRows()
		for leaf, chunk := range group.ColumnChunks() {
			c := chunkCheck{T: t, chunk: chunk, meta: &footer.RowGroups[g].Columns[leaf].MetaData}
			pages := c.readPages()
			c.checkEntries(slices.Concat(pages...), want[g][leaf])
			c.checkOffsetIndex(data, pages, pageRows)
			c.checkStatistics(slices.Concat(pages...), leaf == 0)
			if leaf >= len(want[g])-geo.Corners {
				c.checkColumnIndex(pages, (int(group.NumRows())+pageRows-1)/pageRows)
			}
		}
	}
	if file.NumRows() != rows {
		t.Fatalf("the footer claims %d rows of %d", file.NumRows(), rows)
	}
}

// checkPlaces wants the chunks, the column indexes, the offset indexes and the footer to follow each other.
func checkPlaces(t *testing.T, data []byte, footer *format.FileMetaData) {
	encoded := footerOf(data)
	if !bytes.Equal(must(thrift.Marshal(new(thrift.CompactProtocol), footer)), encoded) {
		t.Fatal("the footer is not as parquet-go encodes it")
	}
	at := int64(len(magic))
	follows := func(what string, offset, size int64) {
		if offset != at {
			t.Fatalf("%s is at %d, not %d", what, offset, at)
		}
		at += size
	}
	var chunks []format.ColumnChunk
	for _, group := range footer.RowGroups {
		follows("a row group", group.FileOffset, 0)
		uncompressed := int64(0)
		for _, chunk := range group.Columns {
			meta := &chunk.MetaData
			follows("a chunk", cmp.Or(meta.DictionaryPageOffset, meta.DataPageOffset), meta.TotalCompressedSize)
			uncompressed += meta.TotalUncompressedSize
		}
		follows("the end of a row group", group.FileOffset+group.TotalCompressedSize, 0)
		if group.TotalByteSize != uncompressed {
			t.Fatalf("a row group claims %d bytes, and its chunks %d", group.TotalByteSize, uncompressed)
		}
		chunks = append(chunks, group.Columns...)
	}
	for _, chunk := range chunks {
		if chunk.ColumnIndexOffset != 0 {
			follows("a column index", chunk.ColumnIndexOffset, int64(chunk.ColumnIndexLength))
		}
	}
	for _, chunk := range chunks {
		follows("an offset index", chunk.OffsetIndexOffset, int64(chunk.OffsetIndexLength))
	}
	follows("the footer", int64(len(data)-8-len(encoded)), 0)
}

type chunkCheck struct {
	*testing.T
	chunk parquet.ColumnChunk
	meta  *format.ColumnMetaData
}

func (c chunkCheck) fail(text string, arguments ...any) {
	c.Helper()
	c.Fatalf("%v at %d: %s", c.meta.PathInSchema, c.meta.DataPageOffset, fmt.Sprintf(text, arguments...))
}

// readPages returns the values of each data page. The reader checks the checksums.
func (c chunkCheck) readPages() (pages [][]parquet.Value) {
	reader := c.chunk.Pages()
	defer reader.Close()
	for {
		page, err := reader.ReadPage()
		if errors.Is(err, io.EOF) {
			return pages
		}
		if err != nil {
			c.fail("%v", err)
		}
		values := make([]parquet.Value, page.NumValues())
		if n, err := page.Values().ReadValues(values); n != len(values) {
			c.fail("a page gave %d values of %d: %v", n, len(values), err)
		}
		for i := range values {
			values[i] = values[i].Clone()
		}
		pages = append(pages, values)
		parquet.Release(page)
	}
}

func (c chunkCheck) checkEntries(values []parquet.Value, want []leafEntry) {
	if len(values) != len(want) || c.meta.NumValues != int64(len(want)) {
		c.fail("%d entries, and a claim of %d, not %d", len(values), c.meta.NumValues, len(want))
	}
	for i, v := range values {
		w := want[i]
		sameLevels := v.RepetitionLevel() == int(w.repetition) && v.DefinitionLevel() == int(w.definition)
		if !sameLevels || v.IsNull() != (w.value == nil) || !bytes.Equal(v.Bytes(), w.value) {
			c.fail("entry %d is %+v, not %v", i, v, w)
		}
	}
}

func (c chunkCheck) checkOffsetIndex(data []byte, pages [][]parquet.Value, pageRows int) {
	index := must(c.chunk.OffsetIndex())
	if index.NumPages() != len(pages) {
		c.fail("the offset index has %d pages of %d", index.NumPages(), len(pages))
	}
	at, row := c.meta.DataPageOffset, int64(0)
	for p, values := range pages {
		if index.Offset(p) != at || index.FirstRowIndex(p) != row {
			c.fail("the offset index does not have page %d at byte %d and row %d", p, at, row)
		}
		if values[0].RepetitionLevel() != 0 || row%int64(pageRows) != 0 {
			c.fail("page %d starts within a row, or where no page may end", p)
		}
		if header := decodeAt[format.PageHeader](data, at); int(header.DataPageHeader.V.NumValues) != len(values) {
			c.fail("the offset index does not lead to page %d", p)
		}
		at += index.CompressedPageSize(p)
		for _, v := range values {
			if v.RepetitionLevel() == 0 {
				row++
			}
		}
	}
	if end := cmp.Or(c.meta.DictionaryPageOffset, c.meta.DataPageOffset) + c.meta.TotalCompressedSize; at != end {
		c.fail("the pages end at %d, and the chunk at %d", at, end)
	}
}

// valueSummary is what statistics should say. The bounds are null if there is no value to compare.
type valueSummary struct {
	low, high   parquet.Value
	nulls, nans int64
}

func (c chunkCheck) summarise(values []parquet.Value) (s valueSummary) {
	order := c.chunk.Type()
	for _, v := range values {
		switch {
		case v.IsNull():
			s.nulls++
		case v.Kind() == parquet.Float && math.IsNaN(float64(v.Float())):
			s.nans++
		case v.Kind() == parquet.Double && math.IsNaN(v.Double()):
			s.nans++
		case s.low.IsNull():
			s.low, s.high = v, v
		case order.Compare(v, s.low) < 0:
			s.low = v
		case order.Compare(v, s.high) > 0:
			s.high = v
		}
	}
	return s
}

func (c chunkCheck) checkStatistics(values []parquet.Value, isGeometry bool) {
	want, got := c.summarise(values), c.meta.Statistics
	if got.NullCount != want.nulls || got.NaNCount.V != want.nans {
		c.fail("it claims %d nulls and %d NaNs, not %d and %d", got.NullCount, got.NaNCount.V, want.nulls, want.nans)
	}
	hasBounds := got.MinValue != nil || got.MaxValue != nil
	if isGeometry || want.nans > 0 || want.low.IsNull() {
		if hasBounds {
			c.fail("it has bounds that cannot be true")
		}
		return
	}
	if !hasBounds {
		if max(len(want.low.Bytes()), len(want.high.Bytes())) <= maxBound { // some long ones cannot be cut
			c.fail("it has no bounds")
		}
		return
	}
	order := c.chunk.Type()
	checkBound := func(bound []byte, exact thrift.Null[bool], want parquet.Value, outward int) {
		if !exact.Valid || exact.V {
			outward = 0
		}
		if cmp.Compare(order.Compare(order.Kind().Value(bound), want), 0) != outward {
			c.fail("the bound %q, whose exactness is %v, does not fit %q", bound, exact, want.Bytes())
		}
	}
	checkBound(got.MinValue, got.IsMinValueExact, want.low, -1)
	checkBound(got.MaxValue, got.IsMaxValueExact, want.high, +1)
}

func (c chunkCheck) checkColumnIndex(pages [][]parquet.Value, wantPages int) {
	index := must(c.chunk.ColumnIndex())
	if index.NumPages() != wantPages || len(pages) != wantPages {
		c.fail("%d pages, and %d in the column index, not %d", len(pages), index.NumPages(), wantPages)
	}
	for p, values := range pages {
		want := c.summarise(values)
		if index.NullCount(p) != want.nulls || index.NullPage(p) != want.low.IsNull() {
			c.fail("page %d claims %d nulls, not %d", p, index.NullCount(p), want.nulls)
		}
		if want.low.IsNull() {
			continue
		}
		low, high := index.MinValue(p), index.MaxValue(p)
		if low.Float() != want.low.Float() || high.Float() != want.high.Float() {
			c.fail("page %d claims %v to %v, not %v to %v", p, low, high, want.low, want.high)
		}
	}
}
