package source

import (
	"fmt"
)

// BadRow is a row that cannot be carried over.
type BadRow struct {
	Input    string // the file or database, as messages name it
	Unit     string // what Position counts: "line", "record", "row" or "feature"
	Position int64  // from 1
	Column   string // "" if the fault is not in one column
	Reason   error
	Raw      []byte // the row as it was read, or as much as helps to find and mend it
}

func (b *BadRow) Error() string {
	where := fmt.Sprintf("%s %d", b.Unit, b.Position)
	if b.Column != "" {
		where += fmt.Sprintf(", column %q", b.Column)
	}
	return fmt.Sprintf("%s: %v", where, b.Reason)
}

func (b *BadRow) Unwrap() error { return b.Reason }
