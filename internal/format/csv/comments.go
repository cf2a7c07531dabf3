package csv

import (
	"bytes"
	"errors"
	"slices"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
)

// comments are the lines at the top of a file that start with #. Quotes in them mean nothing.
// One of them may turn out to be the header, and then those below it are rows.
type comments struct {
	starts []int // of those that could be the header: the first and the last few
	end    int
}

func findComments(text []byte, at int, newline byte) comments {
	c := comments{end: at}
	for line := range bytes.SplitAfterSeq(text[at:], []byte{newline}) {
		if content := bytes.TrimSpace(line); bytes.HasPrefix(content, []byte("#")) {
			c.starts = append(c.starts, at)
		} else if len(bytes.Trim(content, ",;|\t")) > 0 {
			break
		}
		at += len(line)
		if len(c.starts) > 0 {
			c.end = at
		}
		if len(c.starts) == 3*trialRecords {
			c.starts = slices.Delete(c.starts, trialRecords, 2*trialRecords)
		}
	}
	return c
}

// takeCommentedHeader makes one of the comments the header, if what was found below them is none.
// below holds the first records there.
func (l *layout) takeCommentedHeader(text []byte, c comments, below []sampled, spans []span, o *decode.Settings) bool {
	if len(c.starts) == 0 || l.leadsToGeometry(o.Named) {
		return false
	}
	var header *sampled
	named := false
	for _, start := range slices.Backward(c.starts) {
		end := start + bytes.IndexByte(text[start:], l.newline) + 1
		line := l.records(text[:end], start, true, spans, 1)[0]
		if len(below) > 0 && !line.isAsWideAs(below[0]) {
			continue
		}
		if named = namesGeometry(line.values, o); named {
			header = &line
			break
		}
		if header == nil && line.couldBeHeader() && len(below) > 0 && !below[0].couldBeHeader() {
			header = &line
		}
	}
	if header == nil {
		return false
	}
	l.setHeader(text, *header)
	l.namesGeometry = named
	l.titled = header.start > c.starts[0]
	return true
}

// leadsToGeometry reports whether the header names a geometry, or stands over one.
func (l *layout) leadsToGeometry(options geomcolumn.Named) bool {
	if slices.ContainsFunc(l.names, isPlace) {
		return false
	}
	place, err := geomcolumn.Find(l.names, l, options)
	switch {
	case err != nil:
		return errors.Is(err, geomcolumn.ErrTie)
	case place.Pairs != nil:
		return l.names[place.Pairs.Column] != ""
	case place.Column != geomcolumn.None:
		return l.names[place.Column] != "" && (l.HoldsGeometry(place.Column) || countNumbers(l.names) == 0)
	}
	return true
}

// isAsWideAs allows for a delimiter at the end of either line.
func (r sampled) isAsWideAs(row sampled) bool {
	return usedWidth(r.values) <= row.cells && usedWidth(row.values) <= r.cells
}

// couldBeHeader reports whether a record fills its width, and has no number or place.
func (r sampled) couldBeHeader() bool {
	filled := usedWidth(r.values) >= max(r.cells-1, min(r.cells, 2))
	return filled && countNumbers(r.values) == 0 && !slices.ContainsFunc(r.values, isPlace)
}
