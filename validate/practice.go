package validate

import (
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/geoscan"
	"github.com/geoparq/geoparq/internal/parquetio"
)

const (
	// A row group is huge above either of these, unless its few rows leave no choice.
	hugeGroupRows  = 150_000
	hugeGroupBytes = 256 << 20
	fewRows        = 1000
	// Row groups are tiny if there are several, and on average they are below both of these.
	tinyGroupRows  = 5000
	tinyGroupBytes = 4 << 20
	severalGroups  = 4
)

// checkPractice checks what makes a valid file cheap to query.
func (c *check) checkPractice() {
	if len(c.columns) == 0 || c.footer.NumRows <= 0 || len(c.footer.Groups) == 0 {
		return
	}
	g := &c.columns[0]
	scanner := geoscan.File{Data: c.file, Footer: c.footer, FooterOnly: true}
	covering := scanner.Covering(scanner.ColumnOf(&g.GeometryField))
	if covering.Source == geoscan.LookAlike { // readers that go by the metadata do not know of it
		covering = geoscan.Covering{}
	}
	boxes := c.footer.GroupBoxes(g.Name, covering.Covering)
	c.checkBoxes(g, boxes)
	c.checkOrder(boxes)
	c.checkGroupSizes()
	c.apply(isCompressed)
	for group := range c.footer.Groups {
		if c.footer.Chunk(group, g.leaf).Codec == format.Uncompressed {
			c.fail(isCompressed, g.Name, "it is stored uncompressed; zstd is the usual choice")
			break
		}
	}
}

func (c *check) checkBoxes(g *column, boxes []geo.Box) {
	c.apply(groupsHaveBoxes)
	switch {
	case slices.ContainsFunc(boxes, func(b geo.Box) bool { return b != geo.Everywhere() }):
	case parquetio.IsNested(c.footer.Fields[g.Field].Nodes): // GeoArrow's x and y have statistics of their own
	case g.Metadata.Covering != nil:
		c.fail(groupsHaveBoxes, g.Name, "its covering has no statistics")
	default:
		c.fail(groupsHaveBoxes, g.Name,
			"it has neither a covering nor geospatial statistics; geoparq convert adds a covering")
	}
}

func (c *check) checkOrder(boxes []geo.Box) {
	var stated, centres inspect.Layout
	for i, box := range boxes {
		group := inspect.Group{Box: box, Rows: c.footer.Groups[i].Rows, Bytes: c.footer.Groups[i].Bytes}
		stated.Groups = append(stated.Groups, group)
		if c.groups != nil {
			// Rows that are all in one place are in order.
			group.Box = c.groups[i].centres
			if group.Box.XMin < group.Box.XMax || group.Box.YMin < group.Box.YMax {
				centres.Groups = append(centres.Groups, group)
			}
		}
	}
	score, scored := stated.Score()
	if c.groups != nil && (!scored || !score.Passes()) {
		// Large geometries make row groups overlap in any order. Their centres tell whether sorting would help.
		score, scored = centres.Score()
	}
	if !scored {
		return
	}
	c.apply(rowsAreSorted)
	if !score.Passes() {
		c.fail(rowsAreSorted, "", "the sortedness score is %.2f, and %.2f passes; geoparq convert sorts the rows",
			score.Efficiency, inspect.PassingEfficiency)
	}
}

func (c *check) checkGroupSizes() {
	c.apply(groupsAreWellSized)
	var stored, decoded int64
	for i, group := range c.footer.Groups {
		if group.Rows > hugeGroupRows || group.Bytes > hugeGroupBytes && group.Rows > fewRows {
			c.fail(groupsAreWellSized, "", "row group %d has %s rows in %s, all of which a query that meets it fetches",
				i, humanize.Comma(group.Rows), humanize.IBytes(uint64(max(group.Bytes, 0))))
		}
		stored += group.UncompressedBytes
	}
	for _, group := range c.groups {
		decoded += group.valueBytes // a dictionary hides how heavy rows are
	}
	n := int64(len(c.footer.Groups))
	rows := c.footer.NumRows / n
	if n >= severalGroups && rows < tinyGroupRows && max(stored, decoded)/n < tinyGroupBytes {
		c.fail(groupsAreWellSized, "",
			"%s row groups have about %s rows each, which swells the footer and compresses badly",
			humanize.Comma(n), humanize.Comma(rows))
	}
}
