package annotations

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// kind is a member of the union Type in Arrow's Schema.fbs.
type kind byte

const (
	kindNull kind = iota + 1
	kindInt
	kindFloat
	kindBinary
	kindText
	kindBool
	kindDecimal
	kindDate
	kindTime
	kindTimestamp
	kindInterval
	kindList
	kindStruct
	kindUnion
	kindFixedBinary
	kindFixedList
	kindMap
	kindDuration
	kindLargeBinary
	kindLargeText
	kindLargeList
	kindRunEnds
	kindBinaryView
	kindTextView
	kindListView
	kindLargeListView
)

// Arrow's units of time.
const (
	milliseconds = iota + 1 // 0 is seconds
	microseconds
	nanoseconds
)

const (
	extensionName     = "ARROW:extension:name"
	extensionMetadata = "ARROW:extension:metadata"
)

// arrowType is a type without its children.
type arrowType struct {
	kind kind
	// params are the numbers in the type's table, in the order of kind.params.
	params [3]int32
	zone   string
}

func typeOf(k kind, params ...int32) arrowType {
	t := arrowType{kind: k}
	copy(t.params[:], params)
	return t
}

// field is an Arrow column, or a part of a nested one.
type field struct {
	arrowType
	name     string
	nullable bool
	// index is the integer type of a dictionary's indices, or zero.
	index    arrowType
	ordered  bool
	children []field
	metadata []format.KeyValue
}

func splitArrow(value string, names []string) (embedded []format.KeyValue, pieces []string, err error) {
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	if err != nil {
		return nil, nil, err
	}
	fields, embedded, err := decodeSchema(message)
	if err != nil {
		return nil, nil, err
	}
	if !slices.EqualFunc(fields, names, func(f field, name string) bool { return f.name == name }) {
		return nil, nil, errors.New("it describes other columns")
	}
	for _, f := range fields {
		pieces = append(pieces, string(encodeSchema([]field{f}, nil)))
	}
	return embedded, pieces, nil
}

func annotatedField(annotations map[string]string) (field, bool) {
	fields, _, err := decodeSchema([]byte(annotations[arrowKey]))
	if err != nil || len(fields) != 1 {
		return field{}, false
	}
	return fields[0], true
}

func joinArrow(columns []geo.Column, embedded []format.KeyValue, merged bool) string {
	fields := make([]field, len(columns))
	for i, c := range columns {
		f := fieldOf(c)
		f.walk(func(part *field) {
			part.ordered = false // see LosesOrder
			if merged && part.index.kind != 0 && part.index.params[0] < 32 {
				part.index = typeOf(kindInt, 32, 1) // room for the values of every input
			}
		})
		fields[i] = f
	}
	return base64.StdEncoding.EncodeToString(encodeSchema(fields, embedded))
}

// fieldOf returns a column's field: the annotated one if that can still be true, or else the one that its type implies.
func fieldOf(c geo.Column) field {
	described := describe(c)
	if c.Type == geo.WKB {
		described.metadata = geoArrow(c.Geometry)
		return described
	}
	annotated, ok := annotatedField(c.Annotations)
	gainedType := annotated.kind == kindNull && described.kind != kindNull
	if !ok || gainedType {
		return described
	}
	annotated.name, annotated.nullable = described.name, described.nullable
	return annotated
}

// geoArrow returns the metadata that marks a field as WKB.
func geoArrow(g *geo.Geometry) []format.KeyValue {
	var m struct {
		CRS     json.RawMessage `json:"crs,omitempty"`
		CRSType string          `json:"crs_type,omitempty"`
		Edges   string          `json:"edges,omitempty"`
	}
	if g != nil {
		m.Edges = g.Edges
		if g.CRS.Known() {
			m.CRS, m.CRSType = g.CRS.PROJJSON(), "projjson"
		}
	}
	return []format.KeyValue{
		{Key: extensionName, Value: "geoarrow.wkb"},
		{Key: extensionMetadata, Value: string(marshal(m))},
	}
}

// walk visits a field and all its parts, depth first.
func (f *field) walk(visit func(*field)) {
	visit(f)
	for i := range f.children {
		f.children[i].walk(visit)
	}
}
