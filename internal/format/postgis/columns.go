package postgis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
)

// column is one column of the COPY.
type column struct {
	expression string
	convert    geo.Conversion // nil if the bytes are the value
	isNumber   bool           // its conversion only turns the bytes round
	display    display
	geometry   *geometryColumn
}

// field is a column of the table or query, as the server describes it.
type field struct {
	pgconn.FieldDescription
	uniqueName string
	comment    string
	base       pgType // with domains followed down
	modifier   int32
}

// attribute returns the parameters that name the field in the catalogue: its table, and its number there.
func (f field) attribute() []string {
	return []string{fmt.Sprint(f.TableOID), fmt.Sprint(f.TableAttributeNumber)}
}

func (e *export) planColumns(ctx context.Context, descriptions []pgconn.FieldDescription) error {
	fields, types, err := e.resolveFields(ctx, descriptions)
	if err != nil {
		return err
	}
	if err := e.readComments(ctx, fields); err != nil {
		return err
	}
	primary, err := e.choosePrimary(fields)
	if err != nil {
		return err
	}
	var key []int
	if primary == "" {
		e.feed.Schema.Primary = geo.NoGeometry
		if key, err = e.primaryKey(ctx); err != nil {
			return err
		}
	}
	for i, f := range fields {
		isPrimary := f.uniqueName == primary
		if isPrimary {
			e.feed.Schema.Primary = len(e.columns)
		} else if !e.feed.Wants(f.uniqueName) {
			continue
		}
		c := column{expression: e.reference(i, f.Name)}
		described := geo.Column{Name: f.uniqueName, KeyPart: 1 + slices.Index(key, int(f.TableAttributeNumber))}
		if f.base.isSpatial() {
			err = e.planGeometry(ctx, &c, &described, f, isPrimary)
		} else {
			err = e.planValue(ctx, &c, &described, f, types)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", f.uniqueName, err)
		}
		e.columns = append(e.columns, c)
		described.Comment = f.comment
		e.feed.AddColumn(described)
	}
	return nil
}

// primaryKey returns the numbers of its columns, if the table has one.
func (e *export) primaryKey(ctx context.Context) ([]int, error) {
	if e.table == nil {
		return nil, nil
	}
	const sql = `
		SELECT number FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS part(number, place)
		WHERE conrelid = $1::text::regclass AND contype = 'p' ORDER BY place`
	return queryAll(ctx, e.leader, (*textRow).integer, sql, e.table.name)
}

// resolveFields gives each field a name of its own, and looks up its type.
func (e *export) resolveFields(ctx context.Context, described []pgconn.FieldDescription) ([]field, catalogue, error) {
	var (
		names []string
		oids  []uint32
	)
	for i, d := range described {
		name, err := e.text.decode(d.Name)
		if err != nil {
			return nil, nil, fmt.Errorf("the name of column %d: %w", i+1, err)
		}
		names = append(names, name)
		oids = append(oids, d.DataTypeOID)
	}
	types, err := e.leader.readTypes(ctx, oids)
	if err != nil {
		return nil, nil, err
	}
	names = e.feed.UniqueNames(names...)
	fields := make([]field, len(described))
	for i, d := range described {
		base, modifier := types.base(d.DataTypeOID, d.TypeModifier)
		fields[i] = field{FieldDescription: d, uniqueName: names[i], base: base, modifier: modifier}
	}
	return fields, types, nil
}

// choosePrimary returns the name of the primary geometry column, and notes the schema that PostGIS is in.
// The name is "" for a plain table.
func (e *export) choosePrimary(fields []field) (string, error) {
	var spatial []string
	for _, f := range fields {
		if f.base.isSpatial() {
			spatial = append(spatial, f.uniqueName)
			e.postgis = f.base.Schema
		}
	}
	e.feed.FitNamed(e.feed.Names())
	if len(spatial) == 0 && e.feed.MayBePlain && e.feed.X == "" && e.feed.Geometry == "" {
		return "", nil
	}
	if len(spatial) == 0 || e.feed.X != "" {
		return "", errors.New("it needs a geometry or geography column; " +
			"Options.PostGIS.Query can make one, as in SELECT *, ST_Point(lon, lat, 4326) AS geometry FROM …")
	}
	if e.feed.Geometry == "" {
		return spatial[0], nil
	}
	chosen, err := suggest.Find("geometry column", "Options.Input.Geometry", e.feed.Geometry, spatial)
	if err != nil {
		return "", err
	}
	return spatial[chosen], nil
}

