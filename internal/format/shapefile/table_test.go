package shapefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
)

func column(letter byte, width, decimals int, cells ...string) files {
	return attributes([]field{{"v", letter, width, decimals}}, cells...)
}

func typed(name string) string { return "v:" + name + " geometry:geometry" }

func TestValues(t *testing.T) {
	const long = "1234567890123456789012345"
	filtered := shapes(pointAt(0, 0), pointAt(9, 9)).with(".dbf", column('N', 4, 0, "1", "1.5")[".dbf"])
	check(t, []outcome{
		{
			name:  "null integers",
			files: column('N', 5, 0, "", "*****", "\x00\x00\x00\x00\x00"),
			types: typed("int32"),
			rows:  rows(null, null, null),
		},
		{
			name:  "null decimals",
			files: column('N', 5, 2, "", "*****", "\x00\x00\x00\x00\x00", "  ."),
			types: typed("double"),
			rows:  rows(null, null, null, null),
		},
		{
			name:  "padded integers",
			files: column('N', 9, 0, "       -7", "+12345678", "007", "-007", "000", "12.", "3,00"),
			types: typed("int32"),
			rows:  rows("-7", "12345678", "7", "-7", "0", "12", "3"),
		},
		{name: "above 2^31", files: column('N', 10, 0, "4294967296"), types: typed("int64"), rows: rows("4294967296")},
		{
			name:  "above 2^53",
			files: column('N', 20, 0, "9223372036854775807"),
			types: typed("int64"),
			rows:  rows("9223372036854775807"),
		},
		{
			name:  "undeclared decimals",
			files: column('N', 9, 0, "1", "1.5", "1,234", "-.5", "1E+3"),
			types: typed("double"),
			rows:  rows("1", "1.5", "1.234", "-0.5", "1000"),
		},
		{name: "too long", files: column('N', 25, 0, "1", long), types: typed("text"), rows: rows("1", long)},
		{
			name:  "fits no one type",
			files: column('N', 20, 0, "9007199254740993", "0.5"),
			types: typed("text"),
			rows:  rows("9007199254740993", "0.5"),
		},
		{
			name:    "filtered out",
			files:   filtered,
			options: source.Options{BBox: &geo.Box{XMax: 1, YMax: 1}},
			types:   typed("int32"),
			rows:    rows("1|POINT (0 0)"),
		},
		{
			name: "decimals",
			files: column(
				'F',
				24,
				15,
				"1.50000000000000e+010",
				"2,35",
				"100.000000000000000",
				"21220.770000000000437",
				"10000000000000000",
				"nan",
				"-inf",
			),
			types: typed(
				"double",
			),
			rows: rows("15000000000", "2.35", "100", "21220.77", "10000000000000000", "NaN", "-Inf"),
		},
		{
			name:  "not a number",
			files: column('N', 5, 1, "1", "1 2"),
			err:   `record 2, column "v": "1 2" is not a number`,
		},
		{
			name:  "dates",
			files: column('D', 8, 0, "20240229", "", "00000000", "18991230"),
			types: typed("date"),
			rows:  rows("2024-02-29", null, null, "1899-12-30"),
		},
		{name: "wide dates", files: column('D', 10, 0, "2024-02-29", "0000/00/00"), rows: rows("2024-02-29", null)},
		{
			name:  "no such date",
			files: column('D', 8, 0, "20230229"),
			err:   `"20230229" is not a date; keep the column as it is written with Options.Input.Types "v=text"`,
		},
		{
			name:    "as written",
			files:   column('D', 8, 0, "20230229"),
			options: source.Options{Types: map[string]geo.Type{"v": geo.Text}},
			types:   typed("text"),
			rows:    rows("20230229"),
		},
		{
			name:  "logical",
			files: column('L', 1, 0, "T", "y", "F", "n", "?", ""),
			types: typed("boolean"),
			rows:  rows("true", "true", "false", "false", null, null),
		},
		{name: "not logical", files: column('L', 1, 0, "x"), err: "not a logical value"},
		{
			name:  "text",
			files: column('C', 20, 0, "", " 007", "a  b\x00\x00", "new \x00older value", long[:20]),
			types: typed("text"),
			rows:  rows(null, " 007", "a  b", "new", long[:20]),
		},
		{name: "empty memo", files: column('M', 10, 0, ""), rows: rows(null)},
		{name: "memo", files: column('M', 10, 0, "        12"), err: "memo file"},
	})
}

