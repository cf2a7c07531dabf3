package main

import (
	"testing"
	"time"

	"github.com/geoparq/geoparq/cmd/bench/critical"
)

func TestTracedConversionHasEveryStageOnItsPath(t *testing.T) {
	k := &track{settings: settings{dir: t.TempDir(), runs: 1}}
	work := task{job: job{name: "parcels", format: shapefile}, in: k.dir + "/out/parcels.shp"}
	if err := writeSample(settings{sample: work.in, scale: 0.01}); err != nil {
		t.Fatal(err)
	}
	path, err := k.criticalPath(t.Context(), work)
	if err != nil {
		t.Fatal(err)
	}
	var names string
	for _, part := range path.Parts {
		names += part.Name + ";"
	}
	wantAll(t, names, "read;", "plan;", "write;", "write > sorting;", "write > in turn;", "commit;", "report;")
}

func TestPathIsLabelledAsAModel(t *testing.T) {
	const ms = time.Millisecond
	parts := []critical.Part{{Name: "read", Time: 99 * ms}, {Name: "plan", Time: ms}}
	wantAll(t, describePath(&critical.Path{Work: 1700 * ms, Length: 100 * ms, Parts: parts}),
		"so 5.9% cannot overlap. It is read 99.0 ms; the rest 1.0 ms.",
		"A model, not a measurement: that allows 8.5 times one core's speed on 16 cores, and 13.6 times on 64.")
}
