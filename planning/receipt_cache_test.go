package planning

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestAbridgedReceiptsJudgeAsTheWholeHistoryDoes(t *testing.T) {
	plan := assess(t, tickedBacklog, "", nil)
	t1, t2 := commitMessage(plan, "T1"), commitMessage(plan, "T2")
	trusted := 0
	rapid.Check(t, func(rt *rapid.T) {
		whole, cached := &Receipts{}, &Receipts{}
		for i := range rapid.IntRange(1, 10).Draw(rt, "commits") {
			earlier := rapid.IntRange(0, i).Draw(rt, "earlier")
			reopen := ReopenTrailers([]*TaskStatus{{Task: plan.Tasks[0].Task, State: Verified, Commit: hash(earlier)}})[0]
			commit := Commit{Hash: hash(i), Parents: []string{hash(i - 1)}, Message: rapid.SampledFrom([]string{
				"by hand", "T1: dig", t1, t2, reopen, squash(t2, t1), squash(t1, reopen), revertOf("T1: dig", earlier), revertOf("T2: sow", 99),
			}).Draw(rt, "message")}
			if rapid.Bool().Draw(rt, "merge") && earlier < i {
				commit.Parents = append(commit.Parents, hash(earlier))
			}
			whole.Add(commit)
			cached = FromAbridgement(cached.Abridgement())
			if cached.Add(commit); cached.Doubtful() {
				cached = FromAbridgement(whole.Abridgement())
			} else {
				trusted++
			}
			verdict := func(r *Receipts) string {
				last, at := r.Latest()
				return fmt.Sprint(states(assess(t, tickedBacklog, "", r)), last, at, r.Abridgement())
			}
			if got, want := verdict(cached), verdict(whole); got != want {
				rt.Fatalf("after commit %d:\n%s\nwant\n%s", i, got, want)
			}
		}
	})
	if trusted == 0 {
		t.Error("an abridgement never took a commit")
	}
	if FromAbridgement("") != nil || FromAbridgement("1\nnonsense\n") != nil {
		t.Error("nonsense was read as an abridgement")
	}
}
