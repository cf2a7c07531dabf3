package critical

import (
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/geoparq/geoparq/internal/parallel"
)

// A busy machine can only add to the times, so these bounds hold on any.
func TestRunningAndSystemCallsAreWorkAndSleepIsNot(t *testing.T) {
	const pause = 20 * time.Millisecond
	var elapsed time.Duration
	path, err := Read(record(t, func() {
		start := time.Now()
		time.Sleep(pause)
		parallel.Stage("call")
		for left := unix.NsecToTimespec(int64(pause)); unix.Nanosleep(&left, &left) != nil; {
			work(0)
		}
		parallel.Stage("end")
		elapsed = time.Since(start)
	}))
	if err != nil {
		t.Fatal(err)
	}
	timeOf := func(stage string) time.Duration {
		return path.Parts[slices.IndexFunc(path.Parts, func(p Part) bool { return p.Name == stage })].Time
	}
	if call := timeOf("call"); call < pause*9/10 {
		t.Errorf("a system call of %v counts as %v", pause, call)
	}
	if first := timeOf("first"); first <= 0 || first > elapsed-pause {
		t.Errorf("the stage that slept for %v has %v of the %v in all", pause, first, elapsed)
	}
}
