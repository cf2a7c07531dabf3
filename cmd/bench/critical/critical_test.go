package critical

import (
	"bytes"
	"context"
	"io"
	"math"
	"runtime"
	recorder "runtime/trace"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/exp/trace"

	"github.com/geoparq/geoparq/internal/parallel"
)

func record(t *testing.T, pipeline func()) io.Reader {
	t.Helper()
	var recording bytes.Buffer
	if err := recorder.Start(&recording); err != nil {
		t.Skip("the tests are being traced:", err)
	}
	parallel.Stage("first")
	pipeline()
	recorder.Stop()
	return &recording
}

// work stands for so many units of it, so that the answers are exact however busy the machine is.
func work(units int) {
	recorder.Log(context.Background(), "work", strconv.Itoa(units))
	runtime.Gosched()
}

func spendUnits(m *model, e trace.Event) {
	if e.Kind() == trace.EventLog && e.Log().Category == "work" {
		units, _ := strconv.Atoi(e.Log().Message)
		m.spend(m.goroutines[e.Goroutine()], time.Duration(units))
	}
}

// ordered runs 20 jobs that take so long to hand out, to do, in their turn, and after it.
func ordered(threads, handOut, job, inTurn, after int) {
	left := 20
	next := func() (int, error) {
		if left--; left < 0 {
			return 0, io.EOF
		}
		work(handOut)
		return left, nil
	}
	_ = parallel.Ordered(context.Background(), threads, next, func() func(int, *parallel.Turn) error {
		return func(_ int, turn *parallel.Turn) error {
			work(job)
			defer work(after)
			return turn.Do(func() error { work(inTurn); return nil })
		}
	})
}

func TestPathIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	for name, c := range map[string]struct {
		pipeline func(threads int)
		want     Path
	}{
		"a loop takes as long as its longest job": {
			func(threads int) {
				work(5)
				_ = parallel.For(threads, 10, func(i int) error { work(10 - i); return nil })
				work(7)
			},
			Path{67, 22, []Part{{"first", 22}}},
		},
		"loops nest": {
			func(threads int) {
				_ = parallel.For(threads, 3, func(int) error {
					defer work(1)
					return parallel.For(threads, 4, func(int) error { work(10); return nil })
				})
			},
			Path{123, 11, []Part{{"first", 11}}},
		},
		"slow handing out": {
			func(threads int) { ordered(threads, 3, 100, 1, 2) },
			Path{2120, 163, []Part{{"first", 102}, {"first > handing out", 60}, {"first > in turn", 1}}},
		},
		"slow turns": {
			func(threads int) { ordered(threads, 1, 100, 4, 2) },
			Path{2140, 183, []Part{{"first", 102}, {"first > in turn", 80}, {"first > handing out", 1}}},
		},
		"a result that was ready in time is needed all the same": {
			func(threads int) {
				result, ready := parallel.NewMilestone(), make(chan struct{})
				_ = parallel.For(threads, 2, func(i int) error {
					if i == 0 {
						work(30)
						result.Reach()
						close(ready)
						return nil
					}
					<-ready
					result.Follow()
					work(20)
					return nil
				})
			},
			Path{50, 50, []Part{{"first", 50}}},
		},
		"work that a spare core would have done ahead": {
			func(int) {
				queued := parallel.NewMilestone()
				work(10)
				queued.Aside(func() { work(15) })
				queued.Follow()
				work(1)
			},
			Path{26, 16, []Part{{"first", 16}}},
		},
		"a stage follows a goroutine that leaves no notes": {
			func(int) {
				var aside sync.WaitGroup
				aside.Go(func() { work(40) })
				work(10)
				aside.Wait()
				parallel.Stage("second")
				work(5)
			},
			Path{55, 45, []Part{{"first", 40}, {"second", 5}}},
		},
	} {
		for _, threads := range []int{1, 2, 16} {
			got, err := read(record(t, func() { c.pipeline(threads) }), spendUnits)
			if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
				t.Errorf("%s, on %d threads: %v\n%s", name, threads, err, diff)
			}
		}
	}
}

func TestSpeedUp(t *testing.T) {
	p := Path{Work: 170, Length: 10}
	if got := p.SpeedUp(16); math.Abs(got-8.5) > 1e-9 {
		t.Errorf("got %v, want 170/(10+160/16)", got)
	}
}

func TestTraceWithoutAStageIsAnError(t *testing.T) {
	if _, err := read(record(t, func() {}), spendUnits); err == nil {
		t.Error("got no error")
	}
}
