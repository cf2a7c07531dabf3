// Package charsets turns the bytes of a file into UTF-8.
package charsets

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// Charset turns the bytes of a file into UTF-8. The zero value is UTF-8.
type Charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8, which needs only a check
}

// LookUp finds a character set by its web or IANA name, or by one of its [aliases].
func LookUp(name string) (Charset, error) {
	name = strings.TrimSpace(name)
	found := registered(name)
	if standard := standardName(name); found == nil && registered(standard) != nil {
		name, found = standard, registered(standard)
	}
	switch found {
	case nil:
		return Charset{}, fmt.Errorf("unknown encoding %q; "+
			"give Options.Input.Encoding a name such as utf-8, windows-1252, latin1 or shift_jis", name)
	case unicode.UTF8:
		return Charset{}, nil
	}
	return Charset{name, found}, nil
}

// registered returns the encoding that has a web or IANA name, or nil.
func registered(name string) encoding.Encoding {
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement {
		found, _ = ianaindex.IANA.Encoding(name)
	}
	return found
}

// IsUTF8 reports whether the bytes need no decoding.
func (c Charset) IsUTF8() bool { return c.encoding == nil }

// NewDecoder returns a decoder, which for UTF-8 passes bytes through unchecked. Check its output with [Charset.Valid].
func (c Charset) NewDecoder() *encoding.Decoder {
	if c.IsUTF8() {
		return encoding.Nop.NewDecoder()
	}
	return c.encoding.NewDecoder()
}

// Valid reports whether decoded text came from valid bytes. Decoders mark others with U+FFFD.
func (c Charset) Valid(decoded []byte) bool {
	if c.IsUTF8() {
		return utf8.Valid(decoded)
	}
	return !bytes.Contains(decoded, []byte("\uFFFD"))
}

// Invalid returns the error for text that is not [Charset.Valid].
func (c Charset) Invalid() error {
	name := c.name
	if c.IsUTF8() {
		name = "UTF-8"
	}
	return fmt.Errorf("the text is not valid %s; "+
		"name the file's character set with Options.Input.Encoding, such as windows-1252", name)
}

// Decode returns the stream as UTF-8, not yet checked, without any byte order mark.
func Decode(stream io.Reader, encoding string) (io.Reader, Charset, error) {
	head, err := io.ReadAll(io.LimitReader(stream, 3))
	if err != nil {
		return nil, Charset{}, err
	}
	length, declared := ByteOrderMark(head)
	// The name utf-16 leaves the order to the mark.
	if encoding == "" || length == 2 && standardName(encoding) == "utf-16" {
		encoding = declared
	}
	var charset Charset
	if encoding != "" {
		if charset, err = LookUp(encoding); err != nil {
			return nil, charset, err
		}
	}
	text := io.MultiReader(bytes.NewReader(head[length:]), stream)
	if !charset.IsUTF8() {
		text = charset.NewDecoder().Reader(text)
	}
	return text, charset, nil
}

// ByteOrderMark returns the length of the mark with which a file starts and the encoding that it names, if it has one.
func ByteOrderMark(head []byte) (length int, encoding string) {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return 3, "utf-8"
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return 2, "utf-16le"
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return 2, "utf-16be"
	}
	return 0, ""
}
