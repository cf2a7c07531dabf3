package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/geoparq/geoparq/inspect"
)

func inspectCommand() *cobra.Command {
	var (
		options inspect.Options
		page    htmlFile
		asJSON  bool
	)
	command := &cobra.Command{
		Use:   "inspect FILE|DATASET",
		Short: "Tell what a Parquet file or a dataset holds, and how well it prunes",
		Long: `Tell what a Parquet file or a dataset holds, and how well it prunes.

Only the footer is read, unless it has no spatial statistics or --html needs the data's density.
A DATASET is a folder that convert wrote, or its collection.json.`,
		Example: `  geoparq inspect parcels.parquet
  geoparq inspect parcels.parquet --bbox 4.88,52.36,4.90,52.38 --json
  geoparq inspect parcels.parquet --html parcels.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("inspect needs one FILE or DATASET")
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error {
			if err := page.create(c.Context(), args...); err != nil {
				return failure{err}
			}
			defer page.abort()
			if page.location != "" && options.Sampling == inspect.SampleIfNeeded {
				options.Sampling = inspect.SampleAlways
			}
			report, err := inspect.Run(c.Context(), args[0], options)
			if err != nil {
				return failure{err}
			}
			if err := page.commit(report.WriteHTML); err != nil {
				return failure{err}
			}
			printNotes(report.Notes...)
			return printResult(report, asJSON)
		},
	}
	addFlags(command, flagGroup{"Queries", func(f *pflag.FlagSet) {
		f.Func("bbox", "tell what the window `XMIN,YMIN,XMAX,YMAX` fetches, in the file's CRS", boxFlag(&options.BBox))
		f.Func("sample", "`WHEN` to read a sample of the rows: auto (default), always or never",
			samplingFlag(&options.Sampling))
	}}, flagGroup{"Output", func(f *pflag.FlagSet) {
		f.StringVar(&page.location, "html", "", "write an interactive page to `FILE`")
		f.BoolVar(&page.overwrite, "overwrite", false, "replace that page if it exists")
		f.BoolVar(&asJSON, "json", false, "print the report as one line of JSON")
	}})
	return command
}

func samplingFlag(sampling *inspect.Sampling) func(string) error {
	choices := map[string]inspect.Sampling{
		"auto":   inspect.SampleIfNeeded,
		"always": inspect.SampleAlways,
		"never":  inspect.SampleNever,
	}
	return func(when string) error {
		var ok bool
		if *sampling, ok = choices[when]; !ok {
			return errors.New("give auto, always or never")
		}
		return nil
	}
}
