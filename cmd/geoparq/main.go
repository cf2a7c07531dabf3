// Command geoparq turns spatial data into sorted, tuned GeoParquet.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/internal/option"
	"github.com/geoparq/geoparq/internal/store/network"
)

func main() {
	delayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx))
}

// delayFirstCollection spares a job the collections of a heap under 32 MiB, which free next to nothing.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

func run(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(network.WithJob(option.WithFlags(ctx)))
	if err == nil {
		return 0
	}
	return tellFailure(ctx, command, err)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "geoparq",
		Short: "geoparq turns spatial data into sorted, tuned GeoParquet.",
		Example: `  geoparq convert parcels.shp parcels.parquet
  geoparq head parcels.parquet
  geoparq inspect parcels.parquet
  geoparq validate parcels.parquet`,
		Version:       convert.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(convertCommand(), extractCommand(), headCommand(), inspectCommand(), validateCommand())
	root.AddCommand(sparkDriverCommand(), stepCommand())
	root.SetFlagErrorFunc(suggestFlag)
	cobra.AddTemplateFunc("plainSwitches", plainSwitches)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsages | plainSwitches"))
	addCompletion(root)
	return root
}
