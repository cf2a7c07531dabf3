package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/region"
	"github.com/geoparq/geoparq/internal/reproject"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// aids is the shape and the grids that the options name. Its exported fields are plain data.
type aids struct {
	Shape     *region.Shape
	GridFiles []gridFile

	grids []*reproject.Grid
}

type gridFile struct {
	Name string
	Data []byte
}

// addAids reads them once for all the tables of a catalogue.
func (j *job) addAids(ctx context.Context, options *shape.Options) (err error) {
	owner := j
	if j.catalog != nil {
		owner = j.catalog.job
	}
	if owner.aids == nil {
		if owner.aids, err = j.readAids(ctx); err != nil {
			return err
		}
	}
	j.aids = owner.aids
	for _, file := range j.aids.GridFiles[len(j.aids.grids):] {
		grid, err := reproject.ReadGrid(path.Base(file.Name), file.Data)
		if err != nil {
			return fmt.Errorf("Options.Input.Grids: %s: %w", file.Name, err)
		}
		j.aids.grids = append(j.aids.grids, grid)
	}
	options.Shape, options.Grids = j.aids.Shape, j.aids.grids
	return nil
}

func (j *job) readAids(ctx context.Context) (_ *aids, err error) {
	var a aids
	if j.Input.Intersects != "" {
		if a.Shape, err = j.readShape(ctx, strings.TrimSpace(j.Input.Intersects)); err != nil {
			return nil, fmt.Errorf("Options.Input.Intersects: %w", err)
		}
	}
	for _, location := range j.Input.Grids {
		data, err := store.ReadAll(ctx, location)
		if err != nil {
			return nil, fmt.Errorf("Options.Input.Grids: %w", err)
		}
		a.GridFiles = append(a.GridFiles, gridFile{suggest.Line(store.Display(location)), data})
	}
	return &a, nil
}

// geometryStart tells WKT and GeoJSON, even if they are faulty, from the names of files.
var geometryStart = regexp.MustCompile(
	`(?i)^(\{|srid=|(multi)?(point|linestring|polygon)[ zm]*\(\s*[-+.(\d]|geometrycollection[ zm]*\()`)

func (j *job) readShape(ctx context.Context, given string) (s *region.Shape, err error) {
	_, _, statErr := store.Stat(ctx, given)
	switch {
	case statErr != nil && (geometryStart.MatchString(given) || geotext.IsGeometry([]byte(given))):
		s, err = parseShape([]byte(given))
	case strings.EqualFold(path.Ext(given), ".wkt"):
		var text []byte
		if text, err = store.ReadAll(ctx, given); err == nil {
			s, err = parseShape(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))))
		}
	default:
		s, err = j.readShapeFile(ctx, given)
	}
	if err == nil && len(s.Parts) == 0 {
		err = errors.New("the shape is empty")
	}
	return s, err
}

func parseShape(text []byte) (*region.Shape, error) {
	wkb, srid, err := geotext.Append(nil, text)
	if err != nil || len(wkb) == 0 {
		return &region.Shape{}, err
	}
	var s region.Shape
	var walker geo.Walker
	if wkb, _, err = walker.WalkAny(wkb, new([]byte)); err == nil && !walker.Extent.Box.IsEmpty() {
		s.Parts = [][]byte{wkb}
	}
	if err == nil && srid != 0 {
		s.CRS, err = crs.FromCode("EPSG", srid)
	}
	return &s, err
}

// readShapeFile takes all the geometries of a file, in any input format.
func (j *job) readShapeFile(ctx context.Context, location string) (*region.Shape, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	locator := j.newLocator()
	locator.Layer, locator.Encoding = "", ""
	locator.All, locator.Apart = false, false
	files, err := locator.Locate(ctx, location)
	if err != nil {
		// The options that such a message names are for the inputs.
		if reason, _, found := strings.Cut(err.Error(), "; pick one with"); found {
			err = errors.New(reason)
		}
		return nil, fmt.Errorf("%s: %w", suggest.Line(store.Display(location)), err)
	}
	options := shape.Options{
		Options:  source.Options{Columns: []string{}, Linearize: true},
		Limits:   j.limits(),
		Note:     func(string) {},
		Progress: func(float64) {},
	}
	var rows collectingSink
	table, err := shape.Read(ctx, fileInputs(files), options, &rows)
	if err != nil {
		return nil, err
	}
	s := &region.Shape{CRS: table.Schema.Geometry().CRS}
	geometries := table.Picker(table.Schema.Primary)
	for row := range rows.all.All() {
		wkb, _, err := geometries.Append(nil, row)
		if err != nil {
			return nil, err
		}
		if !row.Box().IsEmpty() {
			s.Parts = append(s.Parts, slices.Clip(wkb))
		}
	}
	return s, nil
}

// collectingSink is a [shape.Sink] that keeps its rows in memory.
type collectingSink struct{ all geo.Batch }

func (s *collectingSink) Add(batch geo.Batch, _ int) (func(), error) {
	s.all = append(s.all, batch...)
	return func() {}, nil
}

func (*collectingSink) MakeRoom(int64) error { return nil }
func (*collectingSink) EndInput(geo.Schema)  {}
