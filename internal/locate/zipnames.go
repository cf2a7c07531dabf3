package locate

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/charmap"

	"github.com/geoparq/geoparq/internal/charsets"
)

// memberName is the path of a zip's member, as UTF-8 and with forward slashes.
type memberName struct {
	text         string
	isUndeclared bool // nothing told its character set, so it is read as the zip format's default
}

// memberNames decodes the names in a zip. Those that it does not give as UTF-8 are in the encoding, else in that of
// a .cpg. But macOS and Linux write UTF-8 without saying so, and names that are all valid as such stay as they are.
func memberNames(members []*zip.File, encoding string) ([]memberName, error) {
	names := make([]memberName, len(members))
	var legacy []int
	for i, member := range members {
		name, declared := declaredName(member)
		names[i].text = strings.ReplaceAll(name, `\`, "/")
		if !declared {
			legacy = append(legacy, i)
		}
	}
	if !slices.ContainsFunc(legacy, func(i int) bool { return !utf8.ValidString(members[i].Name) }) {
		return names, nil
	}
	if encoding != "" {
		charset, err := charsets.LookUp(encoding)
		for _, i := range legacy {
			names[i] = decodeName(members[i].Name, charset)
		}
		return names, err
	}
	byStem, first := codePages(members)
	for _, i := range legacy {
		charset, found := byStem[stemOf(members[i].Name)]
		if !found {
			charset = first
		}
		names[i] = decodeName(members[i].Name, charset)
	}
	return names, nil
}

// declaredName returns a member's name, and whether the zip vouches for it as UTF-8.
func declaredName(member *zip.File) (name string, declared bool) {
	const utf8Flag = 1 << 11
	if name, found := unicodePath(member.Extra, member.Name); found {
		return name, true
	}
	return member.Name, member.Flags&utf8Flag != 0 && utf8.ValidString(member.Name)
}

// unicodePath finds Info-ZIP's Unicode Path among the extra fields. Its checksum tells whether it is still this name's.
func unicodePath(extra []byte, rawName string) (name string, found bool) {
	const headerSize, tag, version, nameOffset = 4, 0x7075, 1, 5
	le := binary.LittleEndian
	for len(extra) >= headerSize {
		end := headerSize + int(le.Uint16(extra[2:]))
		if end > len(extra) {
			break
		}
		field := extra[headerSize:end]
		if le.Uint16(extra) == tag && len(field) > nameOffset && field[0] == version {
			isCurrent := le.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(rawName))
			return string(field[nameOffset:]), isCurrent && utf8.Valid(field[nameOffset:])
		}
		extra = extra[end:]
	}
	return "", false
}

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// codePages returns what each .cpg names other than UTF-8, by the stem of its undecoded name, and the first of those.
func codePages(members []*zip.File) (byStem map[string]charsets.Charset, first charsets.Charset) {
	byStem = map[string]charsets.Charset{}
	for _, member := range members {
		if extensionOf(member.Name) != ".cpg" {
			continue
		}
		charset, err := charsets.LookUp(shortText(member))
		if err != nil || charset.IsUTF8() {
			continue // reading its shapefile reports any fault
		}
		byStem[stemOf(member.Name)] = charset
		if first.IsUTF8() {
			first = charset
		}
	}
	return byStem, first
}

// shortText returns the start of a member, or as much of that as can be read.
func shortText(member *zip.File) string {
	const limit = 256
	r, err := member.Open()
	if err != nil {
		return ""
	}
	defer r.Close()
	text, _ := io.ReadAll(io.LimitReader(r, limit))
	return TrimSidecar(text)
}

// TrimSidecar returns the text of a file such as a .cpg, without the marks and padding that writers put around it.
func TrimSidecar(text []byte) string { return strings.Trim(string(text), "\uFEFF\x00\x1a \t\r\n") }

func decodeName(raw string, charset charsets.Charset) memberName {
	// Decoding comes first, since in Asian code pages the second byte of a character can look like a backslash.
	text, err := charset.NewDecoder().String(raw)
	keepsExtension := path.Ext(text) != "" || path.Ext(raw) == "" // which UTF-16 would not
	if err == nil && charset.Valid([]byte(text)) && keepsExtension {
		return memberName{text: strings.ReplaceAll(text, `\`, "/")}
	}
	var name strings.Builder
	for i, b := range []byte(raw) {
		if b == '\\' && (i == 0 || raw[i-1] < utf8.RuneSelf) {
			b = '/'
		}
		name.WriteRune(charmap.CodePage437.DecodeByte(b))
	}
	return memberName{text: name.String(), isUndeclared: true}
}

// withEncodingHint adds the remedy to an error about layers whose names may be garbled.
func withEncodingHint(err error, files []*File) error {
	if slices.ContainsFunc(files, func(f *File) bool { return f.nameIsUndeclared }) {
		return fmt.Errorf("%w; if those names are garbled, give their character set with Options.Input.Encoding", err)
	}
	return err
}
