package validate

import (
	"context"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/topology"
)

// groupTally is what the rows of a row group, or of a span, add up to.
type groupTally struct {
	chunks []chunkTally // by leaf
	// centres is the box around the centres of the primary geometries.
	centres geo.Box
}

// groupSummary is what is kept of a groupTally once its row group is done.
type groupSummary struct {
	centres    geo.Box
	valueBytes int64
}

// job is a span, with what the footer says of its row group.
type job struct {
	span  *parquetio.Span
	entry *format.RowGroup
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
	topology         topology.Checker
	built, canonical []byte
}

// checkRows reads every column once.
func (c *check) checkRows(ctx context.Context) {
	p := rowPass{file: c, groups: make([]groupSummary, len(c.footer.Groups))}
	for i := range p.groups {
		p.groups[i].centres = geo.EmptyBox()
	}
	if err := p.run(ctx); err != nil {
		c.fail(pagesAreReadable, "", "%v", err)
		return // no other rule has passed, since some rows were not seen
	}
	c.groups = p.groups
	c.apply(pagesAreReadable, statisticsAreTrue)
	c.add(&p.findings)
	for i := range c.columns {
		c.applyRowRules(&c.columns[i])
	}
}

// rowPass is the one pass over a file's rows. It holds the statistics and tallies of only the row groups at hand.
type rowPass struct {
	findings // about whole chunks
	file     *check
	groups   []groupSummary

	reader *parquetio.Reader
	last   job        // that was handed out
	tally  groupTally // of the spans taken in since the last row group ended
}

func (p *rowPass) run(ctx context.Context) (err error) {
	c := p.file
	leaves := len(c.footer.Leaves)
	if leaves == 0 {
		return nil // nothing bounds the rows that such a file claims
	}
	scan := parquetio.Scan{Threads: parallel.Threads(c.options.Threads)}
	for i := range c.footer.Fields {
		scan.Fields = append(scan.Fields, i)
	}
	if p.reader, err = parquetio.NewReader(c.file, c.footer, scan); err != nil {
		return err
	}
	defer p.reader.Close()
	p.tally = groupTally{make([]chunkTally, leaves), geo.EmptyBox()}
	if sum := c.options.sum; sum != nil {
		sum.Begin(c.footer, c.metadata)
	}
	var workers []*worker
	err = parallel.Ordered(ctx, scan.Threads, p.next, func() func(job, *parallel.Turn) error {
		w := &worker{file: c}
		w.tally.chunks = parallel.Private[chunkTally](leaves, leaves)
		w.probe.walker = geo.Walker{Unmeasured: true, Visit: w.probe.visit}
		workers = append(workers, w)
		return func(j job, turn *parallel.Turn) error {
			w.checkSpan(j)
			j.span.Release()
			return turn.Do(func() error {
				p.takeIn(j, &w.tally)
				return nil
			})
		}
	})
	for _, w := range workers {
		c.add(&w.findings)
	}
	if err != nil {
		return err
	}
	return p.checkEmptyGroups()
}

func (p *rowPass) next() (job, error) {
	span, err := p.reader.Next()
	if err != nil {
		return job{}, err
	}
	if p.last.span == nil || p.last.span.Group != span.Group {
		p.last.entry, err = p.file.footer.RowGroup(span.Group)
	}
	p.last.span = span
	return p.last, err
}

// takeIn adds up the spans, in their order, and judges a row group after its last.
func (p *rowPass) takeIn(j job, tally *groupTally) {
	p.tally.add(tally)
	group := &p.file.footer.Groups[j.span.Group]
	if j.span.First+int64(j.span.Rows) == group.First+group.Rows {
		p.endGroup(j.span.Group, j.entry)
	}
}

func (p *rowPass) endGroup(group int, entry *format.RowGroup) {
	p.checkTallies(group, entry)
	p.groups[group].centres = p.tally.centres
	for _, chunk := range p.tally.chunks {
		p.groups[group].valueBytes += chunk.bytes
	}
	clear(p.tally.chunks)
	p.tally.centres = geo.EmptyBox()
}

// checkEmptyGroups judges the row groups that have no span.
func (p *rowPass) checkEmptyGroups() error {
	for i, group := range p.file.footer.Groups {
		if group.Rows > 0 {
			continue
		}
		entry, err := p.file.footer.RowGroup(i)
		if err != nil {
			return err
		}
		p.endGroup(i, entry)
	}
	return nil
}

func (w *worker) checkSpan(j job) {
	if sum := w.file.options.sum; sum != nil {
		sum.Add(j.span)
	}
	// Cursors are values, so statistics and coverings read copies. Geometries use up the span's own, and come last.
	for leaf := range j.span.Leaves {
		w.tally.chunks[leaf] = w.checkValues(j.span, leaf, &j.entry.Columns[leaf].MetaData.Statistics)
	}
	w.tally.centres = geo.EmptyBox()
	for i := range w.file.columns {
		w.checkGeometries(j.span, &w.file.columns[i], i == 0)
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
	if c.judgesTopology(g) {
		c.apply(topologyIsValid)
	} else if c.options.Topology {
		c.fail(topologyIsJudged, g.Name, "its edges are %s, so its topology was not checked", g.Edges())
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
	for i := range c.footer.Groups {
		if s := c.footer.NativeStatistics(i, g.leaf); nativeBounds(s) != nil || nativeTypes(s) != allTypes {
			c.apply(nativeStatisticsAreTrue)
		}
	}
}

// judgesTopology leaves out curved edges: taken as straight, they would cross where they do not, and the reverse.
func (c *check) judgesTopology(g *column) bool { return c.options.Topology && g.Edges() == "" }

func (c *check) forbidsM() bool { return c.version.family == "1.0" || c.version.family == "1.1" }
