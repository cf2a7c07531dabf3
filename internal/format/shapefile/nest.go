package shapefile

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

const none = -1

// The steps that one shape may take to arrange. Real shapes need a few for each vertex;
// only thousands of rings that wrap round one another without nesting come near.
const (
	freeSteps      = 100_000_000
	stepsPerVertex = 200
)

var errTangled = errors.New("its rings are too entangled to tell the holes from the shells")

// nest tells the shells of a polygon from its holes. Writers get the winding wrong too often to go by it,
// so a ring is a hole if the smallest ring around it is a shell, and otherwise it is a shell.
type nest struct {
	rings  []ring   // in the order of the record
	bySize []int    // indexes of rings, largest first; a place in it is a rank
	ranks  []int    // in the order of the tree's leaves
	tree   []branch // node k has the children 2k and 2k+1
	edges  edgeIndex
}

type ring struct {
	outline
	area  float64 // positive if counter-clockwise
	shell int     // the ring in which it is a hole, or none
	next  int     // the next hole of the same polygon, or none
}

// branch sums up the rings below a node of a k-d tree over their boxes.
type branch struct {
	box         geo.Box
	first, last int // ranks
}

const ringsPerLeaf = 16

// arrange fills in n.rings, and returns how many are shells.
func (n *nest) arrange(s *shape) (shells int, err error) {
	count := len(s.paths)
	n.rings = resize(n.rings, count)
	n.bySize = resize(n.bySize, count)
	n.ranks = resize(n.ranks, count)
	n.edges = edgeIndex{boxes: n.edges.boxes[:0], steps: freeSteps + stepsPerVertex*int64(s.vertices())}
	for i, p := range s.paths {
		n.rings[i] = ring{outline: newOutline(s.flat(p)), area: s.area(p), shell: none, next: none}
		n.bySize[i], n.ranks[i] = i, i
	}
	slices.SortFunc(n.bySize, func(i, j int) int {
		a, b := n.rings[i].area, n.rings[j].area
		// Of a lake and an island that fills it, the lake comes first.
		return cmp.Or(cmp.Compare(math.Abs(b), math.Abs(a)), cmp.Compare(b, a), i-j)
	})
	n.tree = resize(n.tree, treeSize(count, ringsPerLeaf))
	n.build(1, n.ranks)
	for rank, i := range n.bySize {
		around := n.search(1, n.ranks, rank, none)
		if around != none && n.ranked(around).shell == none {
			n.rings[i].shell = n.bySize[around]
		} else {
			shells++
		}
		if n.edges.steps < 0 {
			return 0, errTangled
		}
	}
	for i := count - 1; i >= 0; i-- {
		if hole := &n.rings[i]; hole.shell != none {
			shell := &n.rings[hole.shell]
			hole.next = shell.next
			shell.next = i
		}
	}
	return shells, nil
}

func (n *nest) ranked(rank int) *ring { return &n.rings[n.bySize[rank]] }

// treeSize returns how many nodes it takes, counting from 1, to halve items until they fit leaves.
func treeSize(items, perLeaf int) int {
	size := 2
	for ; items > perLeaf; items = (items + 1) / 2 {
		size *= 2
	}
	return size
}

func (n *nest) build(node int, ranks []int) {
	b := branch{geo.EmptyBox(), slices.Min(ranks), slices.Max(ranks)}
	for _, rank := range ranks {
		b.box = b.box.Union(n.ranked(rank).box)
	}
	n.tree[node] = b
	if len(ranks) <= ringsPerLeaf {
		return
	}
	// Corners, unlike centres, also set concentric rings apart.
	if b.box.XMax-b.box.XMin > b.box.YMax-b.box.YMin {
		slices.SortFunc(ranks, func(i, j int) int { return cmp.Compare(n.ranked(i).box.XMin, n.ranked(j).box.XMin) })
	} else {
		slices.SortFunc(ranks, func(i, j int) int { return cmp.Compare(n.ranked(i).box.YMin, n.ranked(j).box.YMin) })
	}
	n.build(2*node, ranks[:len(ranks)/2])
	n.build(2*node+1, ranks[len(ranks)/2:])
}

// search returns the rank of the smallest ring around the inner one: best, or a better one from below the node.
func (n *nest) search(node int, ranks []int, inner, best int) int {
	n.edges.steps--
	b := &n.tree[node]
	r := n.ranked(inner)
	if b.first >= inner || b.last <= best || !b.box.Contains(r.box) {
		return best
	}
	if len(ranks) <= ringsPerLeaf {
		for _, rank := range ranks {
			if rank <= best || rank >= inner {
				continue
			}
			if outer := n.ranked(rank); outer.box.Contains(r.box) && n.surrounds(outer, r) {
				best = rank
			}
		}
		return best
	}
	left, right := ranks[:len(ranks)/2], ranks[len(ranks)/2:]
	if n.tree[2*node].last > n.tree[2*node+1].last { // smaller rings first, since a find rules out the larger
		best = n.search(2*node, left, inner, best)
		return n.search(2*node+1, right, inner, best)
	}
	best = n.search(2*node+1, right, inner, best)
	return n.search(2*node, left, inner, best)
}

// surrounds reports whether inner lies in outer. They may touch.
func (n *nest) surrounds(outer, inner *ring) bool {
	// When the windings bear it out, a lead of two points will do: rounding can push one that touches
	// to the wrong side. When they do not, the rings may be overlapping shells, so every point must agree.
	opposite := (outer.area < 0) != (inner.area < 0)
	count := inner.Len()
	lead := 0 // points inside, less those outside
	for i := 0; i < 2*count && n.edges.steps >= 0; i++ {
		if i == count && lead != 0 {
			break
		}
		p := inner.At(i % count)
		if i >= count { // the corners left it open, so try the middles of the edges
			q := inner.At((i + 1) % count)
			p = geo.Point{X: p.X/2 + q.X/2, Y: p.Y/2 + q.Y/2}
		}
		where := n.edges.locate(&outer.outline, p)
		lead += int(where)
		if !opposite && where == outside || lead == -2 {
			return false
		}
		if opposite && lead == 2 {
			return true
		}
	}
	return lead > 0 || lead == 0 && outer.area > 0 && inner.area < 0
}
