package planning

import (
	"fmt"
	"strings"
	"testing"
)

const tickedBacklog = "- [x] T1: dig\n- [x] T2: sow\n"

func revertOf(subject string, commit int) string {
	return fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.\n", subject, hash(commit))
}

// squash joins messages as git merge --squash does.
func squash(messages ...string) string {
	return "Squashed commit of the following:\n\n    " + strings.ReplaceAll(strings.Join(messages, "\n"), "\n", "\n    ")
}

func TestReceipts(t *testing.T) {
	const rebased = 99 // a hash that is not in the history
	plan := assess(t, tickedBacklog, "", nil)
	t1, t2 := commitMessage(plan, "T1"), commitMessage(plan, "T2")
	undo := revertOf("T1: dig", rebased)
	reopen := func(commit int) string {
		return ReopenTrailers([]*TaskStatus{{Task: plan.Tasks[0].Task, State: Verified, Commit: hash(commit)}})[0]
	}
	conventional := strings.Replace(t1, "T1: dig", "feat(soil): dig [T1]", 1)
	for name, c := range map[string]struct {
		history []string
		want    string
	}{
		"none":                        {nil, "claimed claimed"},
		"with CRLF":                   {[]string{strings.ReplaceAll(t1, "\n", "\r\n")}, "verified claimed"},
		"copied under another ID":     {[]string{strings.ReplaceAll(t1, "T1", "T2")}, "claimed claimed"},
		"reverted by hash":            {[]string{t1, t2, "Back out\n\nThis reverts commit " + hash(0)[:8] + "."}, "reverted verified"},
		"reverted by subject":         {[]string{t1, t2, undo}, "reverted verified"},
		"reverted on a forge":         {[]string{"Dig (#1)\n\n* " + t1, "Revert \"Dig (#1)\" (#2)"}, "reverted claimed"},
		"a namesake reverted":         {[]string{t1, "T1: dig", revertOf("T1: dig", 1)}, "verified claimed"},
		"the revert reverted":         {[]string{t1, revertOf("T1: dig", 0), revertOf(`Revert "T1: dig"`, 1)}, "verified claimed"},
		"reapplied after a rebase":    {[]string{t1, undo, `Reapply "T1: dig"`}, "verified claimed"},
		"done again":                  {[]string{t1, undo, t1}, "verified claimed"},
		"picked twice, reverted once": {[]string{t1, t1, revertOf("T1: dig", 0)}, "reverted claimed"},
		"squashed":                    {[]string{squash(t2, t1)}, "verified verified"},
		"squashed with its revert":    {[]string{squash(undo, t2, t1)}, "reverted verified"},
		"squashed, other subjects":    {[]string{squash(revertOf("feat(soil): dig [T1]", rebased), t2, conventional)}, "reverted verified"},
		"squashed, done again":        {[]string{squash(t1, undo, t1)}, "verified claimed"},
		"squashed, reapplied":         {[]string{squash(revertOf(`Revert "T1: dig"`, rebased), undo, t1)}, "verified claimed"},
		"squashed, another's revert":  {[]string{squash(revertOf("T1: a tweak", rebased), "T1: a tweak", t1)}, "verified claimed"},
		"squashed, reverted later":    {[]string{squash(t2, t1), undo}, "reverted verified"},
		"the squash reverted":         {[]string{squash(t2, t1), revertOf("Squashed commit of the following:", 0)}, "reverted reverted"},
		"reopened":                    {[]string{t1, reopen(0)}, "claimed claimed"},
		"squashed with its reopening": {[]string{squash(reopen(rebased), t1)}, "claimed claimed"},
		"reopened, redone, squashed":  {[]string{t1, squash(t1, reopen(0))}, "verified claimed"},
	} {
		equal(t, name, c.want, states(assess(t, tickedBacklog, "", history(c.history...))))
	}
}

func TestPlanAgainstGit(t *testing.T) {
	t1 := commitMessage(assess(t, tickedBacklog, "", nil), "T1")
	for backlog, want := range map[string]string{"- [x] T1: retitled": "verified", "- [ ] T1: Dig.": "verified", "- [ ] T1: retitled | status: done": "ready"} {
		equal(t, backlog, want, states(assess(t, backlog, "", history(t1))))
	}
	reverted := history(t1, revertOf("T1: dig", 0))
	equal(t, "a dependent", "reverted waiting", states(assess(t, "- [x] T1: dig\n- [ ] T2: b | deps: T1", "", reverted)))
	equal(t, "unticked by hand", "ready", states(assess(t, "- [ ] T1: dig", "", reverted)))
}

func TestRevertedMerge(t *testing.T) {
	plan := assess(t, tickedBacklog, "", nil)
	receipts := history(commitMessage(plan, "T1"), commitMessage(plan, "T2"))
	receipts.Add(Commit{Hash: hash(2), Parents: []string{hash(0), hash(1)}, Message: "Merge branch 'nightly'"})
	receipts.Add(Commit{Hash: hash(3), Parents: []string{hash(2)}, Message: revertOf("Merge branch 'nightly'", 2)})
	const unticked = "- [x] T1: dig\n- [ ] T2: sow\n" // by the same revert
	plan = assess(t, unticked, "", receipts)
	equal(t, "states", "verified reverted", states(plan))
	receipts.Add(Commit{Hash: hash(4), Message: ReopenTrailers(plan.Tasks[1:])[0]})
	equal(t, "reopened", "verified ready", states(assess(t, unticked, "", receipts)))
}

// Released receipts must stay valid.
func TestReceiptFormat(t *testing.T) {
	plan := assess(t, "- [ ] T1: dig | req: R1", "## Phase P1\n- R1: dug", nil)
	want := []string{"Kelix-Task: T1 ebbde58a4bbe 0156f4da", "Kelix-Req: R1 5ede0be02936 dc3c914b", "Kelix-Phase: P1 8e7e275b76c5 280a6348"}
	equal(t, "trailers", want, append(TaskTrailers(plan.Tasks[0]), PhaseTrailer(plan.Phases[0].Phase)))
}

func TestSummaryCannotForge(t *testing.T) {
	plan := assess(t, tickedBacklog, "", nil)
	summary := "Done.\r\n > " + strings.ReplaceAll(commitMessage(plan, "T2"), ": ", ":\x01 ") + revertOf("T1: dig", 0)
	equal(t, "states", "verified claimed", states(assess(t, tickedBacklog, "", history(commitMessage(plan, "T1"), Message("T3: x", summary)))))
}
