package charsets

import (
	"io"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for _, c := range []struct{ names, raw, want string }{
		{"cp949,949,ms949,UHC,EUC_KR,windows-949,ANSI 949", "\xbc\xad\x8c\x63", "서똠"},
		{"cp932,932,MS932,SJIS,shift-jis,Windows-31J,LDID/19", "\x93\xb9\x87\x40", "道①"},
		{"latin-1,latin_1,LATIN1,iso8859_1,88591,28591,WIN1252,cp1252,ANSI 1252", "\xe9", "é"},
		{"LATIN9,iso8859_15,885915,28605", "\xa4", "€"},
		{"LATIN5,ISO_8859_9,cp1254", "\xf0", "ğ"},
		{"LATIN7,8859-13", "\xe0", "ą"},
		{"utf-8-sig,utf_8_sig,UTF8,65001,cp65001", "\xef\xbb\xbfé", "é"},
		{"utf_16,UTF16,utf_16_be,1201", "\xfe\xff\x00\xe9", "é"},
		{"utf_16_le,1200", "\xe9\x00", "é"},
		{"cp936,EUC_CN,GB2312,gb-18030", "\xb5\xc0", "道"},
		{"cp950,BIG5,big5hkscs", "\xb9\x44", "道"},
		{"WIN866,OEM 866,ibm866", "\x80", "А"},
		{"KOI8R,koi8_r,20866", "\xe1", "А"},
		{"cp850,OEM 437,cp858", "\x82", "é"},
		{"mac_roman,10000", "\x8e", "é"},
		{"WIN874,cp874,tis_620", "\xa1", "ก"},
	} {
		for name := range strings.SplitSeq(c.names, ",") {
			text, _, err := Decode(strings.NewReader(c.raw), name)
			if err != nil {
				t.Error(err)
				continue
			}
			if got, err := io.ReadAll(text); err != nil || string(got) != c.want {
				t.Errorf("%s gives %q, %v; want %q", name, got, err, c.want)
			}
		}
	}
}

func TestEveryAliasLeadsToItsOwnName(t *testing.T) {
	for name, list := range aliases {
		for _, alias := range list {
			if _, err := LookUp(alias); err != nil || standardName(alias) != name {
				t.Errorf("%s gives %q, %v; want %s", alias, standardName(alias), err, name)
			}
		}
	}
}

func TestNothingIsGuessed(t *testing.T) {
	for _, name := range []string{"", "ansi", "oem", "cp", "cp9999", "latin11", "8859-12", "LDID/999", "SQL_ASCII"} {
		if _, err := LookUp(name); err == nil || !strings.Contains(err.Error(), `"`+name+`"`) {
			t.Errorf("%q gives the error %v", name, err)
		}
	}
}
