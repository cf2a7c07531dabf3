package store_test

import (
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

func expectKeys(t *testing.T, b *clouds.Bucket, want ...string) {
	t.Helper()
	if keys := b.Keys(t); !slices.Equal(keys, want) {
		t.Errorf("the bucket holds %q, not %q", keys, want)
	}
}

func expectListed(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := store.List(t.Context(), folder)
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) || !slices.Equal(paths, want) {
		t.Errorf("%s lists %q (%v), not %q", folder, paths, err, want)
	}
}

func TestNamesAreStoredAsTheyAreGiven(t *testing.T) {
	names := []string{`"é" #1+&`, "__0x25__", "a../b", "city=New%20York/0", "k=%2F%25/0"}
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		for _, name := range names {
			put(t, b.URL(name), []byte(name))
			expect(t, b.URL(name), []byte(name))
		}
		expectKeys(t, b, names...)
		expectListed(t, b.URL(""), names...)
		unfit := []string{"a\nb", "a/../b", "./b", "a\xff"}
		if b.Scheme == "azblob" {
			unfit = append(unfit, `a\b`)
		}
		for _, name := range unfit {
			_, err := store.Create(t.Context(), b.URL(name), true)
			if err == nil || !strings.Contains(err.Error(), "name") {
				t.Errorf("%q gave %v", name, err)
			}
		}
	})
}

// putAsBefore stores an object as geoparq 0.1 did.
func putAsBefore(t *testing.T, b *clouds.Bucket, key, content string) {
	mark := map[string]string{"geoparqupload": "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
	b.Put(t, clouds.Object{Key: key, Content: []byte(content), Metadata: mark})
}

func TestEscapedNamesGoByTheNamesThatWereMeant(t *testing.T) {
	clouds.Each(t, func(t *testing.T, b *clouds.Bucket) {
		meant, stored := "d../k=__0x41__/0", "d..__0x2f__k=__0x5f___0x41__/0"
		if b.Scheme == "azblob" {
			meant, stored = "50%/k=__0x41%20b#/0", "50__0x25__/k=__0x5f___0x41__0x25__20b__0x23__/0"
		}
		folder, below, _ := strings.Cut(meant, "/")
		putAsBefore(t, b, stored, "old")
		expect(t, b.URL(meant), []byte("old"))
		expectListed(t, b.URL(""), meant)
		expectListed(t, b.URL(folder), below)
		if _, isFolder, err := store.Stat(t.Context(), b.URL(folder)); !isFolder {
			t.Errorf("%s is no folder: %v", folder, err)
		}
		if _, err := store.Create(t.Context(), b.URL(meant), false); !errors.Is(err, store.ErrExists) {
			t.Errorf("creating it gave %v", err)
		}
		if err := store.Remove(t.Context(), b.URL(meant)); err != nil {
			t.Error(err)
		}
		expectKeys(t, b)

		putAsBefore(t, b, stored, "old")
		put(t, b.URL(meant), []byte("new"))
		expectKeys(t, b, meant)
	})
}

func TestNameThatOnlyLooksEscapedIsLeftAlone(t *testing.T) {
	b := clouds.New(t, "azblob")
	b.Put(t, clouds.Object{Key: "a__0x25__", Content: []byte("somebody else's")})
	put(t, b.URL("b__0x25__"), []byte("ours"))
	for _, name := range []string{"a%", "b%"} {
		if _, err := store.Open(t.Context(), b.URL(name)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gave %v", name, err)
		}
		if err := store.Remove(t.Context(), b.URL(name)); err != nil {
			t.Error(err)
		}
	}
	expectListed(t, b.URL(""), "a__0x25__", "b__0x25__")
}

func TestDataLakeDirectoriesAreNoFiles(t *testing.T) {
	b := clouds.New(t, "azblob")
	for _, name := range []string{"d", "d/empty", "d/empty/too", "d/full"} {
		b.Put(t, clouds.Object{Key: name, Metadata: map[string]string{"hdi_isfolder": "true"}})
	}
	put(t, b.URL("d/full/a"), nil)
	expectListed(t, b.URL("d"), "full/a")
	if _, isFolder, err := store.Stat(t.Context(), b.URL("d")); !isFolder {
		t.Errorf("d is no folder: %v", err)
	}
	if _, _, err := store.Stat(t.Context(), b.URL("d/empty")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a directory without files gave %v", err)
	}
}

func TestDirectoryBucketListsOnlyFolders(t *testing.T) {
	b := clouds.New(t, "s3")
	b.Inject(func(r *http.Request) clouds.Fault {
		if prefix := r.URL.Query().Get("prefix"); prefix != "" && !strings.HasSuffix(prefix, "/") {
			return clouds.Reject
		}
		return clouds.None
	})
	for _, name := range []string{"d/a.shp", "d/a.DBF", "d/b.prj"} {
		put(t, b.URL(name), []byte("x"))
	}
	if got, err := store.Sibling(t.Context(), b.URL("d/a.shp"), ".dbf"); got != b.URL("d/a.DBF") {
		t.Errorf("sibling %q, %v", got, err)
	}
	if got, err := store.Sibling(t.Context(), b.URL("d/a.shp"), ".prj"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing sibling gave %q, %v", got, err)
	}
}
