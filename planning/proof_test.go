package planning

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// provenMessage is the message of a task's commit, with its proof.
func provenMessage(plan *Plan, id string, proof Proof) string {
	task := plan.Task(id)
	return Message(id+": "+task.Title, "", append(TaskTrailers(task), task.ProofTrailers(proof)...)...)
}

// anyText draws what a runner or an agent may give as a name or a reason.
func anyText(plan *Plan) *rapid.Generator[string] {
	awkward := []string{
		"This reverts commit " + hash(0) + ".", `Revert "T1: dig"`, "\n", "\r\n", " ", "\u00a0", "\u2028", "+", "+ ", "#", "* ", " @apps/web", "@apps/web", `\@`, ":12: ",
		"proved", "test", "to", "asked", "Total/größe_✓", "合計", "\xff", strings.Repeat("long", 30), strings.Repeat("a ", 60), TaskTrailers(plan.Task("T3"))[0],
	}
	parts := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(awkward), rapid.String()), 1, 6)
	return rapid.Map(parts, func(parts []string) string { return strings.Join(parts, "") }).Filter(func(text string) bool { return StoredText(text) != "" })
}

func TestProofSurvivesGit(t *testing.T) {
	const backlog = "- [x] T1: dig\n- [x] T2: sow\n- [x] T3: reap\n"
	plan := assess(t, backlog, "", nil)
	text := anyText(plan)
	rapid.Check(t, func(t *rapid.T) {
		given, want := Proof{}, Proof{Grade: rapid.SampledFrom([]Grade{Proved, Checked}).Draw(t, "grade")}
		draw := func(what string) (texts, stored []string) {
			texts = rapid.SliceOfNDistinct(text, 0, 3, StoredText).Draw(t, what)
			for _, text := range texts {
				stored = append(stored, StoredText(text))
			}
			return texts, stored
		}
		want.Mutants.Tried = rapid.IntRange(0, 30).Draw(t, "tried")
		want.Mutants.Caught = rapid.IntRange(0, want.Mutants.Tried).Draw(t, "caught")
		for range min(2, want.Mutants.Tried-want.Mutants.Caught) {
			file := rapid.SampledFrom([]string{"cart/cart.go", "../a b/größe.py", strings.Repeat("deep/", 20) + "x.rs"}).Draw(t, "file")
			change := rapid.SampledFrom([]string{"> to >=", "drop `x[1:2: 3]`", "+ to -"}).Draw(t, "change")
			want.Mutants.Missed = append(want.Mutants.Missed, Mutant{file, rapid.IntRange(1, 9999).Draw(t, "line"), change})
		}
		given.Grade, given.Mutants, given.RenamedTests, want.RenamedTests = want.Grade, want.Mutants, map[string]string{}, map[string]string{}
		given.Tests, want.Tests = draw("tests")
		given.ChangedTests, want.ChangedTests = draw("changed")
		old, storedOld := draw("renamed")
		for i := range old {
			name := text.Draw(t, "new name")
			given.RenamedTests[old[i]], want.RenamedTests[storedOld[i]] = name, StoredText(name)
		}
		if given.Grade == Checked {
			given.Reason = text.Draw(t, "reason")
			want.Reason = StoredText(given.Reason)
		}

		message := provenMessage(plan, "T2", given)
		for line := range strings.SplitSeq(message, "\n") {
			if utf8.RuneCountInString(line) > 100 || !utf8.ValidString(line) || line != strings.TrimSpace(line) {
				t.Fatalf("a hook would refuse, or git would change, the line %q", line)
			}
		}
		for how, message := range map[string]string{"as it is": message, "squashed": squash(message), "with CRLF": strings.ReplaceAll(message, "\n", "\r\n")} {
			read := assess(t, backlog, "", history(commitMessage(plan, "T1"), message))
			if got := states(read); got != "verified verified claimed" {
				t.Fatalf("%s, the tasks are %s after\n%s", how, got, message)
			}
			if diff := cmp.Diff(&want, read.Task("T2").Proof(), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("%s (-want +got):\n%s\n%s", how, diff, message)
			}
		}
	})
}

// A test is looked up by its stored name, which is stored once more with the proof.
func TestStoredTextIsStable(t *testing.T) {
	text := anyText(assess(t, "- [ ] T3: reap\n", "", nil))
	rapid.Check(t, func(t *rapid.T) {
		if stored := StoredText(text.Draw(t, "text")); StoredText(stored) != stored {
			t.Fatalf("%q becomes %q", stored, StoredText(stored))
		}
	})
}

const (
	citingBacklog = "- [x] T1: dig | phase: P1 | req: R1\n- [x] T2: sow | phase: P1 | req: R1\n"
	oneRequired   = "## Phase P1\n- R1: beans grow\n"
)

