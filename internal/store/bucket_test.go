package store_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

func noise(size int, seed byte) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

func accept(store.Object) error { return nil }

func reject(store.Object) error { return io.ErrShortWrite }

// send writes in the smallest parts there are, of 5 MiB.
func send(
	ctx context.Context, location string, content []byte, o store.CreateOptions, check func(store.Object) error,
) error {
	o.Buffer = 1
	p, err := store.CreateWith(ctx, location, o)
	if err != nil {
		return err
	}
	defer p.Abort()
	for piece := range slices.Chunk(content, 300_000) {
		if _, err := p.Write(piece); err != nil {
			return err
		}
	}
	return p.Commit(check)
}

func put(t *testing.T, location string, content []byte) {
	t.Helper()
	if err := send(t.Context(), location, content, store.CreateOptions{Overwrite: true}, accept); err != nil {
		t.Fatal(err)
	}
}

func opened(t *testing.T, location string) store.Object {
	t.Helper()
	o, err := store.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { o.Close() })
	return o
}

func whole(o store.Object) ([]byte, error) { return io.ReadAll(io.NewSectionReader(o, 0, o.Size())) }

func expect(t *testing.T, location string, want []byte) {
	t.Helper()
	if got, err := whole(opened(t, location)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s has %d bytes (%v), not the %d expected", location, len(got), err, len(want))
	}
}

func TestBucketsActLikeFolders(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		ctx, folder := t.Context(), b.URL("d")
		want := []store.Entry{{"a.DBF", 0}, {"a.shp", 3}, {"k=é %2F+/b.parquet", 5}}
		put(t, b.URL("d2"), nil)
		for _, e := range want {
			put(t, store.Join(folder, e.Path), noise(int(e.Size), 1))
			expect(t, store.Join(folder+"/", "./"+e.Path), noise(int(e.Size), 1))
			size, isFolder, err := store.Stat(ctx, store.Join(folder, e.Path))
			if size != e.Size || isFolder || err != nil {
				t.Errorf("%s: %d, %v, %v", e.Path, size, isFolder, err)
			}
		}
		if got, err := store.List(ctx, folder); err != nil || !slices.Equal(got, want) {
			t.Errorf("listed %v, %v", got, err)
		}
		for _, key := range []string{"", "d", "d/"} {
			if _, isFolder, err := store.Stat(ctx, b.URL(key)); !isFolder {
				t.Errorf("%q is no folder: %v", key, err)
			}
		}
		if got, err := store.Sibling(ctx, b.URL("d/a.shp"), ".dbf"); got != b.URL("d/a.DBF") {
			t.Errorf("sibling %q, %v", got, err)
		}
		for _, e := range append(want, want[0]) {
			if err := store.Remove(ctx, store.Join(folder, e.Path)); err != nil {
				t.Error(err)
			}
		}
		_, errOpen := store.Open(ctx, b.URL("d/a.shp"))
		_, _, errStat := store.Stat(ctx, folder)
		_, errList := store.List(ctx, folder)
		_, errSibling := store.Sibling(ctx, b.URL("d/a.shp"), ".prj")
		_, errBucket := store.Create(ctx, b.Scheme+"://"+b.Name+"x/a", true)
		for i, err := range []error{errOpen, errStat, errList, errSibling, errBucket} {
			if !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("missing thing %d gave %v", i, err)
			}
		}
	})
}

func TestFaultsAreRetried(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		b.Inject(clouds.Flaky())
		for name, content := range map[string][]byte{"small": noise(100, 1), "large": noise(11<<20, 2)} {
			if err := send(t.Context(), b.URL(name), content, store.CreateOptions{}, accept); err != nil {
				t.Fatal(err)
			}
			expect(t, b.URL(name), content)
		}
		if b.Faults.Load() < 8 || b.Dangling(t) > 0 {
			t.Errorf("%d faults left %d uploads", b.Faults.Load(), b.Dangling(t))
		}
	})
}

func isWrite(r *http.Request) bool { return r.Method == http.MethodPut || r.Method == http.MethodPost }

func TestLostReplyToACommitIsNoConflict(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		b.Inject(func(r *http.Request) clouds.Fault {
			if isWrite(r) && b.Faults.Load() == 0 {
				return clouds.DropReply
			}
			return clouds.None
		})
		err := send(t.Context(), b.URL("a"), []byte("new"), store.CreateOptions{}, accept)
		if err != nil || b.Faults.Load() != 1 {
			t.Error(err, b.Faults.Load())
		}
	})
}

