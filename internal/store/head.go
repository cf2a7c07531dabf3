package store

import (
	"bytes"
	"context"
)

// HoldsOther reports whether there is a file at a location that starts in another way, in any letter case.
// It keeps a slip of the hand from replacing one kind of file by another.
func HoldsOther(ctx context.Context, location, start string) bool {
	if size, _, err := Stat(ctx, location); err != nil || size <= 0 {
		return false
	}
	file, err := Open(ctx, location)
	if err != nil {
		return true
	}
	defer file.Close()
	head := make([]byte, len(start))
	_, _ = file.ReadAt(head, 0) // what cannot be read does not match
	return !bytes.EqualFold(head, []byte(start))
}
