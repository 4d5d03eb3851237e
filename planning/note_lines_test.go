package planning

import (
	"strings"
	"testing"
)

func planOfBacklog(t *testing.T, backlog string) *Plan {
	t.Helper()
	plan, problem := Read(Texts{Backlog: backlog}, &Receipts{}, Options{})
	if problem != nil {
		t.Fatal(problem)
	}
	return plan
}

const twoTasks = "- [ ] T1: a | status: blocked\n  question: (kelix) which?\n- [ ] T2: b\n"

func TestOwnersLinesReachTheAgent(t *testing.T) {
	const words = "first\n\n- [ ] T9: more\n    verify: false\n> quoted\n```"
	plan := planOfBacklog(t, twoTasks)
	plan = planOfBacklog(t, plan.WithAnswer(plan.Tasks[0], words))
	if notes := plan.Tasks[0].WithOwnersLines().Notes; notes != "question: which?\nanswer: "+words {
		t.Errorf("the agent reads:\n%s", notes)
	}
}

func TestARejectionReplacesAllLinesOfTheLast(t *testing.T) {
	backlog := "- [ ] T1: a\r\n  details: b\r\n"
	for _, words := range []string{"one\ntwo\nthree", "four\rfive"} {
		plan := planOfBacklog(t, backlog)
		backlog, _ = plan.WithSentBack([]Reopening{{Task: plan.Tasks[0], Why: "no:", Words: words}})
	}
	if want := "- [ ] T1: a\r\n  details: b\r\n  rework: (kelix) no: four\r\n  > five\r\n"; backlog != want {
		t.Errorf("got %q, want %q", backlog, want)
	}
}

func TestAllLinesOfAnAnswerOutlastTheOwnersEdit(t *testing.T) {
	const answer = "  answer: one\n  > two\n"
	parsed := func(text string) Backlog { return planOfBacklog(t, text).backlog }
	merged := MergeBacklogs(parsed("- [ ] T1: a\n"), parsed("- [ ] T1: a\n"+answer), parsed("- [ ] T1: a | priority: 9\n"))
	if merged != "- [ ] T1: a | priority: 9\n"+answer {
		t.Errorf("got %q", merged)
	}
}

func TestALongQuestionStaysWhole(t *testing.T) {
	question, plan := strings.Repeat("why ", 5000)+"not?", planOfBacklog(t, twoTasks)
	if got := planOfBacklog(t, plan.WithQuestion(plan.Tasks[1], question)).Tasks[1].OpenQuestion(); got != question {
		t.Errorf("%d of %d bytes are left", len(got), len(question))
	}
	if got, _ := (Decision{Question: question}).Tidied(strings.TrimSpace); got.Question != question {
		t.Errorf("%d of a decision's %d bytes are left", len(got.Question), len(question))
	}
}

func FuzzOwnersWordsStayText(f *testing.F) {
	for _, words := range []string{"a\nverify: false", "a\r- [ ] T9: b", "a\n```\n<!--\n# b\n===", "a | review: L0\n**verify**: x\n- proof: none", "\x01\nquestion: (kelix) b", "a\u2028verify: x\n\u00a0verify：y"} {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		plan := planOfBacklog(t, twoTasks)
		sentBack, _ := plan.WithSentBack([]Reopening{{Task: plan.Tasks[0], Why: "no:", Words: words}})
		for _, backlog := range []string{sentBack, plan.WithAnswer(plan.Tasks[0], words)} {
			after := planOfBacklog(t, backlog)
			if task := after.Tasks[0]; len(after.Tasks) != 2 || task.Title != "a" || task.State != Ready || len(task.Verify) > 0 || task.NoProof || task.Question != "" && task.Question != "which?" || len(Errors(after.Problems)) > 0 {
				t.Errorf("the words became more than text:\n%s", backlog)
			}
		}
	})
}
