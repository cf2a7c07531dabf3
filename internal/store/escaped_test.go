package store

import "testing"

func FuzzEscapedKey(f *testing.F) {
	for _, key := range []string{"a%20b", "__0x25__", "__0x2f%", "__0x2f_%", "___0x41___0x42__", "../..", "é\x00"} {
		f.Add(key)
	}
	special := func(c byte) bool { return c < ' ' || c == '%' || c == '\x7f' }
	f.Fuzz(func(t *testing.T, key string) {
		escaped := escapeKey(key, special)
		if back := unescapeKey(escaped); back != key {
			t.Errorf("%q is stored as %q, and comes back as %q", key, escaped, back)
		}
	})
}
