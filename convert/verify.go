package convert

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/validate"
)

// verifier follows the rows from the source to the file, by sums of their hashes, in which order plays no part.
// A row's bytes change once, when its types are settled, so there are two pairs of sums. A nil verifier does nothing.
//
// It takes the meaning of a row's cells from the input's own schema and never from the merge, whose work it checks.
type verifier struct {
	seed    maphash.Seed
	threads int
	plain   bool // the table has no geometry
	inputs  []*verifiedInput
	// sources holds each input's value in the column that names it, if that is in the files.
	sources    []string
	sourceHash parquetio.ColumnHash

	read, sorted      atomic.Uint64
	encoded, readBack atomic.Uint64
}

// verifiedInput is what an input says of its rows.
type verifiedInput struct {
	cells      []verifiedCell
	sparseFrom int
}

// verifiedCell is what an input says of one cell of its rows.
type verifiedCell struct {
	name    string // in lower case
	storage shape.Storage
	hash    parquetio.ColumnHash
	nested  []parquetio.Node // nil for a flat column
	primary bool
	spare   bool           // see annotations.IsSpareIndex
	ignored bool           // it is not to be in the files
	convert geo.Conversion // to the type that the output has under its name
}

// noteInput takes in the schema of the next input.
func (v *verifier) noteInput(schema geo.Schema) {
	if v == nil {
		return
	}
	cells := make([]verifiedCell, len(schema.Columns))
	for i, c := range schema.Columns {
		cells[i] = verifiedCell{
			name:    strings.ToLower(c.Name),
			storage: shape.StorageOf(c),
			hash:    parquetio.NewColumnHash(v.seed, parquetio.NodesOf(c), i == schema.Primary),
			primary: i == schema.Primary,
			spare:   annotations.IsSpareIndex(c),
			ignored: c.Dropped,
		}
		if c.Parquet != nil && parquetio.IsNested(c.Parquet) {
			cells[i].nested = c.Parquet
		}
	}
	input := &verifiedInput{cells, schema.SparseFrom}
	if n := len(v.inputs); n > 0 && reflect.DeepEqual(input, v.inputs[n-1]) {
		input = v.inputs[n-1] // so that a folder of like files costs no more memory than one
	}
	v.inputs = append(v.inputs, input)
}

// noteOutput takes in the schema of the files, and the columns that may be in the folders' names instead.
func (v *verifier) noteOutput(schema geo.Schema, partitionBy []string) {
	if v == nil {
		return
	}
	v.plain = schema.IsPlain()
	columns := make(map[string]geo.Column, len(schema.Columns))
	for _, c := range schema.Columns {
		columns[strings.ToLower(c.Name)] = c
	}
	for _, input := range slices.Compact(slices.Clone(v.inputs)) {
		for i := range input.cells {
			c := &input.cells[i]
			switch output, written := columns[c.name]; {
			case c.primary:
			case c.spare:
				c.ignored = !written || !annotations.TakesSpareIndex(output)
			case written:
				c.convert = shape.Cast{From: c.storage.In(output), To: output.Type}.Conversion()
			case slices.ContainsFunc(partitionBy, func(name string) bool { return strings.EqualFold(name, c.name) }):
				c.ignored = true
			}
		}
	}
}

// noteSources takes in the last column of the files, if it names each row's input.
func (v *verifier) noteSources(table *shape.Table) {
	if v != nil && table.Sources != nil {
		last := table.Schema.Columns[len(table.Schema.Columns)-1]
		v.sources, v.sourceHash = table.Sources, parquetio.NewColumnHash(v.seed, parquetio.NodesOf(last), false)
	}
}

func (v *verifier) hash(rows func(func(geo.Row) bool)) (sum uint64) {
	for row := range rows {
		sum += maphash.Bytes(v.seed, row)
	}
	return sum
}

func (v *verifier) noteRead(batch geo.Batch) {
	if v != nil {
		v.read.Add(v.hash(batch.All()))
	}
}

// noteWritten takes in rows that have been encoded, and works out what a reader should find of them.
func (v *verifier) noteWritten(rows []geo.Row) (err error) {
	if v == nil {
		return nil
	}
	v.sorted.Add(v.hash(slices.Values(rows)))
	var hasher parquetio.RowHasher
	converted := []byte{} // never nil, which is null
	for _, row := range rows {
		input := v.inputs[row.Input()]
		for cell, value := range row.Cells().Values(0, input.sparseFrom) {
			c := &input.cells[cell]
			if c.ignored {
				continue
			}
			if c.convert != nil {
				converted, err = c.convert(converted[:0], value)
				if errors.Is(err, geo.ErrNull) {
					continue
				}
				if err != nil {
					return fmt.Errorf("Options.Verify: column %q: %w", c.name, err)
				}
				value = converted
			}
			hasher.Add(&c.hash, value)
		}
		if v.sources != nil {
			hasher.Add(&v.sourceHash, append(converted[:0], v.sources[row.Input()]...))
		}
		hasher.EndRow(v.seed)
	}
	v.encoded.Add(hasher.Sum)
	return nil
}

// readFile checks a finished file against the rules of GeoParquet, and notes its rows.
func (v *verifier) readFile(ctx context.Context, file store.Object) error {
	if v == nil {
		return nil
	}
	rows := parquetio.FileSum{Seed: v.seed}
	report, err := validate.Written(ctx, file, validate.Options{Threads: v.threads, Plain: v.plain}, &rows)
	if err != nil {
		return fmt.Errorf("Options.Verify: %w", err)
	}
	if !report.Valid {
		return fmt.Errorf("Options.Verify: what was written is not valid\n%v", report)
	}
	v.readBack.Add(rows.Sum())
	return nil
}

func (v *verifier) compare() error {
	if v != nil && (v.read.Load() != v.sorted.Load() || v.encoded.Load() != v.readBack.Load()) {
		return errors.New("Options.Verify: the rows in the output differ from those that were read")
	}
	return nil
}
