package shapefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/suggest"
)

// languages lists the language bytes of a .dbf that stand for each code page. 0x57 is "ANSI", which GDAL
// takes as ISO 8859-1; 1252 differs from that only in having letters and signs in place of control codes.
var languages = map[int][]byte{
	437:   {0x01, 0x09, 0x0B, 0x0D, 0x0F, 0x11, 0x15, 0x18, 0x19, 0x1B},
	620:   {0x69},
	737:   {0x6A, 0x86},
	850:   {0x02, 0x0A, 0x0E, 0x10, 0x12, 0x14, 0x16, 0x1A, 0x1D, 0x25, 0x37},
	852:   {0x1F, 0x22, 0x23, 0x40, 0x64, 0x87},
	857:   {0x6B, 0x88},
	860:   {0x24},
	861:   {0x67},
	863:   {0x1C, 0x6C},
	865:   {0x08, 0x17, 0x66},
	866:   {0x26, 0x65},
	874:   {0x50, 0x7C},
	895:   {0x68},
	932:   {0x13, 0x7B},
	936:   {0x4D, 0x7A},
	949:   {0x4E, 0x79},
	950:   {0x4F, 0x78},
	1250:  {0xC8},
	1251:  {0xC9},
	1252:  {0x03, 0x57, 0x58, 0x59},
	1253:  {0xCB},
	1254:  {0xCA},
	1255:  {0x7D},
	1256:  {0x7E},
	1257:  {0xCC},
	10000: {0x04},
	10006: {0x98},
	10007: {0x96},
	10029: {0x97},
}

// codePageNames holds the code pages whose names do not follow from their numbers.
var codePageNames = map[int]string{
	858: "IBM00858", 874: "windows-874", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5",
	10000: "macintosh", 10007: "x-mac-cyrillic", 20866: "koi8-r", 21866: "koi8-u",
	20932: "euc-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8",
}

func codePageName(page int) string {
	switch {
	case codePageNames[page] != "":
		return codePageNames[page]
	case page >= 1250 && page <= 1258:
		return fmt.Sprint("windows-", page)
	case page > 28590 && page <= 28606:
		return fmt.Sprint("iso-8859-", page-28590)
	}
	return fmt.Sprint("cp", page)
}

// languageName returns the character set for a language byte.
func languageName(language byte) string {
	for page, list := range languages {
		if slices.Contains(list, language) {
			return codePageName(page)
		}
	}
	return "utf-8"
}

// standardName turns the spellings found in .cpg files into names that [charsets.LookUp] knows.
func standardName(spelling string) string {
	bare := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(spelling))
	if part, ok := strings.CutPrefix(strings.TrimPrefix(bare, "iso"), "8859"); ok {
		return "iso-8859-" + part
	}
	for _, prefix := range []string{"", "ansi", "oem", "cp", "windows", "win", "ldid/"} {
		number, ok := strings.CutPrefix(bare, prefix)
		if n, err := strconv.ParseUint(number, 10, 16); ok && err == nil {
			if prefix == "ldid/" {
				return languageName(byte(n))
			}
			return codePageName(int(n))
		}
	}
	switch bare {
	case "utf8", "big5", "sjis", "gbk", "gb2312", "gb18030", "latin1":
		return bare
	case "shiftjis":
		return "sjis"
	case "eucjp", "euckr":
		return "euc-" + bare[3:]
	}
	return spelling
}

// charset is the character set of a .dbf.
type charset struct {
	charsets.Charset
	// unknown is set if the file names one that cannot be decoded. That matters only for text that is not ASCII.
	unknown error
}

// chooseCharset goes by the user, else the .cpg, else the language byte.
func chooseCharset(ctx context.Context, shp *locate.File, flag string, language byte) (charset, error) {
	if flag != "" {
		c, err := lookUp(standardName(flag))
		return charset{Charset: c}, err
	}
	name, err := siblingText(ctx, shp, ".cpg")
	if err != nil {
		return charset{}, err
	}
	// The last three mean "as on the computer that wrote this".
	if slices.Contains([]string{"", "ansi", "oem", "system"}, strings.ToLower(name)) {
		name = languageName(language)
	}
	c, err := lookUp(standardName(name))
	if err != nil {
		err = fmt.Errorf("the text is declared to be %s, which cannot be decoded; "+
			"name its character set with Options.Input.Encoding", suggest.Quote(name))
	}
	return charset{c, err}, nil
}

func lookUp(name string) (charsets.Charset, error) {
	c, err := charsets.LookUp(name)
	const probe = "Az 09~{\x1b(B"
	if decoded, _ := c.NewDecoder().String(probe); decoded != probe {
		return charsets.Charset{}, fmt.Errorf("Options.Input.Encoding: a .dbf cannot be in %s, "+
			"which is not an extension of ASCII", name)
	}
	return c, err
}

// textDecoder turns the text of a .dbf into UTF-8.
type textDecoder struct {
	charset
	decoder *encoding.Decoder
	out     []byte
}

func (c charset) newDecoder() textDecoder { return textDecoder{charset: c, decoder: c.NewDecoder()} }

// decode returns text that is good until the next call. If it fills its width, any last part of a character is cut off.
func (d *textDecoder) decode(raw []byte, width int) (text []byte, cut bool, err error) {
	if isASCII(raw) {
		return raw, false, nil
	}
	if end := bytes.IndexByte(raw, 0); end >= 0 { // what follows a NUL is left over from an earlier value
		return d.decode(trimRight(raw[:end]), width)
	}
	if d.unknown != nil {
		return nil, false, d.unknown
	}
	if d.IsUTF8() {
		last := len(raw) - 1
		for last > 0 && !utf8.RuneStart(raw[last]) {
			last--
		}
		if text, cut = raw, !utf8.FullRune(raw[last:]); cut {
			text = raw[:last]
		}
	} else {
		d.out = resize(d.out, utf8.UTFMax*len(raw))
		d.decoder.Reset()
		n, _, err := d.decoder.Transform(d.out, raw, false)
		if text, cut = d.out[:n], errors.Is(err, transform.ErrShortSrc); err != nil && !cut {
			return nil, false, d.Invalid()
		}
	}
	if cut && len(raw) < width || !d.Valid(text) {
		return nil, false, d.Invalid()
	}
	return text, cut, nil
}

// isASCII reports whether every byte is from 1 to 127.
func isASCII(b []byte) bool {
	var seen uint64
	for ; len(b) >= 8; b = b[8:] {
		word := le.Uint64(b)
		seen |= word | (word - 0x0101010101010101)
	}
	for _, c := range b {
		seen |= uint64(c | (c - 1))
	}
	return seen&0x8080808080808080 == 0
}
