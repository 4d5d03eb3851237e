package overview

import (
	"cmp"
	"slices"
	"strings"

	"kelix/loop/project"
	"kelix/planning"
)

// MarkedDiff is one commit or held change, with the findings and the missed mutants at their lines.
type MarkedDiff struct {
	Task    string `json:"task"`
	Commit  string `json:"commit"` // "" for a held change
	Change  string `json:"change"` // the ID of that
	Subject string `json:"subject"`
	Patch   string `json:"patch"`
	Marks   []Mark `json:"marks"`
}

// DiffsOf returns the commits that hold the work of tasks, or of a requirement's tasks, oldest first for each, and
// then any change that is held. The commits come from git, so every clone has them. It notes nothing as seen.
func DiffsOf(p *project.Project, references ...string) (diffs []MarkedDiff, err error) {
	v, err := p.Read()
	if err != nil {
		return nil, err
	}
	var tasks []*planning.TaskStatus
	for _, reference := range references {
		if task := taskAnywhere(v, reference); task != nil {
			tasks = append(tasks, task)
		} else if requirement := cmp.Or(v.Plan.Requirement(reference), v.Plan.Archive().Requirement(reference)); requirement != nil {
			tasks = append(tasks, requirement.Tasks...)
		} else {
			_, err := v.Task(reference)
			return nil, err
		}
	}
	for _, task := range tasks {
		own, err := landedDiffs(p, task.ID, workOnBranch(p, v, task), v.Plan.Concerns(task))
		if err != nil {
			return nil, err
		}
		if diffs = append(diffs, own...); v.IsHeld(task) {
			held := v.Held(task)
			patch, err := p.Repo.Diff(held.Base, held.Tree)
			if err != nil {
				return nil, err
			}
			patch = p.Secrets.Scrub(patch)
			diffs = append(diffs, MarkedDiff{
				Task: task.ID, Change: project.ChangeID(held), Subject: p.Secrets.Scrub(task.Title), Patch: patch,
				Marks: MarksIn(patch, slices.Concat(held.Concerns, held.Proof.Concerns())),
			})
		}
	}
	return diffs, nil
}

// landedDiffs marks each concern once, in the last commit that has its file, or else in the first.
func landedDiffs(p *project.Project, task string, commits []string, concerns []planning.Concern) ([]MarkedDiff, error) {
	diffs := make([]MarkedDiff, len(commits))
	for i, hash := range slices.Backward(commits) {
		commit, err := p.Repo.ReadCommit(hash)
		if err != nil {
			return nil, err
		}
		patch, err := p.Repo.Diff(hash)
		if err != nil {
			return nil, err
		}
		subject, _, _ := strings.Cut(commit.Message, "\n")
		diffs[i] = MarkedDiff{Task: task, Commit: hash, Subject: p.Secrets.Scrub(subject), Patch: p.Secrets.Scrub(patch)}
		diffs[i].Marks = slices.DeleteFunc(MarksIn(diffs[i].Patch, concerns), func(m Mark) bool { return m.After == 0 && i > 0 })
		concerns = slices.DeleteFunc(slices.Clone(concerns), func(c planning.Concern) bool {
			return slices.ContainsFunc(diffs[i].Marks, func(m Mark) bool { return m.Concern == c })
		})
	}
	return diffs, nil
}
