package geoscan_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geoscan"
	"github.com/geoparq/geoparq/internal/parquetio"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func point(x, y float64) []byte {
	return geo.AppendOrdinate(geo.AppendOrdinate(geo.AppendHeader(nil, geo.TypePoint), x), y)
}

func open(data []byte) *geoscan.File {
	file := bytes.NewReader(data)
	return &geoscan.File{Data: file, Footer: must(parquetio.ReadFooter(file, file.Size()))}
}

// fileOf has the points (1, 2) and (3, 4), in a row group each. column is the geo metadata of one named g, if any.
func fileOf[Row any](column string, row func(x, y float64) Row) *geoscan.File {
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(1)}
	if column != "" {
		options = append(options, parquet.KeyValueMetadata("geo", `{"primary_column":"g","columns":{"g":`+column+`}}`))
	}
	var data bytes.Buffer
	must(0, parquet.Write(&data, []Row{row(1, 2), row(3, 4)}, options...))
	return open(data.Bytes())
}

func primaryOf(f *geoscan.File) (*geoscan.Column, error) {
	declared, _, err := f.Declared(make([]map[string]string, len(f.Footer.Fields)))
	if err != nil {
		return nil, err
	}
	return f.Primary(f.Names(), declared, geomcolumn.Named{})
}

type corners struct {
	XMin float64 `parquet:"xmin"`
	YMin float64 `parquet:"ymin"`
	XMax float64 `parquet:"xmax"`
	YMax float64 `parquet:"ymax"`
}

type boxed struct {
	G   []byte  `parquet:"g"`
	Box corners `parquet:"g_bbox"`
}

type vertex struct {
	X float64 `parquet:"x"`
	Y float64 `parquet:"y"`
}

func TestEveryKindOfGeometryGivesTheSameRows(t *testing.T) {
	type text struct{ Name, Place string }
	type degrees struct{ Lat, Lon float64 }
	type native struct {
		G vertex `parquet:"g"`
	}
	withBox := func(x, y float64) boxed { return boxed{point(x, y), corners{x, y, x, y}} }
	withText := func(x, y float64) text { return text{"a", fmt.Sprintf("SRID=27700;POINT (%v %v)", x, y)} }
	withDegrees := func(x, y float64) degrees { return degrees{y, x} }
	withVertex := func(x, y float64) native { return native{vertex{x, y}} }
	const covered = `{"covering":{"bbox":{"xmin":["g_bbox","xmin"],"ymin":["g_bbox","ymin"],
		"xmax":["g_bbox","xmax"],"ymax":["g_bbox","ymax"]}}}`
	const onSphere = `{"encoding":"point","edges":"spherical"}`
	for name, c := range map[string]struct {
		file     *geoscan.File
		crs      string
		covering geoscan.Source
		meeting  []int // the row groups to read for the second point
	}{
		"declared":    {fileOf(covered, withBox), "OGC:CRS84", geoscan.Declared, []int{1}},
		"look-alike":  {fileOf("{}", withBox), "OGC:CRS84", geoscan.LookAlike, []int{0, 1}},
		"plain WKB":   {fileOf("", withBox), "unknown", geoscan.LookAlike, nil},
		"text":        {fileOf("", withText), "EPSG:27700", geoscan.NoCovering, nil},
		"coordinates": {fileOf("", withDegrees), "OGC:CRS84", geoscan.Coordinates, nil},
		"GeoArrow":    {fileOf(`{"encoding":"point"}`, withVertex), "OGC:CRS84", geoscan.Coordinates, []int{1}},
		"on a sphere": {fileOf(onSphere, withVertex), "OGC:CRS84", geoscan.Coordinates, []int{0, 1}},
	} {
		f := c.file
		primary := must(primaryOf(f))
		var rows, scratch []byte
		for span, err := range parquetio.Spans(f.Data, f.Footer, parquetio.Scan{Fields: primary.Fields()}) {
			for range must(span, err).Rows {
				rows = append(rows, must(primary.Next(span, &scratch)).WKB...)
			}
		}
		if !bytes.Equal(rows, slices.Concat(point(1, 2), point(3, 4))) {
			t.Errorf("%s: the rows are %x", name, rows)
		}
		if system := must(primary.CRS()).String(); !strings.Contains(system, c.crs) {
			t.Errorf("%s: the CRS is %s", name, system)
		}
		covering := f.Covering(primary)
		second := geo.Box{XMin: 3, YMin: 4, XMax: 3, YMax: 4}
		box := f.Footer.GroupBoxes("", covering.Covering)[1]
		if covering.Source != c.covering || (box == second) != (c.covering != geoscan.NoCovering) {
			t.Errorf("%s: the covering is of kind %d, and gives %v", name, covering.Source, box)
		}
		if meeting := f.GroupsMeeting(primary, second); !slices.Equal(meeting, c.meeting) {
			t.Errorf("%s: the groups to read are %v", name, meeting)
		}
	}
}

func TestFromTheFooterAloneOnlyNamesCount(t *testing.T) {
	type row struct{ Blob, Geom []byte }
	f := fileOf("", func(x, y float64) row { return row{point(x, y), []byte("no geometry")} })
	if field := must(primaryOf(f)).Column; field != 0 {
		t.Errorf("by its values, field %d is taken", field)
	}
	f.FooterOnly, f.Data = true, nil
	if field := must(primaryOf(f)).Column; field != 1 {
		t.Errorf("by its name, field %d is taken", field)
	}
}

func TestAGeometryIsFoundAmongThousandsOfColumns(t *testing.T) {
	const columns, wanted = 3000, 2500
	group := parquet.Group{}
	var row parquet.Row
	for i := range columns {
		group[fmt.Sprintf("c%04d", i)] = parquet.String()
		row = append(row, parquet.ValueOf("text").Level(0, 0, i))
	}
	row[wanted] = parquet.ValueOf("POINT (1 2)").Level(0, 0, wanted)
	var data bytes.Buffer
	writer := parquet.NewWriter(&data, parquet.NewSchema("rows", group), parquet.PageBufferSize(100))
	must(writer.WriteRows([]parquet.Row{row}))
	must(0, writer.Close())
	if field := must(primaryOf(open(data.Bytes()))).Column; field != wanted {
		t.Errorf("field %d is taken", field)
	}
}
