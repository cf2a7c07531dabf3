package shapefile_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/shapefile"
)

var le, be = binary.LittleEndian, binary.BigEndian

// pack encodes ints as 32 bits, floats as doubles and bytes as they are.
func pack(values ...any) (b []byte) {
	for _, v := range values {
		if n, ok := v.(int); ok {
			v = int32(n)
		}
		var err error
		if b, err = binary.Append(b, le, v); err != nil {
			panic(err)
		}
	}
	return b
}

// xy is the coordinates of one part.
type xy = []float64

func pointAt(x, y float64) []byte { return pack(1, x, y) }

// parts encodes a polyline or polygon, or a multipatch if there are part types.
func parts(kind int, types []int32, paths ...xy) []byte {
	var starts []int32
	var all xy
	for _, p := range paths {
		starts, all = append(starts, int32(len(all)/2)), append(all, p...)
	}
	return pack(kind, [4]float64{}, len(paths), len(all)/2, starts, types, all)
}

// block adds a Z or M array to a shape.
func block(shape []byte, values ...float64) []byte { return pack(shape, [2]float64{}, values) }

// files holds a shapefile by extension.
type files map[string][]byte

func fileHeader(kind uint32, size int) []byte {
	h := make([]byte, 100)
	be.PutUint32(h, 9994)
	be.PutUint32(h[24:], uint32(size/2))
	le.PutUint32(h[28:], 1000)
	le.PutUint32(h[32:], kind)
	return h
}

func words(a, b int) []byte { return be.AppendUint32(be.AppendUint32(nil, uint32(a/2)), uint32(b/2)) }

// shapes makes a .shp and .shx. The first shape gives the type.
func shapes(contents ...[]byte) files {
	var shp, shx []byte
	for i, c := range contents {
		shx = append(shx, words(100+len(shp), len(c))...)
		shp = append(append(shp, words(2*(i+1), len(c))...), c...)
	}
	kind := uint32(1)
	if len(contents) > 0 {
		kind = le.Uint32(contents[0])
	}
	return files{
		".shp": append(fileHeader(kind, 100+len(shp)), shp...),
		".shx": append(fileHeader(kind, 100+len(shx)), shx...),
	}
}

type field struct {
	name            string
	letter          byte
	width, decimals int
}

// dbf makes a table from records that lack their deletion flags and their last padding.
func dbf(fields []field, records ...string) []byte {
	b, size := make([]byte, 32), 1
	for _, f := range fields {
		d := make([]byte, 32)
		copy(d, f.name)
		d[11], d[16], d[17] = f.letter, byte(f.width), byte(f.decimals+f.width>>8)
		b, size = append(b, d...), size+f.width
	}
	b = append(b, 0x0D)
	copy(b, pack(3, len(records), uint16(len(b)), uint16(size)))
	for _, r := range records {
		b = append(b, " "+r+strings.Repeat(" ", size-1-len(r))...)
	}
	return append(b, 0x1A)
}

// attributes makes a layer of null shapes.
func attributes(fields []field, records ...string) files {
	return shapes(slices.Repeat([][]byte{pack(0)}, len(records))...).with(".dbf", dbf(fields, records...))
}

// numbered makes a layer whose record i holds the number i and the point (i, 0).
func numbered(n int) (f files, want []string) {
	var contents [][]byte
	var records []string
	for i := range n {
		contents, records = append(contents, pointAt(float64(i), 0)), append(records, fmt.Sprint(i))
		want = append(want, fmt.Sprintf("%d|POINT (%d 0)", i, i))
	}
	return shapes(contents...).with(".dbf", dbf([]field{{"id", 'N', 9, 0}}, records...)), want
}

// with returns a copy in which one file is replaced, or removed if content is nil.
func (f files) with(extension string, content []byte) files {
	f = maps.Clone(f)
	if f[extension] = content; content == nil {
		delete(f, extension)
	}
	return f
}

// patched returns a copy in which some bytes of one file are overwritten.
func (f files) patched(extension string, at int, b ...byte) files {
	f = f.with(extension, bytes.Clone(f[extension]))
	copy(f[extension][at:], b)
	return f
}

func (f files) cut(extension string, n int) files {
	return f.with(extension, f[extension][:len(f[extension])-n])
}

func write(t testing.TB, path string, content []byte) string {
	t.Helper()
	os.Remove(path) // some file systems flush a file that is overwritten, which would slow the fuzzer
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// stored writes the files, and returns the path of the .shp.
func (f files) stored(t testing.TB) string {
	stem := filepath.Join(t.TempDir(), "layer")
	for extension, content := range f {
		write(t, stem+extension, content)
	}
	return stem + ".shp"
}

// archive returns a zip, without compression, that holds the files under each stem.
func (f files) archive(stems ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, stem := range stems {
		for _, extension := range slices.Sorted(maps.Keys(f)) {
			member, _ := w.CreateHeader(&zip.FileHeader{Name: stem + extension})
			_, _ = member.Write(f[extension])
		}
	}
	w.Close()
	return b.Bytes()
}

func zipFile(t testing.TB, archive []byte) string {
	return write(t, filepath.Join(t.TempDir(), "layer.zip"), archive)
}

func readPath(t testing.TB, path string, options source.Options) (*formattest.Table, error) {
	return formattest.Read(t.Context(), shapefile.Format(), path, options, false)
}

// read reads the files both stored and zipped, which must come to the same.
func (f files) read(t *testing.T, options source.Options) (*formattest.Table, error) {
	t.Helper()
	table, err := readPath(t, f.stored(t), options)
	streamed, streamedErr := readPath(t, zipFile(t, f.archive("layer")), options)
	if fmt.Sprint(err) != fmt.Sprint(streamedErr) {
		t.Fatalf("stored: %v\nzipped: %v", err, streamedErr)
	}
	if err == nil && !slices.EqualFunc(table.Rows, streamed.Rows, slices.Equal) {
		t.Fatal("the zipped files give other rows than the stored ones")
	}
	return table, err
}

// outcome is an input and what must come of it. Types and note are checked only if given.
type outcome struct {
	name    string
	files   files
	options source.Options
	types   string
	rows    []string // a null geometry at the end of a row may be left out
	note    string
	err     string
}

func check(t *testing.T, outcomes []outcome) {
	for _, o := range outcomes {
		t.Run(o.name, func(t *testing.T) {
			table, err := o.files.read(t, o.options)
			if err != nil || o.err != "" {
				if o.err == "" || err == nil || !strings.Contains(err.Error(), o.err) {
					t.Fatalf("got the error %v, want %q", err, o.err)
				}
				return
			}
			if got := table.Types(); o.types != "" && got != o.types {
				t.Errorf("got the columns %s, want %s", got, o.types)
			}
			got := table.Text()
			for i := range got {
				got[i] = strings.TrimSuffix(got[i], "|"+null)
			}
			if !slices.Equal(o.rows, got) {
				t.Errorf("rows (-want +got):\n%s", cmp.Diff(o.rows, got))
			}
			if notes := strings.Join(table.Notes, "\n"); !strings.Contains(notes, o.note) {
				t.Errorf("got the notes %q, want %q", notes, o.note)
			}
		})
	}
}

const null = formattest.Null

func rows(lines ...string) []string { return lines }
