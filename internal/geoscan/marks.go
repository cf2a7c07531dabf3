package geoscan

import (
	"bytes"
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
)

// LearnMarks is for points in a projected system, where a text such as 300,400 need not be a fraction.
// They are then read as the first rows show, or else by the given mark for fractions, which may be 0.
func (f *File) LearnMarks(c *Column, given byte) {
	var texts []*axis
	var fields []int
	for i, a := range c.axes {
		if parquetio.TypeOf(f.Footer.Fields[a.field].Nodes) == geo.Text {
			texts, fields = append(texts, &c.axes[i]), append(fields, a.field)
		}
	}
	if len(texts) == 0 {
		return
	}
	first, samples := f.firstCells(fields), make([][][]byte, len(fields))
	for i, field := range fields {
		for _, cell := range first[field] {
			samples[i] = append(samples[i], bytes.TrimSpace(cell))
		}
	}
	for i, decimal := range infer.CoordinateDecimals(samples, infer.Given{Decimal: given}) {
		texts[i].number = textReader(infer.Thousands(decimal))
		if given == 0 {
			texts[i].doubtful = doubtfulMarks[decimal]
		}
	}
}

// doubtfulMarks holds, by the mark that was taken to start fractions, what puts that reading in doubt.
var doubtfulMarks = map[byte]celltext.Marks{
	0:   celltext.EitherComma,
	'.': celltext.DecimalComma,
	',': celltext.DecimalPoint,
}

func (a *axis) checkMarks(value []byte) error {
	if a.doubtful == 0 {
		return nil
	}
	if _, marks := celltext.Classify(bytes.TrimSpace(value)); marks&a.doubtful == 0 {
		return nil
	}
	return fmt.Errorf("%s leaves in doubt which mark sets off thousands in the coordinates; "+
		"say which starts a fraction with Options.Input.Decimal", suggest.Quote(value))
}
