//go:build unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
	"github.com/geoparq/geoparq/validate"
)

var (
	chaosRounds = flag.Int("chaos.rounds", 9, "runs to disturb, locally and again on S3")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "the seed of the disturbances")
)

// chaosRows tells the three inputs of a round apart: the old output's, the disturbed run's and the next run's.
var chaosRows = map[string]int64{"old": 5000, "new": 6000, "next": 3000}

// round is one output, written in one of three shapes.
type round struct {
	*testing.T
	*rand.Rand
	shape, folder string
	tally         *tally
}

// tally counts how the disturbed runs ended.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func runRounds(t *testing.T, atOnce int, folder func(name string) string, play func(r *round)) {
	t.Chdir(t.TempDir())
	for name, rows := range chaosRows {
		orFatal(t, fixtures.WritePlaces(name+".csv", int(rows), uint64(rows)))
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	ends := &tally{counts: map[string]int{}}
	for i := range *chaosRounds {
		group.Go(func() error {
			shape := []string{"file", "dataset", "release"}[i%3]
			t.Run(fmt.Sprint(shape, i), func(t *testing.T) {
				play(&round{
					T:      t,
					Rand:   rand.New(rand.NewPCG(*chaosSeed, uint64(i))),
					shape:  shape,
					folder: folder(fmt.Sprintf("round%d-", i)),
					tally:  ends,
				})
			})
			return nil
		})
	}
	_ = group.Wait()
	t.Log(ends.counts)
}

func (r *round) output() string { return store.Join(r.folder, "out") }

// writeOnce is true of a remote dataset without releases.
func (r *round) writeOnce() bool { return r.shape == "dataset" && store.IsRemote(r.folder) }

func (r *round) args(input string) []string {
	args := []string{"convert", input + ".csv", r.output(), "--overwrite"}
	if r.shape != "file" {
		args = append(args, "--max-file-size", "150kB")
	}
	if r.shape == "release" {
		args = append(args, "--release", input, "--keep", "1")
	}
	return args
}

// visible returns which input a reader of the output finds, or "none". Anything torn or mixed fails the test.
func (r *round) visible() string {
	location := r.output()
	if r.shape != "file" {
		location = store.Join(location, dataset.ManifestName)
	}
	if _, _, err := store.Stat(r.Context(), location); errors.Is(err, fs.ErrNotExist) {
		return "none"
	}
	report, err := validate.Run(r.Context(), location, validate.Options{})
	if err != nil && strings.Contains(err.Error(), "changed while it was being read") {
		// The last request of a killed run has just landed.
		report, err = validate.Run(r.Context(), location, validate.Options{})
	}
	for input, rows := range chaosRows {
		if err == nil && report.Valid && report.Rows == rows {
			return input
		}
	}
	r.Fatalf("the output is torn or mixed: %v\n%v", err, report)
	return ""
}

// judge checks what a disturbed run has left, and that the next run succeeds and leaves nothing but its output.
func (r *round) judge(trouble string, cmd *exec.Cmd) {
	found := r.visible()
	exit := cmd.ProcessState.ExitCode()
	before := "old"
	if r.writeOnce() {
		before = "none"
	}
	r.tally.Lock()
	r.tally.counts[fmt.Sprintf("%s, exit %d, %s;", trouble, exit, found)]++
	r.tally.Unlock()
	allowed := map[int][]string{0: {"new"}, 1: {before}, -1: {before, "new"}} // -1 is death by a signal
	if !slices.Contains(allowed[exit], found) {
		r.Fatalf("after %s and exit code %d, readers find %s", trouble, exit, found)
	}
	want := "next"
	if r.writeOnce() && found == "new" {
		want = found
	}
	out, err := geoparq(r.T, r.args("next")...).CombinedOutput()
	if r.visible() != want || (err == nil) != (want == "next") {
		r.Fatalf("after %s, the next run gave %v\n%s", trouble, err, out)
	}
	expected := []string{"out"}
	if d := must(dataset.FindOrFile(r.Context(), r.output())); d != nil {
		expected = []string{"out/collection.json", "out/next/collection.json"}
		for _, f := range d.Files {
			expected = append(expected, "out/"+f.Path)
		}
	}
	for _, e := range must(store.List(r.Context(), r.folder)) {
		// A local release that was killed before the switch is whole, and waits for a run of its own name.
		killedBeforeSwitch := !store.IsRemote(r.folder) && trouble == "kill" && found == "old"
		orphan := killedBeforeSwitch && strings.HasPrefix(e.Path, "out/new/")
		if !slices.Contains(expected, e.Path) && !orphan {
			r.Errorf("after %s and the next run, %s is left", trouble, e.Path)
		}
	}
}

