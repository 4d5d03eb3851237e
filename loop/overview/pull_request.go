package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/planning"
)

// Submission is work as a pull request presents it.
type Submission struct {
	Title        string
	Branch, Base string
	Gates        []GateReport
	Trace        []Traced
	Others       []Evidence // the tasks that serve none of those requirements
	// Unproved are the other commits that the request would bring.
	Unproved []planning.Commit
	Open     []string // what needs the owner
	Graded   bool     // as in Status
}

// SubmissionOf gathers the evidence for a phase, or else for all that a review
// branch adds to its base. It runs and changes nothing.
func SubmissionOf(p *project.Project, phaseReference string) (Submission, error) {
	v, err := p.Read()
	if err != nil {
		return Submission{}, err
	}
	plan, phases, tasks, err := submittedTasks(p, v, phaseReference)
	if err != nil {
		return Submission{}, err
	}
	unproved, err := unprovedCommits(p, v, tasks)
	if err != nil {
		return Submission{}, err
	}
	if len(phases)+len(tasks)+len(unproved) == 0 {
		return Submission{}, fault.New(fault.Setup, p.Branch.Name+" has no new verified work to present", "name the review branch with --branch, or run kelix loop first")
	}
	journal, err := summarizeJournal(p, time.Now())
	s := Submission{Title: titleOf(phases, tasks, p.Secrets), Branch: p.Branch.Name, Base: p.Branch.Base, Trace: journal.trace(v, plan, phases), Unproved: unproved, Open: causes(v.Blockers()), Graded: isGraded(v)}
	if len(phases)+len(tasks) == 0 {
		s.Title = "Merge " + s.Branch + " into " + s.Base
	}
	for _, phase := range phases {
		gate := GateReport{Phase: phase.ID, Title: phase.Title, State: phase.State, Commit: phase.Commit}
		if v.Plan.Phase(phase.ID) == phase {
			gate.Missing = causes(gateBlockers(v, phase))
		}
		s.Gates = append(s.Gates, gate)
	}
	for _, task := range tasks {
		if !slices.ContainsFunc(s.Trace, func(t Traced) bool { return slices.Contains(task.Reqs, t.Requirement) }) {
			s.Others = append(s.Others, journal.evidence(v, plan, task))
		}
	}
	return scrubbed(p, s), err
}

func submittedTasks(p *project.Project, v *project.View, reference string) (plan *planning.Plan, phases []*planning.PhaseStatus, tasks []*planning.TaskStatus, err error) {
	if reference != "" {
		phase, err := v.Phase(reference)
		if archived := v.Plan.Archive().Phase(reference); err != nil && archived != nil {
			return v.Plan.Archive(), []*planning.PhaseStatus{archived}, archived.Verified(), nil
		} else if err != nil {
			return nil, nil, nil, err
		}
		return v.Plan, []*planning.PhaseStatus{phase}, phase.Verified(), nil
	}
	own := map[string]bool{}
	if p.Branch.IsReview() {
		base, err := p.Repo.Tip(p.Branch.Base)
		if err == nil {
			err = p.Repo.Walk(v.Tip, []string{base}, func(c planning.Commit) { own[c.Hash] = true })
		}
		if err != nil {
			return nil, nil, nil, err
		}
	}
	isOld := func(task *planning.TaskStatus) bool {
		return task.State != planning.Verified || p.Branch.IsReview() && !own[task.Commit]
	}
	for _, each := range []*planning.Plan{v.Plan.Archive(), v.Plan} {
		if each == v.Plan || p.Branch.IsReview() { // the branch may have completed a milestone
			tasks = append(tasks, slices.DeleteFunc(slices.Clone(each.Tasks), isOld)...)
			phases = append(phases, slices.DeleteFunc(slices.Clone(each.Phases), func(phase *planning.PhaseStatus) bool {
				return len(slices.DeleteFunc(phase.Verified(), isOld)) == 0
			})...)
		}
	}
	return v.Plan, phases, tasks, nil
}

// unprovedCommits returns the review branch's commits for which the tasks are no
// evidence: reverts, work that was reopened, and the owner's own, also those
// that the base has yet to push.
func unprovedCommits(p *project.Project, v *project.View, tasks []*planning.TaskStatus) (commits []planning.Commit, err error) {
	if !p.Branch.IsReview() {
		return nil, nil
	}
	base, err := p.Repo.Ref("refs/remotes/" + cmp.Or(v.Config.Git.Remote, "origin") + "/" + p.Branch.Base)
	if err == nil && base == "" {
		base, err = p.Repo.Tip(p.Branch.Base)
	}
	if err != nil {
		return nil, err
	}
	proved := map[string]bool{}
	for _, task := range tasks {
		for _, hash := range v.Plan.Commits(task) {
			proved[hash] = true
		}
	}
	err = p.Repo.Walk(v.Tip, []string{base}, func(c planning.Commit) {
		if !proved[c.Hash] && !strings.HasPrefix(c.Message, planning.PlanCommitPrefix) {
			commits = append(commits, c)
		}
	})
	return commits, err
}

func titleOf(phases []*planning.PhaseStatus, tasks []*planning.TaskStatus, secrets secret.Set) string {
	const longest = 200
	var ids, titles []string
	for _, phase := range phases {
		ids, titles = append(ids, phase.ID), append(titles, phase.Title)
	}
	title := fmt.Sprintf("%d tasks: %s", len(tasks), planning.List(planning.IDs(tasks)))
	switch {
	case len(phases) == 1:
		title = "Phase " + ids[0] + ": " + titles[0]
	case len(phases) > 1:
		title = "Phases " + planning.List(ids) + ": " + planning.List(slices.DeleteFunc(titles, func(t string) bool { return t == "" }))
	case len(tasks) == 1:
		title = tasks[0].ID + ": " + tasks[0].Title
	}
	return planning.OneLine(secrets.Scrub(strings.TrimSuffix(title, ": ")), longest)
}