func provedBy(tests ...string) Proof { return Proof{Grade: Proved, Tests: tests} }

func summary(proof *Proof) string {
	if proof == nil {
		return ""
	}
	return strings.Join(append([]string{string(proof.Grade)}, proof.Tests...), " ")
}

func TestGrades(t *testing.T) {
	plan := assess(t, citingBacklog, oneRequired, nil)
	r1, checked := plan.Requirement("R1"), Proof{Grade: Checked, Reason: "no test"}
	proved1, checked1, before1 := provenMessage(plan, "T1", provedBy("a")), provenMessage(plan, "T1", checked), commitMessage(plan, "T1")
	proved2, checked2 := provenMessage(plan, "T2", provedBy("a", "b")), provenMessage(plan, "T2", checked)
	atGate := Message("kelix: close phase P1", "", r1.ProofTrailers(provedBy("own"))...)
	vouch := Message("kelix: verify R1", "", AttestedTrailers(nil, []*RequirementStatus{r1})...)
	reopen := ReopenTrailers([]*TaskStatus{{Task: plan.Tasks[0].Task, State: Verified, Commit: hash(0)}})[0]
	for name, c := range map[string]struct {
		history           []string
		roadmap           string
		task, requirement string
		lacksProof        bool
	}{
		"nothing has landed":             {},
		"before proof was on":            {history: []string{before1}, task: "checked", requirement: "checked", lacksProof: true},
		"all are checked":                {history: []string{checked1, checked2}, task: "checked", requirement: "checked", lacksProof: true},
		"one is proved":                  {history: []string{checked1, proved2}, task: "checked", requirement: "proved a b"},
		"both are proved":                {history: []string{proved1, proved2}, task: "proved a", requirement: "proved a b"},
		"squashed together":              {history: []string{squash(proved2, checked1)}, task: "checked", requirement: "proved a b"},
		"the proved one is reverted":     {history: []string{proved1, checked2, revertOf("T1: dig", 0)}, requirement: "checked", lacksProof: true},
		"and done again with no test":    {history: []string{proved1, revertOf("T1: dig", 0), checked1}, task: "checked", requirement: "checked", lacksProof: true},
		"the proved one is reopened":     {history: []string{proved1, checked2, reopen}, requirement: "checked", lacksProof: true},
		"reopened, and its test stands":  {history: []string{proved1, reopen, provenMessage(plan, "T1", Proof{Grade: Checked, Reason: NoCodeChanged})}, task: "proved a", requirement: "proved a"},
		"reopened, and its code changed": {history: []string{proved1, reopen, checked1}, task: "checked", requirement: "checked", lacksProof: true},
		"reopened, and its test changed": {history: []string{proved1, reopen, provenMessage(plan, "T1", Proof{Grade: Checked, Reason: NoCodeChanged, ChangedTests: []string{"a"}})}, task: "checked", requirement: "checked", lacksProof: true},
		"by its own verify":              {history: []string{checked1, checked2, atGate}, task: "checked", requirement: "proved own"},
		"by that, with the work gone":    {history: []string{checked1, atGate, revertOf("T1: dig", 0)}},
		"by that, before other work":     {history: []string{checked1, atGate, revertOf("T1: dig", 0), checked1}, task: "checked", requirement: "checked", lacksProof: true},
		"vouched for":                    {history: []string{checked1, vouch}, task: "checked", requirement: "attested"},
		"vouched for and proved":         {history: []string{proved1, vouch}, task: "proved a", requirement: "proved a"},
		"its task is vouched for":        {history: []string{Message("kelix: verify T1", "", AttestedTrailers(plan.Tasks[:1], nil)...)}, task: "attested", requirement: "attested"},
		"excused":                        {history: []string{checked1}, roadmap: oneRequired + "  proof: none\n", task: "checked", requirement: "checked"},
		"excused and proved":             {history: []string{proved1}, roadmap: oneRequired + "  proof: none\n", task: "proved a", requirement: "proved a"},
		"reworded since":                 {history: []string{proved1, atGate, vouch}, roadmap: "## Phase P1\n- R1: peas grow\n", task: "proved a", requirement: "checked", lacksProof: true},
		"a proof with no receipt":        {history: []string{Message("x", "", plan.Tasks[0].ProofTrailers(provedBy("a"))...)}},
		"a proof in a later commit":      {history: []string{checked1, Message("x", "", plan.Tasks[0].ProofTrailers(provedBy("a"))...)}, task: "checked", requirement: "checked", lacksProof: true},
		"a proof in an agent's summary":  {history: []string{Message("T1: dig", proved1, TaskTrailers(plan.Tasks[0])...)}, task: "checked", requirement: "checked", lacksProof: true},
		"a subfolder's namesake":         {history: []string{strings.ReplaceAll(proved1, "\n", " @web\n"), checked1, strings.ReplaceAll(atGate, "\n", " @web\n")}, task: "checked", requirement: "checked", lacksProof: true},
		"a word of a later version":      {history: []string{strings.Replace(proved1, "test a", "coverage a", 1)}, task: "proved", requirement: "proved"},
	} {
		if c.roadmap == "" {
			c.roadmap = oneRequired
		}
		read := assess(t, citingBacklog, c.roadmap, history(c.history...))
		equal(t, name+": T1", c.task, summary(read.Task("T1").Proof()))
		equal(t, name+": R1", c.requirement, summary(new(read.Requirement("R1").Proof())))
		equal(t, name+": R1 lacks proof", c.lacksProof, read.Requirement("R1").LacksProof())
	}
}

