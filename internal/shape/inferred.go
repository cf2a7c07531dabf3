package shape

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/infer"
)

// inference is what the text cells of a column show in all the inputs together.
type inference struct {
	evidence *infer.Evidence
	// undecided says that some input cannot be read by its own cells alone.
	undecided bool
}

func (m *mergedColumn) takeEvidence(c geo.Column, evidence *infer.Evidence) {
	if evidence.Blank() || c.Typing == geo.Coordinate {
		return
	}
	if m.inference == nil {
		m.inference = &inference{evidence: evidence}
	} else {
		m.inference.evidence.Merge(evidence)
	}
	m.inference.undecided = m.inference.undecided || c.Spelling.Undecided
}

// decide settles, by the cells of all inputs, what those of one left open.
func (m *mergedColumn) decide(asked *selection, describe func(...infer.Sighting) string) error {
	if m.Spelling = (geo.Spelling{}); m.inference == nil || !m.inference.undecided {
		return nil
	}
	evidence, given := m.inference.evidence, asked.given(m.Name)
	wanted := asked.typeOf(m.Name)
	if wanted == 0 {
		verdict := evidence.Judge(given)
		m.fits &= verdict.Fits
		if m.Spelling = verdict.Spelling; m.Type != m.fits.Narrowest() {
			m.Type, m.Parquet, m.Annotations = m.fits.Narrowest(), nil, nil
		}
		return nil
	}
	m.Spelling, m.doubt = evidence.Spelling(given, celltext.Moments.Has(wanted))
	if m.doubt != nil && m.doubt.OfDates {
		return fmt.Errorf("column %q has %s, so the order of day and month is not known; "+
			"give it with Options.Input.DateFormats", m.Name, describe(m.doubt.Cells...))
	}
	return nil
}

// tellOfCells says what became of the columns whose types came from their cells.
func (m *merger) tellOfCells(asked *selection, tell listNote) {
	var nulled, spoilt, dates, numbers, commas, dressed []string
	for _, c := range m.columns {
		if c.inference == nil {
			continue
		}
		evidence := c.inference.evidence
		has := func(cells ...infer.Sighting) string { return fmt.Sprintf("%q has %s", c.Name, m.describe(cells...)) }
		if count := evidence.NullMarks(); count > 0 && celltext.Nullable.Has(c.Type) {
			nulled = append(nulled, fmt.Sprintf("%d in %q", count, c.Name))
		}
		if c.doubt != nil && evidence.Groups(',') {
			commas = append(commas, has(c.doubt.Cells...))
		}
		if c.Type != geo.Text || asked.typeOf(c.Name) != 0 {
			continue
		}
		doubt := evidence.Judge(asked.given(c.Name)).Doubt
		switch first, count, few := evidence.FirstMisfit(); {
		case doubt != nil && doubt.OfDates:
			dates = append(dates, has(doubt.Cells...))
		case doubt != nil:
			numbers = append(numbers, has(doubt.Cells...))
		case few && count > 1:
			spoilt = append(spoilt, fmt.Sprintf("%s and %d more", has(first), count-1))
		case few:
			spoilt = append(spoilt, has(first))
		case evidence.HasDressedNumbers():
			dressed = append(dressed, strconv.Quote(c.Name))
		}
	}
	tell("cells such as NA and NULL became null", nulled)
	tell("columns are text only because of a few cells, which Options.Input.Nulls can make null", spoilt)
	tell("numbers with units or in brackets stay text, as do those in JSON's strings unless Options.Input.Types "+
		"converts them", dressed)
	tell("dates stay text until Options.Input.DateFormats gives their century, and the order of day and month", dates)
	tell("numbers stay text until Options.Input.Decimal says which mark starts a fraction "+
		"or, where both do, Options.Input.Types makes them double", numbers)
	tell("commas were read as the start of a fraction; if they set off thousands, pass Options.Input.Decimal point",
		commas)
}

func (m *merger) describe(cells ...infer.Sighting) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if texts[i] = cell.String(); len(m.layoutOf) > 1 {
			texts[i] += " of " + m.inputName(cell.Input)
		}
	}
	return english.WordSeries(texts, "and")
}
