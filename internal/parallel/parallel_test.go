package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/geoparq/geoparq/internal/parallel"
)

// endless runs jobs 0, 1, 2 and so on, until next or work fails.
func endless(ctx context.Context, threads int, next func(int) error, work func(int, *parallel.Turn) error) error {
	n := -1
	return parallel.Ordered(
		ctx,
		threads,
		func() (int, error) { n++; return n, next(n) },
		func() func(int, *parallel.Turn) error { return work },
	)
}

func never(int) error { return nil }

func TestTurnsComeInOrder(t *testing.T) {
	for threads := 1; threads < 9; threads++ {
		var (
			want, got = make([]int, 300), []int{}
			busy      atomic.Int32
		)
		for i := range want {
			want[i] = i
		}
		err := parallel.Ordered(t.Context(), threads, items(want), func() func(int, *parallel.Turn) error {
			return func(n int, turn *parallel.Turn) error {
				if int(busy.Add(1)) > threads {
					t.Errorf("more than %d jobs at once", threads)
				}
				for range n * 7 % 11 {
					runtime.Gosched()
				}
				busy.Add(-1)
				return turn.Do(func() error { got = append(got, n); return nil })
			}
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%d threads: %v, %v", threads, got, err)
		}
	}
}

func TestEarliestErrorWins(t *testing.T) {
	for range 100 {
		laterFailed := make(chan struct{})
		err := endless(t.Context(), 4, never, func(n int, _ *parallel.Turn) error {
			switch n {
			case 5:
				<-laterFailed
			case 6:
				close(laterFailed)
			default:
				return nil
			}
			return fmt.Errorf("job %d", n)
		})
		if err == nil || err.Error() != "job 5" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestWrappedEOFIsAFailure(t *testing.T) {
	cut := fmt.Errorf("cut short: %w", io.EOF)
	if err := endless(t.Context(), 3, func(int) error { return cut }, nil); !errors.Is(err, cut) {
		t.Errorf("got %v", err)
	}
}

func TestCancellationEndsTurns(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	cause, last := errors.New("enough"), 0
	err := endless(ctx, 4, never, func(n int, turn *parallel.Turn) error {
		return turn.Do(func() error {
			if last = n; n == 20 {
				cancel(cause)
			}
			return nil
		})
	})
	if !errors.Is(err, cause) || last != 20 {
		t.Errorf("got %v after job %d", err, last)
	}
}

func TestFor(t *testing.T) {
	calls := make([]int, 100)
	err := parallel.For(3, len(calls), func(i int) error { calls[i]++; return nil })
	if err != nil || slices.Min(calls) != 1 || slices.Max(calls) != 1 {
		t.Errorf("got %v, %v", calls, err)
	}
	if err := parallel.For(3, 9, func(int) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

// items returns a next function that yields the given jobs.
func items[Job any](jobs []Job) func() (Job, error) {
	return func() (job Job, err error) {
		if len(jobs) == 0 {
			return job, io.EOF
		}
		job, jobs = jobs[0], jobs[1:]
		return job, nil
	}
}