var chaosSignals = map[string]syscall.Signal{"kill": syscall.SIGKILL, "interrupt": syscall.SIGINT}

var chaosFaults = map[string]clouds.Fault{
	"outage":     clouds.Forbid,
	"refusal":    clouds.Forbid,
	"lost reply": clouds.DropReply,
}

func TestChaosLocal(t *testing.T) {
	runRounds(t, 1, func(name string) string { return must(filepath.Abs(name)) }, func(r *round) {
		orFatal(r.T, os.Mkdir(r.folder, 0o777))
		start := time.Now()
		succeed(r.T, r.args("old")...)
		moment := time.Duration((0.2 + r.Float64()) * float64(time.Since(start)))
		trouble := []string{"kill", "kill", "interrupt", "full disk"}[r.IntN(4)]
		cmd := geoparq(r.T, r.args("new")...)
		if trouble == "full disk" {
			script := fmt.Sprintf(`ulimit -f %d && exec "$@"`, 1+r.IntN(250))
			cmd = exec.CommandContext(r.Context(), "sh", append([]string{"-c", script, "sh"}, cmd.Args...)...)
		}
		orFatal(r.T, cmd.Start())
		if signal, ok := chaosSignals[trouble]; ok {
			defer time.AfterFunc(moment, func() { _ = cmd.Process.Signal(signal) }).Stop()
		}
		_ = cmd.Wait()
		r.judge(trouble, cmd)
	})
}

// The rounds run side by side, since the run after a kill waits to see that the killed one is silent.
func TestChaosRemote(t *testing.T) {
	bucket := clouds.New(t, "s3")
	roundName := regexp.MustCompile(`round\d+-`)
	var hooks sync.Map // by the URL of a round's folder
	bucket.Inject(func(request *http.Request) clouds.Fault {
		if hook, ok := hooks.Load(bucket.URL(roundName.FindString(request.RequestURI))); ok {
			return hook.(func() clouds.Fault)()
		}
		return clouds.None
	})
	runRounds(t, 12, bucket.URL, func(r *round) {
		var requests atomic.Int64
		hooks.Store(r.folder, func() clouds.Fault {
			requests.Add(1)
			return clouds.None
		})
		rehearsal := *r
		if r.writeOnce() {
			rehearsal.folder += "rehearsal"
		}
		succeed(r.T, rehearsal.args("old")...)
		most := requests.Swap(0)
		if r.shape == "release" {
			most += most / 2 // for removing the old one
		}
		at := 1 + r.Int64N(most)
		trouble := []string{"kill", "kill", "interrupt", "outage", "refusal", "lost reply"}[r.IntN(6)]
		cmd := geoparq(r.T, r.args("new")...)
		started := make(chan struct{})
		hooks.Store(r.folder, func() clouds.Fault {
			<-started
			n := requests.Add(1)
			if signal, ok := chaosSignals[trouble]; ok && n == at {
				_ = cmd.Process.Signal(signal)
			}
			if n == at || n > at && trouble == "outage" {
				return chaosFaults[trouble]
			}
			return clouds.None
		})
		orFatal(r.T, cmd.Start())
		close(started)
		_ = cmd.Wait()
		hooks.Delete(r.folder)
		if _, signalled := chaosSignals[trouble]; signalled {
			time.Sleep(2 * time.Second) // the server may still be carrying out the request at which the signal came
		}
		r.judge(trouble, cmd)
	})
}
