package shape

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/parallel"
)

// finding is what the kept rows show about one cell.
type finding struct {
	evidence infer.Evidence
	ruledOut geo.Types // by the format
	narrowed bool
}

func (f *finding) merge(other finding) {
	f.evidence.Merge(other.evidence)
	f.ruledOut |= other.ruledOut
	f.narrowed = f.narrowed || other.narrowed
}

// worker runs the operators on the rows of one decoder, and gathers evidence of types from those that are kept.
type worker struct {
	reading   *reading
	operators []operator

	sparseFrom int
	tagged     bool
	findings   []finding // by cell
	inferred   []bool    // by cell
	unsettled  []int     // the inferred cells that may yet be other than text
}

func (r *reading) NewWorker() decode.Worker {
	schema := geo.Schema{Primary: r.feed.Schema.Primary, SparseFrom: r.feed.Schema.SparseFrom}
	schema.Columns = r.feed.ColumnsFrom(0)
	w := &parallel.Private[worker](1, 1)[0]
	*w = worker{
		reading:    r,
		operators:  r.operators(schema),
		sparseFrom: schema.SparseFrom,
		tagged:     slices.ContainsFunc(schema.Columns, func(c geo.Column) bool { return c.Tagged }),
		findings:   parallel.Private[finding](0, len(schema.Columns)),
	}
	w.learnColumns()
	return w
}

// learnColumns takes in the columns that the format has declared since it was last called.
func (w *worker) learnColumns() {
	for _, c := range w.reading.feed.ColumnsFrom(len(w.findings)) {
		inferred := c.Typing != geo.Declared && w.reading.WantedType(c.Name) == 0
		if inferred {
			w.unsettled = append(w.unsettled, len(w.findings))
		}
		w.findings = append(w.findings, finding{})
		w.inferred = append(w.inferred, inferred)
	}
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
		w.observeTagged(rows.Pending())
	} else if len(w.unsettled) > 0 {
		w.observe(rows.Pending())
	}
	return true, nil
}

// observe takes in the unsettled cells of a dense row.
func (w *worker) observe(cells geo.Cells) {
	start, end, cell, anySettled := 0, 0, -1, false
	for _, wanted := range w.unsettled {
		for ; cell < wanted; cell++ {
			start, end = end, cells.Skip(end)
		}
		value := cells[start+1 : end]
		if cells[start] >= 0x80 {
			value, _ = cells[start:].Next()
		} else if cells[start] == 0 {
			continue
		}
		evidence := &w.findings[wanted].evidence
		evidence.Add(value)
		anySettled = anySettled || evidence.Settled()
	}
	if anySettled {
		w.unsettled = slices.DeleteFunc(w.unsettled, func(cell int) bool { return w.findings[cell].evidence.Settled() })
	}
}

func (w *worker) observeTagged(cells geo.Cells) {
	for cell, value := range cells.Values(0, w.sparseFrom) {
		if cell >= len(w.findings) {
			w.learnColumns()
		}
		if w.inferred[cell] {
			w.findings[cell].evidence.AddTagged(value)
		}
	}
}

func (w *worker) Close() {
	r := w.reading
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.findings = append(r.findings, make([]finding, max(len(w.findings)-len(r.findings), 0))...)
	for cell, f := range w.findings {
		r.findings[cell].merge(f)
	}
}
