package sort

import (
	"bytes"
	"math"
	"math/bits"
)

// tree holds the splits of a sample, so that any row can be sent the same way.
type tree struct {
	nodes  []node
	leaves []section
}

type node struct {
	along direction
	// Rows go first if their key is below the pivot.
	// With amongNowhere, that is their position, and all that have a place go first.
	pivot        uint64
	amongNowhere bool
	sides        [2]int // indexes of nodes, or ^index of a leaf
	// key is that at which the second side starts, if rows have keys. Only rows that have it go by their place.
	key []byte
}

// nodeBefore returns the node that sends a cell's rows second, and those before it in a direction first.
func nodeBefore(second cell, along direction) node {
	fork := node{along: along, pivot: math.MaxUint64}
	for _, e := range second.located() {
		fork.pivot = min(fork.pivot, along.key(&e))
	}
	if e := second.entries[0]; e.centre[0] == nowhere {
		fork.pivot = uint64(e.row)
		fork.amongNowhere = true
	}
	return fork
}

// sampleKeys holds the key of each entry of a sample, by its position. It is nil if rows have none.
type sampleKeys map[uint32][]byte

// splitSample is [cell.split] that also returns the node which sends any row the same way.
func splitSample(sample cell, keys sampleKeys, share, shares int) (first, second cell, fork node) {
	first, second, along := sample.split(share, shares, byBytes)
	if !sample.startsRun(len(first.entries)) { // else it sends every place second, as a split between two keys must
		fork = nodeBefore(second.firstRun(), along)
	}
	fork.key = keys[second.entries[0].row]
	return first, second, fork
}

// grow splits a sample into about n leaves, between files for as long as it has several.
func (t *tree) grow(sample cell, keys sampleKeys, sec section, n int) (index int) {
	sec.orientation = sample.orientation
	if n <= 1 || len(sample.entries) < 2 {
		t.leaves = append(t.leaves, sec)
		return ^(len(t.leaves) - 1)
	}
	before, after := sec, sec
	after.continues = sec.files == 1
	shares := n
	if sec.files > 1 {
		shares = sec.files
		before.files = sec.files / 2
		after.files = sec.files - before.files
	}
	share := shares / 2
	first, second, fork := splitSample(sample, keys, share, shares)
	index = len(t.nodes)
	t.nodes = append(t.nodes, fork)
	fork.sides[0] = t.grow(first, keys, before, min(ceilDiv(n*share, shares), n-1))
	fork.sides[1] = t.grow(second, keys, after, min(ceilDiv(n*(shares-share), shares), n-1))
	t.nodes[index] = fork
	return index
}

// leafOf returns the leaf of a row, whose key is nil if rows have none.
func (t *tree) leafOf(key []byte, e *entry) int {
	if len(t.nodes) == 0 {
		return 0
	}
	isNowhere := e.centre[0] == nowhere
	at := 0
	for at >= 0 {
		fork := &t.nodes[at]
		// This compares by the borrow of a subtraction, because a branch would be mispredicted half the time.
		var goesFirst uint64
		switch {
		case key != nil && !bytes.Equal(key, fork.key):
			goesFirst = uint64(bytes.Compare(key, fork.key)) >> 63
		case !isNowhere && !fork.amongNowhere:
			_, goesFirst = bits.Sub64(fork.along.key(e), fork.pivot, 0)
		case isNowhere && fork.amongNowhere:
			_, goesFirst = bits.Sub64(uint64(e.row), fork.pivot, 0)
		case fork.amongNowhere:
			goesFirst = 1
		}
		at = fork.sides[goesFirst&1^1]
	}
	return ^at
}
