package geomcolumn_test

import (
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/geomcolumn"
)

// marks is a sample in which the columns whose names start with ! hold geometries.
type marks struct {
	geomcolumn.NoRows
	names []string
}

func (m marks) HoldsGeometry(column int) bool { return m.names[column][0] == '!' }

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
		g, err := geomcolumn.Find(names, marks{names: marked}, c.options)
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

func TestLanguages(t *testing.T) {
	for _, pair := range []string{
		"経度,緯度", "事業所_経度,事業所_緯度", "経度（世界測地系）,緯度（世界測地系）", "東経,北緯", "中心经度,中心纬度", "經度,緯度",
		"경도,위도", "WGS84경도,WGS84위도", "Longitud,Latitud", "longitudine,latitudine", "Längengrad,Breitengrad",
		"LAENGENGRAD,BREITENGRAD", "La\u0308ngengrad,Breitengrad", "langengrad,breitengrad",
		"geogr. Länge,geogr. Breite",
		"lengtegraad,breedtegraad", "Længdegrad,Breddegrad", "lengdegrad,breddegrad", "pituusaste,leveysaste",
		"Долгота в WGS-84,Широта в WGS-84", "Długość geograficzna,Szerokość geograficzna", "dl_geogr,szer_geogr",
		"BOYLAM,ENLEM", "خط الطول,خط العرض", "خط_الطول,دائرة_العرض", "देशांतर,अक्षांश", "garis_bujur,garis_lintang",
		"Kinh độ,Vĩ độ", "KinhDo,ViDo", "ลองจิจูด,ละติจูด", "ΓΕΩΓΡΑΦΙΚΟ ΜΗΚΟΣ,ΓΕΩΓΡΑΦΙΚΟ ΠΛΑΤΟΣ",
	} {
		g, err := geomcolumn.Find(strings.Split("x,y,"+pair, ","), geomcolumn.NoRows{}, geomcolumn.Named{})
		if err != nil || g.X != 2 || g.Y != 3 || !g.LonLat {
			t.Errorf("%s: got %+v, %v", pair, g, err)
		}
	}
	for _, names := range []string{
		"lon,lat,longitud", "lon,lat,longitud,latitud", "x,y,Länge,Breite", "x,y,długość,szerokość", "x,y,الطول,العرض",
		"Rechtswert,Hochwert", "UTM_Este,UTM_Norte",
	} {
		g, err := geomcolumn.Find(strings.Split(names, ","), geomcolumn.NoRows{}, geomcolumn.Named{})
		if err != nil || g.X != 0 || g.Y != 1 {
			t.Errorf("%s: got %+v, %v", names, g, err)
		}
	}
}