// reference names a column in SQL. A query's go by position, because it may repeat a name.
func (e *export) reference(position int, name string) string {
	if e.table == nil && e.Where == "" {
		return fmt.Sprintf("c%d", position)
	}
	return identifier(name)
}

func (e *export) planValue(ctx context.Context, c *column, described *geo.Column, f field, types catalogue) error {
	asText := e.feed.WantedType(described.Name) == geo.Text
	if f.base.Element != 0 && !asText {
		const sql = "SELECT coalesce(max(attndims), 0) FROM pg_attribute WHERE attrelid = $1 AND attnum = $2"
		dimensions, err := queryOne(ctx, e.leader, (*textRow).integer, sql, f.attribute()...)
		if err != nil {
			return err
		}
		if dimensions <= 1 {
			element, modifier := types.base(f.base.Element, f.modifier)
			e.planList(c, described, element, modifier)
			return nil
		}
	}
	node, convert, known := e.valueType(f.base, f.modifier, described.Name)
	if asText || !known {
		e.planText(c, described)
		return nil
	}
	described.Type = parquetio.TypeOf([]parquetio.Node{node})
	if described.Type == geo.Other {
		described.Parquet = []parquetio.Node{node}
	}
	c.convert = convert
	c.isNumber = slices.Contains([]uint32{int4OID, int8OID, float4OID, float8OID}, f.base.OID)
	c.display = displayOf(f.base.OID, described.Type, convert)
	return nil
}

func (e *export) planList(c *column, described *geo.Column, element pgType, modifier int32) {
	node, convert, known := e.valueType(element, modifier, "")
	if !known {
		c.expression += "::text[]"
	}
	described.Type = geo.Other
	described.Parquet = parquetio.ListNodes(described.Name, node)
	elementType := parquetio.TypeOf([]parquetio.Node{node})
	c.convert = arrayOf(convert)
	c.display = displayArray(displayOf(element.OID, elementType, convert))
}

// planText has the server turn a value into text.
func (e *export) planText(c *column, described *geo.Column) {
	described.Type = geo.Text
	// Unlike a cast, format gives exactly what psql shows. Unlike IS NULL, num_nulls does not look inside a row.
	c.expression = fmt.Sprintf("CASE WHEN num_nulls(%s) = 0 THEN format('%%s', %[1]s) END", c.expression)
	c.convert = e.text.conversion()
	c.display = displayOf(textOID, geo.Text, c.convert)
}

// valueType returns how a type is stored. One that is not known is stored as text, which the server must make.
func (e *export) valueType(t pgType, modifier int32, name string) (_ parquetio.Node, _ geo.Conversion, known bool) {
	var (
		typ     geo.Type
		convert geo.Conversion
	)
	switch t.OID {
	case boolOID:
		typ = geo.Bool
	case int2OID:
		typ, convert = geo.Int16, appendInt16
	case int4OID:
		typ, convert = geo.Int32, appendSwapped
	case int8OID:
		typ, convert = geo.Int64, appendSwapped
	case float4OID:
		typ, convert = geo.Float32, appendSwapped
	case float8OID:
		typ, convert = geo.Float64, appendSwapped
	case byteaOID:
		typ = geo.Binary
	case uuidOID:
		typ = geo.UUID
	case dateOID:
		typ, convert = geo.Date, appendDate
	case timeOID:
		typ, convert = geo.Time, appendSwapped
	case timestampOID:
		typ, convert = geo.Timestamp, appendTimestamp
	case timestamptzOID:
		typ, convert = geo.TimestampUTC, appendTimestamp
	case jsonOID:
		typ, convert = geo.JSON, e.text.conversion()
	case jsonbOID:
		typ, convert = geo.JSON, jsonbOf(e.text.conversion())
	case numericOID:
		node, convert := numericType(modifier, e.Numeric, e.feed.WantedType(name) == geo.Float64)
		return node, convert, true
	case textOID, varcharOID, bpcharOID, nameOID:
		typ, convert = geo.Text, e.text.conversion()
	default:
		return parquetio.NodeOf(name, geo.Text), e.text.conversion(), t.Enum
	}
	return parquetio.NodeOf(name, typ), convert, true
}
