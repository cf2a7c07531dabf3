package convert_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/testenv"
)

// zipMember is a file in a zip that does not mark its names as UTF-8.
type zipMember struct {
	name, text string
	extra      []byte
	method     uint16
	packed     []byte // nil for the text itself
}

func zipOf(t *testing.T, members ...zipMember) convert.Source {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, m := range members {
		if m.packed == nil {
			m.packed = []byte(m.text)
		}
		must(must(w.CreateRaw(&zip.FileHeader{
			Name:               m.name,
			Extra:              m.extra,
			Method:             m.method,
			CRC32:              crc32.ChecksumIEEE([]byte(m.text)),
			CompressedSize64:   uint64(len(m.packed)),
			UncompressedSize64: uint64(len(m.text)),
		})).Write(m.packed))
	}
	must(0, w.Close())
	return convert.From(filepath.Join(files{"in.zip": b.String()}.write(t), "in.zip"))
}

func unicodePathField(raw, name string) []byte {
	field := binary.LittleEndian.AppendUint16([]byte("up"), uint16(5+len(name)))
	field = binary.LittleEndian.AppendUint32(append(field, 1), crc32.ChecksumIEEE([]byte(raw)))
	return append(field, name...)
}

func TestNamesInAZip(t *testing.T) {
	const roads, table = "\x93\xb9\x98\x48", "\x95\x5c" // 道路 and 表 in code page 932
	other := zipMember{name: "other.csv", text: towns + "Rome,12.5,41.9\n"}
	for title, c := range map[string]struct {
		name, encoding, cpg, layer string
		extra                      []byte
	}{
		"by the option":      {name: roads, encoding: "cp932", cpg: "1252", layer: "道路"},
		"by a .cpg":          {name: roads, cpg: "932\r\n", layer: "道路"},
		"like a backslash":   {name: `data\` + table, encoding: "cp932", layer: "表"},
		"by the extra field": {name: "__", extra: unicodePathField("__.csv", "道路.csv"), layer: "道路"},
		"a stale field":      {name: "new", extra: unicodePathField("old.csv", "old.csv"), layer: "new"},
		"unmarked UTF-8":     {name: "道路", encoding: "cp932", layer: "道路"},
		"decomposed":         {name: "cafe\u0301", layer: "caf\u00e9"},
		"composed":           {name: "caf\u00e9", layer: "cafe\u0301.csv"},
		"the default of zip": {name: "caf\x82", layer: "café"},
	} {
		t.Run(title, func(t *testing.T) {
			wanted := zipMember{name: c.name + ".csv", text: towns, extra: c.extra}
			in := zipOf(t, other, wanted, zipMember{name: c.name + ".cpg", text: c.cpg})
			options := convert.Options{Input: source.Options{Layer: c.layer, Encoding: c.encoding}}
			if r := run(t, in, options); r.Rows != 2 {
				t.Errorf("the layer has %d rows", r.Rows)
			}
		})
	}
	undeclared := zipOf(t, other, zipMember{name: roads + ".csv", text: towns})
	wantError(t, undeclared, convert.Options{Input: source.Options{Layer: "道路"}}, "Options.Input.Encoding")
}

func TestMethodsOfAZip(t *testing.T) {
	packedWith := func(t *testing.T, method uint16, packed []byte) convert.Source {
		return zipOf(t, zipMember{name: "a.csv", text: towns, method: method, packed: packed})
	}
	for method, name := range map[uint16]string{9: "Deflate64", 14: "LZMA", 95: "xz", 77: "method 77"} {
		wantError(t, packedWith(t, method, nil), convert.Options{}, `"a.csv" is compressed with `+name, "unpack")
	}
	wantTowns := func(t *testing.T, in convert.Source) {
		if r := run(t, in, convert.Options{}); r.Rows != 2 {
			t.Errorf("there are %d rows", r.Rows)
		}
	}
	wantTowns(t, packedWith(t, 93, must(zstd.NewWriter(nil)).EncodeAll([]byte(towns), nil)))
	t.Run("bzip2", func(t *testing.T) {
		packed := testenv.Python(t, "bz2", "sys.stdout.buffer.write(bz2.compress(sys.argv[1].encode()))", towns)
		wantTowns(t, packedWith(t, 12, packed))
	})
}

func TestForeignFormatsAreNamed(t *testing.T) {
	const kml = `<?xml version="1.0"?><!-- a, b --><kml xmlns="http://www.opengis.net/kml/2.2"></kml>`
	for name, c := range map[string]struct{ content, want string }{
		"a.xml":      {kml, "is KML"},
		"bom":        {"\xef\xbb\xbf" + kml, "is KML"},
		"a.zip":      {files{"README.txt": "about", "b.kml.gz": gzipped(kml)}.zipped(), `"b.kml.gz" is KML`},
		"a.geojson":  {`{"arcs":[],"type":"Topology"}`, "is TopoJSON"},
		"a.json":     {`{"features":[{"attributes":{"type":"x"}}]}`, "is Esri JSON"},
		"a.xls":      {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00", "OGR_XLS_HEADERS"},
		"book":       {files{"xl/workbook.xml": "<workbook/>"}.zipped(), "as in.xlsx"},
		"a\x1b[.kml": {kml, "as in.kml"},
	} {
		wantError(t, convert.From(filepath.Join(files{name: c.content}.write(t), name)), convert.Options{}, c.want)
	}
	wantError(t, convert.FromReader("pipe", strings.NewReader(gzipped(kml))), convert.Options{}, "is KML", "as in.kml")
	for _, name := range []string{"text.xls", "text.tab", "text.db"} {
		if r := run(t, convert.FromReader(name, strings.NewReader(towns)), convert.Options{}); r.Rows != 2 {
			t.Errorf("%s has %d rows", name, r.Rows)
		}
	}
}
