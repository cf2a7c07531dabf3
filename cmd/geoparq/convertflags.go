package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func addConvertFlags(command *cobra.Command, run *conversion) {
	options := &run.options
	addFlags(command, append(run.source.groups(command, &options.Input, &options.PostGIS),
		flagGroup{"Output", func(f *pflag.FlagSet) {
			f.FuncP("output", "o", "the `OUTPUT`, in place of the last argument", outputFlag(&run.output))
			f.BoolVar(&options.Overwrite, "overwrite", false, "replace OUTPUT if it exists")
			f.BoolVar(&run.allLayers, "all-layers", false, "write each layer or table as a dataset, under a catalogue")
			addRejectFlags(f, &options.Rejects, &options.MaxRejects)
			f.Int64Var(&options.MinRows, "min-rows", 0,
				"fail, and keep the old OUTPUT, if there are fewer than `N` rows")
			f.BoolVar(&options.Verify, "verify", false,
				"read the file back, validate it and compare its rows before it is put in place")
			f.StringVar(&options.Version, "geoparquet", "",
				"the `VERSION` to write: 1.1 or 2.0 (default 1.1, or 2.0 for M values)")
			f.BoolVar(&options.Portable, "portable", false, "write only what every common reader opens, Spark included")
			f.StringVar(&options.Compression, "compression", "",
				"the `CODEC`: zstd (default), best, snappy, gzip or none")
			f.Func("sort", "the `ORDER` of the rows: hilbert (default), none, or columns first, as in country,hilbert",
				sortFlag(options))
			f.Func("bloom", "write Bloom filters for these `COLUMNS`, for lookups by value", listFlag(&options.Bloom))
			f.IntVar(&options.RowGroupRows, "row-group-rows", 0, "put at most `N` rows in a row group")
			f.Func("row-group-size", "make row groups of about this `SIZE` in the file, such as 8MiB",
				sizeFlag(&options.RowGroupBytes))
			f.IntVar(&options.PageRows, "page-rows", 0,
				"put at most `N` rows in a page, for readers that use the page index")
		}},
		flagGroup{"Dataset output (OUTPUT is then a folder)", func(f *pflag.FlagSet) {
			f.Func("max-file-size", "write files of at most this `SIZE`, each a compact area",
				sizeFlag(&options.MaxFileBytes))
			f.Func("partition-by", "write a hive folder for each value of these `COLUMNS`",
				listFlag(&options.PartitionBy))
			f.BoolVar(&options.ForcePartitions, "force-partitions", false, "accept thousands of tiny files")
			f.StringVar(&options.Release, "release", "",
				"publish into a new folder of this `NAME`, and make it the latest")
			f.BoolVar(&options.Recut, "recut", false, "cut the files afresh, and not as in the release before")
			f.IntVar(&options.Keep, "keep", 0, "then remove all but the newest `N` releases")
			f.BoolVar(&options.AcceptSchemaChange, "accept-schema-change", false,
				"publish a release that drops or retypes a column, or changes the CRS")
		}},
		flagGroup{"Describing (later releases keep these; '' clears one)", func(f *pflag.FlagSet) {
			f.Func("title", "the `TEXT` that names the data", textFlag(&options.Title))
			f.Func("description", "the `TEXT` that says what it is (default the table's comment)",
				textFlag(&options.Description))
			f.Func("license", "its `LICENSE`: an SPDX identifier such as CC-BY-4.0, a URL, or text",
				textFlag(&options.License))
			f.Func("attribution", "the `TEXT` that gives the credit for it", textFlag(&options.Attribution))
		}},
		run.engine.group(),
		flagGroup{"Running", func(f *pflag.FlagSet) {
			addResourceFlags(f, &options.Memory, &options.Threads, &options.TempDir)
			f.StringVar(&run.page.location, "html", "", "write an interactive page of before and after to `FILE`")
			f.BoolVar(&run.asJSON, "json", false, "print the report as one line of JSON")
			f.BoolVar(&run.quiet, "quiet", false,
				"print no report but that of --json (default for a database without a terminal)")
		}},
	)...)
}
