package shape

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/where"
)

// finding is what the kept rows show about one cell.
type finding struct {
	evidence infer.Evidence
	ruledOut geo.Types // by the format
	narrowed bool
}

func (f *finding) merge(other *finding) {
	f.evidence.Merge(&other.evidence)
	f.ruledOut |= other.ruledOut
	f.narrowed = f.narrowed || other.narrowed
}

// worker runs the operators on the rows of one decoder, and gathers evidence of types from those that are kept.
type worker struct {
	reading     *reading
	operators   []operator
	tested      *where.Findings // nil without a condition
	coordinates coordinateFindings

	sparseFrom int
	tagged     bool
	hasFormats bool
	findings   []finding        // by cell
	watches    []watch          // by cell
	tallies    []celltext.Tally // by cell
	unsettled  int              // the cells from this one on are not watched, or are sure to be text
}

// watch says how the text of a cell is looked at.
type watch struct {
	on bool
	// typed says that the column is sure not to be text, so that every cell counts.
	typed  bool
	format string // of dates, or ""
}

func (r *reading) NewWorker() decode.Worker {
	schema := geo.Schema{Primary: r.feed.Schema.Primary, SparseFrom: r.feed.Schema.SparseFrom}
	schema.Columns = r.feed.ColumnsFrom(0)
	w := &parallel.Private[worker](1, 1)[0]
	*w = worker{
		reading:     r,
		coordinates: r.newCoordinateFindings(),
		sparseFrom:  schema.SparseFrom,
		tagged:      slices.ContainsFunc(schema.Columns, func(c geo.Column) bool { return c.Tagged }),
		hasFormats:  len(r.job.DateFormats) > 0,
		tallies:     parallel.Private[celltext.Tally](0, len(schema.Columns)),
		findings:    parallel.Private[finding](0, len(schema.Columns)),
	}
	if r.feed.Where != nil { // first, so that a row that it drops costs least
		filter, tested := r.keepWhere(schema)
		w.operators, w.tested = []operator{filter}, tested
	}
	w.operators = append(w.operators, r.operators(schema, &w.coordinates)...)
	w.learnColumns()
	return w
}

// learnColumns takes in the columns that the format has declared since it was last called.
func (w *worker) learnColumns() {
	for _, c := range w.reading.feed.ColumnsFrom(len(w.findings)) {
		watch := w.reading.watchOf(c)
		var tally celltext.Tally
		if watch.on {
			tally.Watch()
			w.unsettled = len(w.findings) + 1
		}
		w.tallies = append(w.tallies, tally)
		w.findings = append(w.findings, finding{})
		w.watches = append(w.watches, watch)
	}
}

func (r *reading) watchOf(c geo.Column) watch {
	if c.Typing == geo.Coordinate {
		return watch{on: true, typed: true}
	}
	format := r.job.selection.given(c.Name).Format
	wanted := r.WantedType(c.Name)
	if wanted == 0 {
		return watch{on: c.Typing == geo.Inferred, format: format}
	}
	if !celltext.Moments.Has(wanted) {
		format = ""
	}
	return watch{on: celltext.Nullable.Has(wanted) && StorageOf(c).AsText, typed: true, format: format}
}

func (w *worker) Shape(rows *decode.Rows) (keep bool, err error) {
	for _, operate := range w.operators {
		if keep, err := operate(rows); !keep || err != nil {
			return false, err
		}
	}
	for _, n := range rows.Narrowings() {
		f := &w.findings[n.Cell]
		f.ruledOut, f.narrowed = f.ruledOut|^n.Fits, true
	}
	if w.tagged {
		w.observeTagged(rows)
	} else if w.unsettled > 0 {
		w.observe(rows)
	}
	return true, nil
}

// observe takes in the unsettled cells of a dense row. Most are only counted, being like some that came before.
func (w *worker) observe(rows *decode.Rows) {
	cells, tallies := rows.Pending(), w.tallies[:w.unsettled]
	for cell, at := 0, 0; cell < len(tallies); cell++ {
		if cell, at = celltext.TallyRow(cells, tallies, cell, at); cell == len(tallies) {
			return
		}
		value, rest := cells[at:].Next()
		if at = len(cells) - len(rest); value != nil && w.watches[cell].on {
			w.observeCell(rows, cell, value)
		}
	}
}

func (w *worker) observeCell(rows *decode.Rows, cell int, value []byte) {
	kind, marks := celltext.Classify(value)
	if w.hasFormats {
		kind, marks = w.byFormat(cell, value, kind, marks)
	}
	if evidence := &w.findings[cell].evidence; evidence.Add(len(value), kind, marks) {
		evidence.Sight(value, kind, marks, rows.Place())
	}
	if w.watches[cell].format == "" { // else digits may be a date
		w.tallies[cell].Expect(kind, marks)
	}
	if kind == celltext.Word && w.isSettled(cell) {
		w.watches[cell].on = false
		w.tallies[cell].Ignore()
		for w.unsettled > 0 && !w.watches[w.unsettled-1].on {
			w.unsettled--
		}
	}
}

func (w *worker) isSettled(cell int) bool {
	return w.findings[cell].evidence.Settled() && !w.watches[cell].typed
}

// byFormat amends what a cell looks like, if it is a date in the user's format.
func (w *worker) byFormat(cell int, value []byte, k celltext.Kind, m celltext.Marks) (celltext.Kind, celltext.Marks) {
	if format := w.watches[cell].format; format != "" {
		if kind, marks, follows := celltext.ClassifyByFormat(value, format); follows {
			return kind, marks
		}
	}
	return k, m
}

// observeTagged takes in a row of JSON values. A string is text whatever it looks like, unless the user says otherwise.
func (w *worker) observeTagged(rows *decode.Rows) {
	for cell, value := range rows.Pending().Values(0, w.sparseFrom) {
		if cell >= len(w.findings) {
			w.learnColumns()
		}
		if !w.watches[cell].on {
			continue
		}
		evidence := &w.findings[cell].evidence
		var kind celltext.Kind
		var marks celltext.Marks
		switch {
		case len(value) > 0 && value[0] == geo.LiteralTag:
			value = value[1:]
			kind = evidence.ClassifyLiteral(value)
		case w.watches[cell].typed:
			kind, marks = celltext.Classify(value)
		case celltext.IsNullMark(value):
			kind = celltext.NullMark
		case !evidence.Settled() && celltext.NumberFits(value) != 0:
			kind = celltext.DressedNumber
		}
		if w.hasFormats {
			kind, marks = w.byFormat(cell, value, kind, marks)
		}
		if evidence.Add(len(value), kind, marks) {
			evidence.Sight(value, kind, marks, rows.Place())
		}
	}
}

func (w *worker) Close() {
	for cell := range w.tallies {
		w.findings[cell].evidence.AddTally(&w.tallies[cell])
	}
	r := w.reading
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if w.tested != nil {
		r.tested.Merge(w.tested)
	}
	r.coordinates.merge(&w.coordinates)
	if len(w.findings) > len(r.findings) {
		r.findings, w.findings = w.findings, r.findings
	}
	for cell := range w.findings {
		r.findings[cell].merge(&w.findings[cell])
	}
}
