//go:build !amd64 || purego

package csv

// Without vector instructions no record counts as tidy.

func (r *records) findTidy(int) (end int)         { return 0 }
func (r *records) encodeTidy([]byte, []int32) int { return 0 }
