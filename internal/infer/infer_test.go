package infer_test

import (
	"strings"
	"testing"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/infer"
)

func TestEvidence(t *testing.T) {
	for want, columns := range map[geo.Type][]string{
		geo.Bool: {"true|False|TRUE", "true|NA"},
		geo.Int64: {
			"0|1", "+5|-0", "9223372036854775807", "1|NA|N/A|#N/A|NULL|\\N",
			"1,234|1,234,567", "1.234|1.234.567", "1 234", "12,34,567", "1'234", "−5",
		},
		geo.Float64: {
			"1|.5", "1e-300", "0,123", "1,234|1,5", "1234,567", "1,5|1.234", "1.234", "1,234.5", "1.234,5",
			"0.30000000000000004", "0.1000000000000000000000", "100000000000000000000",
			"1E5|0.5", "1E5|25", "-1E5", "1|NaN", "1.5|-inf",
		},
		geo.Date: {
			"2000-02-29|0001-01-01", "01/02/2024|31/01/2024", "1/2/2024|1/31/2024", "01/01/2024", "2024/1/2|NA",
		},
		geo.Timestamp:    {"2020-01-01|2020-01-01T00:00:00.123456000", "1/31/2024 1:05 PM"},
		geo.TimestampUTC: {"2020-01-01T00:00Z|2020-01-01T00:00:00-0330"},
		geo.Text: {
			"true|1", "01", "-", ".", "1e", "1e999", "1e-999", "0x10", "1_000", "NaN", "+4915112345678",
			"1,234", "1,234|1.234", "1,5|1.5", "1,", "0.30000000000000005", "1,23,4", "12 34", "+1 555 010 000",
			"12E3|7E10", "12E3|1234|NA", "192.168.100.200", "0 123", "1,234,56", "NA", "NA|ZA",
			"1900-02-29", "2020-13-01", "2020-01-01T24:00", "2020-01-01T00:00:00.1234567",
			"2020-01-01T00:00|2020-01-01T00:00Z", "2020-01-01|5", "2020-01-01 10:00 CST",
			"01/02/2024", "31/01/24", "31/01/2024|1/31/2024", "1234/5/6", "31/01-2024", "May 2024",
		},
	} {
		for _, column := range columns {
			var whole, merged infer.Evidence
			for cell := range strings.SplitSeq(column, "|") {
				var part infer.Evidence
				whole.AddText([]byte(cell))
				part.AddText([]byte(cell))
				merged.Merge(&part)
			}
			if a, b := whole.Judge(infer.Given{}).Type, merged.Judge(infer.Given{}).Type; a != want || b != want {
				t.Errorf("%s: got %v, and merged %v; want %v", column, a, b, want)
			}
		}
	}
	if v := new(infer.Evidence).Judge(infer.Given{}); v.Type != geo.Text || v.Fits != geo.AnyType {
		t.Errorf("no cells: got %v", v)
	}
}
