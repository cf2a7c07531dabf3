package celltext

import (
	"testing"

	"pgregory.net/rapid"
)

func TestTheQuickWayAgreesWithThePlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[0-9]{0,4}[.,e\xff-]?[0-9]{0,4}\.?`).Draw(t, "text")
		cell := []byte(text + "1.2.3.4.")[:len(text)]
		fits, marks := classifyShort(cell)
		if wantFits, wantMarks := classifyNumber(cell); fits != 0 && (fits != wantFits || marks != wantMarks) {
			t.Errorf("got %b and %b, want %b and %b", fits, marks, wantFits, wantMarks)
		}
	})
}
