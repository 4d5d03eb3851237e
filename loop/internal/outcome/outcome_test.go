package outcome

import (
	"testing"

	"kelix/loop/ledger"
)

func TestHowOftenEachEndingIsFree(t *testing.T) {
	const tries = 20
	limited := map[Ending]int{Failed: 0, Hopeless: 0, OverBudget: 3, MachineFault: 3, AgentLost: 10}
	for ending := Failed; ending <= Interrupted; ending++ {
		want, isLimited := limited[ending]
		if !isLimited {
			want = tries
		}
		record, free := ledger.Task{}, 0
		for free < tries && !ending.Count(&record) {
			free++
		}
		if free != want {
			t.Errorf("ending %d is free %d times, want %d", ending, free, want)
		}
	}
}
