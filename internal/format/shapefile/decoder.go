package shapefile

import (
	"bytes"
	"encoding/hex"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/parallel"
)

const deletedFlag = '*'

// findings is what a worker learns from its records.
type findings struct {
	deleted  int64
	cut      int64            // values that ended in part of a character
	evidence []infer.Evidence // for each kept field
}

func newFindings(t *table) findings {
	if t == nil {
		return findings{}
	}
	return findings{evidence: parallel.Private[infer.Evidence](len(t.fields), len(t.fields))}
}

func (f *findings) merge(other findings) {
	f.deleted += other.deleted
	f.cut += other.cut
	for i, e := range other.evidence {
		f.evidence[i].Merge(e)
	}
}

func (f *findings) note(feed *decode.Feed) {
	if f.deleted > 0 {
		feed.Note("records skipped because the .dbf marks them as deleted: %d", f.deleted)
	}
	if f.cut > 0 {
		feed.Note("values that lost part of a character, cut by the width of their field: %d; if that is unexpected, check --encoding", f.cut)
	}
}

// decoder turns the chunks of one worker into rows.
type decoder struct {
	layer  *layer
	shape  shape
	writer wkbWriter
	cells  cellReader
	found  findings
}

func newDecoder(l *layer, orient bool) *decoder {
	d := &parallel.Private[decoder](1, 1)[0]
	*d = decoder{layer: l, writer: wkbWriter{orient: orient, out: decode.Scratch()}, found: newFindings(l.table)}
	if l.table != nil {
		d.cells = newCellReader(l.table)
	}
	return d
}

func (d *decoder) decode(c *chunk, rows *decode.Rows) error {
	if err := c.load(); err != nil {
		return err
	}
	rowSize := len(c.attributes) / len(c.records)
	for i, r := range c.records {
		attributes := c.attributes[i*rowSize:][:rowSize]
		if rowSize > 0 && attributes[0] == deletedFlag {
			d.found.deleted++
			continue
		}
		content, column, err := c.content(r), "", r.fault
		if err == nil {
			column, err = d.row(attributes, content, rows)
		}
		if err != nil {
			bad := source.BadRow{Unit: "record", Position: c.first + int64(i) + 1, Column: column, Reason: err, Raw: raw(attributes, content)}
			if err := rows.Reject(bad); err != nil {
				return err
			}
		}
	}
	if cap(d.writer.out) > 8*decode.ChunkSize { // one huge shape must not pin its memory in every worker
		d.shape, d.writer = shape{}, wkbWriter{orient: d.writer.orient}
	}
	return nil
}

// raw shows a bad record: its attributes as they are, and on a second line its shape in hexadecimal.
func raw(attributes, content []byte) []byte {
	return hex.AppendEncode(append(bytes.Clone(attributes), '\n'), content)
}

// row adds one record. If it is bad, row names any column at fault.
func (d *decoder) row(attributes, content []byte, rows *decode.Rows) (column string, err error) {
	if column, err := d.cells.add(attributes, rows); err != nil {
		return column, err
	}
	s := &d.shape
	if err := s.parse(content); err != nil {
		return "", err
	}
	// A record of another type than the header's may bring measures that nothing looked for.
	wkb, err := d.writer.write(s, d.layer.measured || s.kind != d.layer.kind && s.hasMeasure())
	if err != nil {
		return "", err
	}
	if err := rows.Geometry(0, wkb); err != nil {
		return "", err
	}
	kept, err := rows.End()
	if kept {
		d.cells.report(&d.found)
	}
	return "", err
}
