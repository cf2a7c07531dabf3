package geopackage

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// storedTable says how a layer's rows lie in the file.
type storedTable struct {
	snap             *snapshot
	root, pageCount  uint32
	pageSize, usable int // an extension may reserve the end of each page
	columns          []storedColumn
	rowID            int // the kept column that is another name for it, or notKept
}

// storedColumn is a place in a record.
type storedColumn struct {
	kept int // its index in layer.columns, or notKept
	// isReal says that the integers in it stand for doubles, which SQLite stores so to save room.
	isReal bool
}

const notKept = -1

// findStored returns nil unless the records of a table hold just what SELECT gives. They do not if it has generated
// columns, or defaults, which stand in for what older records lack. Any error recurs when SQLite reads the rows.
func (l *layer) findStored(db *database, snap *snapshot) *storedTable {
	answered := true
	ask := func(sql string) []record {
		answer, err := db.query(sql)
		answered = answered && err == nil
		return answer
	}
	name := quoteText(l.table)
	tables := ask("SELECT rootpage FROM sqlite_schema WHERE type = 'table' AND lower(name) = lower(" + name + ")")
	counts, encodings := ask("PRAGMA page_count"), ask("PRAGMA encoding")
	columns, indexes := ask("PRAGMA table_xinfo("+name+")"), ask("PRAGMA index_list("+name+")")
	if !answered || len(tables) != 1 || encodings[0]["encoding"] != "UTF-8" {
		return nil
	}
	hasKeyIndex := slices.ContainsFunc(indexes, func(index record) bool { return index["origin"] == "pk" })
	root, rootErr := strconv.ParseUint(tables[0]["rootpage"], 10, 32)
	pageCount, countErr := strconv.ParseUint(counts[0]["page_count"], 10, 32)
	var reserved [1]byte
	_, headerErr := snap.ReadAt(reserved[:], reservedSizeAt)
	if errors.Join(rootErr, countErr, headerErr) != nil {
		return nil
	}
	t := &storedTable{snap: snap, root: uint32(root), pageCount: uint32(pageCount), rowID: notKept}
	t.pageSize, t.usable = int(snap.pageSize), int(snap.pageSize)-int(reserved[0])
	unplaced := map[string]int{}
	for i, c := range l.columns {
		unplaced[c.stored] = i
	}
	for _, c := range columns {
		kept, isKept := unplaced[c["name"]]
		delete(unplaced, c["name"])
		switch {
		case c["hidden"] != "0" || isKept && c["dflt_value"] != "" && !strings.EqualFold(c["dflt_value"], "NULL"):
			return nil
		case !isKept:
			kept = notKept
		case c["pk"] == "1" && !hasKeyIndex: // only the rowid is a key without an index
			t.rowID, kept = kept, notKept
		}
		t.columns = append(t.columns, storedColumn{kept, hasRealAffinity(c["type"])})
	}
	if len(unplaced) > 0 {
		return nil
	}
	return t
}

// hasRealAffinity follows https://www.sqlite.org/datatype3.html.
func hasRealAffinity(declared string) bool {
	has := func(part string) bool { return strings.Contains(strings.ToUpper(declared), part) }
	return !slices.ContainsFunc([]string{"INT", "CHAR", "CLOB", "TEXT", "BLOB"}, has) &&
		slices.ContainsFunc([]string{"REAL", "FLOA", "DOUB"}, has) //nolint:misspell // as SQLite has them
}

// readPages fills dst with consecutive pages. Calls may overlap.
func (t *storedTable) readPages(dst []byte, first uint32) error {
	if first < 2 || int64(first)+int64(len(dst)/t.pageSize)-1 > int64(t.pageCount) {
		return fmt.Errorf("it is damaged or cut short: a row goes on in page %d of %d", first, t.pageCount)
	}
	step := len(dst)
	if t.snap.log != nil {
		step = t.pageSize
	}
	for at := 0; at < len(dst); at += step {
		from, offset := t.snap.locate(int64(first-1)*int64(t.pageSize) + int64(at))
		if n, err := from.ReadAt(dst[at:at+step], offset); n < step && errors.Is(err, io.EOF) {
			return errPageMissing(int64(first) + int64((at+n)/t.pageSize))
		} else if n < step {
			return err
		}
	}
	return nil
}
