//go:build unix

package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

// printed runs geoparq, checks its exit code and that it shows no secret, and returns what it printed.
func printed(t *testing.T, exit int, args ...string) string {
	t.Helper()
	cmd := geoparq(t, args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exit || bytes.Contains(out, []byte(clouds.Secret)) {
		t.Fatalf("%v: exit code %d:\n%s", args, cmd.ProcessState.ExitCode(), out)
	}
	return string(out)
}

func fetched(t *testing.T, location string) []byte {
	object := must(store.Open(t.Context(), location))
	defer object.Close()
	return must(io.ReadAll(io.NewSectionReader(object, 0, object.Size())))
}

func upload(t *testing.T, location string, content []byte) {
	if err := store.Put(t.Context(), location, content, store.CreateOptions{Overwrite: true}); err != nil {
		t.Fatal(err)
	}
}

// convertsAlike checks that a remote input gives the same file as its local copy.
func convertsAlike(t *testing.T, remote, local string) {
	t.Helper()
	printed(t, 0, "convert", local, "want.parquet", "--overwrite")
	printed(t, 0, "convert", remote, "got.parquet", "--overwrite", "--json", "--html", "got.html")
	if !bytes.Equal(fetched(t, "got.parquet"), fetched(t, "want.parquet")) {
		t.Errorf("%s converts otherwise when it is remote", local)
	}
	if bytes.Contains(fetched(t, "got.html"), []byte(clouds.Secret)) {
		t.Errorf("the page for %s shows a secret", local)
	}
}

// smallInputs writes a shapefile, a zip of it and a CSV file to a new working folder.
func smallInputs(t *testing.T) []string {
	t.Chdir(t.TempDir())
	orFatal(t, fixtures.WriteParcels("in.shp", 3000, 1))
	orFatal(t, fixtures.ZipShapefile("in.shp", "in.zip"))
	orFatal(t, fixtures.WritePlaces("in.csv", 3000, 1))
	return []string{"in.shp", "in.zip", "in.csv"}
}

func TestEveryVerbOnAnObject(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := fixtures.WriteParcels("in.shp", 50_000, 1); err != nil {
		t.Fatal(err)
	}
	printed(t, 0, "convert", "in.shp", "local.parquet")
	local := fetched(t, "local.parquet")
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		object := b.URL("a/out.parquet")
		printed(t, 0, "convert", "in.shp", object)
		if !bytes.Equal(fetched(t, object), local) {
			t.Error("the object differs from the local file")
		}
		if out := printed(t, 1, "convert", "in.shp", object); !strings.Contains(out, "--overwrite") {
			t.Error(out)
		}
		if out := printed(t, 1, "inspect", b.URL("missing.parquet")); !strings.Contains(out, "404") {
			t.Error(out)
		}
		for verb, most := range map[string]struct{ requests, bytes int }{
			"inspect":  {4, 80_000}, // the last 64 KiB, and the page index
			"validate": {50, len(local) * 5 / 4},
		} {
			requests, size := b.Requests.Load(), b.Downloaded.Load()
			printed(t, 0, verb, object)
			requests, size = b.Requests.Load()-requests, b.Downloaded.Load()-size
			t.Logf("%s made %d requests for %d of %d bytes", verb, requests, size, len(local))
			if int(requests) > most.requests || int(size) > most.bytes {
				t.Fail()
			}
		}
		b.Inject(clouds.Flaky())
		printed(t, 0, "convert", "in.shp", object, "--overwrite", "--verify", "--html", b.URL("page.html"))
		convertsAlike(t, object, "local.parquet")
		if b.Faults.Load() == 0 || b.Dangling(t) > 0 {
			t.Errorf("%d faults left %d uploads", b.Faults.Load(), b.Dangling(t))
		}
	})
}

func TestInputsInBuckets(t *testing.T) {
	inputs := smallInputs(t)
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		for _, name := range must(filepath.Glob("in.*")) {
			upload(t, b.URL("raw/"+name), fetched(t, name))
		}
		for _, name := range inputs {
			convertsAlike(t, b.URL("raw/"+name), name)
		}
	})
}

func TestInputsStoredAsGzip(t *testing.T) {
	inputs := smallInputs(t)
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		for _, name := range must(filepath.Glob("in.*")) {
			b.Put(t, clouds.Object{Key: name, Content: clouds.Gzip(fetched(t, name)), Encoding: "gzip"})
		}
		for _, name := range inputs {
			convertsAlike(t, b.URL(name), name)
		}
	})
}

