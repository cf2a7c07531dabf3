package geo

import (
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/geo/crs"
)

// degreeOvershoot is how far rounding and reprojection may push a coordinate past its limit.
const degreeOvershoot = 0.01

// Globe returns the range of Parquet's GEOGRAPHY type.
func Globe() Box { return Box{-180, -90, 180, 90} }

// Degrees returns the range of what can be longitudes and latitudes.
// Longitudes may run from -180 to 180 or from 0 to 360.
func Degrees() Box {
	return Box{-180 - degreeOvershoot, -90 - degreeOvershoot, 360 + degreeOvershoot, 90 + degreeOvershoot}
}

// FitsDegrees reports whether the box, which may be empty, could be longitudes and latitudes.
func (b Box) FitsDegrees() bool { return Degrees().Contains(b) }

// Wraps reports whether the box crosses the antimeridian: it holds every x from XMin up, and from XMax down.
// Windows and other writers' boxes may. Of the other methods, only Meets and Unwrapped know of it.
func (b Box) Wraps() bool { return b.XMin > b.XMax && b.YMin <= b.YMax }

// Meets is [Box.Intersects] for a window that may wrap.
func (b Box) Meets(window Box) bool {
	if window.XMin <= window.XMax {
		return b.Intersects(window)
	}
	return (b.XMax >= window.XMin || b.XMin <= window.XMax) && b.YMin <= window.YMax && window.YMin <= b.YMax
}

// Unwrapped widens a box that wraps to every longitude, and returns any other as it is.
func (b Box) Unwrapped() Box {
	if !b.Wraps() {
		return b
	}
	b.XMin, b.XMax = b.XMax, b.XMin
	return b.RoundTheGlobe()
}

// RoundTheGlobe widens the box to every longitude, counted in the way that its own are.
func (b Box) RoundTheGlobe() Box {
	west, east := -180.0, 180.0
	if b.XMax > east+degreeOvershoot {
		west, east = 0, 360
	}
	b.XMin, b.XMax = min(b.XMin, west), max(b.XMax, east)
	return b
}

// CheckWindow reports why a box cannot select rows in a CRS, which may be unknown.
func CheckWindow(window Box, system crs.CRS) error {
	const wraps = "the window has its xmin above its xmax, which means that it crosses the antimeridian"
	switch {
	case !window.IsEmpty():
		return nil
	case !window.Wraps():
		return errors.New("a window is xmin,ymin,xmax,ymax, with ymin at most ymax")
	case system.Known() && !system.InDegrees():
		return fmt.Errorf("%s, but the CRS is %v, which is not in degrees", wraps, system)
	case !(Box{XMin: window.XMax, XMax: window.XMin}).FitsDegrees():
		return fmt.Errorf("%s, but %.10g and %.10g are not both longitudes", wraps, window.XMin, window.XMax)
	}
	return nil
}
