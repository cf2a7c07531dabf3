package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
)

const (
	trialRecords  = 100  // on which each delimiter is tried; the header must be among them
	sampleRecords = 5000 // in which the geometry is looked for
)

// layout is what the head of a file shows about the rest.
type layout struct {
	*dialect
	head       []byte   // the whole lines that were looked at
	names      []string // as written, perhaps empty or repeated
	headerLine int64    // 0 with Options.Input.Header
	titled     bool     // there is text above the header
	bodyStart  int
	bodyLine   int64
	sample     []sampled // the first records of the body

	namesGeometry bool // the names alone lead to a geometry
}

// sampled is a record that is not empty.
type sampled struct {
	record
	values [][]byte
}

// readLayout reads into head as much as it takes to see a header and a row.
func readLayout(head *decode.Buffer, text io.Reader, feed *decode.Feed) (l *layout, err error) {
	cutter := decode.Cutter{Feed: feed, Stream: text, Size: decode.ChunkSize}
	err = cutter.Next(head, func(head []byte, ended bool) (_ int, err error) {
		if bytes.IndexByte(head[:min(len(head), 4)], 0) >= 0 {
			return 0, errors.New("it starts with NUL bytes; if it is text, " +
				"name its character set with Options.Input.Encoding, such as utf-16le")
		}
		newline := findNewline(head)
		lines := head[:bytes.LastIndexByte(head, newline)+1]
		if ended {
			lines = endLine(head, newline)
		}
		full := len(head) > feed.MaxRowSize
		if findComments(lines, 0, newline).end == len(lines) && !ended && !full { // the header may be yet to come
			return 0, nil
		}
		if l, err = findLayout(lines, newline, ended, &feed.Settings); err != nil {
			return 0, err
		}
		switch {
		case len(l.sample) > 0, l.names != nil && (ended || full):
			return len(head), nil
		case ended:
			return 0, errors.New("it is empty")
		}
		return 0, nil
	})
	if _, tooLarge := errors.AsType[*decode.TooLargeError](err); tooLarge {
		return nil, fmt.Errorf("line 1: %w", err)
	}
	return l, err
}

// findNewline returns '\r' if the first line ends with that alone, else '\n'.
func findNewline(head []byte) byte {
	if bytes.IndexByte(head, '\r') < 0 {
		return '\n'
	}
	quoted, hasFeed := false, bytes.IndexByte(head, '\n') >= 0
	for i, b := range head {
		switch {
		case b == '"':
			quoted = !quoted && hasFeed
		case quoted:
		case b == '\n', b == '\r' && bytes.HasPrefix(bytes.TrimLeft(head[i:], "\r"), []byte("\n")):
			return '\n'
		case b == '\r':
			return '\r'
		}
	}
	return '\n'
}

// findLayout tries each delimiter, and keeps the one that makes most sense of the text.
func findLayout(text []byte, newline byte, ended bool, options *decode.Settings) (*layout, error) {
	delimiters, start := "\t;|,", 0
	if hint, length := excelHint(text, newline); length > 0 {
		delimiters, start = hint, length
	}
	switch given := options.Delimiter; {
	case strings.EqualFold(given, "tab") || given == `\t`:
		delimiters = "\t"
	case isDelimiter(given):
		delimiters = given
	case given != "":
		return nil, fmt.Errorf(`Options.Input.Delimiter: %q cannot separate cells; give one ASCII character, or "tab"`,
			given)
	}
	spans := make([]span, min(len(text), decode.MaxColumns)+2)
	above := comments{end: start}
	if len(options.Header) == 0 {
		above = findComments(text, start, newline)
	}
	var trials []*layout
	for _, delimiter := range []byte(delimiters) {
		d := newDialect(delimiter, newline, !options.NoQuotes)
		l := &layout{dialect: d, head: text, bodyStart: start, names: options.Header}
		below := l.records(text, above.end, ended, spans, trialRecords)
		l.sample = below
		if len(options.Header) == 0 {
			l.takeHeader(text, options)
			l.titled = l.titled || len(above.starts) > 0
		}
		if l.takeCommentedHeader(text, above, below, spans, options) {
			l.sample = l.records(text, l.bodyStart, ended, spans, trialRecords)
		}
		trials = append(trials, l)
	}
	l := slices.MaxFunc(trials, func(a, b *layout) int { return slices.Compare(a.merits(), b.merits()) })
	l.bodyLine = 1 + l.lines(text[:l.bodyStart])
	l.sample = l.records(text, l.bodyStart, ended, spans, sampleRecords)
	return l, nil
}

