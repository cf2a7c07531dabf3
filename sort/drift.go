package sort

import "context"

// A file is cut anew only when its size has drifted past these shares of Plan.FileBytes.
const (
	// fullest leaves files that compress as planned within their limit.
	fullest = 1.06
	// Two parts that are no larger than joinedAt together become one file.
	joinedAt = 0.5
	// A part that is smaller than dissolvedAt gives its rows to its neighbours.
	dissolvedAt = 0.125
	// A cell may be this much fuller than it was meant to be, before it makes one file more.
	overAim = 1.04
)

// mostRounds bounds how often files are split and surveyed again. The second round mends the errors of a sample.
const mostRounds = 3

// Survey plans the files of the rows added so far, for [Plan.Layout]. It keeps those of the previous
// cells, which may be nil, that still have about the plan's size. The same rows give the same layout,
// whatever their order and the sorter's options. Options.KeepOrder is ignored.
func (s *Sorter) Survey(ctx context.Context, plan Plan, previous Cells) (*Layout, error) {
	f, err := previous.forest()
	if err != nil {
		return nil, err
	}
	known := map[uint64]bool{}
	for _, p := range previous {
		for _, c := range p.Cells {
			known[c.Digest] = true
		}
	}
	d := drift{fileBytes: plan.FileBytes, spacing: plan.fileSpacing(s.Census().Bytes)}
	for round := 0; ; round++ {
		if err := s.survey(ctx, &plan, f, d.spacing); err != nil {
			return nil, err
		}
		if round == 0 && plan.Counted != nil && plan.Partition != nil {
			if err := plan.Counted(f.sizes()); err != nil {
				return nil, err
			}
		}
		if round == mostRounds || !d.mend(f, round == 0) {
			return newLayout(plan, f, known), nil
		}
	}
}

// fileSpacing returns for how many bytes a survey draws a row: enough to cut files to within
// about 2%, as far as the sample stays small, and never too few to cut them into blocks.
func (p Plan) fileSpacing(bytes int64) int64 {
	const perFile, affordable = 2048, 1 << 17
	if p.FileBytes == 0 {
		return p.blockSpacing()
	}
	return min(max(p.FileBytes/perFile, bytes/affordable, 1), p.blockSpacing())
}

func (f forest) sizes() (sizes []int64) {
	for _, root := range f {
		sizes = append(sizes, root.bytes())
	}
	return sizes
}

func (b *branch) bytes() int64 {
	if b.parts == nil {
		return b.tally.bytes
	}
	return b.parts[0].bytes() + b.parts[1].bytes()
}

// drift keeps files near their size.
type drift struct {
	fileBytes, spacing int64
	changed            bool
}

// mend splits the files that have grown too large, and may join those that have shrunk. It reports whether it did.
func (d *drift) mend(f forest, mayJoin bool) bool {
	d.changed = false
	for _, root := range f {
		if mayJoin {
			d.join(root)
		}
		_, files := root.flatten()
		for _, file := range files {
			d.split(file)
		}
	}
	return d.changed
}

func (d *drift) isWithin(share float64, bytes int64) bool {
	return d.fileBytes == 0 || float64(bytes) <= share*float64(d.fileBytes)
}

// join returns the size of a branch, and whether it has the rows with which it was last settled.
func (d *drift) join(b *branch) (bytes int64, isSettled bool) {
	if b.parts == nil {
		return b.tally.bytes, b.tally.digest == b.settled
	}
	first, firstIsSettled := d.join(b.parts[0])
	second, secondIsSettled := d.join(b.parts[1])
	switch {
	case firstIsSettled && secondIsSettled:
		return first + second, true
	case d.isWithin(joinedAt, first+second):
		*b = branch{facing: b.facing, tally: tally{bytes: first + second}}
	case !firstIsSettled && d.isWithin(dissolvedAt, first):
		*b = *b.parts[1]
	case !secondIsSettled && d.isWithin(dissolvedAt, second):
		*b = *b.parts[0]
	default:
		return first + second, false
	}
	d.changed = true
	return first + second, false
}

func (d *drift) split(file *branch) {
	if d.isWithin(fullest, file.tally.bytes) || file.tally.digest == file.settled {
		return
	}
	sample, keys := file.tally.cell(d.spacing, file.facing)
	if len(sample.entries) < 2 {
		return
	}
	files := int(ceilDiv(file.tally.bytes, d.fileBytes))
	if file.aim > 1 && d.isWithin(float64(file.aim)*overAim, file.tally.bytes) {
		files = min(files, file.aim)
	}
	*file = *grow(sample, keys, files, func(shares int) bool { return shares == 1 })
	d.changed = true
}

// grow cuts a sample of so many equal shares in two, again and again, until each part is small enough.
func grow(sample cell, keys sampleKeys, shares int, isSmallEnough func(shares int) bool) *branch {
	b := &branch{facing: sample.orientation}
	if shares == 1 || isSmallEnough(shares) || len(sample.entries) < 2 {
		return b
	}
	var first, second cell
	first, second, b.fork = splitSample(sample, keys, shares/2, shares)
	b.parts = []*branch{grow(first, keys, shares/2, isSmallEnough), grow(second, keys, shares-shares/2, isSmallEnough)}
	return b
}
