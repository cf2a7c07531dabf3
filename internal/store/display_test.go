package store_test

import (
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/store"
)

func TestLocationsAreShownWithoutSecrets(t *testing.T) {
	for location, want := range map[string]string{
		"a?b.csv":                           "a?b.csv",
		`C://data/a.csv`:                    `C://data/a.csv`,
		"s3://b/what?/a#1@2.csv":            "s3://b/what?/a#1@2.csv",
		"azblob://c/a.csv?sig=x":            "azblob://c/a.csv",
		"s3://key:se/cret@b/a.csv":          "s3://b/a.csv",
		"https://h/a b.csv?by=a@b&sig=x":    "https://h/a b.csv",
		"https://token@h/a.csv#part":        "https://h/a.csv",
		"https://me:p/w?d@h/a.csv":          "https://…",
		"http://h:80/a@2x.csv":              "http://h:80/a@2x.csv",
		"postgresql://me:1/p@s s@h/db":      "postgresql://h/db",
		"postgresql://h:5432/db?password=x": "postgresql://h:5432/db",
		"postgresql://me:first":             "postgresql://…",
		"PG:host=h password = 'a b' user=u": "PG:host=h password =…",
	} {
		if got := store.Display(location); got != want {
			t.Errorf("%s is shown as %s", location, got)
		}
	}
}

func FuzzSecretsAreNotShown(f *testing.F) {
	f.Add("a b.csv", "k=v")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, location := range []string{
			"https://h/" + a + "?" + b + "&sig=SECRET",
			"postgresql://me:" + a + "SECRET" + b + "@h/db",
			"PG:host=h password=" + a + "SECRET" + b,
		} {
			if shown := store.Display(location); strings.Contains(shown, "SECRET") && !strings.Contains(a+b, "SECRET") {
				t.Errorf("%q is shown as %q", location, shown)
			}
		}
	})
}
