package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
)

var (
	//go:embed peers/with_geopandas.py
	geopandasScript string
	//go:embed peers/with_duckdb.py
	duckdbScript string
	//go:embed peers/with_polars.py
	polarsScript string
)

// The names of the tools that the ratios single out.
const (
	geoparq     = "geoparq"
	geoparqBest = "geoparq-best"
	gdal        = "gdal"
	geopandas   = "geopandas"
	duckDB      = "duckdb"
)

type tool struct {
	name string
	// ours marks a way of running geoparq. The others are its peers.
	ours bool
	// byName leaves the tool out unless -tools names it, and coreOnly keeps it to the core jobs unless -tools names it.
	byName, coreOnly bool
	// floor marks a tool that does only part of the job, so that its time is a lower bound for that tool.
	floor bool
	// writesNothing marks a floor that leaves no file to measure.
	writesNothing bool
	// probes all succeed when the tool is installed.
	probes [][]string
	// command returns the command line for a task, or nil if the tool cannot read the input.
	command func(task) []string

	// version names the build in the report. It defaults to what the last probe prints.
	version string
}

type task struct {
	job
	in, out   string
	groupRows int64 // for a peer, or 0 for its usual size
	window    geo.Box
	server    *slowServer // or nil
}

func tools(binary string) []tool {
	return []tool{
		{name: geoparq, ours: true, probes: [][]string{{binary, "--version"}}, command: geoparqCommand(binary)},
		{name: geoparqBest, ours: true, coreOnly: true, probes: [][]string{{binary, "--version"}},
			command: geoparqCommand(binary, "--compression", "best"), version: "the same with --compression best"},
		{name: library, ours: true, byName: true, command: libraryCommand,
			version: "convert.Run, in a process of its own"},
		{name: gdal, probes: [][]string{{"ogr2ogr", "--format", "Parquet"}, {"ogr2ogr", "--version"}},
			command: gdalCommand},
		{name: geopandas, command: geopandasCommand,
			probes: [][]string{python(
				"import geopandas, pyarrow, pyogrio; print('GeoPandas', geopandas.__version__)")}},
		{name: duckDB, floor: true, command: duckdbCommand,
			probes: [][]string{python("import duckdb; print('DuckDB', duckdb.__version__)")}},
		{name: "polars", floor: true, command: polarsCommand,
			probes: [][]string{{polarsPython(), "-c", "import polars; print('Polars', polars.__version__)"}}},
		{name: "copy", floor: true, writesNothing: true, command: copyCommand,
			probes:  [][]string{{"psql", "--version"}},
			version: "COPY … (FORMAT binary), read by psql over one connection and thrown away"},
	}
}

func geoparqCommand(binary string, flags ...string) func(task) []string {
	return func(t task) []string {
		command := append([]string{binary, "convert", t.in, t.out, "--overwrite"}, flags...)
		if t.format == postGIS {
			command = append(command, "--table", t.data.name)
		}
		command = withFlag(withFlag(command, "--to-crs", t.toCRS), "--where", t.where)
		command = withFlag(command, "--partition-by", t.partitionBy)
		if t.sortBy != "" {
			command = append(command, "--sort", t.sortBy+",hilbert")
		}
		if t.format == shapefileParts {
			command = append(command, "--merge")
		}
		if t.memoryMiB > 0 {
			command = append(command, "--memory", fmt.Sprintf("%dMiB", t.memoryMiB))
		}
		return command
	}
}

// withFlag adds a flag to a command, unless it has no value.
func withFlag(command []string, flag, value string) []string {
	if value == "" {
		return command
	}
	return append(command, flag, value)
}

