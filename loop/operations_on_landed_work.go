package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/undo"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// The owner's operations on work that is on the branch.

// Audit is the evidence for a milestone, with its checks run anew.
type Audit struct {
	planning.Milestone
	Commit string // that was checked
	Gates  []overview.Gate
	Checks []AuditedCheck
}

// AuditedCheck is one check of the project, or of a requirement.
type AuditedCheck struct {
	Requirement string
	Command     string
	Failure     string // "" if it passed
	Transcript  string
}

// Passed reports whether every gate is closed and every check passes.
func (a Audit) Passed() bool {
	return !slices.ContainsFunc(a.Gates, func(g overview.Gate) bool { return g.State != planning.Closed }) &&
		!slices.ContainsFunc(a.Checks, func(c AuditedCheck) bool { return c.Failure != "" })
}

// Completed is a milestone that has gone to the archive.
type Completed struct {
	ID, Tag, Commit, Folder string
	Phases, Tasks           int
}

// Undone is a task whose work has been taken off the branch.
type Undone struct {
	Task, Commit string
	Dependents   []*planning.TaskStatus
}

// Verify lets the owner vouch for tasks and requirements: with no references,
// for all that is claimed or changed. If the checks pass on the tip, it commits
// attested receipts and returns their IDs.
func Verify(ctx context.Context, p *project.Project, references []string, report func(event.Event)) ([]string, error) {
	return withRunLock(ctx, p, report, func(w *worker, v *project.View) ([]string, error) {
		if _, err := v.Scope(""); err != nil {
			return nil, err
		}
		ids, err := w.gate(v).Attest(ctx, v, references)
		if len(ids) > 0 {
			_, err = w.session.commitPlan()
		}
		return ids, err
	})
}

// AuditOf runs a milestone's checks on the tip. It changes nothing.
func AuditOf(ctx context.Context, p *project.Project, reference string, report func(event.Event)) (Audit, error) {
	return withRunLock(ctx, p, report, func(w *worker, v *project.View) (Audit, error) {
		found, err := w.milestones().Audit(ctx, v, reference)
		audit := Audit{Milestone: found.Milestone, Commit: found.Commit, Gates: found.Gates}
		for _, check := range found.Checks {
			audit.Checks = append(audit.Checks, AuditedCheck(check))
		}
		return audit, err
	})
}

// CompleteMilestone tags the tip, by default with the milestone's ID, and moves
// the finished part of the plan to the archive. The audit must pass.
func CompleteMilestone(ctx context.Context, p *project.Project, reference, tag string, report func(event.Event)) (Completed, error) {
	return withRunLock(ctx, p, report, func(w *worker, _ *project.View) (Completed, error) {
		if err := w.session.catchUpWithClones(ctx); err != nil {
			return Completed{}, err
		}
		v, err := p.Read()
		if err != nil {
			return Completed{}, err
		}
		done, err := w.milestones().Complete(ctx, v, reference, tag)
		if err == nil {
			err = w.session.syncRemote()
		}
		return Completed(done), err
	})
}

// Undo reverts a landed task. Like any other change, the revert lands only if
// the project's checks pass on it.
func Undo(ctx context.Context, p *project.Project, reference string, report func(event.Event)) (Undone, error) {
	const tries = 10
	return withRunLock(ctx, p, report, func(w *worker, v *project.View) (undone Undone, err error) {
		if _, err := v.Scope(""); err != nil {
			return undone, err
		}
		s := w.session
		undoer := undo.Undoer{Repo: p.Repo, Checker: w.checker(), Land: func(base, commit string) error { return s.land(base, commit) }}
		for range tries {
			if err := s.catchUpWithClones(ctx); err != nil {
				return undone, err
			}
			// Without its tick, a reverted task would run again.
			if v, err = w.planWriter().Sync(); err != nil {
				return undone, err
			}
			tried, err := undoer.Undo(ctx, v, reference)
			if undone = Undone(tried); !errors.Is(err, branch.ErrMoved) {
				_, commitErr := s.commitPlan()
				return undone, cmp.Or(err, commitErr)
			}
		}
		return undone, fault.New(fault.Later, p.Branch.Name+" moves faster than the revert can be checked", "try again")
	})
}

// catchUpWithClones is for an operation that must act on what other clones have published too.
func (s *session) catchUpWithClones(ctx context.Context) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	if err := s.project.Follow(); err != nil {
		return err
	}
	return s.syncRemote()
}

// Offer does with the forge what a run would, and calls no agent. It returns what then waits there.
func Offer(ctx context.Context, p *project.Project, report func(event.Event)) ([]project.OpenRequest, error) {
	return withRunLock(ctx, p, report, func(w *worker, _ *project.View) ([]project.OpenRequest, error) {
		s := w.session
		if err := s.catchUpWithClones(ctx); err != nil || s.forge == nil {
			return nil, err
		}
		if err := s.forge.Step(ctx); err != nil {
			return nil, err
		}
		if _, err := s.commitPlan(); err != nil {
			return nil, err
		}
		if err := s.forge.Finish(ctx); err != nil {
			return nil, err
		}
		v, err := p.Read()
		if err != nil {
			return nil, err
		}
		return v.OpenRequests(), nil
	})
}
