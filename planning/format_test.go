package planning

import "testing"

func TestAFormatTrailerNeedsItsChecksumAndSurvivesAbridging(t *testing.T) {
	for message, want := range map[string]int{
		"upgrade\n\nKelix-Format: 2 d4060e0f\n":       2,
		"squash\n\n  * Kelix-Format: 2 d4060e0f more": 2,
		"docs\n\nKelix-Format: 2\n":                   0,
		"copied\n\nKelix-Format: 3 d4060e0f\n":        0,
	} {
		var receipts Receipts
		receipts.Add(Commit{Hash: "a", Message: message})
		receipts.Add(Commit{Hash: "b", Parents: []string{"a"}, Message: "later"})
		if whole, cached := receipts.Format(), FromAbridgement(receipts.Abridgement()).Format(); whole != want || cached != want {
			t.Errorf("%q declares %d, and %d once abridged; want %d", message, whole, cached, want)
		}
	}
}
