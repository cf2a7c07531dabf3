package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
)

const wells = `{"type":"FeatureCollection","name":"wells","features":[{"type":"Feature",
"properties":{"code":"007","fid":"a","depth":1.5},"geometry":{"type":"Point","coordinates":[10.25,50.5,7]}}]}`

// shellIn runs a script in a folder, and returns all that it prints.
func shellIn(t *testing.T, dir, script string) (string, error) {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// suggestedLine makes an input from wells.json, and returns its folder and the line that ends geoparq's refusal.
func suggestedLine(t *testing.T, prepare, input, format string) (dir, line string) {
	testenv.Program(t, "ogr2ogr")
	dir = t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "wells.json"), []byte(wells), 0o666))
	if out, err := shellIn(t, dir, prepare); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := shellIn(t, dir, "geoparq convert "+input+" out.parquet")
	start := strings.Index(out, "ogr2ogr -")
	if err == nil || start < 0 || !strings.Contains(out[:start], format) {
		t.Fatalf("the refusal of %s is %q", format, out)
	}
	return dir, strings.TrimSpace(out[start:])
}

// wantConverted runs a line, which must print the summary and give one row with the values in the columns.
func wantConverted(t *testing.T, dir, line, summary string, columns, values []string) {
	out, err := shellIn(t, dir, line)
	if err != nil || !strings.Contains(out, summary) || strings.Contains(out, "ERROR") {
		t.Fatalf("%s: %v, and it should say %q:\n%s", line, err, summary, out)
	}
	rows := outputtest.Read(t, filepath.Join(dir, "out.parquet")).Rows(columns...)
	if len(rows) != 1 || !slices.Equal(rows[0], values) {
		t.Errorf("%s gives %q, want %q", line, rows, values)
	}
}

