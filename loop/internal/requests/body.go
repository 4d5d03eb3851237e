package requests

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/markdown"
	"kelix/planning"
)

const longestQuote = 2000

// change is one task's work, as a reviewer is told of it.
type change struct {
	task     *planning.TaskStatus
	proof    *planning.Proof // nil if proof is off
	review   planning.Review
	concerns []planning.Concern
	used     ledger.Usage
}

func (q *Requests) taskText(v *project.View, task *planning.TaskStatus, r *record) (text, error) {
	commit, err := q.Repo.ReadCommit(r.Work.Commit)
	c := change{task: task, proof: r.Work.Proof, review: planning.ReviewIn(commit, task), concerns: planning.ConcernsIn(commit, task)}
	for _, used := range r.Used {
		c.used = c.used.Plus(used)
	}
	body := append(c.evidence(), "- **Checks passed:** "+codeList(slices.Concat(v.Config.Verify.Commands, task.Verify)))
	if r.HasPeoplesWork {
		body = append(body, "- This includes what people had pushed to the branch by then.")
	}
	body = slices.Concat(body, []string{"", "### What was asked", ""}, c.asked())
	if summary := planning.SummaryIn(commit.Message); summary != "" {
		body = slices.Concat(body, []string{"", "### What the agent says", ""}, quoted(summary, longestQuote))
	}
	return q.finishText(v, v.Config.Git.InertSubjectOf(task.Task), body, []*planning.TaskStatus{task}), err
}

// finishText masks secrets, keeps to the forge's limit, and ends with what the request closes and how to steer it.
func (q *Requests) finishText(v *project.View, title string, body []string, tasks []*planning.TaskStatus) text {
	const longestTitle, leftForPeople = 240, 8000
	var end []string
	issues := planning.IssueTasks(v.Files[planning.ImportedFile].Text)
	for _, number := range slices.Sorted(maps.Keys(issues)) {
		if slices.Contains(planning.IDs(tasks), issues[number]) {
			end = append(end, "", fmt.Sprint("Closes #", number))
		}
	}
	if len(tasks) > 0 {
		end = append(end, "", "A coding agent wrote this, and kelix checked it. For rework, request changes, or start a comment with "+markdown.InlineCode(command)+".")
	}
	room := q.Forge.LongestBody() - leftForPeople - len(strings.Join(end, "\n"))
	for i := range body {
		body[i] = q.Scrub(body[i])
		if room -= len(body[i]) + 1; room < 0 {
			body = append(body[:i], "", "The rest does not fit here; "+markdown.InlineCode("kelix report")+" has it.")
			break
		}
	}
	return text{planning.OneLine(q.Scrub(title), longestTitle), append(body, end...)}
}

// evidence starts with the grade, and goes on with what a reviewer should look at.
func (c change) evidence() []string {
	proof := cmp.Or(c.proof, &planning.Proof{Grade: planning.Checked, Reason: "proof is off"})
	lines := []string{"**Checked**, but not proved by a test: " + escaped(proof.Reason), ""}
	switch proof.Grade {
	case planning.Proved:
		lines[0] = "**Proved.** These tests fail without the change, and pass with it: " + codeList(proof.Tests)
	case planning.Attested:
		lines[0] = "**Attested.** The owner has vouched for it."
	case planning.Checked:
	}
	if len(proof.ChangedTests) > 0 {
		lines = append(lines, "- **Changed tests**, which passed before: "+codeList(proof.ChangedTests))
	}
	if mutants := proof.Mutants; mutants.Tried > 0 {
		var missed []string
		for _, mutant := range mutants.Missed {
			missed = append(missed, mutant.String())
		}
		line := fmt.Sprintf("- **Mutants:** the tests caught %d of %d small faults", mutants.Caught, mutants.Tried)
		if len(missed) > 0 {
			line += ", and missed " + codeList(missed)
		}
		lines = append(lines, line)
	}
	if verdict := verdictOf(c.review); verdict != "" {
		lines = append(lines, "- **Review:** "+verdict)
	}
	concerns := slices.DeleteFunc(planning.WorstFirst(c.concerns), planning.Concern.IsOfProof)
	if len(concerns) > 0 {
		lines = append(lines, "- **Look at:**")
	}
	for _, concern := range concerns {
		lines = append(lines, "  - "+escaped(concern.String()))
	}
	return append(lines, "- **Cost:** "+costOf(c.used))
}

func verdictOf(review planning.Review) (verdict string) {
	switch review.Verdict {
	case planning.Accept:
		verdict = "a reviewing agent accepted it"
	case planning.PendingVerdict:
		verdict = "a reviewing agent is to see it later, with the work around it"
	case planning.NoVerdict, planning.Rework:
		verdict = "no reviewing agent accepted it"
	}
	if review.Approved {
		verdict += ", and the owner approved it"
	}
	return verdict
}

func costOf(used ledger.Usage) string {
	switch {
	case used.Priced:
		return fmt.Sprintf(`\$%.2f, for %d tokens`, used.USD, used.Tokens)
	case used.Tokens > 0:
		return fmt.Sprintf("%d tokens, at no known price", used.Tokens)
	}
	return "not reported by the agent"
}

func (c change) asked() []string {
	lines := []string{escaped(c.task.ID + ": " + c.task.Title)}
	if notes := quoted(c.task.Notes, longestQuote); len(notes) > 0 {
		lines = append(append(lines, ""), notes...)
	}
	for i, requirement := range c.task.Requirements {
		if i == 0 {
			lines = append(lines, "")
		}
		lines = append(lines, "- It serves "+escaped(requirement.ID+": "+requirement.Text))
	}
	return lines
}

func escaped(line string) string {
	const longest = 1100
	return markdown.Escape(planning.Inert(planning.OneLine(line, longest)))
}

// quoted leaves out lines that would read as receipts or reverts, since a squash may make a commit's message of the body.
func quoted(words string, limit int) (lines []string) {
	for line := range strings.Lines(strings.TrimSpace(planning.Message("", words))) {
		if limit -= len(line); limit < 0 && len(lines) > 0 {
			return append(lines, "> …")
		}
		lines = append(lines, strings.TrimSpace("> "+markdown.Escape(planning.Inert(planning.OneLine(strings.TrimLeft(line, "> "), longestQuote)))))
	}
	return lines
}

func codeList(names []string) string {
	const most, longest = 10, 200
	var spans []string
	for _, name := range names[:min(most, len(names))] {
		spans = append(spans, markdown.InlineCode(planning.Inert(planning.OneLine(name, longest))))
	}
	if len(names) > most {
		spans = append(spans, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(spans, ", ")
}
