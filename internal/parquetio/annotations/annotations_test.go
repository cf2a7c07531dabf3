package annotations

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

const (
	pandasSample = `{"index_columns":["id",{"kind":"range","start":0,"stop":2,"step":1}],"attributes":{"a":1},
		"column_indexes":[{"pandas_type":"int64"}],"columns":[
		{"name":"id","field_name":"id","numpy_type":"Int64"},{"name":"wait","numpy_type":"timedelta64[s]"}]}`
	sparkSample = `{"type":"struct","fields":[{"name":"id","type":"long","nullable":false,"metadata":{"comment":"key"}},
		{"name":"wait","type":"interval day to second","nullable":true,"metadata":{}}]}`
)

func pairs(texts ...string) (keys []format.KeyValue) {
	for pair := range slices.Chunk(texts, 2) {
		keys = append(keys, format.KeyValue{Key: pair[0], Value: pair[1]})
	}
	return keys
}

func arrowValue(metadata []format.KeyValue, fields ...field) string {
	return base64.StdEncoding.EncodeToString(encodeSchema(fields, metadata))
}

func arrowSample() string {
	return arrowValue(pairs("geo", "old", "inner", "1", "owner", "stale"),
		field{name: "id", arrowType: plainType(geo.Int64)}, field{name: "wait", arrowType: typeOf(kindDuration, 0)})
}

// schemaOf returns a schema of int64 columns, as a source makes it from a footer.
func schemaOf(keys []format.KeyValue, names ...string) (geo.Schema, []string) {
	kept, perColumn, damaged := Split(keys, names)
	schema := geo.Schema{Metadata: kept}
	for i, name := range names {
		schema.Columns = append(schema.Columns, geo.Column{Name: name, Type: geo.Int64, Annotations: perColumn[i]})
	}
	return schema, damaged
}

