package convert

import (
	"errors"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/groupsize"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/readers"
	"github.com/geoparq/geoparq/internal/shape"
)

// outputTable is everything about the output that does not depend on the order of its rows.
type outputTable struct {
	*parquetio.Table
	gathering *shape.GatherPlan
	sortKey   sortKey
	pages     groupsize.Pages

	transformations []Transformation
	rounding        *Rounding
}

func (j *job) prepare(shaped *shape.Table, isMisread misreadTest) (t outputTable, err error) {
	t.Table = &parquetio.Table{
		Covering:    geo.FreeName("bbox", shaped.Schema.Names()),
		Compression: parquetio.Compression(j.Compression),
		CreatedBy:   "geoparq version " + Version(),
		Partial:     j.isDataset(),
	}
	if t.Version, err = j.version(shaped.Schema); err != nil {
		return t, err
	}
	if j.partitioner, err = j.findPartitions(shaped); err != nil {
		return t, err
	}
	rewritten, err := j.makePortable(shaped)
	if err != nil {
		return t, err
	}
	if t.sortKey, err = newSortKey(shaped, j.SortBy); err != nil {
		return t, err
	}
	t.SortedBy = t.sortKey.names()
	if err := j.takePartitions(shaped, isMisread); err != nil {
		return t, err
	}
	t.Schema = shaped.Schema
	if len(t.Schema.Columns) == 0 {
		return t, errors.New("Options.PartitionBy leaves no column for the files")
	}
	if !t.Schema.IsPlain() && !t.Schema.Geometry().CRS.Known() && j.Input.CRS == nil {
		j.note("the input names no CRS, so the output has none; " +
			"Options.Input.CRS assigns one, such as EPSG:4326 for longitude and latitude")
	}
	if err := j.checkSchema(t.Table); err != nil {
		return t, err
	}
	j.describe(t.Table)
	j.noteRefusals(t.Schema)
	j.verifier.noteOutput(rewritten.undo(t.Schema), j.PartitionBy)
	j.verifier.noteRewritten(rewritten)
	j.verifier.noteSources(shaped)
	if t.gathering, err = shaped.PlanGathering(); err != nil {
		return t, err
	}
	t.transformations = j.describeTransformations(shaped.Transformations)
	if t.rounding, err = priceRounding(shaped.Rounding, t.Table); err != nil {
		return t, err
	}
	if err := t.Prepare(); err != nil {
		return t, err
	}
	return t, j.addFilters(t.Table)
}

// version picks GeoParquet 1.1, which every reader opens, unless the data needs 2.0.
func (j *job) version(schema geo.Schema) (string, error) {
	refusing := readers.Names(readers.OfVersion2())
	need := needOfVersion2(schema)
	switch {
	case schema.IsPlain():
		return "", nil
	case strings.HasPrefix(j.Version, "2") && need == nil:
		j.note("%s cannot open GeoParquet 2.0; Options.Portable in place of Options.Version gives 1.1", refusing)
	case strings.HasPrefix(j.Version, "2"):
		j.note("%s cannot open GeoParquet 2.0", refusing)
	case need == nil:
		return geo.Version1, nil
	case j.Portable:
		return "", fmt.Errorf("%s, which need GeoParquet 2.0, and Options.Portable never writes that, "+
			"since %s cannot open it%s", need.cause, refusing, need.remedy)
	case j.Version != "":
		return "", fmt.Errorf("%s, which GeoParquet 1.1 cannot hold; pass Options.Version 2.0%s",
			need.cause, need.remedy)
	default:
		j.note("%s, so the output is GeoParquet 2.0, which %s cannot open%s", need.cause, refusing, need.remedy)
	}
	return geo.Version2, nil
}

// version2Need is why some data does not fit GeoParquet 1.1. The remedy, if there is one, ends a message.
type version2Need struct{ cause, remedy string }

// needOfVersion2 returns nil for data that fits 1.1. Edges come first, because dropping M would not mend them.
func needOfVersion2(schema geo.Schema) *version2Need {
	var need *version2Need
	measures := geo.EmptyExtent().M // of all columns, since Options.Input.DropM takes them from all
	for _, c := range schema.Columns {
		g := c.Geometry
		switch {
		case g == nil:
		case g.Edges != "" && g.Edges != "spherical":
			return &version2Need{cause: fmt.Sprintf("column %q has %s edges", c.Name, g.Edges)}
		case g.Extent.Types.HasM() || g.DeclaresM:
			measures = measures.Union(g.Extent.M)
			if need == nil {
				need = &version2Need{fmt.Sprintf("column %q has M values", c.Name), "; Options.Input.DropM gives 1.1"}
			}
		}
	}
	switch {
	case need == nil:
	case measures.IsEmpty():
		need.remedy += " and loses nothing, since no M is a number"
	case measures == geo.Range{}:
		need.remedy += " and loses nothing, since every M is zero"
	}
	return need
}
