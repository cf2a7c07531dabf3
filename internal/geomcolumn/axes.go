package geomcolumn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/suggest"
)

// longestName is the most bytes in the name of a coordinate.
const longestName = 100

// axes are two columns whose names differ only in the axis.
type axes struct {
	x, y     int
	kind     kind
	affixes  int // the other words in each name
	language int // the index in the vocabularies
	content  content
}

// compareAxes puts the likelier geometry first.
func compareAxes(a, b axes) int {
	return cmp.Or(
		cmp.Compare(a.kind, b.kind),
		cmp.Compare(a.affixes, b.affixes),
		cmp.Compare(b.content, a.content),
		cmp.Compare(min(a.language, 1), min(b.language, 1)), // lon and lat, over the same again in another language
	)
}

func (t table) bestAxes(all []axes) (Geometry, error) {
	best := slices.MinFunc(all, compareAxes)
	g := Geometry{Column: None, X: best.x, Y: best.y, Z: None, LonLat: best.kind != projected}
	if best.kind == degreesOrSizes {
		g.Note = t.describe(best) + " were taken for longitude and latitude, since their values look like degrees"
	}
	var tied []string
	for _, a := range all {
		if compareAxes(a, best) == 0 && len(tied) < 10 && !slices.Contains(tied, t.describe(a)) {
			tied = append(tied, t.describe(a))
		}
	}
	if len(tied) > 1 {
		return g, fmt.Errorf("%w: %s; pick a pair with Options.Input.X and Options.Input.Y",
			ErrTie, strings.Join(tied, ", or "))
	}
	return g, nil
}

func (t table) describe(a axes) string {
	return suggest.Quote(t.names[a.x]) + " and " + suggest.Quote(t.names[a.y])
}

// axesAmong returns the pairs of coordinates in every language. Both names of a pair are in the same one,
// so that the Spanish longitud, which is also a length, is no rival to lon.
func axesAmong(names []string) (all []axes) {
	split := make([][]string, len(names))
	for i, name := range names {
		if len(name) <= longestName {
			split[i] = words(name)
		}
	}
	for language, v := range vocabularies() {
		ys := map[string][]int{}
		for y, name := range split {
			if affix, ok := v.affix(name, v.y); ok {
				key := strings.Join(affix, " ")
				ys[key] = append(ys[key], y)
			}
		}
		for x, name := range split {
			affix, ok := v.affix(name, v.x)
			if !ok || v.kind == projected && isJapaneseGrid(affix) {
				continue
			}
			a := axes{x: x, kind: v.kind, affixes: len(affix), language: language}
			if a.kind == degreesOrSizes && slices.ContainsFunc(affix, meansGeographic) {
				a.kind = degrees
			}
			partners := ys[strings.Join(affix, " ")]
			for _, a.y = range partners[:min(len(partners), 2)] { // two make a tie
				if a.y != x {
					all = append(all, a)
				}
			}
		}
	}
	return all
}

// affix returns the words of a name without the term for the axis, and whether it has that term.
func (v vocabulary) affix(name []string, axis []term) ([]string, bool) {
	for _, term := range axis {
		for i := 0; i+len(term) <= len(name); i++ {
			rest, ok := "", slices.Equal(name[i:i+len(term)], term)
			if !ok && v.kind != projected && len(term) == 1 && name[i] != "late" { // INTPTLAT, londd
				if rest, ok = strings.CutSuffix(name[i], term[0]); !ok {
					rest, ok = strings.CutPrefix(name[i], term[0])
				}
			}
			if ok {
				return slices.DeleteFunc(slices.Concat(name[:i], []string{rest}, name[i+len(term):]), isDirection), true
			}
		}
	}
	return nil, false
}

// isDirection spots what differs within a pair such as "Lat (N)" and "Lon (E)", or "lat_y" and "lon_x".
func isDirection(word string) bool {
	return word == "" || len(word) == 1 && strings.Contains("nexy", word)
}

// isJapaneseGrid spots X座標 and Y座標. In Japan's surveys X points north, so the user must say which is which.
func isJapaneseGrid(affix []string) bool { return slices.Contains(affix, "座") }
