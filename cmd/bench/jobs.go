package main

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/fixtures"
)

// job is one dataset in one format.
type job struct {
	name   string
	data   dataset
	format format
	write  writer
	file   string // the user's own input, in place of a generated one
	// contest is set unless the job is to convert a local file or a table.
	contest *contest

	// These are done by every tool, each in its own way. The last two name a column.
	toCRS, where, sortBy, partitionBy string

	memoryMiB int64  // geoparq's --memory; the peers have no bound
	baseline  string // an earlier job, with whose figures geoparq's are compared
	charted   bool
	core      bool // also runs geoparq-best, and GDAL again at geoparq's row-group size
	byName    bool // runs only when -jobs names it
	alone     bool // runs without the peers
	checkIDs  bool // the output must hold each id from 1 up, once
}

const (
	lonLat      = "EPSG:4326"
	webMercator = "EPSG:3857"
	utmZone     = "EPSG:32615" // in the middle of the generated country
)

// jobs lists the headline jobs first, for the sake of a run that is cut short.
func jobs() []job {
	parcels := dataset{name: "parcels", rows: 2_000_000,
		shapes: shapesOf(fixtures.Parcels, func(p fixtures.Parcel) geom.T { return p.Geometry })}
	roads := dataset{name: "roads", rows: 500_000,
		shapes: shapesOf(fixtures.Roads, func(r fixtures.Road) geom.T { return r.Geometry })}
	places := dataset{name: "places", rows: 2_000_000,
		shapes:    shapesOf(fixtures.Places, func(p fixtures.Place) geom.T { return p.Geometry }),
		codeNames: []string{"admin1_code", "admin2_code", "admin3_code", "admin4_code"}}
	addresses := dataset{name: "addresses", rows: 2_000_000,
		shapes: shapesOf(fixtures.Addresses, func(a fixtures.Address) geom.T { return a.Geometry })}
	blocks := dataset{name: "blocks", rows: 200_000,
		shapes: shapesOf(fixtures.Blocks, func(b fixtures.Block) geom.T { return b.Geometry })}
	coasts := dataset{name: "coasts", rows: 3000,
		shapes: shapesOf(fixtures.Coasts, func(c fixtures.Coast) geom.T { return c.Geometry })}
	cells := dataset{name: "tessellation", rows: 500_000,
		shapes: shapesOf(fixtures.Tessellation, func(c fixtures.Cell) geom.T { return c.Geometry })}
	fewer := parcels.of(500_000)
	thousand := dataset{name: "parcels", rows: 1000, unscaled: true, shapes: parcels.shapes}
	// These two are queried through the windows of plain parcels.
	mixed := dataset{name: "mixed", rows: parcels.rows, shapes: parcels.shapes}
	many := dataset{name: "many-parcels", rows: 50_000_000, shapes: parcels.shapes}

	return []job{
		{name: "parcels", data: parcels, format: shapefile, write: fixtures.WriteParcels, charted: true, core: true},
		{name: "roads", data: roads, format: shapefile, write: fixtures.WriteRoads, charted: true, core: true},
		{name: "places", data: places, format: csvPoints, write: fixtures.WritePlaces, charted: true, core: true},
		{name: "parcels-parquet", data: parcels, format: flatParquet, write: fixtures.WriteParcelsParquet,
			charted: true},
		{name: "parcels-postgis", data: parcels, format: postGIS, charted: true},
		{name: "tessellation", data: cells, format: shapefile, write: fixtures.WriteTessellation, core: true},
		{name: "parcels-spill", data: parcels, format: shapefile, write: fixtures.WriteParcels, memoryMiB: 256,
			baseline: "parcels"},
		{name: "parcels-1k", data: thousand, format: shapefile, write: fixtures.WriteParcels},
		{name: "mixed", data: mixed, format: shapefile, write: fixtures.WriteMixedParcels, baseline: "parcels"},
		{name: "coasts", data: coasts, format: shapefile, write: fixtures.WriteCoasts},
		{name: "narrow", data: addresses, format: shapefile, write: fixtures.WriteAddresses},
		{name: "wide", data: blocks, format: csvPoints, write: fixtures.WriteBlocks},
		{name: "wide-parquet", data: blocks, format: flatParquet, write: fixtures.WriteBlocksParquet},
		{name: "parcels-wkt", data: parcels, format: csvWKT, write: fixtures.WriteParcelsCSV},
		{name: "parcels-zip", data: parcels, format: zippedShapefile, write: zipped(fixtures.WriteParcels)},
		{name: "parcels-nested", data: parcels, format: nestedParquet, write: fixtures.WriteParcelsNested},
		{name: "parcels-geojson", data: fewer, format: geoJSON, write: byGDAL(fixtures.WriteParcels)},
		{name: "parcels-gpkg", data: fewer, format: geoPackage, write: byGDAL(fixtures.WriteParcels)},
		{name: "parcels-fgb", data: fewer, format: flatGeobuf, write: byGDAL(fixtures.WriteParcels)},
		{name: "parcels-from-utm", data: parcels.named("utm-parcels"), format: shapefile,
			write: byGDAL(fixtures.WriteParcels, "-t_srs", utmZone), toCRS: lonLat},
		{name: "roads-from-utm", data: roads.named("utm-roads"), format: shapefile,
			write: byGDAL(fixtures.WriteRoads, "-t_srs", utmZone), toCRS: lonLat},
		{name: "parcels-to-mercator", data: parcels, format: shapefile, write: fixtures.WriteParcels,
			toCRS: webMercator},
		{name: "roads-to-mercator", data: roads, format: shapefile, write: fixtures.WriteRoads, toCRS: webMercator},
		{name: "parcels-filtered", data: parcels, format: shapefile, write: fixtures.WriteParcels,
			where: "land_use IN ('commercial', 'industrial') AND area_m2 > 500"},
		{name: "parcels-sorted", data: fewer, format: shapefile, write: fixtures.WriteParcels, sortBy: "land_use"},
		{name: "parcels-partitioned", data: fewer, format: shapefile, write: fixtures.WriteParcels,
			partitionBy: "land_use"},
		{name: "parcels-parts", data: fewer, format: shapefileParts, write: fixtures.WriteParcelsInParts},
		{name: "places-gzip", data: places.of(500_000), format: gzippedPoints, write: gzipped(fixtures.WritePlaces)},
		{name: "street-http", data: parcels, format: shapefile, write: fixtures.WriteParcels, contest: streetContest()},
		{name: "wide-http", data: blocks.named("census"), format: flatParquet, write: fixtures.WriteCensusParquet,
			contest: distantContest()},
		{name: "export-geojson", data: parcels, format: shapefile, write: fixtures.WriteParcels, memoryMiB: 256,
			contest: exportContest(geoJSON)},
		{name: "export-gpkg", data: parcels, format: shapefile, write: fixtures.WriteParcels, memoryMiB: 256,
			contest: exportContest(geoPackage)},
		{name: "export-shp", data: fewer, format: shapefile, write: fixtures.WriteParcels, memoryMiB: 256,
			contest: exportContest(shapefile)},
		{name: "export-csv", data: fewer, format: shapefile, write: fixtures.WriteParcels, memoryMiB: 256,
			contest: exportContest(csvWKT)},
		{name: "places-20m", data: places.of(20_000_000), format: csvPoints, write: fixtures.WritePlaces,
			baseline: "places", byName: true},
		{name: "parcels-50m", data: many, format: flatParquet, write: fixtures.WriteManyParcelsParquet,
			memoryMiB: 1024, baseline: "parcels-parquet", byName: true, alone: true, checkIDs: true},
		{name: "parcels-spark", data: parcels.of(20_000_000).named("boxed-parcels"), format: flatParquet,
			write: fixtures.WriteBoxedParcelsParquet, memoryMiB: 1024, byName: true, contest: sparkContest()},
	}
}

