// Package oracletest reads Parquet with parquet-go, for tests that hold geoparq's own reader against it.
package oracletest

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// MaxRows keeps a fuzzer from files whose few bytes stand for billions of rows.
const MaxRows = 1 << 17

// ErrTooLarge is returned for a file of more than [MaxRows].
var ErrTooLarge = errors.New("too many rows")

// Entry is a value or a null of a leaf, with its levels.
type Entry struct {
	Repetition, Definition uint8
	Null                   bool
	Value                  string // as PLAIN has it, without a length, and with a byte for a boolean
}

// Read returns the entries of each leaf of a file.
func Read(data []byte) (leaves [][]Entry, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("parquet-go panics: %v", r)
		}
	}()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	leaves = make([][]Entry, len(file.Schema().Columns()))
	for g, group := range file.RowGroups() {
		if group.NumRows() > MaxRows {
			return nil, ErrTooLarge
		}
		for i, chunk := range group.ColumnChunks() {
			before := len(leaves[i])
			if leaves[i], err = appendChunk(leaves[i], chunk); err != nil {
				return nil, err
			}
			// Where these disagree, readers differ in which they go by.
			stated := &file.Metadata().RowGroups[g].Columns[i].MetaData
			added := leaves[i][before:]
			if int64(len(added)) != stated.NumValues || countRows(added) != group.NumRows() {
				return nil, errors.New("the footer miscounts a chunk")
			}
			if int(stated.Type) != int(chunk.Type().Kind()) {
				return nil, errors.New("a chunk's type is not its column's")
			}
		}
	}
	return leaves, nil
}

func countRows(entries []Entry) (rows int64) {
	for _, e := range entries {
		if e.Repetition == 0 {
			rows++
		}
	}
	return rows
}

func appendChunk(entries []Entry, chunk parquet.ColumnChunk) ([]Entry, error) {
	reader := parquet.NewColumnChunkValueReader(chunk)
	defer reader.Close()
	values := make([]parquet.Value, 256)
	for {
		n, err := reader.ReadValues(values)
		for _, v := range values[:n] {
			repetition, definition := uint8(v.RepetitionLevel()), uint8(v.DefinitionLevel())
			entries = append(entries, Entry{repetition, definition, v.IsNull(), string(v.Bytes())})
		}
		if errors.Is(err, io.EOF) {
			return entries, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// Compare returns the first difference between two readings of a file, or nil.
func Compare(got, want [][]Entry) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d leaves, not %d", len(got), len(want))
	}
	for leaf := range got {
		if len(got[leaf]) != len(want[leaf]) {
			return fmt.Errorf("leaf %d has %d entries, not %d", leaf, len(got[leaf]), len(want[leaf]))
		}
		for i, entry := range got[leaf] {
			if entry != want[leaf][i] {
				return fmt.Errorf("entry %d of leaf %d is %#v, not %#v", i, leaf, entry, want[leaf][i])
			}
		}
	}
	return nil
}
