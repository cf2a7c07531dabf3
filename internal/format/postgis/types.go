package postgis

import "context"

// The OIDs of built-in types, which are the same on every server.
const (
	boolOID        = 16
	byteaOID       = 17
	nameOID        = 19
	int8OID        = 20
	int2OID        = 21
	int4OID        = 23
	textOID        = 25
	jsonOID        = 114
	float4OID      = 700
	float8OID      = 701
	bpcharOID      = 1042
	varcharOID     = 1043
	dateOID        = 1082
	timeOID        = 1083
	timestampOID   = 1114
	timestamptzOID = 1184
	numericOID     = 1700
	uuidOID        = 2950
	jsonbOID       = 3802
)

// pgType is a row of pg_type.
type pgType struct {
	OID          uint32
	Name, Schema string
	Enum         bool
	Base         uint32 // of a domain, with its Modifier
	Modifier     int32
	Element      uint32 // of an array
}

func (t pgType) isSpatial() bool { return t.Name == "geometry" || t.Name == "geography" }

type catalogue map[uint32]pgType

// readTypes returns the given types and all that they are built on.
func (s *session) readTypes(ctx context.Context, oids []uint32) (catalogue, error) {
	const sql = `
		WITH RECURSIVE needed(oid) AS (
			SELECT unnest($1::oid[]) UNION
			SELECT unnest(ARRAY[t.typbasetype, t.typelem]) FROM needed JOIN pg_type t USING (oid))
		SELECT t.oid, t.typname::text, t.typnamespace::regnamespace::text, t.typtype = 'e', t.typbasetype, t.typtypmod,
			CASE WHEN t.typinput = 'array_in'::regproc THEN t.typelem ELSE 0 END
		FROM needed JOIN pg_type t USING (oid)`
	read := func(row *textRow) pgType {
		return pgType{
			OID:      row.oid(),
			Name:     row.text(),
			Schema:   row.text(),
			Enum:     row.boolean(),
			Base:     row.oid(),
			Modifier: int32(row.integer()),
			Element:  row.oid(),
		}
	}
	list, err := queryAll(ctx, s, read, sql, oidArray(oids))
	types := catalogue{}
	for _, t := range list {
		types[t.OID] = t
	}
	return types, err
}

// base follows domains down to the type that they restrict.
func (c catalogue) base(oid uint32, modifier int32) (pgType, int32) {
	t := c[oid]
	for t.Base != 0 {
		if modifier < 0 {
			modifier = t.Modifier
		}
		t = c[t.Base]
	}
	return t, modifier
}
