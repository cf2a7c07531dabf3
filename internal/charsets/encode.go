package charsets

import "fmt"

// Encode turns UTF-8 into the character set, for text that is sent to the input, such as a query.
func (c Charset) Encode(text string) (string, error) {
	if c.IsUTF8() {
		return text, nil
	}
	encoded, err := c.encoding.NewEncoder().String(text)
	if err != nil {
		return "", fmt.Errorf("it has a character that Options.Input.Encoding %s lacks", c.name)
	}
	return encoded, nil
}
