//go:build !amd64 || purego

package csv

import "github.com/geoparq/geoparq/geo"

// Without vector instructions no record counts as tidy.

func (r *records) findTidy(int) (end int)       { return 0 }
func (r *records) encodeTidy([]int32) geo.Cells { return nil }
