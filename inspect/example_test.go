package inspect_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
)

func ExampleRun() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	input, file := filepath.Join(dir, "parcels.shp"), filepath.Join(dir, "parcels.parquet")
	if err := fixtures.WriteParcels(input, 40_000, 1); err != nil {
		log.Fatal(err)
	}
	if _, err := convert.Run(ctx, convert.From(input), file, convert.Options{}); err != nil {
		log.Fatal(err)
	}

	window := geo.Box{XMin: -100, YMin: 35, XMax: -99.9, YMax: 35.1}
	report, err := inspect.Run(ctx, file, inspect.Options{BBox: &window})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the window fetches", report.Query.RowGroups, "of", report.RowGroups, "row groups")
	fmt.Println("problems:", len(report.Advice.Problems))
	// Output:
	// the window fetches 1 of 4 row groups
	// problems: 0
}
