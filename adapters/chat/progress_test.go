package chat

import "testing"

func TestProgressDoesNotRepeatALine(t *testing.T) {
	var p progress
	for _, line := range []string{"check", "proof", "", "proof", "proof", "check"} {
		p.add(line)
	}
	if got := p.String(); got != "check\nproof\ncheck" {
		t.Errorf("the card has %q", got)
	}
}
