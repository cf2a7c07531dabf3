package validate

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// groupTally is what the rows of a row group, or of a span, add up to.
type groupTally struct {
	chunks []chunkTally // by leaf
	// centres is the box around the centres of the primary geometries.
	centres geo.Box
}

// worker checks spans of rows. Its findings are its own until the pass ends.
type worker struct {
	findings
	file  *check
	tally groupTally

	// The geometry last walked.
	walker geo.Walker
	wkb    []byte
	kind   geo.GeometryType
	// misoriented is the role of its first ring that runs the wrong way, or else RolePoint.
	misoriented geo.Role
	poles       poles

	probe            probe
	built, canonical []byte
}

// checkRows reads every column once.
func (c *check) checkRows(ctx context.Context) {
	groups := make([]groupTally, len(c.footer.RowGroups))
	for i := range groups {
		groups[i] = groupTally{make([]chunkTally, len(c.footer.Leaves)), geo.EmptyBox()}
	}
	if err := c.scan(ctx, groups); err != nil {
		c.fail(pagesAreReadable, "", "%v", err)
		return // no other rule has passed, since some rows were not seen
	}
	c.groups = groups
	c.apply(pagesAreReadable, statisticsAreTrue)
	c.checkTallies()
	for i := range c.columns {
		c.applyRowRules(&c.columns[i])
	}
}

func (c *check) scan(ctx context.Context, groups []groupTally) error {
	threads := parallel.Threads(c.options.Threads)
	scan := parquetio.Scan{Threads: threads}
	for i := range c.footer.Fields {
		scan.Fields = append(scan.Fields, i)
	}
	if len(c.footer.Leaves) == 0 {
		return nil // nothing bounds the rows that such a file claims
	}
	reader, err := parquetio.NewReader(c.file, c.footer, scan)
	if err != nil {
		return err
	}
	defer reader.Close()
	workers := make(chan *worker, parallel.Workers(threads))
	err = parallel.Ordered(ctx, threads, reader.Next, func() func(*parquetio.Span, *parallel.Turn) error {
		w := &worker{file: c, tally: groupTally{chunks: parallel.Private[chunkTally](len(c.footer.Leaves), len(c.footer.Leaves))}}
		w.probe.walker = geo.Walker{Unmeasured: true, Visit: w.probe.visit}
		workers <- w
		return func(span *parquetio.Span, turn *parallel.Turn) error {
			w.checkSpan(span)
			span.Release()
			return turn.Do(func() error {
				groups[span.Group].add(&w.tally)
				return nil
			})
		}
	})
	close(workers)
	for w := range workers {
		c.add(&w.findings)
	}
	return err
}

func (w *worker) checkSpan(span *parquetio.Span) {
	// Cursors are values, so statistics and coverings read copies. Geometries use up the span's own, and come last.
	for leaf := range span.Leaves {
		w.tally.chunks[leaf] = w.checkValues(span, leaf)
	}
	w.tally.centres = geo.EmptyBox()
	for i := range w.file.columns {
		w.checkGeometries(span, &w.file.columns[i], i == 0)
	}
}

func (t *groupTally) add(other *groupTally) {
	t.centres = t.centres.Union(other.centres)
	for i := range t.chunks {
		t.chunks[i].add(other.chunks[i])
	}
}

// applyRowRules notes the rules that a column's rows were held to.
func (c *check) applyRowRules(g *column) {
	c.apply(wkbIsWellFormed, verticesSuffice, coordinatesInRange)
	if c.forbidsM() {
		c.apply(measuresAreAllowed)
	}
	if g.types != allTypes {
		c.apply(typesAreDeclared)
	}
	if g.oriented {
		c.apply(ringsAreOriented)
	}
	if g.bbox != nil {
		c.apply(bboxHoldsRows)
	}
	if g.covering != nil {
		c.apply(coveringHoldsRows, coveringNullsMatch, coveringIsWhollyNull)
	}
	for _, group := range c.footer.RowGroups {
		if s := &group.Columns[g.leaf].MetaData.GeospatialStatistics; nativeBounds(s) != nil || nativeTypes(s) != allTypes {
			c.apply(nativeStatisticsAreTrue)
		}
	}
}

func (c *check) forbidsM() bool { return c.version.family == "1.0" || c.version.family == "1.1" }
