package celltext_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/internal/celltext"
)

func TestDatesAreSpelledAsByPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		year, day := rapid.IntRange(-20, 10_020).Draw(t, "year"), rapid.IntRange(0, 366).Draw(t, "day")
		moment := time.Date(year, time.January, day, 0, 0, 0, 0, time.UTC)
		if got, want := string(celltext.AppendDate(nil, moment)), moment.Format(time.DateOnly); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
