package readers

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/geoparq/geoparq/internal/parquetio"
)

// Finding is an obstacle, and the columns that have it at any depth.
type Finding struct {
	*Obstacle
	Columns []string
}

// Survey collects the obstacles in the columns of one file or of several. The zero value is empty.
type Survey struct {
	// Findings are in the order in which they were first met.
	Findings []Finding

	seen map[sighting]bool
}

type sighting struct {
	obstacle *Obstacle
	column   string
}

// AddColumn takes in the schema of a root column.
func (s *Survey) AddColumn(nodes []parquetio.Node) {
	for _, n := range nodes {
		if obstacle := ObstacleOf(n); obstacle != nil {
			s.add(sighting{obstacle, nodes[0].Name})
		}
	}
}

// Merge takes in the findings of another file.
func (s *Survey) Merge(findings []Finding) {
	for _, f := range findings {
		for _, column := range f.Columns {
			s.add(sighting{f.Obstacle, column})
		}
	}
}

func (s *Survey) add(found sighting) {
	if s.seen[found] {
		return
	}
	if s.seen == nil {
		s.seen = map[sighting]bool{}
	}
	s.seen[found] = true
	at := slices.IndexFunc(s.Findings, func(f Finding) bool { return f.Obstacle == found.obstacle })
	if at < 0 {
		at = len(s.Findings)
		s.Findings = append(s.Findings, Finding{Obstacle: found.obstacle})
	}
	s.Findings[at].Columns = append(s.Findings[at].Columns, found.column)
}

// Names lists readers in a sentence.
func Names(readers []string) string { return english.WordSeries(readers, "and") }

// Describe says where a type is, as in `UUID in columns "id" and "owner"`. Of many columns it names the first few.
func Describe(typeName string, columns []string) string {
	const most = 5
	var names []string
	for _, column := range columns[:min(len(columns), most)] {
		names = append(names, strconv.Quote(column))
	}
	if more := len(columns) - most; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	noun := english.PluralWord(len(columns), "column", "")
	return fmt.Sprintf("%s in %s %s", typeName, noun, english.WordSeries(names, "and"))
}
