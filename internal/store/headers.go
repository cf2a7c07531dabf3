package store

import (
	"fmt"
	"strconv"
	"strings"
)

// byteRange returns the value of a Range header.
func byteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// wholeSize returns the size of the object that a reply holds a part of, or all of if it has no Content-Range.
func wholeSize(contentRange string, contentLength int64) int64 {
	_, total, _ := strings.Cut(contentRange, "/")
	if size, err := strconv.ParseInt(total, 10, 64); err == nil {
		return size
	}
	return contentLength
}

func quoted(tag string) string   { return `"` + tag + `"` }
func unquoted(tag string) string { return strings.Trim(tag, `"`) }

// orZero reads a field of a reply, which the SDKs leave nil if the server did not send it.
func orZero[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}
