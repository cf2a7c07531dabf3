// Package suggest words messages about names: those that were mistyped, and those that are unsafe to print.
package suggest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Closest returns the name that the typed one most likely stands for, or "".
func Closest(typed string, names []string) string {
	best, limit := "", 2+len(typed)/4
	for _, name := range names {
		d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
		if d <= limit && d < len(typed) {
			best, limit = name, d-1
		}
	}
	return best
}

// NotFound returns the error for a flag that names something that is not there.
func NotFound(what, flag, typed string, names []string) error {
	if name := Closest(typed, names); name != "" {
		return fmt.Errorf("%s: there is no %s %q; did you mean %q?", flag, what, typed, name)
	}
	return fmt.Errorf("%s: there is no %s %q; choose from %s", flag, what, typed, List(names))
}

// List quotes the first few names.
func List(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// Quote returns the start of a value in a form that is safe and short enough for a message.
func Quote[T string | []byte](value T) string {
	const most = 60
	if len(value) > most {
		return strconv.Quote(strings.ToValidUTF8(string(value[:most]), "")) + "…"
	}
	return strconv.Quote(string(value))
}

// Line returns text with escapes in place of whatever could end its line, turn it round or act on a terminal.
func Line(text string) string {
	if !strings.ContainsFunc(text, isActive) && utf8.ValidString(text) {
		return text
	}
	var line strings.Builder
	for _, r := range text {
		if isActive(r) {
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

func isActive(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Find returns the index of the name that the user gave for a flag. Letter case matters only to break a tie.
func Find(what, flag, name string, names []string) (int, error) {
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	if i < 0 {
		return 0, NotFound(what, flag, name, names)
	}
	return i, nil
}
