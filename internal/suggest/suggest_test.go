package suggest_test

import (
	"testing"

	"github.com/geoparq/geoparq/internal/suggest"
)

func TestClosest(t *testing.T) {
	for typed, want := range map[string]string{
		"nane": "name", "NAMES": "names", "populaton": "population", "z": "", "height": "", "": "",
	} {
		if got := suggest.Closest(typed, []string{"x", "name", "names", "population"}); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}