func join(t rapid.TB, schema geo.Schema) []format.KeyValue {
	keys, err := Join(schema, "bbox", "new")
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

// checkStable fails unless the keys of an output come back the same from a second conversion.
func checkStable(t rapid.TB, schema geo.Schema) {
	once := join(t, schema)
	again, damaged := schemaOf(once, append(schema.Names(), "bbox")...)
	again.Columns = again.Columns[:len(schema.Columns)]
	if diff := cmp.Diff(once, join(t, again)); diff != "" || damaged != nil {
		t.Fatalf("damaged: %v\n%s", damaged, diff)
	}
}

func TestSchemasFollowTheColumns(t *testing.T) {
	footer := pairs("geo", "old", "owner", "me",
		arrowKey, arrowSample(), pandasKey, pandasSample, sparkKey, sparkSample)
	schema, _ := schemaOf(footer, "id", "wait")
	id, wait := schema.Columns[0], schema.Columns[1]
	id.Name = "key"
	wait.Parquet = []format.SchemaElement{{RepetitionType: thrift.New(format.Required)}}
	shape := geo.Column{Name: "shape", Type: geo.WKB, Geometry: &geo.Geometry{Edges: "spherical"}}
	shape.Annotations = wait.Annotations
	schema.Columns = []geo.Column{wait, shape, id}
	keys := join(t, schema)

	want := pairs("inner", "1", sparkKey, `{"fields":[`+
		`{"metadata":{},"name":"wait","nullable":false,"type":"interval day to second"},`+
		`{"metadata":{},"name":"shape","nullable":true,"type":"binary"},`+
		`{"metadata":{"comment":"key"},"name":"key","nullable":true,"type":"long"},`+
		`{"metadata":{},"name":"bbox","nullable":true,"type":{"fields":[`+
		`{"metadata":{},"name":"xmin","nullable":true,"type":"float"},`+
		`{"metadata":{},"name":"ymin","nullable":true,"type":"float"},`+
		`{"metadata":{},"name":"xmax","nullable":true,"type":"float"},`+
		`{"metadata":{},"name":"ymax","nullable":true,"type":"float"}`+
		`],"type":"struct"}}],"type":"struct"}`,
		"owner", "me", pandasKey, `{"attributes":{"a":1},"column_indexes":[],"columns":[`+
			`{"field_name":"wait","name":"wait","numpy_type":"timedelta64[s]"},`+
			`{"field_name":"shape","metadata":null,"name":"shape","numpy_type":"object","pandas_type":"bytes"},`+
			`{"field_name":"key","name":"key","numpy_type":"Int64"}],"index_columns":["key"]}`)
	if diff := cmp.Diff(want, keys[1:]); diff != "" {
		t.Error(diff)
	}
	message, _ := base64.StdEncoding.DecodeString(keys[0].Value)
	fields, embedded, err := decodeSchema(message)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(append(pairs("geo", "new"), want...), embedded); diff != "" {
		t.Error(diff)
	}
	extension := pairs(extensionName, "geoarrow.wkb", extensionMetadata, `{"edges":"spherical"}`)
	if diff := cmp.Diff([]field{
		{name: "wait", arrowType: typeOf(kindDuration, 0)},
		{name: "shape", arrowType: typeOf(kindBinary), nullable: true, metadata: extension},
		{name: "key", arrowType: plainType(geo.Int64), nullable: true},
	}, fields[:3], cmp.AllowUnexported(field{}, arrowType{})); diff != "" {
		t.Error(diff)
	}
}

func TestKeysThatCannotBeTrueAreLeftOut(t *testing.T) {
	for _, bad := range pairs(
		arrowKey, "?",
		arrowKey, arrowSample()[:80],
		arrowKey, arrowValue(nil, field{name: "other", arrowType: typeOf(kindBool)}),
		pandasKey, "null",
		pandasKey, `{"columns":1,"index_columns":[]}`,
		sparkKey, "{",
	) {
		schema, damaged := schemaOf(append(pairs("geo", "old", "owner", "me"), bad), "id")
		keys := join(t, schema)
		if !slices.Equal(damaged, []string{bad.Key}) || !slices.Equal(keys, pairs("owner", "me")) {
			t.Errorf("%v: damaged %v, keys %v", bad, damaged, keys)
		}
	}
	schema, _ := schemaOf(pairs(sparkKey, sparkSample), "id", "wait")
	schema.Columns = append(schema.Columns, geo.Column{Name: "clock", Type: geo.Time})
	if keys := join(t, schema); len(keys) > 0 {
		t.Errorf("Spark has no time of day, and got %v", keys)
	}
}

func TestMerge(t *testing.T) {
	a, _ := schemaOf(pairs("same", "1", "differs", "1", "mine", "1", pandasKey, pandasSample), "id", "wait")
	otherFrame := strings.Replace(pandasSample, `"a":1`, `"a":2`, 1)
	b, _ := schemaOf(pairs("differs", "2", "same", "1", sparkKey, sparkSample, pandasKey, otherFrame), "id", "wait")
	want := pairs("same", "1", pandasKey, `{"column_indexes":[],"index_columns":["id"]}`, sparkKey, "")
	if diff := cmp.Diff(want, Merge(a.Metadata, b.Metadata)); diff != "" {
		t.Error(diff)
	}
}

// annotatedAs returns a column of plain integers of which Arrow's schema says more.
func annotatedAs(t arrowType, children ...field) geo.Column {
	piece := encodeSchema([]field{{arrowType: t, children: children}}, nil)
	return geo.Column{Type: geo.Int64, Annotations: map[string]string{arrowKey: string(piece)}}
}

func TestConflict(t *testing.T) {
	of := annotatedAs
	inSpark := func(t string) geo.Column {
		return geo.Column{Annotations: map[string]string{sparkKey: `{"type":` + t + `}`}}
	}
	instants := func(t arrowType) geo.Column {
		return geo.Column{Type: geo.TimestampUTC, Annotations: of(t).Annotations}
	}
	interval := func(closed string) field {
		extension := pairs(extensionName, "pandas.interval", extensionMetadata, closed)
		return field{arrowType: typeOf(kindStruct), metadata: extension}
	}
	seconds, millis := field{arrowType: typeOf(kindDuration, 0)}, field{arrowType: typeOf(kindDuration, milliseconds)}
	named := func(name string, f field) field {
		f.name = name
		return f
	}
	list, record, bare := typeOf(kindList), typeOf(kindStruct), geo.Column{Type: geo.Int64}
	nestedInterval := inSpark(`{"fields":[{"name":"a","type":{"elementType":"interval day"}}]}`)
	inTokyo := instants(arrowType{kindTimestamp, [3]int32{1}, "Asia/Tokyo"})
	pair := of(record, named("a", seconds), named("b", millis))
	for name, c := range map[string]struct {
		a, b geo.Column
		want bool
	}{
		"units":                 {of(seconds.arrowType), of(millis.arrowType), true},
		"plain":                 {of(seconds.arrowType), of(plainType(geo.Int64)), true},
		"no schema":             {of(seconds.arrowType), bare, true},
		"inside a list":         {of(list, seconds), of(list, millis), true},
		"fields reordered":      {pair, of(record, named("b", millis), named("a", seconds)), false},
		"units swapped":         {pair, of(record, named("b", seconds), named("a", millis)), true},
		"seconds as integers":   {of(timestamp(0, false)), bare, true},
		"date64 as integers":    {of(typeOf(kindDate, milliseconds)), of(timestamp(0, false)), true},
		"extensions":            {of(list, interval("left")), of(list, interval("right")), true},
		"Spark interval":        {inSpark(`"interval day"`), bare, true},
		"nested Spark interval": {nestedInterval, bare, true},
		"large list":            {of(list, seconds), of(typeOf(kindLargeList), named("item", seconds)), false},
		"zones":                 {instants(timestamp(1, true)), inTokyo, false},
		"large text":            {of(typeOf(kindLargeText)), bare, false},
	} {
		if Conflict(c.a, c.b) != c.want || Conflict(c.b, c.a) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

func TestOrderOfCategoriesIsNotClaimed(t *testing.T) {
	grade := field{name: "grade", arrowType: typeOf(kindText), index: typeOf(kindInt, 8, 1), ordered: true}
	before, _ := schemaOf(pairs(arrowKey, arrowValue(nil, grade)), "grade")
	after, damaged := schemaOf(join(t, before), "grade", "bbox")
	if !LosesOrder(before.Columns[0].Annotations) || LosesOrder(after.Columns[0].Annotations) || damaged != nil {
		t.Error("want it ordered before, and not after")
	}
}

func anyField(t *rapid.T, depth int) field {
	f := field{name: rapid.String().Draw(t, "name"), nullable: rapid.Bool().Draw(t, "nullable")}
	storable := func(k int) bool { return kind(k) != kindUnion }
	f.kind = kind(rapid.IntRange(1, int(kindLargeListView)).Filter(storable).Draw(t, "kind"))
	for i := range f.kind.params() {
		f.params[i] = rapid.Int32Range(0, 128).Draw(t, "param")
	}
	if rapid.Bool().Draw(t, "dictionary") {
		f.index, f.metadata = typeOf(kindInt, 8, 1), pairs("k", "\xff\x00")
	}
	for range rapid.IntRange(0, depth).Draw(t, "children") {
		f.children = append(f.children, anyField(t, depth-1))
	}
	return f
}

func TestAnyFieldSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t, 3)
		schema, _ := schemaOf(pairs(arrowKey, arrowValue(nil, f)), f.name)
		got, _ := annotatedField(schema.Columns[0].Annotations)
		if diff := cmp.Diff(f, got, cmp.AllowUnexported(field{}, arrowType{})); diff != "" {
			t.Fatal(diff)
		}
		checkStable(t, schema)
	})
}

