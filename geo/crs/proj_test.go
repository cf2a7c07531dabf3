package crs_test

import (
	_ "embed"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/testenv"
)

//go:embed testdata/proj.py
var projScript string

var step = flag.Int("step", 1, "compare every n-th CRS with PROJ")

// A projCase's Truth is the code or PROJJSON that its WKT was written from.
type projCase struct{ Group, Truth, WKT, Answer string }

// TestAgainstPROJ reads back every live EPSG projected and geographic CRS as PROJ writes it in ESRI WKT:
// as it is, renamed, and with one number edited. Other dialects, ESRI's codes and compounds are sampled.
func TestAgainstPROJ(t *testing.T) {
	if testing.Short() {
		t.Skip("takes half a minute")
	}
	var cases, doubtful []projCase
	if err := json.Unmarshal(testenv.Python(t, "pyproj", projScript, "cases", strconv.Itoa(*step)),
		&cases); err != nil {
		t.Fatal(err)
	}
	schema := projjsonSchema(t)

	type tally struct{ all, ownCode, otherCode, noCode, refused int }
	groups := map[string]tally{}
	for i, c := range cases {
		got, err := crs.Parse(c.WKT)
		authority, code := got.ID()
		count := groups[c.Group]
		count.all++
		switch {
		case err != nil:
			count.refused++
		case authority+":"+code == c.Truth:
			count.ownCode++
		case code != "":
			count.otherCode++
		default:
			count.noCode++
		}
		groups[c.Group] = count
		if err != nil {
			continue
		}
		c.Answer = string(got.PROJJSON())
		if authority+":"+code != c.Truth {
			doubtful = append(doubtful, c)
		}
		if i%7 == 0 {
			validate(t, schema, got)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		n := groups[group]
		t.Logf("%-48s %5d: %6.2f%% own code, %d another code, %d no code, %d refused",
			group, n.all, 100*float64(n.ownCode)/float64(n.all), n.otherCode, n.noCode, n.refused)
	}
	if n := groups["EPSG as WKT1_ESRI"]; n.all == 0 || n.ownCode*100 < n.all*98 {
		t.Errorf("%d of %d unedited systems got their code, want 98%%", n.ownCode, n.all)
	}

	answers, err := json.Marshal(doubtful)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "answers.json")
	if err := os.WriteFile(path, answers, 0o600); err != nil {
		t.Fatal(err)
	}
	if wrong := testenv.Python(t, "pyproj", projScript, "judge", path); len(wrong) > 0 {
		t.Errorf("these came out as a different CRS:\n%s", wrong)
	}
}

func TestTranslationsFitTheSchema(t *testing.T) {
	schema := projjsonSchema(t)
	validate(t, schema, crs.LonLat())
	for _, c := range translations {
		validate(t, schema, parse(t, c.text))
	}
}

// projjsonSchema is the one that PROJ installs.
func projjsonSchema(t *testing.T) *jsonschema.Schema {
	dir := testenv.Python(t, "pyproj", "print(pyproj.datadir.get_data_dir(), end='')")
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(string(dir), "projjson.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, c crs.CRS) {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(c.PROJJSON())))
	if err != nil || schema.Validate(value) != nil {
		t.Errorf("not valid PROJJSON: %s", c.PROJJSON())
	}
}