func TestTheLineForAForeignFormatWorks(t *testing.T) {
	const (
		kml     = "ogr2ogr -f KML a.kml wells.json; "
		gml     = "ogr2ogr a.gml wells.json -a_srs EPSG:27700; "
		gdb     = "ogr2ogr -f OpenFileGDB a.gdb wells.json -a_srs EPSG:27700 -nlt POINTZ; "
		zipUp   = "python3 -m zipfile -c a.zip "
		degrees = "Point Z; CRS EPSG:4326"
		grid    = "Point Z; CRS EPSG:27700"
		flat    = "Point; CRS EPSG:27700"
		topo    = `echo '{"type":"Topology","arcs":[],"objects":{"wells":{"type":"GeometryCollection","geometries":[
			{"type":"Point","coordinates":[10.25,50.5],"properties":{"code":"007","fid":"a","depth":1.5}}]}}}' > a.json`
		esri = `echo '{"geometryType":"esriGeometryPoint","hasZ":true,"spatialReference":{"wkid":27700},"fields":[
			{"name":"code","type":"esriFieldTypeString"},{"name":"depth","type":"esriFieldTypeDouble"}],"features":[
			{"attributes":{"code":"007","depth":1.5},"geometry":{"x":10.25,"y":50.5,"z":7}}]}' > a.json`
	)
	testenv.Program(t, "python3")
	for _, c := range []struct{ format, prepare, input, summary string }{
		{"KML", kml + `mv a.kml "./-it's \$(a).kml"`, `-- "-it's \$(a).kml"`, degrees},
		{"KML", kml + "mv a.kml a; gzip a", "a.gz", degrees},
		{"KML", kml + "mv a.kml in.kml", "- < in.kml", degrees},
		{"KMZ", kml + zipUp + "a.kml; mv a.zip a.kmz", "a.kmz", degrees},
		{"KMZ", "ogr2ogr -f LIBKML a.kmz wells.json", "a.kmz", degrees},
		{"GML", gml, "a.gml", grid},
		{"GML", gml + "mkdir d; mv a.gml d/a.xml; mv a.xsd d", "d", grid},
		{"GML", gml + zipUp + "a.gml a.xsd", "a.zip", grid},
		{"file geodatabase", gdb, "a.gdb/", grid},
		{"file geodatabase", gdb + zipUp + "a.gdb", "a.zip", grid},
		{"TopoJSON", topo, "a.json", "Point;"},
		{"Esri JSON", esri, "a.json", grid},
		{"MapInfo TAB", "ogr2ogr a.tab wells.json -a_srs EPSG:27700", "a.tab", "Point;"},
		{"MapInfo MIF", "ogr2ogr a.mif wells.json -a_srs EPSG:27700", "a.mif", "Point;"},
		{"SpatiaLite", "ogr2ogr a.sqlite wells.json -a_srs EPSG:27700 -dim XY", "a.sqlite", flat},
	} {
		t.Run(c.format, func(t *testing.T) {
			t.Parallel()
			dir, line := suggestedLine(t, c.prepare, c.input, c.format)
			wantConverted(t, dir, line, c.summary, []string{"code", "depth"}, []string{"007", "1.5"})
		})
	}
	t.Run("DXF", func(t *testing.T) {
		dir, line := suggestedLine(t, "ogr2ogr a.dxf wells.json -skipfailures; mv a.dxf a", "a", "DXF")
		wantConverted(t, dir, line, "Point Z", []string{"bbox.xmin"}, []string{"10.25"})
	})
	t.Run("DGN", func(t *testing.T) {
		dir, line := suggestedLine(t, "ogr2ogr -f DGN a.dgn wells.json -skipfailures", "a.dgn", "DGN")
		wantConverted(t, dir, line, "1 row", []string{"Level"}, []string{"0"})
	})
	t.Run("OpenStreetMap", func(t *testing.T) {
		const osm = `echo '<osm version="0.6"><node id="1" lat="5" lon="6"><tag k="name" v="a"/></node></osm>' > a.xml`
		dir, line := suggestedLine(t, osm, "a.xml", "OpenStreetMap")
		wantConverted(t, dir, line+" --layer points", "Point", []string{"name"}, []string{"a"})
	})
	t.Run("a geodatabase keeps its ids, dates and layers", func(t *testing.T) {
		const second = `printf 'WKT,seen\nPOINT (1 2),1970-01-01T00:00:01Z\n' > b.csv
			ogr2ogr -update a.gdb b.csv -oo AUTODETECT_TYPE=YES -nlt POINT -a_srs EPSG:27700`
		dir, line := suggestedLine(t, gdb+second, "a.gdb", "file geodatabase")
		wantConverted(t, dir, line+" --layer b", flat, []string{"OBJECTID", "seen"}, []string{"1", "1000000"})
	})
	t.Run("GPX, which has several layers", func(t *testing.T) {
		const gpx = `echo '<gpx version="1.1"><wpt lat="5" lon="6"><ele>7</ele></wpt></gpx>' > a.gpx`
		dir, line := suggestedLine(t, gpx, "a.gpx", "GPX")
		if out, err := shellIn(t, dir, line); err == nil || !strings.Contains(out, "pick one with --layer") {
			t.Fatalf("%v\n%s", err, out)
		}
		wantConverted(t, dir, line+" --layer waypoints", "EPSG:4326", []string{"ele"}, []string{"7"})
	})
}

func TestTheLineForASpreadsheetWorks(t *testing.T) {
	const table = `printf 'code,lon,lat\n007,10.12345678901234,50.5\n' > a.csv; ogr2ogr -oo AUTODETECT_TYPE=YES `
	columns, values := []string{"code", "lon"}, []string{"007", "10.12345678901234"}
	for name, format := range map[string]string{"a.xlsx": "Excel", "a.ods": "OpenDocument"} {
		dir, line := suggestedLine(t, table+name+" a.csv", name, format)
		wantConverted(t, dir, line, "Point; CRS OGC:CRS84", columns, values)
	}
	dir, line := suggestedLine(t, table+"a.xlsx a.csv; ogr2ogr -update a.xlsx a.csv -nln two", "a.xlsx", "Excel")
	if out, err := shellIn(t, dir, line); err == nil {
		t.Errorf("two sheets pass for one:\n%s", out)
	}
	wantConverted(t, dir, strings.Replace(line, " |", " two |", 1), "Point", columns, values)
}

func TestTheLineShowsNoSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("<kml></kml>"))
	}))
	defer server.Close()
	output := filepath.Join(t.TempDir(), "out.parquet")
	out, _ := geoparq(t, "convert", server.URL+"/a.kml?token=hunter2", output).CombinedOutput()
	if text := string(out); strings.Contains(text, "hunter2") || !strings.Contains(text, " in.kml | geoparq") {
		t.Errorf("the refusal is %q", text)
	}
}
