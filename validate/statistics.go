package validate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/parquetio"
)

// chunkTally is what the values of a column chunk add up to.
type chunkTally struct {
	nulls, bytes int64
	// reachesMin and reachesMax say that a value equals the bound, or passes it.
	reachesMin, reachesMax bool
}

func (t *chunkTally) add(o chunkTally) {
	t.nulls += o.nulls
	t.bytes += o.bytes
	t.reachesMin = t.reachesMin || o.reachesMin
	t.reachesMax = t.reachesMax || o.reachesMax
}

// limits returns the minimum and maximum on which a reader would rely. Either may be nil.
func limits(leaf *parquetio.Leaf, s *format.Statistics) (low, high []byte) {
	order := leaf.Order()
	usable := func(current, legacy []byte) []byte {
		if current == nil && (order == parquetio.Signed || order == parquetio.Floating) {
			current = legacy // these were compared as signed whatever the type, so readers trust them for no other
		}
		number := order < parquetio.Bytewise
		if order == parquetio.Unordered || len(current) == 0 || number && len(current) != leaf.Width() ||
			order == parquetio.Floating && math.IsNaN(parquetio.Float(current)) {
			return nil
		}
		return current
	}
	return usable(s.MinValue, s.Min), usable(s.MaxValue, s.Max)
}

// checkValues holds one leaf of a span against the minimum and maximum of its chunk.
func (w *worker) checkValues(span *parquetio.Span, index int, stated *format.Statistics) (tally chunkTally) {
	leaf, cursor := &w.file.footer.Leaves[index], span.Leaves[index]
	low, high := limits(leaf, stated)
	order := leaf.Order()
	repeats := leaf.MaxRepetition > 0
	name := strings.Join(leaf.Path, ".")
	lowFloat, highFloat := parquetio.Float(low), parquetio.Float(high)
	for row := span.First + 1; row <= span.First+int64(span.Rows); row++ {
		for more := true; more; more = repeats && cursor.InRow() {
			value := cursor.Next()
			if value == nil {
				tally.nulls++
				continue
			}
			tally.bytes += int64(len(value))
			if order == parquetio.Floating { // a short cut for most values, which also lets NaN by
				if v := parquetio.Float(value); !(v <= lowFloat || v >= highFloat) {
					continue
				}
			}
			fromLow, fromHigh := 1, -1
			if low != nil {
				fromLow = order.Compare(value, low)
			}
			if high != nil {
				fromHigh = order.Compare(value, high)
			}
			tally.reachesMin = tally.reachesMin || fromLow <= 0
			tally.reachesMax = tally.reachesMax || fromHigh >= 0
			if fromLow < 0 || fromHigh > 0 {
				w.failRow(statisticsAreTrue, row, name, func() string {
					text := valueText(order, value)
					if fromLow < 0 {
						return fmt.Sprintf("%s is below its row group's minimum, %s", text, valueText(order, low))
					}
					return fmt.Sprintf("%s is above its row group's maximum, %s", text, valueText(order, high))
				})
			}
		}
	}
	return tally
}

// valueText shows a value as it is stored, without its logical type.
func valueText(order parquetio.Order, value []byte) string {
	const shown = 40
	switch order {
	case parquetio.Floating:
		return strconv.FormatFloat(parquetio.Float(value), 'g', -1, 8*len(value))
	case parquetio.Signed, parquetio.Unsigned:
		var bits uint64
		for i, b := range value {
			bits |= uint64(b) << (8 * i)
		}
		if unused := 64 - 8*len(value); order == parquetio.Signed {
			return strconv.FormatInt(int64(bits<<unused)>>unused, 10)
		}
		return strconv.FormatUint(bits, 10)
	case parquetio.BigSigned:
		return fmt.Sprintf("%#.*x", shown, value)
	default:
		return fmt.Sprintf("%.*q", shown, value)
	}
}

// checkTallies checks the statistics that only a whole chunk can prove wrong.
func (p *rowPass) checkTallies(group int, entry *format.RowGroup) {
	footer := p.file.footer
	for index, chunk := range footer.Chunks(group) {
		leaf := &footer.Leaves[index]
		stated := &entry.Columns[index].MetaData.Statistics
		tally := p.tally.chunks[index]
		fail := func(format string, args ...any) {
			p.fail(statisticsAreTrue, strings.Join(leaf.Path, "."), format, args...)
		}
		// Writers differ on whether an empty or null list counts as a null of its elements.
		wrong := stated.NullCount > tally.nulls || stated.NullCount < tally.nulls && leaf.MaxRepetition == 0
		if wrong && chunk.StatesNulls {
			fail("row group %d has %d nulls, and its statistics say %d", group, tally.nulls, stated.NullCount)
		}
		low, high := limits(leaf, stated)
		if low != nil && stated.IsMinValueExact.V && !tally.reachesMin {
			fail("no row of row group %d has its exact minimum, %s", group, valueText(leaf.Order(), low))
		}
		if high != nil && stated.IsMaxValueExact.V && !tally.reachesMax {
			fail("no row of row group %d has its exact maximum, %s", group, valueText(leaf.Order(), high))
		}
	}
}
