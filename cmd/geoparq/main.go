// Command geoparq turns spatial data into sorted, tuned GeoParquet.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/internal/option"
	"github.com/geoparq/geoparq/internal/store"
)

const (
	exitFailed = 1
	exitUsage  = 2
	// exitUncertain says that the store fell silent during the commit, so readers may have either output.
	exitUncertain = 3
)

// failure is an error from the job itself. Any other error is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx))
}

func run(ctx context.Context) int {
	command, err := rootCommand().ExecuteContextC(option.WithFlags(ctx))
	if err == nil {
		return 0
	}
	text := option.AsFlags(hideSecrets(err.Error(), os.Args[1:]))
	if _, ok := errors.AsType[failure](err); ok {
		// With its later lines indented, no name inside the error can pass for a line of the program's.
		printText(os.Stderr, "geoparq: "+strings.ReplaceAll(text, "\n", "\n  ")+"\n")
		if errors.Is(err, store.ErrUncertain) {
			return exitUncertain
		}
		return exitFailed
	}
	printText(os.Stderr, "geoparq: "+text+"\n")
	fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
	return exitUsage
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "geoparq",
		Short: "geoparq turns spatial data into sorted, tuned GeoParquet.",
		Example: `  geoparq convert parcels.shp parcels.parquet
  geoparq inspect parcels.parquet
  geoparq validate parcels.parquet`,
		Version:       convert.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(convertCommand(), inspectCommand(), validateCommand())
	root.SetFlagErrorFunc(suggestFlag)
	cobra.AddTemplateFunc("plainSwitches", plainSwitches)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsages | plainSwitches"))
	addCompletion(root)
	return root
}
