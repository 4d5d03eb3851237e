package shop

import "testing"

func TestPrice(t *testing.T) {
	if cents, ok := Price("tea"); !ok || cents != 450 {
		t.Errorf("tea costs %d, want 450", cents)
	}
	if _, ok := Price("coffee"); ok {
		t.Error("the shop has no coffee")
	}
}
