package geomcolumn

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// kind is what a pair of names stands for. The surest comes first.
type kind uint8

const (
	degrees kind = iota
	projected
	degreesOrSizes // the words also mean length and width
)

// term is the name of an axis, as [words] gives it.
type term []string

// vocabulary holds one language's terms for two axes. A term comes before any that is a part of it.
type vocabulary struct {
	kind kind
	x, y []term
}

var vocabularies = sync.OnceValue(func() []vocabulary {
	of := func(k kind, x, y string) vocabulary { return vocabulary{k, terms(x), terms(y)} }
	return []vocabulary{
		of(degrees, "longitude,long,lng,lon", "latitude,lat"),                   // also French and Portuguese
		of(degrees, "longitudine,longitud", "latitudine,latitud"),               // Italian, Romanian, Spanish, Swedish
		of(degrees, "経度,经度,經度,東経,东经,東經", "緯度,纬度,北緯,北纬"),                         // Japanese, Chinese
		of(degrees, "경도", "위도"),                                                 // Korean
		of(degrees, "längengrad,laengengrad", "breitengrad"),                    // German
		of(degrees, "lengtegraad", "breedtegraad"),                              // Dutch
		of(degrees, "længdegrad,lengdegrad,längdgrad", "breddegrad,breddgrad"),  // Danish, Norwegian, Swedish
		of(degrees, "pituusaste,pituuspiiri", "leveysaste,leveyspiiri"),         // Finnish
		of(degrees, "долгота,довгота", "широта"),                                // Russian, Ukrainian
		of(degrees, "boylam", "enlem"),                                          // Turkish
		of(degrees, "خط الطول,خط طول", "خط العرض,خط عرض,دائرة العرض,دائرة عرض"), // Arabic
		of(degrees, "קו אורך", "קו רוחב"),                                       // Hebrew
		of(degrees, "देशांतर,देशान्तर,रेखांश", "अक्षांश"),                       // Hindi, Marathi
		of(degrees, "দ্রাঘিমাংশ", "অক্ষাংশ"),                                    // Bengali
		of(degrees, "ลองจิจูด", "ละติจูด"),                                      // Thai
		of(degrees, "bujur", "lintang"),                                         // Indonesian
		of(degrees, "kinh độ,kinhdo", "vĩ độ,vido"),                             // Vietnamese

		of(projected, "eastings,easting,xcoord,coordx,x", "northings,northing,ycoord,coordy,y"),
		of(projected, "rechtswert,ostwert", "hochwert,nordwert"), // German
		of(projected, "este,leste", "norte"),                     // Spanish, Portuguese

		of(degreesOrSizes, "länge,laenge", "breite"),              // German
		of(degreesOrSizes, "lengte", "breedte"),                   // Dutch
		of(degreesOrSizes, "længde,lengde,längd", "bredde,bredd"), // Danish, Norwegian, Swedish
		of(degreesOrSizes, "długość,dł", "szerokość,szer"),        // Polish
		of(degreesOrSizes, "délka,dĺžka", "šířka"),                // Czech, Slovak
		of(degreesOrSizes, "hosszúság", "szélesség"),              // Hungarian
		of(degreesOrSizes, "μήκος,μήκοσ", "πλάτος,πλάτοσ"),        // Greek, whose capital sigma lowers to σ
		of(degreesOrSizes, "الطول,طول", "العرض,عرض"),              // Arabic, Persian
	}
})

func terms(list string) (all []term) {
	for name := range strings.SplitSeq(list, ",") {
		all = append(all, words(name))
	}
	return all
}

// meansGeographic spots the word that makes a length a longitude, as in "geogr. Länge".
func meansGeographic(word string) bool {
	stems := []string{"geogr", "wgs", "gps", "zemepis", "foldrajz", "γεωγραφ", "جغراف", "الجغراف"}
	return word == "geo" || slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) })
}

// plainLetters replaces the letters whose accent Unicode does not take apart.
var plainLetters = strings.NewReplacer("đ", "d", "ł", "l", "ø", "o", "æ", "ae", "ı", "i")

// words splits a name at punctuation, at digits and in camel case, lowers its case and drops its accents.
// In scripts that need no spaces, each character is a word.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range withoutAccents(name) {
		camel := unicode.IsUpper(r) && unicode.IsLower(previous)
		if camel || unicode.IsDigit(r) != unicode.IsDigit(previous) || standsAlone(r) || standsAlone(previous) {
			spaced.WriteByte(' ')
		}
		previous = r
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(plainLetters.Replace(spaced.String()))
}

func standsAlone(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul) }

func withoutAccents(name string) string {
	dropAccent := func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}
	return norm.NFC.String(strings.Map(dropAccent, norm.NFD.String(name)))
}
