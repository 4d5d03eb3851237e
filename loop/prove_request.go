package loop

import (
	"cmp"
	"context"
	"errors"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/request"
	"kelix/loop/ledger"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// PullRequest is one that anyone may have written.
type PullRequest struct {
	Proving
	Tip string // of the base, which may have moved on
	// ProjectAt opens the project as if a commit were checked out, with the base's config.
	ProjectAt func(commit string) (*project.Project, error)
}

// Judgement says whether a request may be merged, as far as proof and the gate go.
type Judgement struct {
	Passed   bool           `json:"passed"`
	Evidence planning.Proof `json:"evidence"`
	// Unexcused lists the files of source that are neither proved nor excused.
	Unexcused []string           `json:"unexcused,omitempty"`
	Excuses   request.Excuses    `json:"excuses,omitempty"`
	Reopened  []request.Reopened `json:"reopened,omitempty"`
	// Notes tell what does not count against the request.
	Notes []string `json:"notes,omitempty"`

	Advice    string         `json:"-"` // as in Proven
	HasSource bool           `json:"-"`
	Gate      *overview.Gate `json:"-"` // of the active phase, or else the last, after the merge
}

// ErrNoChecks means that a request's source needs a proof, and there is no command to run.
var ErrNoChecks = errors.New("there are no checks")

// JudgeRequest is Prove for the merge of a request into its base. It also finds the closed phases that this would reopen.
func JudgeRequest(ctx context.Context, p *project.Project, r PullRequest, report func(event.Event)) (j Judgement, err error) {
	w, prover, release, err := openProver(ctx, p, r.Config, report)
	if err != nil {
		return j, err
	}
	defer release()
	excuses, err := request.ReadExcuses(w.repo, r.Config, r.Tip, r.Head)
	if err != nil {
		return j, err
	}
	merged, err := j.merge(w.repo, r)
	if err != nil {
		return j, err
	}
	if err := j.judgeSource(ctx, w, prover, merged, excuses); err != nil {
		return j, err
	}
	err = j.judgePhases(ctx, r, merged, request.Phases{Checker: prover.Checker, Config: r.Config})
	j.Passed = len(j.Unexcused)+len(j.Reopened) == 0
	return j, err
}

// merge returns the change that the base would get, whether or not the forge has made a merge commit.
func (j *Judgement) merge(repo project.Repository, r PullRequest) (Proving, error) {
	if r.Base == r.Tip || r.Base == r.Head {
		return r.Proving, nil
	}
	tree, conflicts, err := repo.Merge(r.Tip, r.Head)
	if len(conflicts) > 0 {
		j.Notes = append(j.Notes, "The request conflicts with its base in "+planning.List(conflicts)+", so it is judged against the commit where it left the base.")
	}
	if err != nil || len(conflicts) > 0 {
		return r.Proving, err
	}
	merge, err := repo.Draft(tree, "merge the request", r.Tip, r.Head)
	return Proving{Base: r.Tip, Head: merge, Config: r.Config}, err
}

func (j *Judgement) judgeSource(ctx context.Context, w *worker, prover proof.Prover, change Proving, excuses request.Excuses) error {
	tree, err := w.repo.Tree(change.Head)
	if err != nil {
		return err
	}
	source, _, isDocsOnly, err := proof.Classify(w.repo, change.Config, ledger.Changes{Base: change.Base, Tree: tree})
	if j.HasSource = len(source) > 0; err != nil || isDocsOnly {
		j.Evidence.Reason = planning.NoCodeChanged
		return err
	}
	if len(change.Config.Verify.Commands) == 0 {
		j.Evidence.Reason = ErrNoChecks.Error()
		if j.Excuses, source = excuses.Cover(source, false); len(source) > 0 {
			return ErrNoChecks
		}
		return nil
	}
	finding, err := checkAndProve(ctx, w, prover, change)
	switch j.Evidence, j.Advice = finding.Proof, finding.Advice; {
	case finding.Grade == planning.Proved:
	case finding.IsUndecided:
		j.Notes = append(j.Notes, "A test needs the change, and kelix could learn no more, so it needs no excuse.")
	default:
		j.Excuses, j.Unexcused = excuses.Cover(source, finding.Grade != "")
	}
	if finding.Grade == "" && len(j.Unexcused) == 0 {
		j.Notes = append(j.Notes, "The project's checks fail. That is left to the job that runs your tests.")
	}
	return err
}

func (j *Judgement) judgePhases(ctx context.Context, r PullRequest, change Proving, phases request.Phases) (err error) {
	// A plan that the base has broken closes nothing, and the request may be there to mend it.
	if _, phases.Before, err = r.roadmapAt(change.Base); err != nil && !fault.Is(err, fault.Owner) {
		return err
	}
	p, after, err := r.roadmapAt(change.Head)
	if phases.After = after; fault.Is(err, fault.Owner) {
		phases.Unreadable, j.Notes = err, append(j.Notes, "The plan cannot be read: "+err.Error())
	} else if err != nil {
		return err
	}
	isSame, err := p.SameCode(change.Base, change.Head)
	if phases.ChangesCode = !isSame; err != nil {
		return err
	}
	var failing []string
	if j.Reopened, failing, err = phases.Reopened(ctx); len(failing) > 0 {
		j.Notes = append(j.Notes, "The checks of "+planning.List(failing)+" fail on the base too, so that is not the request's doing.")
	}
	if after != nil && len(after.Plan.Phases) > 0 {
		j.Gate = new(overview.GateIn(p, after, cmp.Or(after.Plan.Active, after.Plan.Phases[len(after.Plan.Phases)-1])))
		// The ledger tells of the loop's runs, and not of those just made.
		j.Gate.IsUnchecked, j.Gate.Broken = false, failing
		for _, reopened := range j.Reopened {
			if reopened.Requirement != "" {
				j.Gate.Broken = append(j.Gate.Broken, reopened.Requirement)
			}
		}
	}
	return err
}

// roadmapAt returns no view for a commit without a roadmap.
func (r PullRequest) roadmapAt(commit string) (*project.Project, *project.View, error) {
	p, err := r.ProjectAt(commit)
	if err != nil {
		return nil, nil, err
	}
	if has, err := p.Repo.Tracks(commit, planning.Path(planning.RoadmapFile)); err != nil || !has {
		return p, nil, err
	}
	v, err := p.Read()
	return p, v, err
}
