package convert

import (
	"context"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/sort"
)

// outputTable is everything about the output that does not depend on the order of its rows.
type outputTable struct {
	*parquetio.Table
	gathering *shape.GatherPlan
}

func (j *job) prepare(ctx context.Context, shaped *shape.Table, sorter *sort.Sorter) (t outputTable, err error) {
	t.Table = &parquetio.Table{
		Covering:    geo.FreeName("bbox", shaped.Schema.Names()),
		Compression: parquetio.Compression(j.Compression),
		CreatedBy:   "geoparq version " + Version(),
		Partial:     j.isDataset(),
	}
	if t.Version, err = j.version(shaped.Schema); err != nil {
		return t, err
	}
	if j.partitioner, err = j.takePartitions(ctx, shaped, sorter); err != nil {
		return t, err
	}
	t.Schema = shaped.Schema
	if !t.Schema.Geometry().CRS.Known() && j.Input.CRS == nil {
		j.note("the input names no CRS, so the output has none; " +
			"Options.Input.CRS assigns one, such as EPSG:4326 for longitude and latitude")
	}
	j.verifier.noteOutput(t.Schema, j.PartitionBy)
	if t.gathering, err = shaped.PlanGathering(); err != nil {
		return t, err
	}
	return t, t.Prepare()
}

// version picks GeoParquet 1.1, which every reader opens, unless the data needs 2.0.
func (j *job) version(schema geo.Schema) (string, error) {
	if strings.HasPrefix(j.Version, "2") {
		return geo.Version2, nil
	}
	for _, c := range schema.Columns {
		g := c.Geometry
		switch {
		case g == nil:
		case g.Extent.Types.HasM() || g.DeclaresM:
			if j.Version != "" {
				return "", fmt.Errorf("column %q has M values, which GeoParquet 1.1 cannot hold; "+
					"pass Options.Input.DropM or Options.Version 2.0", c.Name)
			}
			j.note("column %q has M values, so the output is GeoParquet 2.0, which Arrow 19 and older cannot open; "+
				"Options.Input.DropM gives 1.1", c.Name)
			return geo.Version2, nil
		case g.Edges != "" && g.Edges != "spherical":
			if j.Version != "" {
				return "", fmt.Errorf("column %q has %s edges, which GeoParquet 1.1 cannot name; "+
					"pass Options.Version 2.0", c.Name, g.Edges)
			}
			j.note("column %q has %s edges, so the output is GeoParquet 2.0", c.Name, g.Edges)
			return geo.Version2, nil
		}
	}
	return geo.Version1, nil
}
