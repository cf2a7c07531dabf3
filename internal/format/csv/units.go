package csv

import (
	"regexp"

	"github.com/geoparq/geoparq/internal/decode"
)

// unitOfAxis matches the units of coordinates, such as degrees_north, [°E] and (m).
var unitOfAxis = regexp.MustCompile(
	`(?i)^[(\[]?((decimal[ _])?(deg|degrees?|°)[ _]?(n|e|north|east)?|dd|m|km|ft|feet|met(er|re)s?)[)\]]?$`)

// skipUnits passes over a line of units below the header, as scientific data has.
func (l *layout) skipUnits(x, y int, feed *decode.Feed) {
	if l.headerLine == 0 || len(l.sample) == 0 {
		return
	}
	first := l.sample[0]
	if max(x, y) >= len(first.values) || !unitOfAxis.Match(first.values[x]) || !unitOfAxis.Match(first.values[y]) {
		return
	}
	l.bodyLine += l.lines(l.head[l.bodyStart:first.end])
	l.bodyStart = first.end
	l.sample = l.sample[1:]
	feed.Note("line %d holds units, and was skipped", l.bodyLine-1)
}
