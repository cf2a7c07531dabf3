package postgis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
)

// column is one column of the COPY.
type column struct {
	expression string
	convert    geo.Conversion // nil if the bytes are the value
	display    display
	geometry   *geometryColumn
}

// pgType is a row of pg_type.
type pgType struct {
	OID          uint32
	Name, Schema string
	Enum         bool
	Base         uint32 // of a domain, with its Modifier
	Modifier     int32
	Element      uint32 // of an array
}

type catalogue map[uint32]pgType

// readTypes returns the given types and all that they are built on.
func (s *session) readTypes(ctx context.Context, oids []uint32) (catalogue, error) {
	rows, _ := s.Query(ctx, `
		WITH RECURSIVE needed(oid) AS (
			SELECT unnest($1::oid[]) UNION
			SELECT unnest(ARRAY[t.typbasetype, t.typelem]) FROM needed JOIN pg_type t USING (oid))
		SELECT t.oid, t.typname::text, t.typnamespace::regnamespace::text, t.typtype = 'e', t.typbasetype, t.typtypmod,
			CASE WHEN t.typinput = 'array_in'::regproc THEN t.typelem ELSE 0 END
		FROM needed JOIN pg_type t USING (oid)`, oids)
	list, err := pgx.CollectRows(rows, pgx.RowToStructByPos[pgType])
	types := catalogue{}
	for _, t := range list {
		types[t.OID] = t
	}
	return types, err
}

// base follows domains down to the type that they restrict.
func (c catalogue) base(oid uint32, modifier int32) (pgType, int32) {
	t := c[oid]
	for ; t.Base != 0; t = c[t.Base] {
		if modifier < 0 {
			modifier = t.Modifier
		}
	}
	return t, modifier
}

func (t pgType) isSpatial() bool { return t.Name == "geometry" || t.Name == "geography" }

func (e *export) planColumns(ctx context.Context, fields []pgconn.FieldDescription) error {
	var (
		names   []string
		oids    []uint32
		spatial []string
	)
	for i, f := range fields {
		name, err := e.text.decode(f.Name)
		if err != nil {
			return fmt.Errorf("the name of column %d: %w", i+1, err)
		}
		names, oids = append(names, name), append(oids, f.DataTypeOID)
	}
	types, err := e.leader.readTypes(ctx, oids)
	if err != nil {
		return err
	}
	names = e.feed.UniqueNames(names...)
	for i, f := range fields {
		if t, _ := types.base(f.DataTypeOID, 0); t.isSpatial() {
			spatial, e.postgis = append(spatial, names[i]), t.Schema
		}
	}
	if len(spatial) == 0 || e.feed.X != "" {
		return errors.New("it needs a geometry or geography column; --query can make one, as in SELECT *, ST_Point(lon, lat, 4326) AS geometry FROM …")
	}
	primary := 0
	if e.feed.Geometry != "" {
		if primary, err = suggest.Find("geometry column", "--geometry", e.feed.Geometry, spatial); err != nil {
			return err
		}
	}
	for i, f := range fields {
		isPrimary := names[i] == spatial[primary]
		if isPrimary {
			e.feed.Schema.Primary = len(e.columns)
		} else if !e.feed.Wants(names[i]) {
			continue
		}
		c, described := column{expression: e.reference(i, f.Name)}, geo.Column{Name: names[i]}
		if t, modifier := types.base(f.DataTypeOID, f.TypeModifier); t.isSpatial() {
			err = e.planGeometry(ctx, &c, &described, f, t.Name == "geography", modifier, isPrimary)
		} else {
			err = e.planValue(ctx, &c, &described, f, types)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", names[i], err)
		}
		e.columns = append(e.columns, c)
		e.feed.AddColumn(described)
	}
	return nil
}

// reference names a column in SQL. A query's go by position, because it may repeat a name.
func (e *export) reference(position int, name string) string {
	if e.table == nil && e.Where == "" {
		return fmt.Sprintf("c%d", position)
	}
	return identifier(name)
}