// jobFor returns the job for a file of the user's own. It cannot be CSV, whose geometry the peers must be told about.
func jobFor(path string) (job, error) {
	known := []format{shapefile, zippedShapefile, flatParquet, geoJSON, geoPackage, flatGeobuf}
	kind := format(strings.TrimPrefix(filepath.Ext(path), "."))
	if !slices.Contains(known, kind) {
		return job{}, fmt.Errorf("-input: %q does not end in one of %v", path, known)
	}
	file, err := filepath.Abs(path) // or a tool might take the name for a flag
	return job{name: filepath.Base(path), format: kind, file: file}, err
}

type dataset struct {
	name     string
	rows     int // at scale 1
	unscaled bool
	shapes   func(rows int, seed uint64) iter.Seq[geom.T]
	// codeNames are the columns of digits that must stay text, for a peer that would drop their leading zeros.
	codeNames []string
}

func (d dataset) of(rows int) dataset {
	d.rows = rows
	return d
}

func (d dataset) named(name string) dataset {
	d.name = name
	return d
}

func (d dataset) count(s settings) int {
	if d.unscaled {
		return d.rows
	}
	return s.scaled(d.rows)
}

// format tells each tool how to read an input, and is its extension.
type format string

const (
	shapefile       format = "shp"
	zippedShapefile format = "zip"
	shapefileParts  format = "parts" // a folder of small shapefiles
	gzippedPoints   format = "points.csv.gz"
	csvPoints       format = "points.csv" // columns named longitude and latitude
	csvWKT          format = "wkt.csv"    // a column named wkt
	flatParquet     format = "parquet"
	nestedParquet   format = "nested.parquet"
	geoJSON         format = "geojson"
	geoPackage      format = "gpkg"
	flatGeobuf      format = "fgb"
	postGIS         format = "postgis" // a table named as the dataset
)

func shapesOf[T any](generate func(int, uint64) iter.Seq[T], shape func(T) geom.T) func(int, uint64) iter.Seq[geom.T] {
	return func(rows int, seed uint64) iter.Seq[geom.T] {
		return func(yield func(geom.T) bool) {
			for row := range generate(rows, seed) {
				if !yield(shape(row)) {
					return
				}
			}
		}
	}
}