func gdalCommand(t task) []string {
	options := []string{"SORT_BY_BBOX=YES", "COMPRESSION=ZSTD"}
	if t.groupRows > 0 {
		options = append(options, fmt.Sprint("ROW_GROUP_SIZE=", t.groupRows))
	}
	vector := func(verb ...string) []string {
		return slices.Concat([]string{"gdal", "vector"}, verb, []string{"--quiet", "-f", "Parquet", t.in, t.out},
			eachWithFlag("--lco", options))
	}
	switch {
	case t.sortBy != "": // its sort by box overrides any other
		return nil
	case t.partitionBy != "":
		return vector("partition", "--field", t.partitionBy, "--omit-partitioned-field")
	case t.format == shapefileParts:
		return vector("concat", "--mode", "single")
	}
	command := append([]string{"ogr2ogr", "-f", "Parquet", t.out}, eachWithFlag("-lco", options)...)
	command = withFlag(withFlag(command, "-t_srs", t.toCRS), "-where", t.where)
	if t.format == gzippedPoints {
		t.in = "/vsigzip/" + t.in
	}
	csv := []string{t.in, "-a_srs", "OGC:CRS84", "-oo", "AUTODETECT_TYPE=YES", "-oo", "EMPTY_STRING_AS_NULL=YES"}
	switch t.format {
	case zippedShapefile:
		return append(command, "/vsizip/"+t.in)
	case postGIS:
		return append(command, "--config", cursorRows, t.in, t.data.name)
	case csvPoints, gzippedPoints:
		return append(append(command, csv...), "-oo", "X_POSSIBLE_NAMES=longitude", "-oo", "Y_POSSIBLE_NAMES=latitude")
	case csvWKT:
		return append(append(command, csv...), "-oo", "GEOM_POSSIBLE_NAMES=wkt", "-oo", "KEEP_GEOM_COLUMNS=NO")
	default:
		return append(command, t.in)
	}
}

func geopandasCommand(t task) []string {
	command := python(geopandasScript, string(t.format), t.in, t.out, t.toCRS, t.where, t.sortBy, t.partitionBy)
	return append(command, t.data.codeNames...)
}

// duckdbCommand does without the spatial extension, so it needs coordinates as plain columns.
func duckdbCommand(t task) []string {
	if t.format != csvPoints && t.format != gzippedPoints {
		return nil
	}
	return python(duckdbScript, t.in, t.out)
}

func polarsCommand(t task) []string {
	if duckdbCommand(t) == nil {
		return nil
	}
	return append([]string{polarsPython(), "-c", polarsScript, t.in, t.out}, t.data.codeNames...)
}

// polarsPython returns the Python in which .ci/run installs Polars, or else the one on PATH.
func polarsPython() string {
	folder := os.Getenv("GEOPARQ_READERS")
	if path, err := exec.LookPath(filepath.Join(folder, "conda", "bin", "python3")); folder != "" && err == nil {
		return path
	}
	return "python3"
}

func python(script string, args ...string) []string {
	return append([]string{"python3", "-c", script}, args...)
}

// installedTools leaves out a missing peer, unless it was asked for by name.
func installedTools(ctx context.Context, s settings) ([]tool, error) {
	chosen, err := choose("-tools", s.tools, tools(s.geoparq), func(t tool) (string, bool) { return t.name, t.byName })
	if err != nil {
		return nil, err
	}
	var installed []tool
	for _, t := range chosen {
		version, err := t.probe(ctx)
		t.version = cmp.Or(t.version, version)
		switch {
		case err == nil:
			installed = append(installed, t)
		case t.ours:
			return nil, errors.Join(err, errors.New("build geoparq first, or give its path with -geoparq"))
		case s.tools != "":
			return nil, fmt.Errorf("%s is not installed: %w", t.name, err)
		default:
			log.Printf("skipping %s, which is not installed: %v", t.name, err)
		}
	}
	return installed, nil
}

// takes reports whether the tool has a part in a job.
func (t tool) takes(s settings, j job) bool {
	switch {
	case j.alone && !t.ours, t.coreOnly && !j.core && s.tools == "":
		return false
	default:
		return t.command(task{job: j}) != nil
	}
}

func (t tool) probe(ctx context.Context) (version string, err error) {
	for _, command := range t.probes {
		out, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
		if err != nil {
			return "", fmt.Errorf("%s: %w", command[0], err)
		}
		version, _, _ = strings.Cut(string(out), "\n")
	}
	return strings.TrimSpace(version), nil
}

func (t tool) label() string {
	if t.floor {
		return t.name + " (floor)"
	}
	return t.name
}