func TestFields(t *testing.T) {
	var many []field
	for i := range 300 {
		many = append(many, field{fmt.Sprint("f", i), 'C', 200, 0})
	}
	binary := attributes([]field{{"a", 'C', 1, 0}, {"b", 'B', 8, 0}}, "x12345678")
	fox := attributes(
		[]field{{"i", 'I', 4, 0}, {"b", 'B', 8, 0}, {"y", 'Y', 8, 4}, {"t", 'T', 8, 0}, {"_NullFlags", '0', 1, 0}},
		string(pack(-5, 0.25, int64(12345), 2440589, 1500, uint8(0))), string(pack(0, 0.0, int64(0), 0, 0, uint8(1))),
	).patched(".dbf", 0, 0x30).patched(".dbf", 64+18, 2)
	check(t, []outcome{
		{
			name: "names",
			files: attributes(
				[]field{{"a", 'C', 1, 0}, {"A", 'C', 1, 0}, {"", 'C', 1, 0}, {"Geometry", 'C', 1, 0}},
				"1234",
			),
			types: "a:text A_2:text column_3:text Geometry:text geometry_2:geometry",
			rows:  rows("1|2|3|4"),
			note:  `is now "A_2"`,
		},
		{name: "no fields", files: attributes(nil, ""), types: "geometry:geometry", rows: rows(null)},
		{
			name:  "300 fields in 60 KB",
			files: attributes(many, strings.Repeat(" ", 299*200)+"last"),
			rows:  rows(strings.Repeat(null+"|", 299) + "last"),
		},
		{
			name:  "wide text",
			files: attributes([]field{{"a", 'C', 300, 0}, {"b", 'C', 1, 0}}, strings.Repeat("a", 300)+"b"),
			rows:  rows(strings.Repeat("a", 300) + "|b"),
		},
		{name: "text with decimals", files: column('C', 2, 3, "ab"), rows: rows("ab")},
		{name: "unknown type", files: binary, err: `column "b" has the dBASE type 'B'`},
		{
			name:    "unknown type left out",
			files:   binary,
			options: source.Options{Columns: []string{"a"}},
			types:   "a:text geometry:geometry",
			rows:    rows("x"),
		},
		{
			name:  "Visual FoxPro",
			files: fox,
			types: "i:int32 b:double y:double t:timestamp geometry:geometry",
			rows:  rows("-5|0.25|1.2345|1970-01-02T00:00:01.5", "0|"+null+"|0|"+null),
		},
		{name: "dBASE 7", files: binary.patched(".dbf", 0, 4), err: "dBASE 7"},
		{
			name:  "fields wider than records",
			files: binary.patched(".dbf", 10, 5),
			err:   "take 10 bytes and its records have 5",
		},
	})
}

func TestCodePages(t *testing.T) {
	var outcomes []outcome
	for _, c := range []struct {
		cpg       string
		language  byte
		raw, want string
	}{
		{"1252", 0, "\x80\xe9", "€é"}, {"ANSI 1252", 0, "\xe9", "é"},
		{"88591", 0, "\xe9", "é"}, {"8859-5", 0, "\xb6", "Ж"},
		{"ISO 885915", 0, "\xa4", "€"}, {"UTF8", 0x57, "é", "é"}, {"65001", 0, "é", "é"}, {"Big-5", 0, "\xa4\xa4", "中"},
		{"SJIS", 0, "\x93\xfa", "日"}, {"936", 0, "\xd6\xd0", "中"},
		{"EUCKR", 0, "\xc7\xd1", "한"}, {"OEM 850", 0, "\x82", "é"},
		{"CP1251\r\n", 0, "\xc6", "Ж"}, {"KOI8-R", 0, "\xf6", "Ж"},
		{"LDID/87", 0, "\xe9", "é"}, {"System", 0xC9, "\xc6", "Ж"},
		{"", 0, "é", "é"}, {"", 0x57, "\xe9", "é"}, {"", 0x01, "\x82", "é"},
		{"", 0x64, "\x9d", "Ł"}, {"", 0x26, "\x86", "Ж"},
		{"", 0x13, "\x93\xfa", "日"}, {"", 0x6A, "abc", "abc"},
	} {
		f := attributes([]field{{c.raw, 'C', 8, 0}}, c.raw).with(".cpg", []byte(c.cpg)).patched(".dbf", 29, c.language)
		outcomes = append(
			outcomes,
			outcome{
				name:  fmt.Sprintf("%s %x", c.cpg, c.language),
				files: f,
				types: c.want + ":text geometry:geometry",
				rows:  rows(c.want),
			},
		)
	}
	latin := column('C', 8, 0, "caf\xe9")
	check(t, append(outcomes, []outcome{
		{
			name:  "undeclared",
			files: latin,
			err: `record 1, column "v": the text is not valid UTF-8; ` +
				`name the file's character set with Options.Input.Encoding`,
		},
		{
			name:    "flag",
			files:   latin.with(".cpg", []byte("UTF-8")),
			options: source.Options{Encoding: "1252"},
			rows:    rows("café"),
		},
		{
			name:    "unknown flag",
			files:   latin,
			options: source.Options{Encoding: "runes"},
			err:     `unknown encoding "runes"`,
		},
		{
			name:    "wide flag",
			files:   latin,
			options: source.Options{Encoding: "utf-16"},
			err:     "not an extension of ASCII",
		},
		{name: "unknown .cpg", files: latin.with(".cpg", []byte("runes")), err: `declared to be "runes"`},
		{name: "bad name", files: attributes([]field{{"\xe9a", 'C', 1, 0}}), err: "the name of field 1"},
		{
			name:  "cut UTF-8",
			files: column('C', 5, 0, "日本"[:5]),
			rows:  rows("日"),
			note:  "cut by the width of their field: 1",
		},
		{
			name:  "cut Shift JIS",
			files: column('C', 3, 0, "\x93\xfa\x96").with(".cpg", []byte("932")),
			rows:  rows("日"),
			note:  "cut by the width",
		},
		{name: "cut name", files: attributes([]field{{"日本語名"[:10], 'C', 1, 0}}), types: "日本語:text geometry:geometry"},
	}...))
}
