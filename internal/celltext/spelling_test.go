package celltext_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

func read(t geo.Type, spelling geo.Spelling, text string) string {
	value, err := celltext.SpeltParser(t, spelling)(nil, []byte(text))
	if err != nil {
		return err.Error()
	}
	return string(celltext.AppendText(nil, t, value))
}

func TestMomentsComeBackFromEveryLayout(t *testing.T) {
	dates := map[string]geo.DayOrder{
		"02/01/2006": geo.DayFirst, "2.1.2006": geo.DayFirst, "2. 1. 2006": geo.DayFirst, "02-01-2006": geo.DayFirst,
		"1/2/2006": geo.MonthFirst, "2006/01/02": 0, "2006.1.2": 0, "2006-1-2": 0, "2006-01-02": 0, "2006-Jan-02": 0,
		"2 Jan 2006": 0, "02-Jan-2006": 0, "02Jan2006": 0, "January 2, 2006": 0, "Jan. 2 2006": 0,
		"Monday, January 2, 2006": 0, "Mon, 02 Jan 2006": 0,
	}
	clocks := []string{
		" 15:04:05", "T15:04:05Z07:00", " 3:04:05 PM", " 03:04:05pm", ", 3:04:05\u202fPM", " 15:04:05-07",
		" 15:04:05 -0700", " 15:04:05,000",
	}
	rapid.Check(t, func(t *rapid.T) {
		want := time.Unix(rapid.Int64Range(-4e9, 4e9).Draw(t, "seconds"), 0).UTC()
		clock := rapid.SampledFrom(clocks).Draw(t, "clock")
		local := want
		if strings.Contains(clock, "07") {
			local = want.In(time.FixedZone("", 3600*rapid.IntRange(-12, 12).Draw(t, "zone")))
		}
		for date, order := range dates {
			text := local.Format(date + clock)
			if got := read(geo.TimestampUTC, geo.Spelling{Order: order}, text); got != want.Format(time.RFC3339) {
				t.Fatalf("%s: got %s, want %v", text, got, want)
			}
		}
	})
}

func TestGroupedNumbersComeBack(t *testing.T) {
	styles := [][2]string{{",", "."}, {".", ","}, {" ", ","}, {"\u00a0", ","}, {"\u202f", "."}, {"’", "."}}
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.Int64Range(-1e12, 1e12).Draw(t, "whole")
		fraction := rapid.SampledFrom([]string{"", ".5", ".125"}).Draw(t, "fraction")
		for _, marks := range styles {
			respell := strings.NewReplacer(",", marks[0], ".", marks[1], "-", "−")
			text := respell.Replace(humanize.Comma(whole) + fraction)
			got := read(geo.Float64, geo.Spelling{Thousands: marks[0][0]}, text)
			if want := strconv.FormatInt(whole, 10) + fraction; got != want {
				t.Fatalf("%s: got %s, want %s", text, got, want)
			}
		}
	})
}

func TestFormats(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"%d/%m/%y", "3/4/68", "2068-04-03"},
		{"%D", "03/04/69", "1969-03-04"},
		{"%Y%m%d", "20240131", "2024-01-31"},
		{"%Y%m%d", "2024131", `"2024131" is not of type date`},
		{"%Y-%j", "2024-366", "2024-12-31"},
		{"%Y-%j", "2023-366", `"2023-366" is not of type date`},
		{"%-d%b%y", "3Feb24", "2024-02-03"},
		{"%d/%m/%Y", "30/02/2024", `"30/02/2024" is not of type date`},
		{"%Y年%m月%d日", "2024年1月31日", "2024-01-31"},
		{"%A %e %B %Y, %I.%M %p", "Friday 2 February 2024, 12.05 AM", "2024-02-02T00:05:00"},
		{"%F %T.%f%z", "2024-01-31 10:00:00.25+0130", "2024-01-31T08:30:00.25Z"},
	} {
		format, err := celltext.NormalFormat(c.format)
		if got := read(celltext.TypeOf(format), geo.Spelling{Format: format}, c.text); err != nil || got != c.want {
			t.Errorf("%s by %s: got %s, %v; want %s", c.text, c.format, got, err, c.want)
		}
	}
	for _, format := range []string{"", "dd/mm/yyyy", "%d/%m", "%d/%m/%Y %I:%M", "%d/%m/%Y %q", "%d/%m/%Y %"} {
		if _, err := celltext.NormalFormat(format); err == nil {
			t.Errorf("%q was taken", format)
		}
	}
}

func FuzzFormat(f *testing.F) {
	f.Add("%d/%m/%y %I:%M:%S.%f %p %z", "31/01/24 1:05:09.5 PM +01")
	f.Add("%a %b %Y%j%%", "Mon Jan 2024031%")
	f.Fuzz(func(t *testing.T, format, text string) {
		format, err := celltext.NormalFormat(format)
		if err != nil {
			return
		}
		parse := celltext.SpeltParser(celltext.TypeOf(format), geo.Spelling{Format: format})
		_, err = parse(nil, []byte(text))
		if _, _, follows := celltext.ClassifyByFormat([]byte(text), format); follows && err != nil {
			t.Fatal(err)
		}
	})
}
