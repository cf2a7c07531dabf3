package celltext

import (
	"testing"

	"pgregory.net/rapid"
)

func TestTheQuickWayAgreesWithThePlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[0-9]{0,4}[.,e\xff-]?[0-9]{0,4}\.?`).Draw(t, "text")
		cell := []byte(text + "1.2.3.4.")[:len(text)]
		kind, marks := classifyShort(cell)
		if wantKind, wantMarks := classifyNumber(cell); kind != Word && (kind != wantKind || marks != wantMarks) {
			t.Errorf("got %d and %b, want %d and %b", kind, marks, wantKind, wantMarks)
		}
	})
}
