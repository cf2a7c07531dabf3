package validate

import (
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/internal/readers"
)

// Refusal is a type in the file that common readers cannot open. It breaks no rule, and never makes a file invalid.
type Refusal struct {
	// Readers have names and versions, such as "Spark 4.1".
	Readers []string `json:"readers"`
	// Type is what they refuse, such as "UUID", and Columns are the root columns that have it at any depth.
	Type    string   `json:"type"`
	Columns []string `json:"columns"`
}

// String says who cannot open the file, and why.
func (r Refusal) String() string {
	return fmt.Sprintf("%s cannot open it: %s", readers.Names(r.Readers), readers.Describe(r.Type, r.Columns))
}

// obstacles returns what readers refuse in the file's schema.
func (c *check) obstacles() []readers.Finding {
	if c.footer == nil {
		return nil
	}
	var survey readers.Survey
	for _, field := range c.footer.Fields {
		survey.AddColumn(field.Nodes)
	}
	return survey.Findings
}

func refusalsOf(findings []readers.Finding) []Refusal {
	refusals := []Refusal{} // so that the JSON always has a list
	for _, f := range findings {
		refusals = append(refusals, Refusal{slices.Clone(f.Readers), f.Type, f.Columns})
	}
	return refusals
}
