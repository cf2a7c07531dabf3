package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"time"

	"github.com/geoparq/geoparq/cmd/bench/critical"
	"github.com/geoparq/geoparq/internal/parallel"
)

// traceVariable names the file to which this program writes an execution trace, when it is the [library] tool.
const traceVariable = "GEOPARQ_BENCH_TRACE"

// tracedThreads returns the threads for the [library] tool: the default, unless it is traced. It then gets those of a
// large machine, since they settle how far it reads ahead, and how many buffers it makes.
func tracedThreads() int {
	if os.Getenv(traceVariable) == "" {
		return 0
	}
	return max(runtime.NumCPU(), 16)
}

// traced calls convert, under the tracer if the environment asks for that.
func traced(convert func() error) error {
	name := os.Getenv(traceVariable)
	if name == "" {
		return convert()
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	if err = trace.Start(file); err == nil {
		parallel.Stage("start")
		err = convert()
		parallel.Stage("end")
		trace.Stop()
	}
	return errors.Join(err, file.Close())
}

// criticalPath traces a conversion by the library, and returns the run whose serial share is the median.
// The last trace stays beside the outputs, for go tool trace.
func (k *track) criticalPath(ctx context.Context, work task) (*critical.Path, error) {
	work.out = k.output(work.job, "traced")
	traceFile := strings.TrimSuffix(work.out, ".parquet") + ".trace"
	var paths []critical.Path
	for range k.runs {
		if err := os.RemoveAll(work.out); err != nil {
			return nil, err
		}
		command := libraryCommand(work)
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Env = append(os.Environ(), traceVariable+"="+traceFile)
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("tracing: %w\n%s", err, output)
		}
		path, err := readPath(traceFile)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	slices.SortFunc(paths, func(a, b critical.Path) int { return cmp.Compare(a.Share(), b.Share()) })
	return &paths[len(paths)/2], os.RemoveAll(work.out)
}

func readPath(traceFile string) (critical.Path, error) {
	file, err := os.Open(traceFile)
	if err != nil {
		return critical.Path{}, err
	}
	defer file.Close()
	return critical.Read(bufio.NewReader(file))
}

// describePath returns lines for a job's section, or none if it was not traced.
func describePath(p *critical.Path) string {
	if p == nil {
		return ""
	}
	var parts []string
	rest := p.Length
	for _, part := range p.Parts {
		if part.Time >= p.Length/50 {
			parts = append(parts, part.Name+" "+milliseconds(part.Time))
			rest -= part.Time
		}
	}
	return fmt.Sprintf("- Critical path, from an execution trace with 16 or more threads: "+
		"%s of %s of work, so %.1f%% cannot overlap. It is %s; the rest %s.\n"+
		"- A model, not a measurement: that allows %.1f times one core's speed on 16 cores, and %.1f times on 64.\n",
		milliseconds(p.Length), milliseconds(p.Work), 100*p.Share(), strings.Join(parts, "; "), milliseconds(rest),
		p.SpeedUp(16), p.SpeedUp(64))
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