func TestFailedUploadLeavesTheOldObject(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		old := []byte("old")
		large := noise(16<<20, 1)
		replace := store.CreateOptions{Overwrite: true}
		put(t, b.URL("a"), old)
		verify := func(what string, err error) {
			t.Helper()
			b.Inject(nil)
			if err == nil || b.Dangling(t) > 0 {
				t.Errorf("%s gave %v, and left %d uploads", what, err, b.Dangling(t))
			}
			expect(t, b.URL("a"), old)
		}
		for _, content := range [][]byte{large[:10], large[:2<<20], large} {
			verify("a failed check", send(t.Context(), b.URL("a"), content, replace, reject))
		}
		for _, fault := range []clouds.Fault{clouds.None, clouds.Forbid} {
			for at := range int64(3) {
				ctx, cancel := context.WithCancel(t.Context())
				var writes atomic.Int64
				b.Inject(func(r *http.Request) clouds.Fault {
					if !isWrite(r) || writes.Add(1) <= at {
						return clouds.None
					}
					if fault == clouds.None {
						cancel()
					}
					return fault
				})
				verify("a stop or a refusal", send(ctx, b.URL("a"), large, replace, accept))
				cancel()
			}
		}
	})
}

func TestUploadDoesNotReplaceWhatAppeared(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		for name, size := range map[string]int{"small": 10, "large": 6 << 20} {
			err := send(t.Context(), b.URL(name), noise(size, 1), store.CreateOptions{}, func(store.Object) error {
				put(t, b.URL(name), []byte("other"))
				return nil
			})
			_, again := store.Create(t.Context(), b.URL(name), false)
			if !errors.Is(err, store.ErrExists) || !errors.Is(again, store.ErrExists) || b.Dangling(t) > 0 {
				t.Errorf("%s: %v, then %v", name, err, again)
			}
			expect(t, b.URL(name), []byte("other"))
		}
	})
}

func TestChangedObjectIsAnError(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		put(t, b.URL("a"), noise(500_000, 1))
		o := opened(t, b.URL("a"))
		if _, err := o.ReadAt(make([]byte, 8), 0); err != nil {
			t.Fatal(err)
		}
		put(t, b.URL("a"), noise(500_000, 2))
		if _, err := whole(o); err == nil || !strings.Contains(err.Error(), "changed") {
			t.Errorf("it gave %v", err)
		}
	})
}

func TestCheckReadsTheTailOrAll(t *testing.T) {
	b := clouds.New(t, "s3")
	var contentType atomic.Value
	b.Inject(func(r *http.Request) clouds.Fault {
		contentType.Store(r.Header.Get("Content-Type"))
		return clouds.None
	})
	for _, readBack := range []bool{false, true} {
		options := store.CreateOptions{Overwrite: true, ReadBack: readBack, TempDir: t.TempDir()}
		p, err := store.CreateWith(t.Context(), b.URL("a.parquet"), options)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(p, "body")
		p.KeepTail()
		_, _ = io.WriteString(p, "tail")
		err = p.Commit(func(o store.Object) error {
			tail := make([]byte, 4)
			_, err := o.ReadAt(tail, o.Size()-4)
			if all, _ := whole(o); string(tail) != "tail" || (string(all) == "bodytail") != readBack {
				t.Errorf("with ReadBack %v it read %q and %q", readBack, tail, all)
			}
			return err
		})
		if err != nil || contentType.Load() != "application/vnd.apache.parquet" {
			t.Error(err, contentType.Load())
		}
	}
}

// A refusal must not pass for a missing object, or a dataset would take a full prefix for an empty one.
func TestRefusalIsNotAbsence(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		b.Inject(func(*http.Request) clouds.Fault { return clouds.Forbid })
		_, _, errStat := store.Stat(t.Context(), b.URL("a"))
		_, errList := store.List(t.Context(), b.URL("a"))
		_, errCreate := store.Create(t.Context(), b.URL("a"), true)
		for _, err := range []error{errStat, errList, errCreate, store.Remove(t.Context(), b.URL("a"))} {
			if !errors.Is(err, fs.ErrPermission) {
				t.Errorf("it gave %v", err)
			}
		}
	})
}
