package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/internal/store/driver"
	"github.com/geoparq/geoparq/internal/store/network"
)

// geoparq 0.1 stored some characters of a key as escapes: on Azure, "a%20b" is "a__0x25__20b". Such an object is
// found, listed and removed by the key that was meant. Its upload mark tells it from one that just has such a name.

// literalMark starts the upload mark of an object whose key means what it says.
const literalMark = "literal-"

var (
	keyEscape        = regexp.MustCompile(`__0x[0-9A-Fa-f]+__`)
	leadingKeyEscape = regexp.MustCompile(`^` + keyEscape.String())
)

func isEscapedMark(mark string) bool { return mark != "" && !strings.HasPrefix(mark, literalMark) }

// escapeKey returns the key under which geoparq 0.1 stored an object.
func escapeKey(key string, special func(c byte) bool) string {
	var escaped string
	for i := len(key) - 1; i >= 0; i-- { // backwards, since an escape can complete what looks like another before it
		c, longer := key[i], key[i:i+1]+escaped
		if special(c) || strings.HasSuffix(key[:i+1], "../") || c == '_' && leadingKeyEscape.MatchString(longer) {
			longer = fmt.Sprintf("__%#x__%s", c, escaped)
		}
		escaped = longer
	}
	return escaped
}

func unescapeKey(key string) string {
	return keyEscape.ReplaceAllStringFunc(key, func(escape string) string {
		c, err := strconv.ParseUint(strings.Trim(escape, "_"), 0, 7)
		if err != nil {
			return escape
		}
		return string(rune(c))
	})
}

func (b *bucket) escaped(key string) string { return escapeKey(key, b.driver.Limits().FormerlyEscaped) }

// findEscaped returns the object that geoparq 0.1 wrote for a key under another, or fs.ErrNotExist.
func (b *bucket) findEscaped(ctx context.Context, key string) (foundObject, error) {
	escaped := b.escaped(key)
	if escaped == key {
		return foundObject{}, fs.ErrNotExist
	}
	object, err := b.head(ctx, escaped)
	if network.IsAbsence(err) || err == nil && !isEscapedMark(object.Mark) {
		return foundObject{}, fs.ErrNotExist
	}
	return object, err
}

func (b *bucket) removeEscaped(ctx context.Context, key string) error {
	object, err := b.findEscaped(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return b.removeExactly(ctx, object.key)
}

// intendedKey returns the key that the writer of a listed object gave.
func (b *bucket) intendedKey(ctx context.Context, o driver.ListedObject) (string, error) {
	intended := unescapeKey(o.Key)
	if intended == o.Key || b.escaped(intended) != o.Key {
		return o.Key, nil
	}
	if o.Mark == "" {
		object, err := b.head(ctx, o.Key)
		if err != nil && !network.IsAbsence(err) {
			return "", err
		}
		o.Mark = object.Mark
	}
	if isEscapedMark(o.Mark) {
		return intended, nil
	}
	return o.Key, nil
}
