package geomcolumn_test

import (
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/geomcolumn"
)

func TestFindGeometry(t *testing.T) {
	for _, c := range []struct {
		names   string // those with a ! hold geometries
		options geomcolumn.Named
		want    string
	}{
		{names: "Lat,LNG", want: "LNG Lat degrees"},
		{names: "decimalLatitude,decimalLongitude", want: "decimalLongitude decimalLatitude degrees"},
		{names: "INTPTLAT,INTPTLON", want: "INTPTLON INTPTLAT degrees"},
		{names: "Latitude (°N),Long (°E)", want: "Long (°E) Latitude (°N) degrees"},
		{names: "x,y,pickup_lon,pickup_lat", want: "pickup_lon pickup_lat degrees"},
		{names: "old_lon,old_lat,lon,lat", want: "lon lat degrees"},
		{names: "POINT_X,POINT_Y,shape", want: "POINT_X POINT_Y"},
		{names: "XCoord,YCoord", want: "XCoord YCoord"},
		{names: "lon,lat,!outline", want: "outline"},
		{names: "!centre,!geom", want: "geom"},
		{names: "!wkt,!geometry", want: "geometry"},
		{names: "a,WKT", want: "WKT"},
		{names: "lon,lat", options: geomcolumn.Named{X: "LAT", Y: "lon"}, want: "lat lon degrees"},
		{names: "lon,lat,h", options: geomcolumn.Named{Z: "h"}, want: "lon lat h degrees"},
		{names: "max,may,longest,latest_id,plate", want: "found no geometry"},
		{names: "lon,lat,longitude,latitude", want: "found more than one geometry"},
		{names: "x,y", options: geomcolumn.Named{X: "x"}, want: "Options.Input.X and Options.Input.Y go together"},
		{
			names:   "x,y",
			options: geomcolumn.Named{X: "x", Y: "X"},
			want:    "Options.Input.X and Options.Input.Y name the same column",
		},
		{names: "!g,h", options: geomcolumn.Named{Geometry: "g", Z: "h"}, want: "Options.Input.Z goes with"},
	} {
		marked, names := strings.Split(c.names, ","), strings.Split(strings.ReplaceAll(c.names, "!", ""), ",")
		g, err := geomcolumn.Find(names, func(i int) bool { return marked[i][0] == '!' }, c.options)
		if err != nil {
			if !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %s", c.names, err, c.want)
			}
			continue
		}
		var got []string
		for _, i := range []int{g.Column, g.X, g.Y, g.Z} {
			if i != geomcolumn.None {
				got = append(got, names[i])
			}
		}
		if g.LonLat {
			got = append(got, "degrees")
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.names, got, c.want)
		}
	}
}
