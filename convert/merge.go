package convert

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/parquetio/annotations"
)

// merger makes one schema of those of the inputs. A single input is the case with nothing to match.
type merger struct {
	columns  []mergedColumn
	byName   map[string]int
	primary  int
	inputs   int
	metadata []format.KeyValue
	// spares holds, by name, the default pandas indexes, which are written only to complete a column of that name.
	spares map[string][]member
}

type mergedColumn struct {
	geo.Column           // as the first input with values in it has it
	origin     string    // that input
	fits       geo.Types // what the values of every input fit
	differs    bool      // whether another input has it too, perhaps stored in another way
	members    []member
}

// member is one input's share of a column.
type member struct {
	input, cell int
	storage
	nodes []parquetio.Node // if it is nested
}

// storage is how an input's cells hold the values of a column.
type storage struct {
	typ      geo.Type
	isText   bool
	isTagged bool
}

func storageOf(c geo.Column) storage {
	return storage{typ: c.Type, isText: c.Fits != 0 || c.Type == geo.Text, isTagged: c.Tagged}
}

func (m *merger) add(name string, schema geo.Schema) error {
	if m.inputs == 0 {
		m.byName, m.spares, m.metadata = map[string]int{}, map[string][]member{}, schema.Metadata
	} else {
		m.metadata = annotations.Merge(m.metadata, schema.Metadata)
	}
	for _, cell := range outputOrder(schema) {
		c := schema.Columns[cell]
		if annotations.IsSpareIndex(c) {
			m.spares[c.Name] = append(m.spares[c.Name], member{input: m.inputs, cell: cell, storage: storageOf(c)})
		}
		if c.Dropped {
			continue
		}
		if cell == schema.Primary && m.inputs == 0 {
			m.primary = len(m.columns)
		}
		i, known := m.byName[strings.ToLower(c.Name)]
		if cell == schema.Primary && m.inputs > 0 {
			i, known = m.primary, true
		} else if known && i == m.primary {
			return fmt.Errorf("its column %q has the name of the geometry in %s", c.Name, m.columns[i].origin)
		}
		if !known {
			i, m.byName[strings.ToLower(c.Name)] = len(m.columns), len(m.columns)
			m.columns = append(m.columns, mergedColumn{Column: c, origin: name, fits: widenings(c)})
		} else if err := m.columns[i].join(c, name); err != nil {
			return fmt.Errorf("column %q %w", c.Name, err)
		}
		m.columns[i].addMember(m.inputs, cell, c)
	}
	m.inputs++
	return nil
}

func (m *mergedColumn) addMember(input, cell int, c geo.Column) {
	added := member{input: input, cell: cell, storage: storageOf(c)}
	if c.Parquet != nil && parquetio.IsNested(c.Parquet) {
		added.nodes = c.Parquet
		if last := len(m.members) - 1; last >= 0 && reflect.DeepEqual(c.Parquet, m.members[last].nodes) {
			added.nodes = m.members[last].nodes // so that a folder of like files keeps one schema in memory
		}
	}
	m.members = append(m.members, added)
}

// outputOrder returns the cells of an input in the order in which they are written.
func outputOrder(schema geo.Schema) (cells []int) {
	for cell := range schema.Columns {
		if cell != schema.Primary || !schema.PrimaryLast {
			cells = append(cells, cell)
		}
	}
	if schema.PrimaryLast {
		cells = append(cells, schema.Primary)
	}
	return cells
}

// widenings returns the types that hold every value of a column. Int64 is checked against Float64 value by value.
func widenings(c geo.Column) geo.Types {
	if c.Fits != 0 {
		return c.Fits
	}
	switch c.Type {
	case geo.Int16, geo.Int32:
		return geo.TypesOf(c.Type, geo.Int32, geo.Int64, geo.Float64, geo.Text)
	case geo.Int64, geo.Float32:
		return geo.TypesOf(c.Type, geo.Float64, geo.Text)
	case geo.Date:
		return geo.TypesOf(geo.Date, geo.Timestamp, geo.Text)
	case geo.Binary, geo.WKB, geo.Other:
		return geo.TypesOf(c.Type)
	}
	return geo.TypesOf(c.Type, geo.Text)
}

func (m *mergedColumn) join(c geo.Column, origin string) error {
	blank := m.fits == infer.Anything
	m.fits &= widenings(c)
	m.differs = true
	if c.Fits == infer.Anything {
		return nil
	}
	if blank {
		c.Name = m.Name
		m.Column, m.origin = c, origin
		return nil
	}
	nodes, mismatch := parquetio.Unite(parquetio.NodesOf(m.Column), parquetio.NodesOf(c))
	if mismatch == nil && m.fits == 0 { // such as a geometry and plain binary, which are stored alike
		mismatch = &parquetio.Mismatch{First: m.Type.String(), Second: c.Type.String()}
	}
	switch {
	case m.fits == 0 || c.Type == geo.Other && mismatch != nil:
		return m.noCommonType(mismatch)
	case annotations.Conflict(m.Column, c):
		return fmt.Errorf("has another Arrow type or unit here than in %s; leave it out with --columns", m.origin)
	case c.Geometry != nil:
		return m.joinGeometry(c.Geometry)
	case c.Type != m.Type || !m.fits.Has(m.Type):
		m.Type, m.Parquet, m.Annotations = infer.Narrowest(m.fits), nil, nil
	case mismatch != nil:
		m.Parquet, m.Annotations = nil, nil
	case m.Parquet != nil:
		m.Parquet, m.Annotations = nodes, annotations.Unite(m.Column, c)
	}
	return nil
}

