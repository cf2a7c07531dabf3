package sort

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// MaxPartitions is the most keys that Plan.Partition may give.
const MaxPartitions = 100_000

// ErrTooManyPartitions is returned where there are more.
var ErrTooManyPartitions = fmt.Errorf("there are more than %d partitions", MaxPartitions)

// partitionEntries is the entries of one partition.
type partitionEntries struct {
	key     string
	entries []entry
}

// keyCounter counts the rows of each key. It is safe for concurrent use.
type keyCounter struct {
	mutex   sync.Mutex
	numbers map[string]int
	keys    []keyCount
}

type keyCount struct {
	key         string
	number      int
	rows, bytes int64
}

// add counts a batch and, if numbers is not nil, puts there the number of each row's key.
func (c *keyCounter) add(plan Plan, batch geo.Batch, numbers []uint32) (err error) {
	var (
		own  = keyCounter{numbers: map[string]int{}} // so that the lock is held for each key, and not for each row
		key  []byte
		rows int
	)
	for row := range batch.All() {
		if key, err = plan.Partition(key[:0], row); err != nil {
			return err
		}
		number := own.count(key, 1, int64(len(row)))
		if numbers != nil {
			numbers[rows] = uint32(number)
			rows++
		}
	}
	if err := c.join(own.keys); err != nil {
		return err
	}
	for i, number := range numbers[:rows] {
		numbers[i] = uint32(own.keys[number].number)
	}
	return nil
}

// join takes in the counts of some keys, and gives each the number that it has here.
func (c *keyCounter) join(keys []keyCount) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, k := range keys {
		if len(c.keys) > MaxPartitions {
			break
		}
		keys[i].number = c.count([]byte(k.key), k.rows, k.bytes)
	}
	if len(c.keys) > MaxPartitions {
		return ErrTooManyPartitions
	}
	return nil
}

func (c *keyCounter) count(key []byte, rows, bytes int64) (number int) {
	number, known := c.numbers[string(key)]
	if !known {
		number = len(c.keys)
		c.keys = append(c.keys, keyCount{key: string(key), number: number})
		c.numbers[c.keys[number].key] = number
	}
	c.keys[number].rows += rows
	c.keys[number].bytes += bytes
	return number
}

// sorted returns the keys in an order that does not depend on which was seen first.
func (c *keyCounter) sorted() []keyCount {
	return slices.SortedFunc(slices.Values(c.keys), func(a, b keyCount) int { return cmp.Compare(a.key, b.key) })
}

// tellCounts calls Plan.Counted with the first counts, which alone are those of all the rows.
func (o *orderer) tellCounts(counts *keyCounter) (err error) {
	if o.plan.Counted == nil {
		return nil
	}
	o.counted.Do(func() {
		sizes := make([]int64, len(counts.keys))
		for i, k := range counts.keys {
			sizes[i] = k.bytes
		}
		err = o.plan.Counted(sizes)
	})
	return err
}

// partitionsOf indexes the rows of a section, with the entries of each key together and in their order.
func (o *orderer) partitionsOf(a *arena, s section) ([]partitionEntries, error) {
	if s.files > 0 || o.plan.Partition == nil {
		return []partitionEntries{{s.partition, a.index(o.Threads, o.KeepOrder, nil)}}, nil
	}
	counts := keyCounter{numbers: map[string]int{}}
	numbers := make([]uint32, a.rows)
	err := parallel.For(o.Threads, len(a.batches), func(i int) error {
		return counts.add(o.plan, a.batch(a.batches[i]), numbers[a.batches[i].firstRow:])
	})
	if err == nil {
		err = o.tellCounts(&counts)
	}
	if err != nil {
		return nil, err
	}
	starts := placeByNumber(o.Threads, numbers, len(counts.keys))
	entries := a.index(o.Threads, o.KeepOrder, numbers)
	var parts []partitionEntries
	for _, k := range counts.sorted() {
		parts = append(parts, partitionEntries{k.key, entries[starts[k.number]:starts[k.number+1]]})
	}
	return parts, nil
}
