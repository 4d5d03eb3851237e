package planning

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	seedBacklog = "\ufeff# Tasks\r\n- [ ] T1: a | deps: t02 | status: ready\r\n  verify: `make`\r\n* [x] **T2**：b | req: REQ-1\r\n1. [ ] no ID <!-- c -->\r\n```\r\n- [ ] T9: d\r\n```\r\n"
	seedRoadmap = "## Milestone v1 — M\n<summary>Phase P1: Cart</summary>\n- **REQ-1**: holds\n  items\n  verify: make\n### 2. Phase 2\n- [ ] A-01 x\n"
)

// planIfReadable returns the plan of a fuzzer's texts, unless they are refused whole.
func planIfReadable(t *testing.T, texts Texts) *Plan {
	plan, problem := Read(texts, &Receipts{}, Options{})
	if problem != nil {
		requireLineAndHint(t, *problem)
		t.SkipNow()
	}
	requireLineAndHint(t, slices.Concat(plan.Problems, plan.Advice())...)
	return plan
}

func requireLineAndHint(t *testing.T, problems ...Problem) {
	for _, problem := range problems {
		if problem.Line < 1 || problem.Hint == "" {
			t.Fatalf("%v lacks a line or a hint", problem)
		}
	}
}

// taskContents is what no edit by the runner may change.
func taskContents(plan *Plan) (tasks [][]string) {
	for _, task := range plan.Tasks {
		tasks = append(tasks, slices.Concat([]string{task.Title}, task.Verify))
	}
	return tasks
}

func FuzzBacklog(f *testing.F) {
	f.Add(seedBacklog, uint8(0))
	f.Add("- [ ] a: b | status: blocked\n  question: (kelix) c?\n  answer: d\n\t- [ ] e\n- [ ] f\n", uint8(1))
	f.Fuzz(func(t *testing.T, text string, pick uint8) {
		first := planIfReadable(t, Texts{text, seedRoadmap})
		plan := assess(t, first.Synced(), seedRoadmap, nil)
		equal(t, "tasks after a sync", taskContents(first), taskContents(plan))
		equal(t, "a second sync", plan.Source(), plan.Synced())
		queue := plan.Queue(nil)
		if len(queue) == 0 {
			return
		}
		task := queue[int(pick)%len(queue)]
		ticked := assess(t, assess(t, plan.Source(), seedRoadmap, history(commitMessage(plan, task.ID))).Synced(), seedRoadmap, nil)
		equal(t, "tasks after a tick", taskContents(plan), taskContents(ticked))
		equal(t, "the ticked task", Claimed, ticked.Task(task.ID).State)
		line := task.source.item.Span
		if !strings.HasPrefix(ticked.Source(), plan.Source()[:line.Start]) || !strings.HasSuffix(ticked.Source(), plan.Source()[line.End:]) {
			t.Errorf("a tick changed bytes outside its task: %q", ticked.Source())
		}
		blocked := assess(t, plan.WithBlocked(task, "it failed"), seedRoadmap, nil)
		equal(t, "tasks after a block", taskContents(plan), taskContents(blocked))
		equal(t, "the blocked task", Blocked, blocked.Task(task.ID).State)
	})
}

func FuzzRoadmap(f *testing.F) {
	f.Add(seedRoadmap)
	f.Fuzz(func(t *testing.T, text string) {
		plan := planIfReadable(t, Texts{seedBacklog, text})
		for _, phase := range plan.Phases {
			if !validID(phase.ID) || phase.State == Closed {
				t.Errorf("phase %q is unsafe in a path, or closed without a receipt", phase.ID)
			}
			for _, requirement := range phase.Coverage {
				if !validID(requirement.ID) || requirement.Line <= phase.Line || plan.Requirement(requirement.ID) != requirement {
					t.Errorf("%q is not found in its place", requirement.ID)
				}
			}
		}

		if !strings.Contains(text, "\r") {
			equal(t, "with CRLF", plan.roadmap.Phases, assess(t, "", strings.ReplaceAll(text, "\n", "\r\n"), nil).roadmap.Phases, cmp.AllowUnexported(Phase{}))
		}
	})
}

func FuzzMerge(f *testing.F) {
	f.Add("- [ ] a\n- [ ] T2: b\n", "- [x] K1: a\n  question: (kelix) c?\n- [ ] T2: b\nProse.\n", "- [ ] T3: d\n- [ ] a | priority: 1\n")
	f.Fuzz(func(t *testing.T, ancestor, branch, owner string) {
		was, ours, theirs := planIfReadable(t, Texts{Backlog: ancestor}), planIfReadable(t, Texts{Backlog: branch}), planIfReadable(t, Texts{Backlog: owner})
		merged := MergeBacklogs(was.backlog, ours.backlog, theirs.backlog)
		for _, task := range theirs.Tasks {
			if !strings.Contains(ancestor, task.source.item.Line.Text) && !strings.Contains(merged, task.Title) {
				t.Errorf("the owner's task %q is lost in %q", task.Title, merged)
			}
		}
	})
}

func FuzzReceipts(f *testing.F) {
	plan := assess(f, "- [ ] T1: a\n- [ ] T2: b\n", "", nil)
	first := commitMessage(plan, "T1")
	f.Add(first, "Revert \"T1: a\"\n\nThis reverts commit "+hash(0)+".\n")
	f.Add("Squash (#1)\n\n* "+first+"* Revert \"T1: a\"\n", "Reapply \"T1: a\"\n")
	f.Fuzz(func(t *testing.T, earlier, later string) {
		state := func(messages ...string) TaskState {
			return assess(t, plan.Source(), "", history(messages...)).Task("T1").State
		}
		if state(earlier, later) == Verified && !strings.Contains(earlier+later, Fingerprint("a")) {
			t.Error("a task is verified without its receipt")
		}
		equal(t, "after a new receipt", Verified, state(earlier, later, first))
		summarised := Message("T2: b", later, TaskTrailers(plan.Task("T2"))...)
		equal(t, "after an agent's summary", Verified, state(first, summarised))
		equal(t, "with only an agent's summary", Ready, state(summarised))
	})
}
