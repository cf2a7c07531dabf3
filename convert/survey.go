package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/convert/source/postgis"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// SurveyOptions adjust a survey. The zero value takes every layer. The fields mean the same as in [Options].
type SurveyOptions struct {
	Input   source.Options
	PostGIS postgis.Options
	Tables  []string

	Memory   int64
	Threads  int
	TempDir  string
	Progress func(Progress)
}

// Check reports options that make no sense, whatever the input.
func (o *SurveyOptions) Check() error {
	if len(o.Tables) > 0 && o.PostGIS.Table+o.PostGIS.Query != "" {
		return errors.New("give either Options.Tables, or one table or Options.PostGIS.Query")
	}
	options := o.forJob()
	return options.Check()
}

func (o *SurveyOptions) forJob() Options {
	return Options{
		Input:    o.Input,
		PostGIS:  o.PostGIS,
		Memory:   o.Memory,
		Threads:  o.Threads,
		TempDir:  o.TempDir,
		Progress: o.Progress,
	}
}

// Survey tells what a conversion would make of each layer or table of a source, and writes nothing.
// Files are read to their end. A database's server, and a dataset's manifest, are asked instead: see [Basis].
//
// Bad rows are counted. Of several layers, one that cannot be read has [LayerReport.Error], and is no error here.
func Survey(ctx context.Context, from Source, options SurveyOptions) (report SurveyReport, err error) {
	if err := options.Check(); err != nil {
		return report, err
	}
	ctx, release := jobContext(ctx, options.TempDir)
	defer release()
	s := &survey{job: newJob(ctx, "", options.forJob()), patterns: options.Tables}
	if report.Layers, err = s.run(ctx, from); err != nil {
		report.Layers = nil
	}
	report.Notes = append([]string{}, s.notes...)
	return report, err
}

// survey is one call to [Survey].
type survey struct {
	*job
	patterns []string
	// reading is what all the layers are read with, and columns what they have had.
	reading shape.Options
	columns []string
}

// surveyedLayer is a layer before it is read.
type surveyedLayer struct {
	name   string
	inputs []shape.Input
	err    error // that keeps it from being read
	// known, if set, has the figures of all the rows once the first few have been read.
	known *totals
}

// totals are the figures of a layer's rows, and of their primary geometry.
type totals struct {
	basis Basis
	rows  int64
	types geo.GeometryTypes
	box   geo.Box
}

// sampledRows is how many are read of a layer whose totals are known.
const sampledRows = 100

func (s *survey) run(ctx context.Context, from Source) (reports []LayerReport, err error) {
	if err := s.checkLocations(from.locations); err != nil {
		return nil, err
	}
	layers, err := s.findLayers(ctx, from)
	if err != nil {
		return nil, err
	}
	if s.reading, err = s.shapeOptions(ctx, nil); err != nil {
		return nil, err
	}
	s.reading.OneOfMany, s.reading.MayBePlain = len(layers) > 1, true
	isWhole := true
	for i, layer := range layers {
		s.reading.Progress = func(fraction float64) {
			s.Progress(Progress{"reading", (float64(i) + max(fraction, 0)) / float64(len(layers))})
		}
		report, err := s.readLayer(ctx, layer)
		if err != nil && (len(layers) == 1 || ctx.Err() != nil) {
			return nil, err
		} else if err != nil {
			report.Error, isWhole = s.spell(err.Error()), false
		}
		reports = append(reports, report)
	}
	if s.reading.OneOfMany && isWhole {
		err = shape.CheckNamed(s.Input, s.columns)
	}
	return reports, err
}

func (s *survey) readLayer(ctx context.Context, layer surveyedLayer) (LayerReport, error) {
	report := LayerReport{Name: layer.name, Columns: []Column{}, GeometryTypes: []string{}, Notes: []string{}}
	if layer.err != nil {
		return report, layer.err
	}
	report.Input = layer.inputs[0].Name
	options := s.reading
	options.Note = func(text string) { report.Notes = append(report.Notes, s.spell(suggest.Line(text))) }
	options.Reject = func(bad *source.BadRow) error {
		if report.BadRows++; report.BadRows == 1 {
			report.FirstBadRow = s.spell(fmt.Sprintf("%s: %v", bad.Input, bad))
		}
		return nil
	}
	if layer.known != nil {
		options.Limit = sampledRows
	}
	var counted countingSink
	table, err := shape.Read(ctx, layer.inputs, options, &counted)
	if err != nil {
		return report, withMemoryRemedy(err)
	}
	s.columns = append(s.columns, table.InputColumns...)
	extent := table.Schema.Geometry().Extent
	all := totals{BasisRows, counted.rows, extent.Types, extent.Box}
	if layer.known != nil && counted.rows == sampledRows { // else those were all
		all = *layer.known
		all.types = cmp.Or(all.types, extent.Types)
	}
	report.describe(table.Schema, all)
	return report, nil
}

// nameOf returns that of the one layer that a source is taken for.
func (s *survey) nameOf(from Source, inputs []shape.Input) string {
	if len(from.locations) == 1 && len(inputs) > 1 {
		return store.Display(from.locations[0])
	}
	return cmp.Or(s.Input.Layer, inputs[0].Name)
}

// countingSink is a [shape.Sink] that keeps no rows.
type countingSink struct{ rows int64 }

func (s *countingSink) Add(batch geo.Batch, _ int) (func(), error) {
	for range batch.All() {
		s.rows++
	}
	return func() {}, nil
}

func (*countingSink) MakeRoom(int64) error { return nil }
func (*countingSink) EndInput(geo.Schema)  {}
