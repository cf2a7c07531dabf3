//go:build !amd64 || purego

package vector

import (
	"runtime"

	"github.com/geoparq/geoparq/geo"
)

func (v *Vector) takeArrays(rows []geo.Cells, definitions []byte) int {
	return v.takeShort(rows, definitions)
}

func (v *Vector) takeNumbers(rows []geo.Cells, definitions []byte) int {
	return v.takeWords(rows, definitions)
}

// Prefetch pulls the start of each row into the cache. No load here waits for another, so their misses overlap.
func Prefetch(rows []geo.Row) {
	const line = 64
	var sum byte
	for _, row := range rows {
		last := len(row) - 1
		sum += row[0] + row[min(line, last)] + row[min(2*line, last)]
		sum += row[min(3*line, last)] + row[min(4*line, last)] + row[last]
		for at := 5 * line; at < min(last, 64*line); at += line {
			sum += row[at]
		}
	}
	runtime.KeepAlive(sum) // lest the compiler drop the loads
}
