package secret

import "testing"

func TestScrubAllEndsOnACycle(t *testing.T) {
	type word string
	type node struct {
		Texts []string
		Word  word
		Next  *node
	}
	first := node{Texts: []string{"a verified b"}, Word: "verified"}
	first.Next = &node{Texts: []string{"verified"}, Next: &first}
	ScrubAll(Set{}.With("verified"), &first)
	if first.Texts[0] != "a [redacted] b" || first.Next.Texts[0] != mask || first.Word != "verified" {
		t.Errorf("got %q, %q and %q", first.Texts, first.Next.Texts, first.Word)
	}
}