func TestProvedRequirementsFollowRenames(t *testing.T) {
	const backlog = citingBacklog + "- [x] T3: rename\n- [x] T4: rename again\n"
	plan := assess(t, backlog, oneRequired, nil)
	rename := func(id, old, name string) string {
		return provenMessage(plan, id, Proof{Grade: Checked, RenamedTests: map[string]string{old: name}})
	}
	proves := assess(t, backlog, oneRequired, history(provenMessage(plan, "T1", provedBy("a")), rename("T4", "a", "b"), rename("T3", "b", "c"))).ProvedRequirements()
	equal(t, "under its last name", []string{"R1"}, proves["c"])
	equal(t, "another test", nil, proves["d"])
}

func TestProofTaskIsAddedOnce(t *testing.T) {
	r1 := assess(t, citingBacklog, oneRequired, nil).Requirement("R1")
	equal(t, "at first", false, r1.HadProofTask())

	added := assess(t, citingBacklog+"- [ ] "+strings.ReplaceAll(r1.ProofTaskText("T3"), "\n", "\n  ")+"\n", oneRequired, nil)
	equal(t, "its state", Ready, added.Task("T3").State)
	equal(t, "it is for R1", true, added.Task("T3").Proves() == added.Requirement("R1") && added.Task("T1").Proves() == nil)
	equal(t, "in the backlog", true, added.Requirement("R1").HadProofTask())

	asked := Message("kelix: ask for proof", "", r1.ProofTaskTrailer())
	equal(t, "deleted", true, assess(t, citingBacklog, oneRequired, history(asked)).Requirement("R1").HadProofTask())
	equal(t, "reworded", false, assess(t, citingBacklog, "## Phase P1\n- R1: peas grow\n", history(asked)).Requirement("R1").HadProofTask())
}

func TestNoProofNote(t *testing.T) {
	const excused, warned, prose = "excused", "warned", "prose"
	for after, want := range map[string]string{
		"\n  proof: none":                           excused,
		"\n\tproof: none":                           excused,
		"\r\n  proof: none\r":                       excused,
		"\n  Proof: None.":                          excused,
		"\n  proof: `none`":                         excused,
		"\n  - proof: none":                         excused,
		"\n  **proof:** none":                       excused,
		"\n  **proof**: none":                       excused,
		"\n\n  proof: none":                         excused,
		"\n  proof: none, it is a matter of taste":  excused,
		"\n  proof: none (checked by hand)":         excused,
		"\n  proof: none <!-- for now -->":          excused,
		"\n  verify: make\n  proof: none":           excused,
		"\n  proof: none\n  verify: make":           excused,
		"\n  proof:none":                            warned,
		" | proof: none":                            warned,
		" (proof: none)":                            warned,
		"":                                          prose,
		"\n  proof: nonexistent beans are refused":  prose,
		"\n  proof: a photograph of them":           prose,
		"\n- R2: peas grow\n  proof: none":          prose,
		"\n  <!-- proof: none -->":                  prose,
		"\n  verify: grep -q 'proof: none' plan.md": prose,
	} {
		plan := assess(t, "", "## Phase P1\n- R1: beans grow"+after+"\n", nil)
		got, r1 := prose, plan.Requirement("R1")
		if r1.NoProof {
			got = excused
			equal(t, after+": the text, on which receipts depend", "beans grow", r1.Text)
			equal(t, after+": its checks", strings.Count(after, "verify:"), len(r1.Verify))
		} else if slices.ContainsFunc(plan.Problems, func(p Problem) bool { return p.Warning && strings.Contains(p.Hint, "proof: none") }) {
			got = warned
		}
		equal(t, after, want, got)
	}
}