func TestSizeFollowsTheNumberOfColumns(t *testing.T) {
	fields, names := make([]field, 200), make([]string, 200)
	for i := range fields {
		names[i] = fmt.Sprint("column", i)
		fields[i] = field{name: names[i], arrowType: typeOf(kindDuration, 0)}
	}
	schema, _ := schemaOf(pairs(arrowKey, arrowValue(nil, fields...)), names...)
	if size := len(join(t, schema)[0].Value); size > 100*len(fields) {
		t.Errorf("%d bytes", size)
	}
}

func TestSharedTablesCannotMakeAVastSchema(t *testing.T) {
	e := newEncoder()
	children := e.fields(nil)
	for range 60 {
		e.start(pointers{fieldChildren: children})
		e.PrependByteSlot(fieldKind, byte(kindStruct), 0)
		child := e.EndObject()
		children = e.CreateVectorOfTables([]offset{child, child})
	}
	if _, _, err := decodeSchema(e.message(children, 0)); err == nil {
		t.Error("it was read")
	}
}

func FuzzSplit(f *testing.F) {
	message, _ := base64.StdEncoding.DecodeString(arrowSample())
	f.Add(message, pandasSample, sparkSample)
	point := field{name: "id", arrowType: typeOf(kindBinary), metadata: geoArrow(&geo.Geometry{Edges: "karney"})}
	f.Add(encodeSchema([]field{point, {name: "wait", arrowType: typeOf(kindBool)}}, nil),
		`{"columns":[],"index_columns":[{"kind":"range","name":"n","start":5,"stop":1,"step":-2}]}`, "")
	f.Fuzz(func(t *testing.T, message []byte, pandas, spark string) {
		arrow := base64.StdEncoding.EncodeToString(message)
		schema, _ := schemaOf(pairs(arrowKey, arrow, pandasKey, pandas, sparkKey, spark), "id", "wait")
		Conflict(schema.Columns[0], schema.Columns[1])
		Unite(schema.Columns[0], schema.Columns[1])
		GeoArrowOf(schema.Columns[0].Annotations)
		if index, _ := TakeRangeIndex(schema.Metadata, schema.Names(), 2); index != nil {
			schema.Columns = append(schema.Columns, index.Column)
		}
		checkStable(t, schema)
		schema.Metadata = Merge(schema.Metadata, schema.Metadata)
		checkStable(t, schema)
	})
}
