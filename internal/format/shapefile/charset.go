package shapefile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/suggest"
)

// charset is the character set of a .dbf.
type charset struct {
	charsets.Charset
	// unknown is set if the file names one that cannot be decoded. That matters only for text that is not ASCII.
	unknown error
}

// chooseCharset goes by the user, else the .cpg, else the language byte.
func chooseCharset(ctx context.Context, shp *locate.File, flag string, language byte) (charset, error) {
	if flag != "" {
		c, err := lookUp(flag)
		return charset{Charset: c}, err
	}
	name, err := siblingText(ctx, shp, ".cpg")
	if err != nil {
		return charset{}, err
	}
	// The last three mean "as on the computer that wrote this".
	if slices.Contains([]string{"", "ansi", "oem", "system"}, strings.ToLower(name)) {
		name = charsets.OfLanguage(language)
	}
	c, err := lookUp(name)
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
