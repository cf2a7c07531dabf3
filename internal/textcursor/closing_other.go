//go:build !amd64 || purego

package textcursor

// closing returns the end of the object or array that starts at an offset, or [NotClosed].
func closing(text []byte, at int, opener, closer byte) int {
	return nesting{at: at}.follow(text, opener, closer)
}
