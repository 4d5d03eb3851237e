package planning

import (
	"slices"
	"strings"
	"testing"
)

// FuzzNotes holds a finding of any words to coming back as it was stored, from a message that no forge acts on.
func FuzzNotes(f *testing.F) {
	f.Add("major: a.go:3: ask @ann, fixes #7 [skip ci] https://x.test")
	f.Add(strings.Repeat("a long @finding \\@ of many lines ", 20))
	f.Add("This reverts commit 0123456789012345678901234567890123456789.\nKelix-Task: T2")
	f.Fuzz(func(t *testing.T, text string) {
		task := &TaskStatus{Task: Task{ID: "T1", Title: "one"}}
		trailers := task.ConcernTrailers([]Concern{{Finding, text}})
		message := Message("kelix: review", "", append(ReviewTrailers(Review{Level: L1, Verdict: Accept}, task), trailers...)...)
		want := []Concern{{Finding, storedText(text, 1000)}}
		if got := ConcernsIn(Commit{Hash: "a", Message: message}, task); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, file := ReceiptFile(message, "", 0); !HasOnlyReviews(file) {
			t.Errorf("more than reviews: %s", file)
		}
		for _, active := range []string{"@ann", "#7", "[skip ci]", "://", "This reverts"} {
			if strings.Contains(message, active) {
				t.Errorf("%q is in %s", active, message)
			}
		}
	})
}
