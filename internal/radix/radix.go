// Package radix sorts short lists by small keys, which comparing does several times as slowly.
package radix

// mostDigitBits keeps the counts of a digit in a few cache lines.
const mostDigitBits = 8

// Entry is a key above a value that goes with it.
type Entry uint64

// NewEntry returns an entry.
func NewEntry(key, value uint32) Entry { return Entry(key)<<32 | Entry(value) }

// Value returns what goes with the key.
func (e Entry) Value() uint32 { return uint32(e) }

// Sort orders entries by keys of so many bits, and keeps the order of ties.
// It works in entries and in spare, which is as long, and returns the one that holds the result.
func Sort(entries, spare []Entry, keyBits int) []Entry {
	passes := (keyBits + mostDigitBits - 1) / mostDigitBits
	for pass := range passes {
		digitBits := (keyBits + passes - 1) / passes
		shift, mask := (32+pass*digitBits)&63, byte(1<<digitBits-1)
		var starts [1 << mostDigitBits]int32
		for _, entry := range entries {
			starts[byte(entry>>shift)&mask]++
		}
		sum := int32(0)
		for digit, count := range starts[:1<<digitBits] {
			starts[digit], sum = sum, sum+count
		}
		for _, entry := range entries {
			start := &starts[byte(entry>>shift)&mask]
			spare[*start] = entry
			*start++
		}
		entries, spare = spare, entries
	}
	return entries
}
