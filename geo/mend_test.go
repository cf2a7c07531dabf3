package geo_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
)

func TestMender(t *testing.T) {
	const none = -math.MaxFloat64
	nan := math.Float64frombits(0x7ff8 << 48)
	line := func(layout geom.Layout, flat ...float64) []byte {
		return iso(geom.NewLineStringFlat(layout, flat), wkb.NDR)
	}
	polygon := func(ends []int, flat ...float64) []byte {
		return iso(geom.NewPolygonFlat(geom.XY, flat, ends), wkb.NDR)
	}
	for name, c := range map[string]struct {
		in, want []byte
		mends    geo.Mends
		err      string
	}{
		"no place":     {in: line(geom.XY, none, none, 1, math.MaxFloat32), mends: geo.Mends{geo.Nulled: true}},
		"partly":       {in: line(geom.XY, none, none, 1, 2), err: "others have a place"},
		"only a hole":  {in: polygon([]int{0, 8}, 0, 0, 1, 0, 0, 1, 0, 0), err: "outer ring is empty"},
		"ring of NaNs": {in: polygon([]int{8}, nan, nan, 1, 0, 0, 1, nan, nan), err: "cannot be closed"},
		"no Z or M": {
			in:    line(geom.XYZM, 1, 2, none, 4, 5, 6, 7, -math.MaxFloat32),
			want:  line(geom.XYZM, 1, 2, nan, 4, 5, 6, 7, nan),
			mends: geo.Mends{geo.Blanked: true},
		},
		"one vertex": {
			in:    line(geom.XYZ, 1, 2, none),
			want:  line(geom.XYZ, 1, 2, nan, 1, 2, nan),
			mends: geo.Mends{geo.Blanked: true, geo.Lengthened: true},
		},
		"short rings": {
			in:    polygon([]int{6, 8}, 0, 0, 1, 1, 0, 0, 5, 5),
			want:  polygon([]int{8, 16}, 0, 0, 1, 1, 0, 0, 0, 0, 5, 5, 5, 5, 5, 5, 5, 5),
			mends: geo.Mends{geo.Lengthened: true},
		},
		"beyond the globe": {
			in:    line(geom.XY, 180, 90.001, 190.5, 0, -180.0078125, -90),
			want:  line(geom.XY, 180, 90, -169.5, 0, 179.9921875, -90),
			mends: geo.Mends{geo.Turned: true},
		},
	} {
		got, mends, err := geo.NewMender().Mend(nil, c.in, true)
		if c.err != "" {
			if err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("%s: the error is %v", name, err)
			}
		} else if err != nil || mends != c.mends || !bytes.Equal(got, c.want) {
			t.Errorf("%s: got %x, %v, %v; want %x", name, got, mends, err, c.want)
		}
	}
}

func TestMenderDoesNotAllocate(t *testing.T) {
	in := iso(geom.NewLineStringFlat(geom.XYZ, []float64{1, 2, -math.MaxFloat64}), wkb.NDR)
	mender, room := geo.NewMender(), make([]byte, 0, 100)
	allocations := testing.AllocsPerRun(10, func() {
		if _, _, err := mender.Mend(room, in, false); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzMender(f *testing.F) {
	for _, g := range fixtures.Awkward() {
		f.Add(iso(g.Geometry, wkb.NDR))
	}
	f.Add(iso(geom.NewMultiLineStringFlat(geom.XYZ, []float64{1, 2, -1e39, 4, 5, 6}, []int{3, 6}), wkb.NDR))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, mends, err := geo.NewMender().Mend(nil, data, false)
		if err != nil || mends[geo.Nulled] {
			return
		}
		if changed := !bytes.Equal(got, data); changed != (mends != geo.Mends{}) {
			t.Fatalf("%x became %x, with the mends %v", data, got, mends)
		}
		if w := (geo.Walker{Unmeasured: true}); w.Walk(got) != nil || w.Flaws != 0 {
			t.Fatalf("%x is not sound", got)
		}
	})
}
