package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Undone is a task whose work has been taken off the branch.
type Undone struct {
	Task, Commit string
	Dependents   []*planning.TaskStatus
}

// Undo reverts a landed task. Like any other change, the revert lands only if
// the project's checks pass on it.
func Undo(ctx context.Context, p *project.Project, reference string, report func(event.Event)) (undone Undone, err error) {
	const tries = 10
	err = alone(ctx, p, report, func(r *runner, v *project.View) error {
		if _, err := v.Scope(""); err != nil {
			return err
		}
		for range tries {
			if _, err = r.rejoin(); err != nil {
				return err
			}
			// Without its tick, a reverted task would run again.
			if v, err = r.sync(); err != nil {
				return err
			}
			if undone, err = r.undo(ctx, v, reference); !errors.Is(err, branch.ErrMoved) {
				return cmp.Or(err, r.conclude())
			}
		}
		return fault.New(fault.Later, r.Branch.Name+" moves faster than the revert can be checked", "try again")
	})
	return undone, err
}

func (r *runner) undo(ctx context.Context, v *project.View, reference string) (undone Undone, err error) {
	task, err := v.Task(reference)
	if err != nil {
		return undone, err
	}
	undone = Undone{Task: task.ID, Dependents: v.Plan.Downstream(task)}
	hint := "add a task that takes the work out"
	if len(undone.Dependents) > 0 {
		hint = fmt.Sprintf("first undo what depends on it (%s), or %s", planning.List(planning.IDs(undone.Dependents)), hint)
	}
	commit, err := r.revert(v, task, hint)
	if err != nil {
		return undone, err
	}
	r.report(event.TipCheckStarted{Commit: commit})
	_, err = r.runChecks(ctx, v, "undo-"+task.ID, commit, v.Config.Verify.Commands)
	if failed, ok := errors.AsType[*failure](err); ok {
		return undone, fault.New(fault.Owner, fmt.Sprintf("%s stays: without it, %s", task.ID, failed.reason), hint).With(failed.output)
	} else if err != nil {
		return undone, err
	}
	err = r.advance(v.Tip, commit)
	if overlap, ok := errors.AsType[*branch.OverlapError](err); ok {
		return undone, fault.New(fault.Owner, task.ID+" stays: "+overlap.Error(), "commit or stash them, then try again")
	} else if err == nil {
		undone.Commit = commit
		r.report(event.Undone{Task: task.ID, Commit: commit})
	}
	return undone, err
}

// revert commits the tip without any of the task's commits.
func (r *runner) revert(v *project.View, task *planning.TaskStatus, hint string) (commit string, err error) {
	switch {
	case task.State != planning.Verified:
		return "", fault.New(fault.Setup, fmt.Sprintf("%s is %s, so there is nothing to undo", task.ID, task.State), "see kelix status")
	case task.Attested:
		return "", fault.New(fault.Setup, task.ID+" was done by hand, so kelix does not know its commits", "revert them with git, then run "+planning.Command("reopen", task.ID))
	}
	onto, tree, message, hasWork := v.Tip, "", "", false
	for _, hash := range slices.Backward(v.Plan.Commits(task)) {
		landed, err := r.Repo.ReadCommit(hash)
		if err != nil {
			return "", err
		}
		if len(landed.Parents) != 1 || v.Plan.IsShared(hash, task) {
			return "", fault.New(fault.Owner, fmt.Sprintf("%s was squashed into %.8s with other work, which would go too", task.ID, hash), hint)
		}
		before, err := r.Repo.Tree(landed.Parents[0])
		if err == nil {
			tree, err = r.Repo.Replay(ledger.Changes{Base: hash, Tree: before}, onto)
		}
		if err == nil && tree == "" {
			err = fault.New(fault.Owner, task.ID+" stays: later commits have changed the same lines", hint)
		}
		if err != nil {
			return "", err
		}
		if own, _ := r.Repo.Tree(hash); own != before { // it has just been read
			hasWork = true
		}
		if subject, _, _ := strings.Cut(landed.Message, "\n"); message == "" {
			message = "Revert \"" + subject + "\"\n\n"
		}
		message += "This reverts commit " + hash + ".\n"
		if onto, err = r.Repo.Draft(tree, "undo", v.Tip); err != nil {
			return "", err
		}
	}
	if !hasWork {
		return "", fault.New(fault.Setup, task.ID+"'s own commit is empty, so kelix does not know which one brought its work", "revert that with git, then run "+planning.Command("reopen", task.ID))
	}
	return r.Repo.Commit(tree, message, v.Tip)
}