func TestOtherClientsFindPartitionsWhereTheManifestSays(t *testing.T) {
	t.Chdir(t.TempDir())
	orFatal(t, os.WriteFile("in.csv", []byte("city,lon,lat\nNew York,1,2\n"), 0o666))
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		printed(t, 0, "convert", "in.csv", b.URL("out"), "--partition-by", "city")
		want := []string{"out/collection.json", "out/data/city=New%20York/part-00000.parquet"}
		if keys := b.Keys(t); !slices.Equal(keys, want) {
			t.Errorf("the bucket holds %q", keys)
		}
		printed(t, 0, "validate", b.URL("out"))
	})
}

func TestFileThatIsRefusedWhileTheNextIsWrittenFailsTheDataset(t *testing.T) {
	t.Chdir(t.TempDir())
	orFatal(t, os.WriteFile("in.csv", []byte("city,lon,lat\na,1,2\nb,3,4\nc,5,6\n"), 0o666))
	b := clouds.New(t, "s3")
	for _, refused := range []string{"part-00000", "part-00001"} {
		b.Inject(func(r *http.Request) clouds.Fault {
			if r.Method == http.MethodPut && strings.Contains(r.URL.Path, refused) {
				return clouds.Forbid
			}
			return clouds.None
		})
		printed(t, 1, "convert", "in.csv", b.URL("out"), "--partition-by", "city", "--memory=8GiB")
		if keys := b.Keys(t); len(keys) > 0 {
			t.Errorf("without %s, the bucket holds %q", refused, keys)
		}
	}
}

func TestInputsOnTheWeb(t *testing.T) {
	const query = "?name=x.gz&sig=" + clouds.Secret
	inputs := smallInputs(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if "?"+r.URL.RawQuery != query {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/whole/") {
			r.Header.Del("Range")
		}
		http.ServeFile(w, r, filepath.Base(r.URL.Path))
	}))
	defer server.Close()
	for _, name := range inputs {
		convertsAlike(t, server.URL+"/ranges/"+name+query, name)
		convertsAlike(t, server.URL+"/whole/"+name+query, name)
	}
	for _, verb := range []string{"inspect", "validate"} {
		printed(t, 0, verb, server.URL+"/got.parquet"+query)
		printed(t, 0, verb, server.URL+"/got.parquet"+query, "--json")
		printed(t, 1, verb, server.URL+"/missing.parquet"+query)
	}
	printed(t, 1, "convert", server.URL+"/missing.csv"+query, "out.parquet")
	out := printed(t, 1, "convert", "in.csv", server.URL+"/out.parquet"+query)
	if !strings.Contains(out, "can only be read") {
		t.Error(out)
	}
}

func TestInterruptedUploadLeavesTheOldObject(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := fixtures.WriteParcels("in.shp", 150_000, 1); err != nil {
		t.Fatal(err)
	}
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		upload(t, b.URL("out.parquet"), []byte("old"))
		cmd := geoparq(t, "convert", "in.shp", b.URL("out.parquet"),
			"--overwrite", "--compression=none", "--memory=256MiB")
		started, first := make(chan struct{}), make(chan struct{}, 1)
		first <- struct{}{}
		b.Inject(func(r *http.Request) clouds.Fault {
			if query := r.URL.Query(); !query.Has("partNumber") && !query.Has("upload_id") && !query.Has("blockid") {
				return clouds.None
			}
			select {
			case <-first:
				<-started
				_ = cmd.Process.Signal(os.Interrupt)
			default:
			}
			return clouds.Unavailable // so that the upload cannot finish first
		})
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		close(started)
		_ = cmd.Wait()
		isOld := string(fetched(t, b.URL("out.parquet"))) == "old"
		if cmd.ProcessState.ExitCode() != 1 || b.Faults.Load() == 0 || b.Dangling(t) > 0 || !isOld {
			t.Errorf("%v after %d parts left %d uploads", cmd.ProcessState, b.Faults.Load(), b.Dangling(t))
		}
	})
}

func TestAzureTokenIsInNoMessage(t *testing.T) {
	b := clouds.New(t, "azblob")
	t.Setenv("AZURE_STORAGE_KEY", "")
	t.Setenv("AZURE_STORAGE_SAS_TOKEN", "sv=2020-08-04&sig="+clouds.Secret)
	for _, fault := range []clouds.Fault{clouds.Forbid, clouds.Drop} {
		b.Inject(func(*http.Request) clouds.Fault { return fault })
		if out := printed(t, 1, "inspect", b.URL("a.parquet")); strings.Contains(out, "sig=") {
			t.Error(out)
		}
	}
}

func TestMissingCredentialsNameTheRemedy(t *testing.T) {
	bucket := clouds.New(t, "s3")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	out := printed(t, 1, "inspect", bucket.URL("a.parquet"))
	if !strings.Contains(out, "no AWS credentials: set AWS_ACCESS_KEY_ID") {
		t.Errorf("it printed %q", out)
	}
}