func (e *export) planValue(ctx context.Context, c *column, described *geo.Column, f pgconn.FieldDescription, types catalogue) error {
	t, modifier := types.base(f.DataTypeOID, f.TypeModifier)
	asText := e.feed.WantedType(described.Name) == geo.Text
	if t.Element != 0 && !asText {
		var dimensions int
		err := e.leader.QueryRow(ctx, "SELECT coalesce(max(attndims), 0) FROM pg_attribute WHERE attrelid = $1 AND attnum = $2", f.TableOID, int(f.TableAttributeNumber)).Scan(&dimensions)
		if err != nil {
			return err
		}
		if dimensions <= 1 {
			element, modifier := types.base(t.Element, modifier)
			node, convert, known := e.valueType(element, modifier, "")
			if !known {
				c.expression += "::text[]"
			}
			described.Type, described.Parquet, c.convert = geo.Other, parquetio.ListNodes(described.Name, node), arrayOf(convert)
			c.display = displayArray(displayOf(element.OID, parquetio.TypeOf([]parquetio.Node{node}), convert))
			return nil
		}
	}
	node, convert, known := e.valueType(t, modifier, described.Name)
	if asText || !known {
		// Unlike a cast, format gives exactly what psql shows. Unlike IS NULL, num_nulls does not look inside a row.
		described.Type, c.expression = geo.Text, fmt.Sprintf("CASE WHEN num_nulls(%s) = 0 THEN format('%%s', %[1]s) END", c.expression)
		c.convert = e.text.conversion()
		c.display = displayOf(pgtype.TextOID, geo.Text, c.convert)
		return nil
	}
	if described.Type, c.convert = parquetio.TypeOf([]parquetio.Node{node}), convert; described.Type == geo.Other {
		described.Parquet = []parquetio.Node{node}
	}
	c.display = displayOf(t.OID, described.Type, convert)
	return nil
}

// valueType returns how a type is stored. One that is not known is stored as text, which the server must make.
func (e *export) valueType(t pgType, modifier int32, name string) (_ parquetio.Node, _ geo.Conversion, known bool) {
	var (
		typ     geo.Type
		convert geo.Conversion
	)
	switch t.OID {
	case pgtype.BoolOID:
		typ = geo.Bool
	case pgtype.Int2OID:
		typ, convert = geo.Int16, appendInt16
	case pgtype.Int4OID:
		typ, convert = geo.Int32, appendSwapped
	case pgtype.Int8OID:
		typ, convert = geo.Int64, appendSwapped
	case pgtype.Float4OID:
		typ, convert = geo.Float32, appendSwapped
	case pgtype.Float8OID:
		typ, convert = geo.Float64, appendSwapped
	case pgtype.ByteaOID:
		typ = geo.Binary
	case pgtype.UUIDOID:
		typ = geo.UUID
	case pgtype.DateOID:
		typ, convert = geo.Date, appendDate
	case pgtype.TimeOID:
		typ, convert = geo.Time, appendSwapped
	case pgtype.TimestampOID:
		typ, convert = geo.Timestamp, appendTimestamp
	case pgtype.TimestamptzOID:
		typ, convert = geo.TimestampUTC, appendTimestamp
	case pgtype.JSONOID:
		typ, convert = geo.JSON, e.text.conversion()
	case pgtype.JSONBOID:
		typ, convert = geo.JSON, jsonbOf(e.text.conversion())
	case pgtype.NumericOID:
		node, convert := numericType(modifier, e.Numeric, e.feed.WantedType(name) == geo.Float64)
		return node, convert, true
	default:
		known = t.Enum || slices.Contains([]uint32{pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.NameOID}, t.OID)
		return parquetio.NodeOf(name, geo.Text), e.text.conversion(), known
	}
	return parquetio.NodeOf(name, typ), convert, true
}
