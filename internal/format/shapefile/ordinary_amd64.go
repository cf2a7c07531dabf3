//go:build amd64 && !purego

package shapefile

import (
	"math"
	"sync"

	"github.com/geoparq/geoparq/internal/simd"

	"github.com/geoparq/geoparq/internal/celltext"
)

// writeOrdinary is [writeOrdinaryPortably], but may stop sooner: at long text, a long number or a remote date.
func writeOrdinary(cells, record []byte, fields []field) (size, count int) {
	if simd.HasAVX2 {
		return writeOrdinaryAVX2(cells, record, fields, theTables())
	}
	return writeOrdinaryPortably(cells, record, fields)
}

//go:noescape
func writeOrdinaryAVX2(cells, record []byte, fields []field, known *tables) (size, count int)

const (
	firstYear  = 1800
	monthCount = 400 * 12
)

// tables is what the assembly looks up.
type tables struct {
	powersOfTen [exactDigits + 1]float64
	monthStarts [monthCount + 1]int32 // in days, from the first year on
}

var theTables = sync.OnceValue(func() *tables {
	t := new(tables)
	for i := range t.powersOfTen {
		t.powersOfTen[i] = math.Pow10(i)
	}
	for i := range t.monthStarts {
		t.monthStarts[i], _ = celltext.Days(firstYear+i/12, 1+i%12, 1)
	}
	return t
})
