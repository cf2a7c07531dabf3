//go:build !amd64 || purego

package celltext

import "github.com/geoparq/geoparq/geo"

// NumeralReaderOf returns nil: without vector instructions, [SpeltParser] reads every cell.
func NumeralReaderOf(geo.Type) NumeralReader { return nil }

// TallyRow counts the cells of a dense row, from the one at an offset on, up to the first that needs a closer look.
// It returns that cell and its offset.
func TallyRow(cells geo.Cells, tallies []Tally, cell, at int) (stopCell, stopAt int) {
	return tallyRow(cells, tallies, cell, at)
}
