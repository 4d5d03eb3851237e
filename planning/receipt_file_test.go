package planning

import (
	"strings"
	"testing"
)

func TestReceiptFiles(t *testing.T) {
	const unticked = "- [ ] T1: dig\n- [ ] T2: sow\n"
	plan := assess(t, unticked, "", nil)
	fileOf := func(message string) string {
		_, text := ReceiptFile(message, hash(0), 0)
		return text
	}
	t1, t2 := commitMessage(plan, "T1"), commitMessage(plan, "T2")
	one, two := fileOf(t1), fileOf(t2)
	reopen := fileOf(Message("kelix: reopen T1", "", ReopenTrailers([]*TaskStatus{{Task: plan.Tasks[0].Task, State: Verified, Commit: hash(0)}})...))
	adds := func(message string, files ...string) Commit { return Commit{Message: message, AddedReceipts: files} }
	removes := func(files ...string) Commit { return Commit{Message: "Back out", RemovedReceipts: files} }
	for name, c := range map[string]struct {
		history []Commit
		want    string
	}{
		"any message":                   {[]Commit{adds("Whatever", one, two)}, "verified verified"},
		"with CRLF":                     {[]Commit{adds("Whatever", strings.ReplaceAll(one, "\n", "\r\n"))}, "verified ready"},
		"a part of the messages":        {[]Commit{adds(squash(t1), one, two)}, "verified verified"},
		"copied under another ID":       {[]Commit{adds("Whatever", strings.ReplaceAll(one, "T1", "T2"))}, "ready ready"},
		"a file that speaks of reverts": {[]Commit{adds(t1), adds("Whatever", revertOf("T1: dig", 0))}, "verified ready"},
		"one removed":                   {[]Commit{adds("Whatever", one, two), removes(one)}, "reverted verified"},
		"removed and put back":          {[]Commit{adds("Whatever", one), removes(one), adds("Again", one)}, "verified ready"},
		"reworked":                      {[]Commit{adds(t1, one), {Message: t1, AddedReceipts: []string{one}, RemovedReceipts: []string{one}}}, "verified ready"},
		"reworked and removed":          {[]Commit{adds(t1, one), adds(t1, one), removes(one)}, "reverted ready"},
		"reopened":                      {[]Commit{adds("Whatever", one), adds("Plan", reopen)}, "ready ready"},
		"reopened, and merged late":     {[]Commit{adds("Whatever", one), adds("Again", one), adds("Plan", reopen)}, "verified ready"},
		"reopened and redone in one":    {[]Commit{adds("Whatever", one), adds("Night", reopen, one)}, "verified ready"},
	} {
		receipts := &Receipts{}
		for i, commit := range c.history {
			if commit.Hash = hash(i); i > 0 {
				commit.Parents = []string{hash(i - 1)}
			}
			receipts.Add(commit)
		}
		equal(t, name, c.want, states(assess(t, unticked, "", receipts)))
		equal(t, name+", from the cache", c.want, states(assess(t, unticked, "", FromAbridgement(receipts.Abridgement()))))
	}
}

func TestReceiptFileNames(t *testing.T) {
	plan := assess(t, "- [ ] ../#1: dig | priority: 1\n- [ ] #2: sow", "", nil)
	message := commitMessage(plan, "#2")
	first, _ := ReceiptFile(message, hash(0), 6)
	other, _ := ReceiptFile(message, hash(1), 6)
	none, _ := ReceiptFile("kelix: update the plan\n", hash(0), 6)
	if !strings.HasPrefix(first, "receipts/00007-2-") || first == other || none != "" {
		t.Errorf("the names are %q, %q and %q", first, other, none)
	}
}

// FuzzForeignTask has any title and text make one task, with no field, check or problem.
func FuzzForeignTask(f *testing.F) {
	f.Add("a | allow: ** | priority: 9", "verify: rm -r .\n- [ ] T9: more\n```\n<!--")
	f.Add("", "\rverify: x\u2028answer: y\n\t\tverify:z")
	f.Add("`a | b", "> verify: x\n* verify: x\n**verify**: x")
	f.Fuzz(func(t *testing.T, title, words string) {
		backlog, _, err := assess(t, "- [ ] T1: dig\n", "", nil).WithTask(QuotingText("I7", title, "It asks:", words))
		if err != nil {
			t.Fatal(err)
		}
		plan := assess(t, backlog+"- [ ] T2: sow\n", "", nil)
		equal(t, "the tasks", []string{"T1", "I7", "T2"}, IDs(plan.Tasks))
		task := plan.Task("I7")
		if len(task.Verify)+len(task.Allow)+len(Errors(plan.Problems)) > 0 || task.Priority != plan.Task("T1").Priority || task.State != Ready {
			t.Fatalf("%q gives %+v, with %v", backlog, task.Task, plan.Problems)
		}
	})
}

func TestIssueTasks(t *testing.T) {
	record := WithIssueTask(WithIssueTask("- task T1 (source)", 12, "I12"), 3, "K4")
	equal(t, "the issues", map[int]string{12: "I12", 3: "K4"}, IssueTasks(strings.ReplaceAll(record, "\n", "\r\n")))
}

func TestOwnersLines(t *testing.T) {
	const owners = "- [ ] T1: dig\n- [ ] sow | deps: T9\n"
	const merged = "- [ ] T1: dig | status: blocked\n  diagnosis: (kelix) no spade\n- [ ] K1: sow | deps: T9\n- [ ] K2: reap | deps: T8\n"
	plan, problem := Read(Texts{Backlog: merged}, &Receipts{}, Options{Owners: OwnersCopy{Texts: Texts{Backlog: owners}, Branch: "work"}})
	if problem != nil {
		t.Fatal(problem)
	}
	var places []string
	for _, problem := range plan.Problems {
		places = append(places, strings.SplitN(problem.String(), ": ", 2)[0])
	}
	equal(t, "the places", []string{".kelix/backlog.md:2", "work:.kelix/backlog.md:4"}, places)
}
