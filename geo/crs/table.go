package crs

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// table is written by generate.py, and read in place. Numbers are little-endian.
//
//	uint32    the number of records
//	12 bytes  for each record, most preferred first: see the methods of record
//	uint32    the offset of each zstd frame, and of the end
//	frame 0   lines of: a folded datum name or a datum's "EPSG:code", a tab, the first record on that datum
//	frame 1…  64 records each, as lines of: folded other names, a tab, PROJJSON
//
//go:embed table.bin
var table []byte

const (
	rowSize         = 12
	recordsPerFrame = 64
)

// A record is a position in the table. Its row says enough to rule most records out without decompressing them.
type record int

func recordCount() record { return record(binary.LittleEndian.Uint32(table)) }

func (r record) row() []byte      { return table[4+r*rowSize:] }
func (r record) code() int        { return int(binary.LittleEndian.Uint32(r.row()) >> 8) }
func (r record) isESRI() bool     { return r.row()[0]&1 != 0 }
func (r record) deprecated() bool { return r.row()[0]&2 != 0 }

func (r record) kind() string {
	kinds := [...]string{geographicCRS, projectedCRS, verticalCRS, compoundCRS, geodeticCRS, engineeringCRS}
	return kinds[r.row()[0]>>2]
}

// datum is the first record that has the same datum.
func (r record) datum() record { return record(binary.LittleEndian.Uint16(r.row()[4:])) }

// method is the EPSG code of the projection method, or 0.
func (r record) method() int { return int(binary.LittleEndian.Uint16(r.row()[6:])) }

// origin is projection.origin, rounded.
func (r record) origin() float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(r.row()[8:])))
}

// findRecord falls back on the other authority: ESRI's software uses EPSG's codes as its own,
// and databases file ESRI's codes, which lie above all of EPSG's, under EPSG.
func findRecord(authority string, code int) (found record, ok bool) {
	const lastEPSG = 32767
	esri := authority == "ESRI"
	for r := range recordCount() {
		if r.code() != code {
			continue
		}
		if r.isESRI() == esri {
			return r, true
		}
		if esri || code > lastEPSG {
			found, ok = r, true
		}
	}
	return found, ok
}

var decoder = sync.OnceValue(func() *zstd.Decoder {
	return intact(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)))
})

// intact is for errors that only a damaged build can cause: the tests read every record.
func intact[T any](value T, err error) T {
	if err != nil {
		panic("crs: the embedded table is damaged: " + err.Error())
	}
	return value
}

// A reader keeps the frames that one look-up has decompressed.
type reader struct{ frames map[int][]byte }

func (t *reader) frame(n int) []byte {
	if t.frames == nil {
		t.frames = map[int][]byte{}
	}
	if t.frames[n] == nil {
		offsets := recordCount().row()[4*n:]
		start, end := binary.LittleEndian.Uint32(offsets), binary.LittleEndian.Uint32(offsets[4:])
		t.frames[n] = intact(decoder().DecodeAll(table[start:end], nil))
	}
	return t.frames[n]
}

// entry returns a record's CRS and all of its names, folded.
func (t *reader) entry(r record) (*document, []string) {
	lines := bytes.Split(t.frame(1+int(r/recordsPerFrame)), []byte("\n"))
	names, text, _ := strings.Cut(string(lines[r%recordsPerFrame]), "\t")
	d := intact(decode(text))
	return d, append(strings.Fields(names), fold(d.Name))
}

// datumsNamed returns a record for each datum that goes by a folded name or an id, the likeliest first.
func (t *reader) datumsNamed(name string) (records []record) {
	key := []byte("\n" + name + "\t")
	rest := t.frame(0)
	for {
		_, after, found := bytes.Cut(rest, key)
		if !found {
			return records
		}
		rest = after
		number, _, _ := bytes.Cut(rest, []byte("\n"))
		records = append(records, record(intact(strconv.Atoi(string(number)))))
	}
}
