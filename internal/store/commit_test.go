package store_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

// isCommit reports whether a request makes an object visible.
func isCommit(r *http.Request) bool {
	query := r.URL.Query()
	isPart := query.Has("partNumber") || query.Has("blockid") || strings.HasSuffix(r.Header.Get("Content-Range"), "/*")
	isStart := query.Has("uploads") || query.Get("uploadType") == "resumable" && !query.Has("upload_id")
	return isWrite(r) && !isPart && !isStart
}

func TestStopDuringTheCommitIsNoFailure(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		for name, content := range map[string][]byte{"small": noise(10, 1), "large": noise(6<<20, 2)} {
			ctx, cancel := context.WithCancel(t.Context())
			b.Inject(func(r *http.Request) clouds.Fault {
				if isCommit(r) {
					cancel()
				}
				return clouds.None
			})
			if err := send(ctx, b.URL(name), content, store.CreateOptions{}, accept); err != nil || ctx.Err() == nil {
				t.Errorf("%s gave %v", name, err)
			}
			cancel()
			expect(t, b.URL(name), content)
		}
	})
}

func TestCommitThatCannotBeConfirmedSaysSo(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		b.Inject(func(r *http.Request) clouds.Fault {
			if b.Faults.Load() > 0 {
				return clouds.Forbid
			} else if isCommit(r) {
				return clouds.DropReply
			}
			return clouds.None
		})
		err := store.Put(t.Context(), b.URL("a"), []byte("new"), store.CreateOptions{})
		if !errors.Is(err, store.ErrUncertain) {
			t.Errorf("it gave %v", err)
		}
		expectKeys(t, b, "a")
	})
}

func testSwap(t *testing.T, location string) {
	for _, step := range []struct {
		old, text []byte
		want      error
	}{
		{[]byte("gone"), []byte("x"), store.ErrConflict},
		{nil, []byte("one"), nil},
		{nil, []byte("x"), store.ErrConflict},
		{[]byte("on"), []byte("x"), store.ErrConflict},
		{[]byte("one"), []byte("two"), nil},
		{[]byte("one"), []byte("x"), store.ErrConflict},
	} {
		if err := store.Swap(t.Context(), location, step.old, step.text, nil); !errors.Is(err, step.want) {
			t.Errorf("from %q it gave %v", step.old, err)
		}
	}
	expect(t, location, []byte("two"))
}

func TestOneOfManyLocalSwapsWins(t *testing.T) {
	location := filepath.Join(t.TempDir(), "a")
	testSwap(t, location)
	var swaps sync.WaitGroup
	var wins atomic.Int64
	for i := range 16 {
		swaps.Go(func() {
			if store.Swap(t.Context(), location, []byte("two"), []byte(strconv.Itoa(i)), nil) == nil {
				wins.Add(1)
			}
		})
	}
	swaps.Wait()
	if files, _ := os.ReadDir(filepath.Dir(location)); wins.Load() != 1 || len(files) != 1 {
		t.Errorf("%d succeeded, and left %v", wins.Load(), files)
	}
}

func TestStoreDecidesASwap(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		testSwap(t, b.URL("a"))
		var once sync.Once
		b.Inject(func(r *http.Request) clouds.Fault {
			if isCommit(r) {
				once.Do(func() { b.Put(t, clouds.Object{Key: "a", Content: []byte("other")}) })
			}
			return clouds.None
		})
		err := store.Swap(t.Context(), b.URL("a"), []byte("two"), []byte("x"), nil)
		if !errors.Is(err, store.ErrConflict) {
			t.Errorf("it gave %v", err)
		}
		b.Inject(func(r *http.Request) clouds.Fault {
			if isCommit(r) && b.Faults.Load() == 0 {
				return clouds.DropReply
			}
			return clouds.None
		})
		if err := store.Swap(t.Context(), b.URL("a"), []byte("other"), []byte("last"), nil); err != nil {
			t.Errorf("a lost reply gave %v", err)
		}
		expect(t, b.URL("a"), []byte("last"))
	})
}

func TestSwapOnAStoreThatMatchesOnlyBareTags(t *testing.T) {
	b := clouds.New(t, "s3")
	b.Inject(func(r *http.Request) clouds.Fault {
		if strings.Contains(r.Header.Get("If-Match"), `"`) {
			return clouds.Mismatch
		}
		return clouds.None
	})
	testSwap(t, b.URL("a"))
}

func TestTooManyRequestsIsRetried(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		var throttled sync.Map
		b.Inject(func(r *http.Request) clouds.Fault {
			if _, again := throttled.LoadOrStore(r.Method, true); again {
				return clouds.None
			}
			return clouds.Throttle
		})
		put(t, b.URL("a"), []byte("x"))
		expect(t, b.URL("a"), []byte("x"))
		if err := store.Remove(t.Context(), b.URL("a")); err != nil || b.Faults.Load() < 3 {
			t.Error(err, b.Faults.Load())
		}
	})
}

// A slow machine only widens the gaps.
func TestKeyIsWrittenOnceASecond(t *testing.T) {
	b := clouds.New(t, "s3")
	var last atomic.Pointer[time.Time]
	b.Inject(func(r *http.Request) clouds.Fault {
		if isWrite(r) {
			if before := last.Swap(new(time.Now())); before != nil && time.Since(*before) < time.Second {
				return clouds.Throttle
			}
		}
		return clouds.None
	})
	put(t, b.URL("a"), []byte("1"))
	put(t, b.URL("a"), []byte("2"))
	if b.Faults.Load() > 0 {
		t.Error("the store had to refuse a write")
	}
}

func TestRequesterPays(t *testing.T) {
	b := clouds.New(t, "s3")
	t.Setenv("AWS_REQUEST_PAYER", "me")
	_, err := store.Open(t.Context(), b.URL("a"))
	if err == nil || !strings.Contains(err.Error(), "AWS_REQUEST_PAYER") {
		t.Errorf("a wrong value gave %v", err)
	}
	t.Setenv("AWS_REQUEST_PAYER", "requester")
	b.Inject(func(r *http.Request) clouds.Fault {
		isSigned := strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer")
		if r.Header.Get("X-Amz-Request-Payer") != "requester" || !isSigned {
			return clouds.Forbid
		}
		return clouds.None
	})
	content := noise(6<<20, 1)
	put(t, b.URL("a"), content)
	expect(t, b.URL("a"), content)
	if err := store.Remove(t.Context(), b.URL("a")); err != nil || b.Faults.Load() > 0 {
		t.Error(err, b.Faults.Load())
	}
}
