package shapefile

import (
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/stream"
)

// survey is what the first pass finds in some rows.
type survey struct {
	schema geo.Schema
	shapes shapeCensus
	fields []fieldCensus
}

func newSurvey(schema geo.Schema) *survey {
	s := &survey{schema: schema, shapes: newShapeCensus()}
	for place, column := range attributes(schema) {
		s.fields = append(s.fields, fieldCensus{place: place, column: column})
	}
	return s
}

// surveyor adds the survey of each batch to that of all the rows.
type surveyor struct {
	own, all *survey
	shape    *tally
}

func (s *survey) newWorker() stream.Worker {
	return &surveyor{own: newSurvey(s.schema), all: s, shape: newTally()}
}

func (s *surveyor) Add(values [][]byte) error {
	if err := s.shape.read(geometryIn(values, s.own.schema.Primary)); err != nil {
		return err
	}
	s.own.shapes.add(s.shape)
	for i := range s.own.fields {
		if err := s.own.fields[i].add(values); err != nil {
			return err
		}
	}
	return nil
}

func (s *surveyor) Flush() error {
	s.all.shapes.merge(&s.own.shapes)
	s.own.shapes = newShapeCensus()
	for i := range s.own.fields {
		s.all.fields[i].merge(&s.own.fields[i])
	}
	return nil
}
