package csv_test

import (
	"strings"
	"testing"
)

// only is for examples that are about the geometry alone.
func only(o options) options {
	o.Columns = []string{}
	return o
}

func places(lines ...string) string { return "geometry:geometry\n" + strings.Join(lines, "\n") }

func TestPairInOneCell(t *testing.T) {
	bare, refused := only(options{}), "error: found no geometry"
	yx, xy := places("POINT (2.5 1.5)", "CRS84"), places("POINT (1.5 2.5)", "CRS84")
	expectAll(t, []example{
		{
			"addresses",
			"n,at\n1,\"1 Elm St\nTown, MD\n(39.29, -76.61)\"\n2,2 Oak St\n3,\n",
			options{},
			"n:int64 at:text geometry:geometry\n1|1 Elm St\nTown, MD\n(39.29, -76.61)|POINT (-76.61 39.29)\n" +
				"2|2 Oak St|<null>\n3|<null>|<null>\nCRS84",
		},
		{"bare", "n;at\n1;1.5,2.5\n", bare, yx},
		{"by the header", "n;LngLat\n1;1.5,2.5\n", bare, xy},
		{
			"by the ranges",
			"n;at\n1;1.5,2.5\n2;-122.5,37.5\n",
			bare,
			places("POINT (1.5 2.5)", "POINT (-122.5 37.5)", "CRS84"),
		},
		{"by the user", "n;at\n1;1.5,2.5\n", only(options{X: "at"}), xy},
		{"named", "x;y;at\n7;8;(1.5, 2.5)\n", only(options{Geometry: "at"}), yx},
		{"named and projected", "n;at\n1;(5000, 4000)\n", only(options{Geometry: "at"}), places("POINT (5000 4000)")},
		{"other geometry", "x;y;at\n7;8;(1.5, 2.5)\n", bare, places("POINT (7 8)")},
		{"two", "a;b\n1.5,2.5;1.5,2.5\n", bare, "error: found more than one geometry"},
		{"decimal commas", "n;v\n1;39,29\n", bare, refused},
		{"thousands", "a;b;c\n1,034.5;1.234,5;(1,034)\n", bare, refused},
		{"named decimal commas", "n;v\n1;39,29\n", only(options{Geometry: "v"}), `error: line 2, column "v"`},
		{"no header", "a;(1.5, 2.5)\nb;(1.5, 2.5)\n", bare, "error: it has no header"},
		{
			"late contradiction",
			"n;at\n" + strings.Repeat("1;1.5,2.5\n", 6000) + "2;-122.5,37.5\n",
			bare,
			`error: line 6002, column "at": longitude 37.5, latitude -122.5 is out of range; if longitude comes first`,
		},
	})
}

func TestValuesDecide(t *testing.T) {
	bare, point, degrees := only(options{}), places("POINT (1 2)"), places("POINT (1 2)", "CRS84")
	expectAll(t, []example{
		{"WKT that agrees", "wkt,lat,lon\nPOINT (1 2),2.001,1\n", bare, degrees},
		{"WKT that is swapped", "wkt,lat,lon\nPOINT (1 2),1,2\n", bare, point},
		{"WKT beside nothing", "wkt,lat,lon\nPOINT (1 2),,\n", bare, point},
		{"WKT with an SRID", "wkt,lat,lon\nSRID=4269;POINT (1 2),2,1\n", bare, point + "\n4269"},
		{"numeric pair", "lat,lon,dd_lat,dd_lon\n2°N,1°E,2,1\n", bare, degrees},
		{"numeric grid", "lat,lon,x,y\n2°N,1°E,1,2\n", bare, point},
		{"tie with blanks", "a_lat,a_lon,b_lat,b_lon\nNA,,2,1\n", bare, degrees},
		{"markers", "lat,lon,x,y\n,,1,2\n", bare, places("<null>", "CRS84")},
		{"sizes", "Länge;Breite\n12,5;3,25\n", bare, "error: found no geometry"},
		{"no sizes", "Länge;Breite\n13,4049;52,5201\n", bare, places("POINT (13.4049 52.5201)", "CRS84")},
	})
}

func TestNoQuotes(t *testing.T) {
	const text = "a\tx\ty\n\"north\t1\t2\ngate 4\"\t1\t2\n\"Camp\"\t1\t2\n"
	expect(t, text, options{NoQuotes: true, Columns: []string{"a"}},
		"a:text geometry:geometry\n\"north|POINT (1 2)\ngate 4\"|POINT (1 2)\n\"Camp\"|POINT (1 2)")
	const remedy = "; if the file's quotes are text, set Options.Input.NoQuotes"
	for text, fault := range map[string]string{
		"a,x,y\n\"b,1,2\n":       "a cell starts with a quote that is never closed",
		"a,b,x,y\n\"c,d\",1,2\n": "too few cells: 3, not 4",
		"a,x,y\n\"b,1,2\nc\",1,2\n": "a quote that opens here and closes on a later line " +
			"would join lines that are rows by themselves",
	} {
		expect(t, text, options{}, "error: line 2: "+fault+remedy)
	}
}

func TestComments(t *testing.T) {
	for name, above := range map[string]string{
		"wide":           "# source, sample data\n# columns: a, b, c, d\n#\n",
		"quotes":         "# a,\"b\n\n# 5\" pipe\",\n",
		"coordinates":    "# name,lon,lat,n\n# a,1,2,3\n# a;POINT (1 2)\n",
		"below a title":  "Towns\n# name,lon,lat,n\n",
		"beyond a chunk": strings.Repeat("# id, lon, lat, n\n", 40_000),
	} {
		t.Run(name, func(t *testing.T) { expect(t, above+clean, options{}, cleanRead) })
	}
	const idXY = "#id:text x:double y:double geometry:geometry\n"
	bare, point := only(options{}), places("POINT (1 2)")
	expectAll(t, []example{
		{"header", "# x, y\n#id,x,y\n#a,1,2\nb,1,2\n", options{}, idXY + "#a|1|2|POINT (1 2)\nb|1|2|POINT (1 2)"},
		{"every line", "#id,x,y\n#a,1,2\n", options{}, idXY + "#a|1|2|POINT (1 2)"},
		{"header with a space", "# lon,lat\n1,2\n", bare, point + "\nCRS84"},
		{"header over WKT", "# Parks\n#id,outline\na,\nb,POINT (1 2)\n", bare, places("<null>", "POINT (1 2)")},
		{"comment over WKT", "# lon,lat\nid,outline\n1,POINT (1 2)\n", bare, point},
		{"no header", "# Parks\n1,2\n3,4\n", bare, "error: it has no header: line 2"},
		{"line numbers", "# a\n# b\nx,y\n1\n", bare, "error: line 4: too few cells"},
	})
}

func TestUnitsBelowTheHeader(t *testing.T) {
	const header = "name,lon,lat,n\n"
	for _, units := range []string{",degrees_east,degrees_north,1\n", "\n-,[°],[°],kg\n"} {
		expect(t, strings.Replace(clean, header, header+units, 1), options{}, cleanRead)
	}
	expect(t, "x,y\nm,m\n1,2\n3\n", options{}, "error: line 4: too few cells")
	expect(t, "x,y\nhere,there\n1,2\n", options{}, `error: line 2, column "x"`)
}
