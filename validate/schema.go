package validate

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

//go:embed schemas/*.json
var schemaFiles embed.FS

// schemas holds each family's schema, compiled when it is first needed.
var schemas = map[string]func() (*jsonschema.Schema, error){
	"1.0": sync.OnceValues(func() (*jsonschema.Schema, error) { return compile("geoparquet-1.0.0") }),
	"1.1": sync.OnceValues(func() (*jsonschema.Schema, error) { return compile("geoparquet-1.1.0") }),
	"2.0": sync.OnceValues(compileVersion2),
}

// embedded is the only loader that the compiler has, so that it reaches neither the network nor the disk.
type embedded struct{}

func (embedded) Load(url string) (any, error) {
	name := strings.TrimPrefix(url, embeddedURL)
	if rest, ok := strings.CutPrefix(url, "https://proj.org/schemas/"); ok {
		name = "projjson-" + strings.TrimSuffix(rest, "/projjson.schema.json")
	}
	data, err := schemaFiles.ReadFile("schemas/" + name + ".schema.json")
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(data))
}

const embeddedURL = "embedded:///"

func compile(name string) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(embedded{})
	schema, err := compiler.Compile(embeddedURL + name)
	if err != nil {
		return nil, fmt.Errorf("the embedded schema %s: %w", name, err)
	}
	schema.Properties["version"].Const = nil // the version has a rule of its own, which knows drafts
	return schema, nil
}

// compileVersion2 amends the schema of the 2.0 draft with two things that 2.0.0 has:
// geodesic formulas as edges, and the covering of 1.1.
func compileVersion2() (*jsonschema.Schema, error) {
	schema, err := compile("geoparquet-2.0-dev")
	if err != nil {
		return nil, err
	}
	earlier, err := compile("geoparquet-1.1.0")
	if err != nil {
		return nil, err
	}
	column := columnProperties(schema)
	column["edges"].Enum.Values = append(column["edges"].Enum.Values, "vincenty", "thomas", "andoyer", "karney")
	column["covering"] = columnProperties(earlier)["covering"]
	return schema, nil
}

func columnProperties(schema *jsonschema.Schema) (properties map[string]*jsonschema.Schema) {
	for _, column := range schema.Properties["columns"].PatternProperties { // there is one pattern, for any name
		properties = column.Properties
	}
	return properties
}

// checkSchema checks the geo metadata against its schema.
// unparsed is why it could not be read into a geo.Metadata, if so.
func (c *check) checkSchema(object map[string]any, unparsed error) error {
	schema, err := schemas[c.version.family]()
	if err != nil {
		return err
	}
	c.apply(matchesSchema)
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(object)); ok {
		problems := explain(failure, message.NewPrinter(language.English))
		slices.Sort(problems) // the library walks maps
		for _, problem := range slices.Compact(problems) {
			c.fail(matchesSchema, "", "%s", problem)
		}
	} else if unparsed != nil {
		c.fail(matchesSchema, "", "%v", unparsed)
	}
	return nil
}

// explain returns a line for each place that breaks the schema.
func explain(failure *jsonschema.ValidationError, printer *message.Printer) (problems []string) {
	path := failure.InstanceLocation
	place := strings.Join(append([]string{"geo"}, path...), "/")
	if _, choice := failure.ErrorKind.(*kind.OneOf); choice && len(path) == 3 {
		// Listing how a value fails each alternative would take hundreds of lines for a CRS.
		switch path[2] {
		case "crs":
			return []string{place + ": it is neither valid PROJJSON nor null"}
		case "bbox":
			return []string{place + ": it has the wrong number of values"}
		}
	}
	if len(failure.Causes) == 0 {
		return []string{place + ": " + failure.ErrorKind.LocalizedString(printer)}
	}
	for _, cause := range failure.Causes {
		problems = append(problems, explain(cause, printer)...)
	}
	return problems
}
