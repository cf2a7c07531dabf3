package store_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

func TestGzipEncodedObjectIsUnpacked(t *testing.T) {
	content := noise(3<<20, 1)
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		b.Put(t, clouds.Object{Key: "a", Content: clouds.Gzip(content), Encoding: "gzip"})
		b.Inject(clouds.Flaky())
		expect(t, b.URL("a"), content)
	})
}

func TestContentEncodingsOnTheWeb(t *testing.T) {
	content := noise(300_000, 1)
	packed := clouds.Gzip(content)
	for name, c := range map[string]struct {
		encoding string
		body     []byte
		fails    string
	}{
		"gzip":          {encoding: "gzip", body: packed},
		"in a list":     {encoding: "GZIP, aws-chunked", body: packed},
		"a wrong label": {encoding: "gzip", body: content},
		"a charset":     {encoding: "utf-8", body: content},
		"cut short":     {encoding: "gzip", body: packed[:len(packed)-9], fails: "gzip"},
		"brotli":        {encoding: "br", body: content, fails: "Content-Encoding: br"},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/whole" {
					r.Header.Del("Range")
				}
				w.Header().Set("Content-Encoding", c.encoding)
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(c.body))
			})
			for _, location := range []string{server.Endpoint + "/ranges", server.Endpoint + "/whole"} {
				if c.fails == "" {
					expect(t, location, content)
					continue
				}
				if _, err := store.Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), c.fails) {
					t.Errorf("%s gave %v", location, err)
				}
			}
		})
	}
}
