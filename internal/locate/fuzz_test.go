package locate

import (
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
)

func FuzzMemberNames(f *testing.F) {
	f.Add("\x95\x5c.shp", []byte("up\x06\x00\x01\x00\x00\x00\x00a"))
	f.Fuzz(func(t *testing.T, raw string, extra []byte) {
		member := &zip.File{FileHeader: zip.FileHeader{Name: raw, Extra: extra}}
		names, err := memberNames([]*zip.File{member}, "cp932")
		if err != nil || !utf8.ValidString(names[0].text) {
			t.Errorf("got %+v, %v", names, err)
		}
	})
}

// Whatever else a collection holds, it is not taken for another format.
func FuzzGeoJSONIsNotForeign(f *testing.F) {
	f.Add(`"arcs":[],"geometryType":"esriGeometryPoint","features":[{"attributes":{"type":"Topology"}}]}`)
	f.Add(`"name":"<kml xmlns='http://www.opengis.net/gml'>"`)
	f.Fuzz(func(t *testing.T, rest string) {
		head := []byte(`{"type":"FeatureCollection",` + rest)
		if format := foreignFile(&File{extension: ".json"}, head); format != nil {
			t.Errorf("it is taken for %s", format.name)
		}
	})
}
