package geojson

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/internal/suggest"
)

// outline follows what lies around the features: top-level values, and the members of collections.
// Each of its steps either ends, or fails with errShort and is taken again on more text.
type outline struct {
	cursor
	place  place
	values int64 // at the top level
	// lineDelimited says that the last top-level value had no line break,
	// so that a line starting with a brace starts the next.
	lineDelimited    bool
	nextLine, nextRS int // where the next such line and record separator are, once looked for

	bare       bool // the features are in an array with no collection around it
	collection header
	crs        crsMembers
}

type place uint8

const (
	topLevel place = iota
	firstFeature
	laterFeature
	afterFeatures
)

// header holds the members of a top-level object that the outline needs, as JSON.
type header struct{ typ, crs []byte }

func (h header) isCollection() bool {
	return h.typ == nil || bytes.EqualFold(h.typ, []byte(`"FeatureCollection"`))
}

// scan adds the whole features in a chunk's text to it, and returns how far it got.
func (o *outline) scan(c *chunk, last bool) (end int, err error) {
	o.start(c.Data)
	o.nextLine, o.nextRS = 0, 0
	defer func() { o.cursor = cursor{} }()
	for err == nil {
		o.SkipSpace()
		if o.place == topLevel {
			o.skipSeparators()
		}
		end = o.At
		o.decoded = o.decoded[:0]
		if end == len(c.Data) && o.place == topLevel {
			return end, nil
		}
		switch o.place {
		case topLevel:
			err = o.topValue(c, last)
		case afterFeatures:
			err = o.endCollection()
		default:
			err = o.feature(c)
		}
	}
	switch {
	case !errors.Is(err, errShort):
		return o.At, err
	case last:
		return end, err
	}
	return end, nil
}

// topValue takes a lone feature or geometry, or the start of a collection.
func (o *outline) topValue(c *chunk, last bool) error {
	start := o.At
	if o.values == 0 && o.Take('[') {
		o.values = 1
		o.place = firstFeature
		o.bare = true
		return nil
	}
	limit := o.limit()
	o.Text = c.Data[:limit]
	var (
		h          header
		collection bool
		err        error
	)
	if o.Take('{') {
		collection, err = o.members(&h, true)
	} else {
		err = o.expected("a GeoJSON object")
	}
	o.Text = c.Data
	switch {
	case err == nil && collection:
		o.place = firstFeature
		o.collection = header{typ: bytes.Clone(h.typ), crs: bytes.Clone(h.crs)}
		o.bare = false
		o.lineDelimited = false
		o.crs.add(h.crs)
	case err == nil:
		c.features = append(c.features, span{start, o.At, true})
		o.lineDelimited = bytes.IndexByte(c.Data[start:o.At], '\n') < 0
	case !last && limit == len(c.Data) && (o.lineDelimited || errors.Is(err, errShort) || limit-o.At < excerpt):
		return errShort
	case !o.lineDelimited: // there is no telling where the next value starts
		return err
	default: // a worker finds the fault again, and makes it a bad row
		o.At = limit
		c.features = append(c.features, span{start, start + len(bytes.TrimRight(c.Data[start:limit], "\r\n")), true})
	}
	o.values++
	return nil
}

// limit returns the place that the top-level value at hand cannot pass, so that a broken line spoils no other.
func (o *outline) limit() int {
	if !o.lineDelimited {
		return len(o.Text)
	}
	find := func(mark string) int {
		if n := bytes.Index(o.Rest(), []byte(mark)); n >= 0 {
			return o.At + n
		}
		return len(o.Text)
	}
	if o.nextLine <= o.At {
		o.nextLine = find("\n{")
	}
	if o.nextRS <= o.At {
		o.nextRS = find(string(rune(recordSeparator)))
	}
	return min(o.nextLine, o.nextRS)
}

// members reads a top-level object to its end, or else into its array of features.
func (o *outline) members(h *header, first bool) (inFeatures bool, err error) {
	for ; ; first = false {
		name, found, err := o.member(first)
		if !found {
			return false, err
		}
		if string(name) == "features" && h.isCollection() && o.Take('[') {
			return true, nil
		}
		text, err := o.skip()
		if err != nil {
			return false, err
		}
		switch string(name) {
		case "type":
			h.typ = text
		case "crs":
			h.crs = text
		}
	}
}

// feature takes the next item of an array of features, or its end.
func (o *outline) feature(c *chunk) error {
	if o.Take(']') {
		o.place = afterFeatures
		if o.bare {
			o.place = topLevel
		}
		return nil
	}
	if o.place == laterFeature && !o.Take(',') {
		return o.expected(`"," or "]"`)
	}
	text, err := o.skip()
	if err == nil {
		o.place = laterFeature
		c.features = append(c.features, span{start: o.At - len(text), end: o.At})
	}
	return err
}

// endCollection takes the members that follow the features.
func (o *outline) endCollection() error {
	h := o.collection
	again, err := o.members(&h, false)
	switch {
	case err != nil:
		return err
	case again:
		return errors.New(`the collection has two members named "features"`)
	case !h.isCollection():
		typ := bytes.Trim(h.typ, `"`)
		return fmt.Errorf("it has features, but its type is %s, not FeatureCollection", suggest.Quote(typ))
	}
	o.crs.add(h.crs)
	o.place = topLevel
	o.crs.lacking = o.crs.lacking || h.crs == nil
	return nil
}
