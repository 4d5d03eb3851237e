package planning

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// typedBacklog is a backlog as a person might type it, with a slot for each box.
type typedBacklog struct {
	lines   []string
	newline string
	tasks   []int // the index in lines of each task
}

func drawBacklog(t *rapid.T) typedBacklog {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
	b := typedBacklog{newline: pick("\n", "\r\n"), lines: []string{pick("", "\ufeff") + "# Tasks"}}
	for i := range rapid.IntRange(1, 6).Draw(t, "tasks") {
		b.lines = append(b.lines, strings.Split(pick("", "Prose.", "## More", "```\n- [ ] T1: sample\n```", "<!-- - [ ] T1: x -->"), "\n")...)
		b.tasks = append(b.tasks, len(b.lines))
		b.lines = append(b.lines, fmt.Sprint(pick("-", "*", "+", "1."), pick(" ", "\t"), "[ ] T", i+1, pick(": ", "：", " :  "),
			pick("plain", "a | b", "`| status: x`", "修复 é", "caf\xe9"), pick("", " | Status:  ready", "|by: owner"), pick("", " ", " <!-- x -->")))
		for range rapid.IntRange(0, 2).Draw(t, "notes") {
			b.lines = append(b.lines, pick("   details: x", "\t- [ ] step"))
		}
	}
	return b
}

func (b typedBacklog) String() string { return strings.Join(b.lines, b.newline) }

func TestTickChangesNoOtherByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := drawBacklog(t)
		source, n := b.String(), rapid.IntRange(0, len(b.tasks)-1).Draw(t, "task")
		receipts := history(commitMessage(assess(t, source, "", nil), fmt.Sprint("T", n+1)))
		b.lines[b.tasks[n]] = strings.NewReplacer("[ ]", "[x]", "ready", "done").Replace(b.lines[b.tasks[n]])
		ticked := assess(t, source, "", receipts).Synced()
		if ticked != b.String() {
			t.Fatalf("got %q, want %q", ticked, b)
		}
		plan := assess(t, ticked, "", nil)
		if reopened := plan.WithReopened(plan.Tasks[n]); reopened != source {
			t.Fatalf("reopening gave %q, want %q", reopened, source)
		}
	})
}

func TestBlockTouchesOneTask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := drawBacklog(t)
		before, n := assess(t, b.String(), "", nil), rapid.IntRange(0, len(b.tasks)-1).Draw(t, "task")
		after := before
		for range 2 {
			diagnosis := rapid.String().Draw(t, "diagnosis") + "\n- [ ] T9: smuggled\n  verify: false"
			after = assess(t, after.WithBlocked(after.Tasks[n], diagnosis), "", nil)
		}
		if len(after.Tasks) != len(before.Tasks) || strings.Count(after.Source(), b.newline) > len(b.lines)+1 {
			t.Fatalf("more than a note was added: %q", after.Source())
		}
		for i, task := range after.Tasks {
			if task.Title != before.Tasks[i].Title || (task.State == Blocked) != (i == n) || len(task.Verify) > 0 || len(after.Problems) > 0 {
				t.Fatalf("%s has changed: %q", task.ID, after.Source())
			}
		}
		for i, line := range b.lines {
			if i != b.tasks[n] && !strings.Contains(after.Source(), line) {
				t.Fatalf("%q is gone", line)
			}
		}
	})
}

func TestAnyInputGivesAResult(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n- [ ] ", "\n- [x] ", "\n", "\r", "  ", "T1", "T2", ":", "：", "|", "｜", " ", "deps", "status", "ready", "verify", "req", "phase",
		"`", "```", "**", "<!--", "-->", "\n## Phase ", "\n- ", "a", "\xff", "\\",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "pieces"), "")
		plan := assess(t, text, text, nil)
		plan.Blockers()
		for _, problem := range plan.Problems {
			if problem.Line < 1 || problem.Hint == "" {
				t.Fatalf("%v lacks a line or a hint", problem)
			}
		}
		synced := assess(t, plan.Synced(), text, nil)
		isSame := func(a, b *TaskStatus) bool {
			return a.Parked || a.ID == b.ID && a.Title == b.Title && a.State == b.State
		}
		if !slices.EqualFunc(plan.Tasks, synced.Tasks, isSame) || synced.Synced() != synced.Source() {
			t.Fatalf("writing IDs changed the plan: %q", synced.Source())
		}
	})
}

func TestWithTask(t *testing.T) {
	for text, want := range map[string]string{
		"fix it":                 "* [ ] T2: fix it\r\n",
		"docs: x | priority: 1":  "* [ ] T2: docs: x | priority: 1\r\n",
		"- [ ] B7: mine\nnote\n": "* [ ] B7: mine\r\n  note\r\n",
	} {
		got, _, err := assess(t, "# Tasks\r\n* [ ] T1: a", "", nil).WithTask(text)
		equal(t, text, "# Tasks\r\n* [ ] T1: a\r\n"+want+"<nil>", fmt.Sprint(got, err))
	}
}

func TestMergeBacklogs(t *testing.T) {
	// Each holds the ancestor, the branch, the owner and the result; ";" is a new line.
	for name, c := range map[string][4]string{
		"ticks stay, the owner adds":      {"[ ] T1: a", "[x] T1: a", "[ ] T0: z;[ ] T1: a", "[ ] T0: z;[x] T1: a"},
		"the owner wins":                  {"[ ] T1: a", "[ ] T1: a | status: blocked", "[ ] T1: b", "[ ] T1: b"},
		"the owner names finished work":   {"[ ] a", "[x] K1: a", "[ ] T7: a", "[x] T7: a"},
		"prose on the branch":             {"[ ] T1: a", "[x] T1: a\nLooks good.", "[ ] T1: a;[ ] T2: b", "[x] T1: a;[ ] T2: b\n\nLooks good."},
		"the owner removes":               {"[ ] T1: a;[ ] T2: b", "[x] T1: a;[x] T2: b", "[ ] T2: b", "[x] T2: b"},
		"the branch adds and removes":     {"[ ] T1: a", "[ ] K1: b", "[ ] T1: a;[ ] T2: c", "[ ] T2: c;[ ] K1: b"},
		"by title where there is no ID":   {"[ ] a;[ ] a", "[x] K1: a;[ ] K2: a", "[ ] a;[ ] a | priority: 1", "[x] K1: a;[ ] K2: a | priority: 1"},
		"the owner takes the branch's ID": {"[ ] a", "[x] K1: a", "[ ] a;[ ] K1: b", "[x] a;[ ] K1: b"},
	} {
		var sides [4]Backlog
		for i, text := range c {
			sides[i], _ = ParseBacklog("- " + strings.ReplaceAll(text, ";", "\n- ") + "\n")
		}
		equal(t, name, sides[3].Source(), MergeBacklogs(sides[0], sides[1], sides[2]))
	}
}
