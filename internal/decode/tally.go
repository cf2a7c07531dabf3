package decode

import "slices"

// tallies counts what was done to rows, in the order in which it first happened.
type tallies []tally

type tally struct {
	note  string // with a %d for the count
	count int64
}

func (t *tallies) add(note string, count int64) {
	i := slices.IndexFunc(*t, func(other tally) bool { return other.note == note })
	if i < 0 {
		*t = append(*t, tally{note, count})
	} else {
		(*t)[i].count += count
	}
}

func (t *tallies) merge(other tallies) {
	for _, o := range other {
		t.add(o.note, o.count)
	}
}

func (t tallies) note(feed *Feed) {
	for _, each := range t {
		feed.Note(each.note, each.count)
	}
}
