package charsets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// aliases gives, for a web or IANA name, the bare forms of what Python, Windows, GDAL, PostgreSQL and .cpg files
// call it. A number is a code page. Names that follow from their numbers, such as CP1251 and 8859-5, need no entry.
var aliases = map[string][]string{
	"utf-8":          {"65001", "utf8", "utf8sig", "utf8bom", "utf8mb4", "u8"},
	"utf-16":         {"utf16", "u16"},
	"utf-16le":       {"1200", "utf16le", "ucs2le"},
	"utf-16be":       {"1201", "utf16be", "ucs2be", "bigendianunicode"},
	"us-ascii":       {"20127", "646", "usascii"},
	"iso-8859-1":     {"819", "latin1", "latin", "8859"},
	"iso-8859-2":     {"latin2"},
	"iso-8859-3":     {"latin3"},
	"iso-8859-4":     {"latin4"},
	"iso-8859-9":     {"latin5"},
	"iso-8859-10":    {"latin6"},
	"iso-8859-13":    {"latin7", "l7"},
	"iso-8859-14":    {"latin8"},
	"iso-8859-15":    {"latin9"},
	"iso-8859-16":    {"latin10"},
	"ibm00858":       {"858"},
	"windows-874":    {"874", "tis620", "thai"},
	"koi8-r":         {"20866", "koi8r"},
	"koi8-u":         {"21866", "koi8u"},
	"macintosh":      {"10000", "macroman"},
	"x-mac-cyrillic": {"10007", "maccyrillic"},
	"shift_jis":      {"932", "shiftjis", "sjis", "mskanji", "windows31j"},
	"euc-jp":         {"20932", "51932", "eucjp", "ujis"},
	"iso-2022-jp":    {"50220", "iso2022jp"},
	"euc-kr":         {"949", "51949", "euckr", "uhc", "ksc5601", "ksx1001"},
	"gbk":            {"936", "20936", "gbk", "gb2312", "euccn"},
	"gb18030":        {"54936", "gb18030"},
	"hz-gb-2312":     {"52936", "hz"},
	"big5":           {"950", "big5", "big5hkscs"},
}

// codePagePrefixes are what may stand before the number of a code page.
var codePagePrefixes = []string{"", "ansi", "cp", "codepage", "dos", "ibm", "ms", "oem", "win", "windows"}

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

// standardName returns the web or IANA name for another spelling, or "" if it knows none.
func standardName(spelling string) string {
	bare := separators.Replace(strings.ToLower(spelling))
	if name := nameForAlias(bare); name != "" {
		return name
	}
	if part, found := strings.CutPrefix(strings.TrimPrefix(bare, "iso"), "8859"); found {
		return "iso-8859-" + part
	}
	if language, found := numberAfter("ldid/", bare); found && language <= 0xFF {
		return OfLanguage(byte(language))
	}
	for _, prefix := range codePagePrefixes {
		if page, found := numberAfter(prefix, bare); found {
			return codePageName(page)
		}
	}
	return ""
}

func nameForAlias(bare string) string {
	for name, list := range aliases {
		if slices.Contains(list, bare) {
			return name
		}
	}
	return ""
}

func numberAfter(prefix, text string) (number int, found bool) {
	digits, found := strings.CutPrefix(text, prefix)
	n, err := strconv.ParseUint(digits, 10, 16)
	return int(n), found && err == nil
}

func codePageName(page int) string {
	switch {
	case page >= 1250 && page <= 1258:
		return fmt.Sprint("windows-", page)
	case page > 28590 && page <= 28606:
		return fmt.Sprint("iso-8859-", page-28590)
	}
	return cmp.Or(nameForAlias(strconv.Itoa(page)), fmt.Sprint("cp", page))
}
