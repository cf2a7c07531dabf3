package decode

import (
	"fmt"

	"github.com/geoparq/geoparq/geo/crs"
)

// ChooseCRS returns the CRS that the user assigned, or else the one that the input declares.
func (f *Feed) ChooseCRS(declared func() (crs.CRS, error)) (crs.CRS, error) {
	c, err := declared()
	if f.CRS != nil { // which is also the remedy for a declaration that cannot be read
		f.Override(c)
		return *f.CRS, nil
	}
	if err != nil {
		return c, fmt.Errorf("%w; name the CRS with Options.Input.CRS", err)
	}
	return c, nil
}

// Override takes in a CRS that the input, or one of its rows, declares, and that the user's replaces.
func (f *Feed) Override(declared crs.CRS) {
	if declared.Known() {
		f.Overridden(declared)
	}
}
