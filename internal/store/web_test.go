package store_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

func serve(t *testing.T, handler http.HandlerFunc) *clouds.Proxy {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return clouds.NewProxy(t, server.URL)
}

func serveRanges(t *testing.T, content []byte) *clouds.Proxy {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
}

func TestAnyReadsGiveTheFile(t *testing.T) {
	for _, size := range []int{0, 1, 1 << 16, 5<<20 + 7} {
		content := noise(size, 1)
		location := serveRanges(t, content).Endpoint + "/a"
		rapid.Check(t, func(r *rapid.T) {
			o := opened(t, location)
			defer o.Close()
			for range 4 {
				offset := rapid.Int64Range(0, int64(size)+9).Draw(r, "offset")
				length := rapid.IntRange(1, 3<<20).Draw(r, "length")
				got, want := make([]byte, length), make([]byte, length)
				n, err := o.ReadAt(got, offset)
				wantN, wantErr := bytes.NewReader(content).ReadAt(want, offset)
				if n != wantN || !errors.Is(err, wantErr) || !bytes.Equal(got, want) {
					r.Fatalf("read %d, %v", n, err)
				}
			}
		})
	}
}

func TestReadAheadFitsTheReader(t *testing.T) {
	const size = 64 << 20
	content := noise(size, 1)
	for name, c := range map[string]struct{ regions, length, requests, bytes int64 }{
		"one scan":        {1, size, 60, size},
		"8 columns":       {8, size / 8, 300, size},
		"256 columns":     {256, size / 256, 1100, size * 5 / 4},
		"a part of a few": {8, 1 << 20, 128, 8 << 20 * 8 / 5},
	} {
		t.Run(name, func(t *testing.T) {
			server := serveRanges(t, content)
			o := opened(t, server.Endpoint+"/a")
			var readers sync.WaitGroup
			for region := range c.regions {
				readers.Go(func() {
					page, start := make([]byte, 16<<10), region*size/c.regions
					for at := start; at < start+c.length; at += int64(len(page)) {
						_, errHeader := o.ReadAt(page[:512], at)
						_, err := o.ReadAt(page[30:], at+30)
						if errHeader != nil || err != nil || !bytes.Equal(page, content[at:][:len(page)]) {
							t.Errorf("at %d: %v, %v", at, errHeader, err)
							return
						}
					}
				})
			}
			readers.Wait()
			requests, fetched := server.Requests.Load(), server.Downloaded.Load()
			t.Logf("%d requests, %.2f times the bytes read", requests, float64(fetched)/float64(c.regions*c.length))
			if requests > c.requests+1 || fetched > c.bytes*11/10 {
				t.Fail()
			}
		})
	}
}

func TestWebFaultsAreRetried(t *testing.T) {
	content := noise(3<<20, 1)
	withoutRanges := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
	for _, server := range []*clouds.Proxy{serveRanges(t, content), withoutRanges} {
		server.Inject(clouds.Flaky())
		for range 3 {
			expect(t, server.Endpoint+"/a", content)
		}
		if server.Faults.Load() < 2 {
			t.Error("too few faults")
		}
	}
}

func TestChangedWebFileIsAnError(t *testing.T) {
	var day atomic.Int64
	o := opened(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(86400*day.Add(1), 0), strings.NewReader("content"))
	}).Endpoint)
	if _, err := whole(o); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("it gave %v", err)
	}
}

func TestSignedQueriesAreSentButNotShown(t *testing.T) {
	const query = "?by=a@b&sig=SECRET"
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case "?"+r.URL.RawQuery != query || r.URL.Path == "/a.cpg":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/a.DBF":
			_, _ = io.WriteString(w, "table")
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop"+query, http.StatusFound)
		case r.URL.Path == "/astray":
			w.Header().Set("Location", "/%zz"+query)
			w.WriteHeader(http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	shp := server.Endpoint + "/a.shp" + query
	dbf, err := store.Sibling(t.Context(), shp, ".dbf")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, dbf, []byte("table"))
	if _, err := store.Sibling(t.Context(), shp, ".prj"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing sibling gave %v", err)
	}
	_, err = store.Sibling(t.Context(), shp, ".cpg")
	if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("a forbidden sibling gave %v", err)
	}
	for _, path := range []string{"/missing", "/with space", "/loop", "/astray", "/%zz"} {
		_, err := store.Open(t.Context(), server.Endpoint+path+query)
		if err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gave %v", path, err)
		}
	}
}
