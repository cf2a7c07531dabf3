package store_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

// expectNoSecret checks the errors of every call, and all that they wrap.
func expectNoSecret(t *testing.T, location string) {
	ctx := t.Context()
	var calls sync.WaitGroup // side by side, since each may go through all its attempts
	for name, call := range map[string]func() error{
		"open":    func() error { _, err := store.Open(ctx, location); return err },
		"stat":    func() error { _, _, err := store.Stat(ctx, location); return err },
		"list":    func() error { _, err := store.List(ctx, location); return err },
		"sibling": func() error { _, err := store.Sibling(ctx, location, ".dbf"); return err },
		"put":     func() error { return store.Put(ctx, location, nil, store.CreateOptions{}) },
		"remove":  func() error { return store.Remove(ctx, location) },
	} {
		calls.Go(func() {
			err := call()
			if err == nil {
				t.Errorf("%s %s did not fail", name, location)
			}
			for ; err != nil; err = errors.Unwrap(err) {
				if strings.Contains(err.Error(), "SECRET") {
					t.Errorf("%s gave %v", name, err)
				}
			}
		})
	}
	calls.Wait()
}

func withPassword(endpoint, password string) string {
	return strings.Replace(endpoint, "://", "://me:"+password+"@", 1)
}

func TestWebErrorsHoldNoSecret(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		next, redirects := map[string]string{
			"/loop":     "/loop?sig=SECRET",
			"/path":     "/%zz?a b&sig=SECRET",
			"/password": "http://me:SECRET/x@" + r.Host,
			"/scheme":   "other://me:SECRET@" + r.Host + "?sig=SECRET",
		}[strings.TrimSuffix(r.URL.Path, ".dbf")]
		if !redirects {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Location", next)
		w.WriteHeader(http.StatusFound)
	})
	for _, path := range []string{"/forbidden", "/loop", "/path", "/password", "/scheme", "/%zz"} {
		expectNoSecret(t, withPassword(server.Endpoint, "SECRET")+path+"?sig=SECRET")
	}
}

func TestCloudErrorsHoldNoSecret(t *testing.T) {
	signed := func(t *testing.T, token string) *clouds.Bucket {
		b := clouds.New(t, "azblob")
		t.Setenv("AZURE_STORAGE_KEY", "")
		t.Setenv("AZURE_STORAGE_SAS_TOKEN", token)
		return b
	}
	t.Run("a token and no reply", func(t *testing.T) {
		b := signed(t, "sv=2020-08-04&sig=SECRET")
		b.Inject(func(*http.Request) clouds.Fault { return clouds.Drop })
		expectNoSecret(t, b.URL("a"))
	})
	t.Run("a token that is no query", func(t *testing.T) {
		expectNoSecret(t, signed(t, "sv=1\n \"&sig=SECRET").URL("a"))
	})
	for _, password := range []string{"SECRET", "SECRET/ SECRET", "SECRET?SECRET", `SECRET"SECRET`} {
		t.Run("an endpoint with a password", func(t *testing.T) {
			b := clouds.New(t, "s3")
			b.Inject(func(*http.Request) clouds.Fault { return clouds.Forbid })
			t.Setenv("AWS_ENDPOINT_URL", withPassword(b.Endpoint, password))
			expectNoSecret(t, b.URL("a"))
		})
	}
}

func TestAzureConnectionString(t *testing.T) {
	b := clouds.New(t, "azblob")
	account := os.Getenv("AZURE_STORAGE_ACCOUNT")
	t.Setenv("AZURE_STORAGE_PROTOCOL", "http")
	t.Setenv("AZURE_STORAGE_IS_LOCAL_EMULATOR", "")
	t.Setenv("AZURE_STORAGE_IS_CDN", "true") // which leaves the address on loopback
	if _, err := store.Open(t.Context(), b.URL("a")); err == nil || !strings.Contains(err.Error(), "must be https") {
		t.Errorf("plain HTTP gave %v", err)
	}
	t.Setenv("AZURE_STORAGE_KEY", "")
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING",
		fmt.Sprintf("AccountName=%s;AccountKey=%s;BlobEndpoint=%s/%[1]s", account, clouds.Secret, b.Endpoint))
	put(t, b.URL("a"), []byte("x"))
	expectKeys(t, b, "a")
}
