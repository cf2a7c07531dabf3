package convert_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo/crs"
)

func TestRejectsHaveACeiling(t *testing.T) {
	const good, bad = "1,1\n", "1,1000\n"
	for _, c := range []struct {
		good, bad int
		limit     *convert.RejectLimit
		passes    bool
	}{
		{0, 0, nil, true}, {2, 2, nil, true}, {2, 3, nil, false}, {0, 1, nil, false},
		{9, 1, &convert.RejectLimit{}, false},
		{0, 3, &convert.RejectLimit{Rows: 3}, true}, {9, 4, &convert.RejectLimit{Rows: 3}, false},
		{9, 1, &convert.RejectLimit{Percent: 10}, true}, {8, 1, &convert.RejectLimit{Percent: 10}, false},
		{0, 5, &convert.RejectLimit{Percent: 100}, true},
	} {
		from := fromText(t, "lon,lat\n"+strings.Repeat(bad, c.bad)+strings.Repeat(good, c.good))
		options := convert.Options{Rejects: filepath.Join(t.TempDir(), "bad.jsonl"), MaxRejects: c.limit}
		if !c.passes {
			wantError(t, from, options, "Options.MaxRejects", "line 2")
		} else if r := run(t, from, options); int(r.Rows) != c.good || int(r.RejectedRows) != c.bad {
			t.Errorf("%+v gave %d rows and %d bad ones", c, r.Rows, r.RejectedRows)
		}
	}
}

func TestRelabellingIsToldAndMixesNoGrids(t *testing.T) {
	feature := func(code string) string {
		return `{"type":"Feature","crs":"EPSG:` + code + `",` +
			`"geometry":{"type":"Point","coordinates":[400000,300000]}}` + "\n"
	}
	t.Chdir(files{
		"british.csv":  "wkt\nSRID=27700;POINT (400000 300000)\n",
		"dutch.csv":    "wkt\nSRID=28992;POINT (150000 400000)\n",
		"degrees.csv":  towns,
		"bare.csv":     "x,y\n400000,300000\n",
		"bare.geojson": `{"type":"Point","coordinates":[400000,300000]}`,
		"late.csv": "wkt\n" + strings.Repeat(
			"POINT (1 2)\n",
			6000,
		) + "SRID=27700;POINT (1 2)\nSRID=28992;POINT (1 2)\n",
		"both.geojsonl": feature("27700") + feature("28992"),
	}.write(t))
	options := convert.Options{Input: source.Options{CRS: new(must(crs.Parse("EPSG:27700")))}}
	wantNote(t, run(t, convert.From("dutch.csv"), options), "dutch.csv", "EPSG:28992", "EPSG:27700")
	r := run(t, convert.From("british.csv", "bare.csv"), options)
	if strings.Contains(strings.Join(r.Notes, ""), "relabels") {
		t.Errorf("the notes are %q", r.Notes)
	}
	if r := run(t, convert.From("british.csv", "bare.geojson"), options); r.Rows != 2 {
		t.Errorf("%d rows", r.Rows)
	}
	for _, inputs := range [][]string{
		{"british.csv", "dutch.csv"}, {"degrees.csv", "british.csv"}, {"late.csv"}, {"both.geojsonl"},
	} {
		wantError(t, convert.From(inputs...), options, "EPSG:27700", "would mix them")
	}
}
