package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/readers"
	"github.com/geoparq/geoparq/internal/shape"
)

// rewrittenColumns holds the columns that Options.Portable has changed, as they were, by name in lower case.
type rewrittenColumns map[string]geo.Column

// makePortable carries out Options.Portable, if it is set.
func (j *job) makePortable(t *shape.Table) (rewrittenColumns, error) {
	if !j.Portable {
		return nil, nil
	}
	changed, err := t.MakePortable()
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	var changes []string
	for _, f := range obstaclesIn(changed) {
		changes = append(changes, fmt.Sprintf("%s as %v", readers.Describe(f.Type, f.Columns), f.Portable))
	}
	j.note("Options.Portable writes %s", strings.Join(changes, "; "))
	rewritten := rewrittenColumns{}
	for _, c := range changed {
		rewritten[strings.ToLower(c.Name)] = c
	}
	return rewritten, nil
}

// undo returns a schema with its columns as they were.
func (r rewrittenColumns) undo(schema geo.Schema) geo.Schema {
	schema.Columns = slices.Clone(schema.Columns)
	for i, c := range schema.Columns {
		if was, ok := r[strings.ToLower(c.Name)]; ok {
			schema.Columns[i] = was
		}
	}
	return schema
}

func obstaclesIn(columns []geo.Column) []readers.Finding {
	var survey readers.Survey
	for _, c := range columns {
		survey.AddColumn(parquetio.NodesOf(c))
	}
	return survey.Findings
}

// noteRefusals tells which readers will not open files of these columns, and what would let them.
func (j *job) noteRefusals(schema geo.Schema) {
	var mendable, lasting []readers.Finding
	for _, f := range obstaclesIn(schema.Columns) {
		if f.Portable != 0 {
			mendable = append(mendable, f)
		} else {
			lasting = append(lasting, f)
		}
	}
	j.noteRefusal(mendable, "Options.Portable rewrites such values without loss")
	j.noteRefusal(lasting, "Options.Input.Columns can leave that out")
}

func (j *job) noteRefusal(findings []readers.Finding, remedy string) {
	if len(findings) == 0 {
		return
	}
	var refusing, reasons []string
	for _, f := range findings {
		reasons = append(reasons, readers.Describe(f.Type, f.Columns))
		for _, reader := range f.Readers {
			if !slices.Contains(refusing, reader) {
				refusing = append(refusing, reader)
			}
		}
	}
	j.note("%s cannot open the output, which has %s; %s",
		readers.Names(refusing), strings.Join(reasons, ", and "), remedy)
}

// noteRewritten follows noteOutput, which is to have had the columns as they were.
func (v *verifier) noteRewritten(rewritten rewrittenColumns) {
	if v == nil {
		return
	}
	for _, input := range slices.Compact(slices.Clone(v.inputs)) {
		for i := range input.cells {
			c := &input.cells[i]
			was, ok := rewritten[c.name]
			if !ok || c.primary {
				continue
			}
			rewrite := shape.RewriteOf(was)
			if c.nested != nil { // the input may have its fields in another order
				rewrite.Nodes = c.nested
			}
			c.convert = rewrite.After(c.convert)
		}
	}
}