func (m *mergedColumn) noCommonType(mismatch *parquetio.Mismatch) error {
	subject := "is"
	if len(mismatch.Path) > 0 {
		subject = fmt.Sprintf("has a field %s that is", strings.Join(mismatch.Path, "."))
	}
	return fmt.Errorf("%s %s here and %s in %s, and no type holds both; leave it out with --columns",
		subject, mismatch.Second, mismatch.First, m.origin)
}

func (m *mergedColumn) joinGeometry(g *geo.Geometry) error {
	all := m.Geometry
	switch {
	case all.CRS.Known() != g.CRS.Known():
		return fmt.Errorf("has CRS %v here and %v in %s; convert the input that names none by itself first, "+
			"to assign its CRS", g.CRS, all.CRS, m.origin)
	case !all.CRS.Equal(g.CRS):
		return fmt.Errorf("has CRS %v here and %v in %s; the inputs are in different systems, "+
			"and must be reprojected to one first", g.CRS, all.CRS, m.origin)
	case all.Edges != g.Edges || all.Epoch != g.Epoch:
		return fmt.Errorf("has other edges or another epoch here than in %s", m.origin)
	}
	all.CounterClockwise, all.DeclaresM = all.CounterClockwise && g.CounterClockwise, all.DeclaresM || g.DeclaresM
	all.Extent.Add(&g.Extent)
	if g.Covering == nil {
		all.Covering = nil
	}
	return nil
}

// finish returns the merged schema with the user's types applied, and how each input fills it.
func (m *merger) finish(types map[string]geo.Type) (geo.Schema, []parquetio.Mapping, error) {
	schema := geo.Schema{Primary: m.primary, Metadata: m.metadata}
	mappings := make([]parquetio.Mapping, m.inputs)
	for i := range mappings {
		mappings[i] = slices.Repeat(parquetio.Mapping{{Cell: -1}}, len(m.columns))
	}
	for i, c := range m.columns {
		wanted, forced := types[c.Name]
		if forced && wanted != c.Type {
			if c.Type >= geo.Binary || wanted >= geo.Binary {
				return schema, nil, fmt.Errorf("--type: column %q is %s, and cannot become %v", c.Name, parquetio.TypeName(parquetio.NodesOf(c.Column)), wanted)
			}
			c.Type, c.Parquet, c.Annotations = wanted, nil, nil
		}
		if spares := m.spares[strings.ToLower(c.Name)]; spares != nil && annotations.TakesSpareIndex(c.Column) {
			c.members = slices.Concat(c.members, spares)
		}
		if c.Parquet != nil && c.needsNulls(m.inputs) {
			c.Parquet = parquetio.AllowNulls(c.Parquet)
			c.Annotations = annotations.AllowNulls(c.Annotations)
		}
		for _, from := range c.members {
			origin := parquetio.Origin{Cell: from.cell, Convert: conversion(from.storage, c.Type, forced)}
			if leaves := from.leafMapping(c.Parquet); leaves != nil {
				origin.Convert = leaves.Append
			}
			mappings[from.input][i] = origin
		}
		c.Fits, c.Tagged = 0, false
		schema.Columns = append(schema.Columns, c.Column)
	}
	return schema, mappings, nil
}

// needsNulls reports whether an input may give the column a null that its nodes do not foresee.
func (m *mergedColumn) needsNulls(inputs int) bool {
	if len(m.members) < inputs {
		return true
	}
	if parquetio.IsNested(m.Parquet) {
		return slices.ContainsFunc(m.members, func(from member) bool { return from.nodes == nil })
	}
	return m.differs
}

// leafMapping returns how the member's cells fill a column with the given nodes, or nil if they do so as they are.
func (m member) leafMapping(united []parquetio.Node) parquetio.LeafMapping {
	if m.nodes == nil {
		return nil
	}
	return parquetio.MapLeaves(m.nodes, united)
}

// conversion returns what turns an input's values into another type. It goes by way of text, so each type is parsed in one place.
func conversion(from storage, to geo.Type, forced bool) geo.Conversion {
	parse := celltext.Parser(to)
	switch {
	case from.isTagged:
		return celltext.TaggedParser(to)
	case from.isText:
		return parse
	case from.typ == to:
		return nil
	case from.typ == geo.Float32 && to == geo.Float64:
		return func(dst, value []byte) ([]byte, error) {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(parquetio.Float(value))), nil
		}
	case parse == nil:
		return func(dst, value []byte) ([]byte, error) { return celltext.AppendText(dst, from.typ, value), nil }
	}
	return func(dst, value []byte) ([]byte, error) {
		var room [16]byte // for the value, which is written over the text's memory
		scratch := celltext.AppendText(append(dst, room[:]...), from.typ, value)
		text := scratch[len(dst)+len(room):]
		if to == geo.Float64 && !forced && !celltext.FitsDouble(text) {
			return dst, fmt.Errorf("another input makes it a double, which cannot hold %s; keep every digit with --type NAME=text", text)
		}
		return parse(scratch[:len(dst)], text)
	}
}