func isDelimiter(s string) bool {
	return len(s) == 1 && s[0] < 0x80 && !strings.Contains("\"\r\n", s)
}

// excelHint reads a first line such as sep=; and returns its length, or 0.
func excelHint(text []byte, newline byte) (delimiter string, length int) {
	line, _, _ := bytes.Cut(text, []byte{newline})
	hint := bytes.Trim(line, "\"\r")
	if len(hint) != 5 || !bytes.EqualFold(hint[:4], []byte("sep=")) || !isDelimiter(string(hint[4:])) {
		return "", 0
	}
	return string(hint[4:]), len(line) + 1
}

// merits lists what speaks for the layout, weightiest first.
func (l *layout) merits() []int {
	width, agreeing := max(1, usedWidth(l.names)), 0
	for _, r := range l.sample {
		if r.cells >= width && usedWidth(r.values) <= len(l.names) {
			agreeing++
		}
	}
	named, tidy := 0, 1
	if l.namesGeometry {
		named = 1
	}
	if width > 1 && strings.TrimRight(l.names[0], ",;|") != l.names[0] { // the tabs only line up columns
		tidy = 0
	}
	return []int{named, min(width, 2), 100 * (agreeing + 1) / (len(l.sample) + 1), width, tidy}
}

// usedWidth returns the number of cells up to the last that has a value.
func usedWidth[T string | []byte](cells []T) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

// records returns the first records from an offset on that are neither empty nor cut short by the end of the head.
func (d *dialect) records(text []byte, at int, ended bool, spans []span, most int) (records []sampled) {
	for at < len(text) && len(records) < most {
		r := d.split(text, at, spans)
		if at = r.end; r.unclosed && !ended {
			break
		}
		if r.empty {
			continue
		}
		values := make([][]byte, min(r.cells, len(spans)))
		for i := range values {
			if values[i] = text[spans[i].start:spans[i].end]; spans[i].escaped {
				values[i] = spans[i].appendValue(nil, text)
			}
		}
		records = append(records, sampled{r, values})
	}
	return records
}

// takeHeader finds the header in the sample. It is the first record that names a geometry, else the
// first that fills most of the table's width, else the first. Whatever is above it is a title.
func (l *layout) takeHeader(text []byte, options *decode.Settings) {
	if l.names = nil; len(l.sample) == 0 {
		return
	}
	width := commonest(l.sample, func(r sampled) int { return r.cells })
	header, wide := 0, 0
	for i, r := range l.sample {
		if slices.ContainsFunc(r.values, isPlace) || wide >= 2 && width > 2 { // the rows have begun
			break
		}
		if text[r.start] == '#' && i+1 < len(l.sample) && l.sample[i+1].couldBeHeader() { // a comment below a title
			continue
		}
		if l.namesGeometry = namesGeometry(r.values, options); l.namesGeometry {
			header = i
			break
		}
		if used := usedWidth(r.values); r.cells >= width-1 && used > width/2 {
			// A title with a comma in it can pass for a header, until a wider line of words follows.
			if wide++; wide == 1 || l.sample[header].cells < used && countNumbers(r.values) == 0 {
				header = i
			}
		}
	}
	l.setHeader(text, l.sample[header])
	l.titled = header > 0
	l.sample = l.sample[header+1:]
}

func (l *layout) setHeader(text []byte, r sampled) {
	l.names = nil
	for _, value := range r.values {
		l.names = append(l.names, strings.TrimSpace(string(value)))
	}
	l.headerLine = 1 + l.lines(text[:r.start])
	l.bodyStart = r.end
}

func namesGeometry(values [][]byte, options *decode.Settings) bool {
	const longest = 256 // keeps a long cell from being copied; a header with such a name is found by its width
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(bytes.TrimSpace(value[:min(len(value), longest)]))
	}
	_, err := geomcolumn.Find(names, geomcolumn.NoRows{}, options.Named)
	return err == nil || errors.Is(err, geomcolumn.ErrTie)
}

func countNumbers[T string | []byte](cells []T) (n int) {
	for _, cell := range cells {
		if _, ok := celltext.Float([]byte(cell)); ok {
			n++
		}
	}
	return n
}

// commonest returns the measure that most records have, or the earliest to get there. It is 0 without records.
func commonest(records []sampled, measure func(sampled) int) (best int) {
	counts := map[int]int{}
	for _, r := range records {
		m := measure(r)
		if counts[m]++; counts[m] > counts[best] {
			best = m
		}
	}
	return best
}
