// Package textcursor steps through WKT and JSON, for the parsers that are too hot for a general tokeniser.
// It only finds where things end. Each parser checks what it finds, and words its own errors.
package textcursor

// Cursor is a place in a text.
type Cursor struct {
	Text []byte
	At   int
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (c *Cursor) Peek() byte {
	for ; c.At < len(c.Text); c.At++ {
		b := c.Text[c.At]
		if b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

// Take moves past a byte if it comes next after any white space.
func (c *Cursor) Take(b byte) bool {
	if c.Peek() != b {
		return false
	}
	c.At++
	return true
}

// SkipSpace moves past white space.
func (c *Cursor) SkipSpace() { c.Peek() }

// AtEnd skips white space and reports whether that was all.
func (c *Cursor) AtEnd() bool {
	c.SkipSpace()
	return c.At == len(c.Text)
}

// Rest returns the text that lies ahead.
func (c *Cursor) Rest() []byte { return c.Text[c.At:] }
