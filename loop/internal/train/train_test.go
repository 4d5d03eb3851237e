package train

import (
	"context"
	"errors"
	"testing"
)

func join(t *testing.T, train *Train, wantOnto, commit string) *Slot {
	t.Helper()
	s, onto, err := train.Join(t.Context())
	if err != nil || onto != wantOnto {
		t.Fatalf("joined onto %q, %v; want %q", onto, err, wantOnto)
	}
	s.SetCommit(commit)
	return s
}

func TestAFailureIsOwnOnlyIfAllAheadHasLanded(t *testing.T) {
	for _, firstLands := range []bool{true, false} {
		train := New()
		first, second, third := join(t, train, "", "a"), join(t, train, "a", "b"), join(t, train, "b", "c")
		isOwn := make(chan bool)
		go func() { isOwn <- second.Leave(false) }()
		if err := third.AwaitFront(); !errors.Is(err, ErrRestack) || !errors.Is(context.Cause(third.Context), ErrRestack) || third.Leave(false) {
			t.Errorf("behind a failure, the slot got %v", err)
		}
		if err := first.AwaitFront(); err != nil || !first.Leave(firstLands) {
			t.Errorf("the first slot got %v, or not its own result", err)
		}
		if got := <-isOwn; got != firstLands || !train.IsEmpty() {
			t.Errorf("with the first landing: %t, the second's failure is its own: %t", firstLands, got)
		}
	}
}
