package shape

import (
	"maps"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/suggest"
)

// fold returns the form in which names are compared: letter case plays no part, as in SQL.
func fold(name string) string { return strings.ToLower(name) }

// selection is the columns and types that the user asks for.
type selection struct {
	options source.Options
	wanted  map[string]bool // nil for all
	types   map[string]geo.Type

	seen  map[string]bool
	names []string // of every input's columns
}

func newSelection(options source.Options) selection {
	s := selection{options: options, types: map[string]geo.Type{}, seen: map[string]bool{}}
	if options.Columns != nil {
		s.wanted = map[string]bool{}
	}
	for _, name := range options.Columns {
		s.wanted[fold(name)] = true
	}
	for name, t := range options.Types {
		s.types[fold(name)] = t
	}
	return s
}

func (s *selection) wants(name string) bool { return s.wanted == nil || s.wanted[fold(name)] }

// typeOf returns the type that the user gives a column, or 0.
func (s *selection) typeOf(name string) geo.Type {
	if len(s.types) == 0 {
		return 0
	}
	return s.types[fold(name)]
}

// found takes in the names that an input has, wanted or not.
func (s *selection) found(names []string, schema geo.Schema) {
	for _, name := range slices.Concat(names, schema.Names()) {
		if name != "" && !s.seen[fold(name)] {
			s.seen[fold(name)] = true
			s.names = append(s.names, name)
		}
	}
}

// checkFound reports a name that the user gave and no input has.
func (s *selection) checkFound() error {
	for _, name := range s.options.Columns {
		if !s.seen[fold(name)] {
			return suggest.NotFound("column", "Options.Input.Columns", name, s.names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.options.Types)) {
		if !s.seen[fold(name)] {
			return suggest.NotFound("column", "Options.Input.Types", name, s.names)
		}
	}
	return nil
}
