package remote

import (
	"testing"
	"time"
)

func TestClaimFromAWrongClock(t *testing.T) {
	for left, want := range map[time.Duration]bool{-time.Hour: false, time.Hour: true, keptLease: true, 52 * keptLease: false} {
		r := &Remote{claims: map[Key]Claim{Gate: {Clone: Clone{ID: "other"}, Until: time.Now().Add(left)}}}
		if _, holds := r.Others(Gate); holds != want {
			t.Errorf("a claim with %s left holds: %t, want %t", left, holds, want)
		}
	}
}
