package infer_test

import (
	"bytes"
	"testing"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/infer"
)

func TestEvidence(t *testing.T) {
	for want, columns := range map[geo.Type][]string{
		geo.Bool:  {"true False TRUE"},
		geo.Int64: {"0 1", "+5 -0", "9223372036854775807"},
		geo.Float64: {
			"1 .5", "1e-300", "0,123", "1,234 1,5", "1234,567",
			"0.30000000000000004", "0.1000000000000000000000", "1E5", "100000000000000000000",
		},
		geo.Date:         {"2000-02-29 0001-01-01"},
		geo.Timestamp:    {"2020-01-01 2020-01-01T00:00:00.123456000"},
		geo.TimestampUTC: {"2020-01-01T00:00Z 2020-01-01T00:00:00-0330"},
		geo.Text: {
			"true 1", "01", "-", ".", "1e", "1e999", "1e-999", "0x10", "1_000", "NaN", "+4915112345678",
			"1,234", "1,5 1.5", "1,5 1.234", "1,", "0.30000000000000005",
			"1900-02-29", "2020-13-01", "2020-01-01T24:00", "2020-01-01T00:00:00.1234567",
			"2020-01-01T00:00 2020-01-01T00:00Z", "2020-01-01 5",
		},
	} {
		for _, column := range columns {
			var whole, merged infer.Evidence
			for cell := range bytes.FieldsSeq([]byte(column)) {
				var part infer.Evidence
				whole.Add(cell)
				part.Add(cell)
				merged.Merge(part)
			}
			if a, b := whole.Column("").Type, merged.Column("").Type; a != want || b != want {
				t.Errorf("%s: got %v, and merged %v; want %v", column, a, b, want)
			}
		}
	}
	if c := (infer.Evidence{}).Column(""); c.Type != geo.Text || c.Fits != geo.AnyType {
		t.Errorf("no cells: got %v", c)
	}
}
