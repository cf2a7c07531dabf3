package convert

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Transformation is one way in which geometries were taken to Options.Input.ToCRS.
type Transformation struct {
	From       string `json:"from"`
	Geometries int64  `json:"geometries"`
	// Operation names the datum shift, and Code is EPSG's for it. Both are empty if the datum stayed.
	Operation string `json:"operation,omitempty"`
	Code      string `json:"code,omitempty"`
	// AccuracyMetres is what EPSG states of the shift, if anything.
	AccuracyMetres *float64 `json:"accuracy_metres,omitempty"`
	// BetterGrid names an NTv2 file that would be more accurate.
	BetterGrid string `json:"better_grid,omitempty"`
}

// String returns a line for a terminal.
func (t Transformation) String() string {
	text := fmt.Sprintf("%s transformed from %s ", humanize.Comma(t.Geometries), t.From)
	if t.Operation == "" {
		return suggest.Line(text + "with no datum shift")
	}
	if text += "by " + t.Operation; t.Code != "" {
		text += ", " + t.Code
	}
	if t.AccuracyMetres == nil {
		return suggest.Line(text + ", of no stated accuracy")
	}
	return suggest.Line(fmt.Sprintf("%s, accurate to %g m", text, *t.AccuracyMetres))
}

func (j *job) describeTransformations(ways []shape.Transformation) (described []Transformation) {
	advised := map[string]bool{"": true}
	for _, way := range ways {
		t := Transformation{From: way.From.String(), Geometries: way.Geometries}
		if shift := way.Shift; shift != nil {
			t.Operation, t.Code, t.BetterGrid = shift.Name, shift.Code, shift.BetterGrid
			if shift.Accuracy >= 0 {
				t.AccuracyMetres = &shift.Accuracy
			}
			if !advised[shift.BetterGrid] {
				j.note("the grid %s would shift the datum to within %g m; give it with Options.Input.Grids",
					shift.BetterGrid, shift.BetterAccuracy)
			}
			advised[shift.BetterGrid] = true
		}
		described = append(described, t)
	}
	return described
}

// Rounding tells what Options.Input.Precision did.
type Rounding struct {
	// Step is that of the grid, in the units of the CRS. It is a power of two.
	Step float64 `json:"step"`
	// SavedBytes is how much larger the output would be without it, by a trial on a sample.
	// SavedPercent is that as a share of the larger output.
	SavedBytes   int64   `json:"saved_bytes"`
	SavedPercent float64 `json:"saved_percent"`
}

// String returns a line for a terminal.
func (r Rounding) String() string {
	step := strconv.FormatFloat(r.Step, 'f', -1, 64)
	if r.Step < 1 {
		step = "1/" + humanize.Commaf(1/r.Step)
	}
	effect := fmt.Sprintf("saved about %s (%.0f%%)", humanize.Bytes(uint64(r.SavedBytes)), r.SavedPercent)
	if r.SavedBytes <= 0 {
		effect = "saved nothing"
	}
	return fmt.Sprintf("rounding to %s of the CRS's unit %s", step, effect)
}

// priceRounding encodes the sample as it was and as it is, and scales the difference up.
func priceRounding(done *shape.Rounding, like *parquetio.Table) (*Rounding, error) {
	if done == nil {
		return nil, nil
	}
	priced := &Rounding{Step: done.Step}
	if len(done.Exact) == 0 {
		return priced, nil
	}
	exact, raw, err := encodedSize(done.Exact, like)
	if err != nil {
		return nil, err
	}
	rounded, _, err := encodedSize(done.Rounded, like)
	priced.SavedBytes = int64(float64(exact-rounded) / float64(raw) * float64(done.Bytes))
	return priced, err
}

// of returns the rounding with its saving as a share too.
func (r *Rounding) of(outputBytes int64) *Rounding {
	if r != nil {
		r.SavedPercent = math.Round(1000*float64(r.SavedBytes)/float64(max(outputBytes+r.SavedBytes, 1))) / 10
	}
	return r
}

// encodedSize returns the size of a row group of nothing but some geometries, and of those themselves.
func encodedSize(geometries [][]byte, like *parquetio.Table) (encoded, raw int, err error) {
	schema := geo.Schema{Columns: []geo.Column{{Name: "geometry", Type: geo.WKB, Geometry: &geo.Geometry{}}}}
	layout := shape.Layout{Cells: []shape.Destination{{Column: 0}}}
	shaped := shape.Table{Schema: schema, Layouts: []shape.Layout{layout}, LayoutOf: []int32{0}}
	table := outputTable{Table: &parquetio.Table{
		Schema: schema, Version: geo.Version1, Covering: "bbox", Compression: like.Compression,
	}}
	if table.gathering, err = shaped.PlanGathering(); err != nil {
		return 0, 0, err
	}
	if err := table.Prepare(); err != nil {
		return 0, 0, err
	}
	rows := make([]geo.Row, len(geometries))
	var walker geo.Walker
	for i, wkb := range geometries {
		if err := walker.Walk(wkb); err != nil {
			return 0, 0, err
		}
		rows[i] = geo.AppendCell(make([]byte, geo.RowHeaderSize), wkb)
		rows[i].Seal(walker.Extent.Box, 0)
		raw += len(wkb)
	}
	group, err := newGroupEncoder(table).encode(rows, []int{len(rows)})
	if err != nil {
		return 0, 0, err
	}
	return len(group.Data), raw, nil
}
