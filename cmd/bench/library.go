package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/geo/crs"
)

// library names the tool, and is the first argument with which this program becomes it.
const library = "library"

func libraryCommand(t task) []string {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0]
	}
	var table string
	if t.format == postGIS {
		table = t.data.name
	}
	memory := strconv.FormatInt(t.memoryMiB<<20, 10)
	return []string{self, library, t.in, t.out, table, memory, t.toCRS, t.where, t.sortBy, t.partitionBy}
}

// convertWithLibrary does what a program that imports the library would.
func convertWithLibrary(args []string) error {
	if len(args) != 8 {
		return errors.New("usage: bench library INPUT OUTPUT TABLE MEMORY TO_CRS WHERE SORT_BY PARTITION_BY")
	}
	memory, err := strconv.ParseInt(args[3], 10, 64)
	if err != nil {
		return err
	}
	if memory > 0 {
		debug.SetMemoryLimit(convert.HeapLimit(memory))
	}
	options := convert.Options{Memory: memory, Threads: tracedThreads()}
	options.PostGIS.Table = args[2]
	options.Input.Where = args[5]
	options.Input.Merge = filepath.Ext(args[0]) == "."+string(shapefileParts)
	options.SortBy, options.PartitionBy = strings.Fields(args[6]), strings.Fields(args[7])
	if args[4] != "" {
		to, err := crs.Parse(args[4])
		if err != nil {
			return err
		}
		options.Input.ToCRS = &to
	}
	_, err = convert.Run(context.Background(), convert.From(args[0]), args[1], options)
	return err
}
