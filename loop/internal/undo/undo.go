// Package undo takes a landed task's work off the branch.
package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/check"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Undoer reverts tasks. Like any other change, a revert lands only if the project's checks pass on it.
type Undoer struct {
	Repo interface {
		ReadCommit(hash string) (planning.Commit, error)
		Tree(commit string) (string, error)
		Code(treeish string) (string, error)
		Replay(changes ledger.Changes, onto string) (tree string, err error)
		Draft(tree, message string, parents ...string) (string, error)
		Commit(tree, message string, parents ...string) (string, error)
	}
	Checker check.Checker
	Land    func(base, commit string) error
}

// Undone is a task whose work has been taken off the branch.
type Undone struct {
	Task, Commit string
	Dependents   []*planning.TaskStatus
}

// Undo reverts a landed task. It returns branch.ErrMoved if the tip has moved meanwhile.
func (u Undoer) Undo(ctx context.Context, v *project.View, reference string) (undone Undone, err error) {
	task, err := v.Task(reference)
	if err == nil {
		err = v.RefuseOffered(task)
	}
	if err != nil {
		return undone, err
	}
	undone = Undone{Task: task.ID, Dependents: v.Plan.Downstream(task)}
	hint := "add a task that takes the work out"
	if len(undone.Dependents) > 0 {
		hint = fmt.Sprintf("first undo what depends on it (%s), or %s", planning.List(planning.IDs(undone.Dependents)), hint)
	}
	commit, err := u.revert(v, task, hint)
	if err != nil {
		return undone, err
	}
	u.Checker.Shell.Log.Report(event.TipCheckStarted{Commit: commit})
	if result, err := u.Checker.Run(ctx, v.Config, "undo-"+task.ID, commit, v.Config.Verify.Commands); err != nil {
		return undone, err
	} else if failed := result.Failed; failed != nil {
		return undone, fault.New(fault.Owner, fmt.Sprintf("%s stays: without it, %s", task.ID, failed.Reason), hint).With(failed.Output)
	}
	err = u.Land(v.Tip, commit)
	if overlap, ok := errors.AsType[*branch.OverlapError](err); ok {
		return undone, fault.New(fault.Owner, task.ID+" stays: "+overlap.Error(), "commit or stash them, then try again")
	} else if err == nil {
		undone.Commit = commit
		u.Checker.Shell.Log.Report(event.Undone{Task: task.ID, Commit: commit})
	}
	return undone, err
}

// revert commits the tip without any of the task's commits.
func (u Undoer) revert(v *project.View, task *planning.TaskStatus, hint string) (commit string, err error) {
	switch {
	case task.State != planning.Verified:
		return "", fault.New(fault.Setup, fmt.Sprintf("%s is %s, so there is nothing to undo", task.ID, task.State), "see kelix status")
	case task.Attested:
		return "", fault.New(fault.Setup, task.ID+" was done by hand, so kelix does not know its commits", "revert them with git, then run "+planning.Command("reopen", task.ID))
	}
	onto, tree, message, hasWork := v.Tip, "", "", false
	for _, hash := range slices.Backward(v.Plan.Commits(task)) {
		landed, err := u.Repo.ReadCommit(hash)
		if err != nil {
			return "", err
		}
		if len(landed.Parents) != 1 || v.Plan.IsShared(hash, task) {
			return "", fault.New(fault.Owner, fmt.Sprintf("%s was squashed into %.8s with other work, which would go too", task.ID, hash), hint)
		}
		before, err := u.Repo.Tree(landed.Parents[0])
		if err == nil {
			tree, err = u.Repo.Replay(ledger.Changes{Base: hash, Tree: before}, onto)
		}
		if err == nil && tree == "" {
			err = fault.New(fault.Owner, task.ID+" stays: later commits have changed the same lines", hint)
		}
		if err != nil {
			return "", err
		}
		own, _ := u.Repo.Code(hash) // both have just been read
		earlier, _ := u.Repo.Code(before)
		hasWork = hasWork || own != earlier
		if subject, _, _ := strings.Cut(landed.Message, "\n"); message == "" {
			message = "Revert \"" + subject + "\"\n\n"
		}
		message += "This reverts commit " + hash + ".\n"
		if onto, err = u.Repo.Draft(tree, "undo", v.Tip); err != nil {
			return "", err
		}
	}
	if !hasWork {
		return "", fault.New(fault.Setup, task.ID+"'s own commit is empty, so kelix does not know which one brought its work", "revert that with git, then run "+planning.Command("reopen", task.ID))
	}
	return u.Repo.Commit(tree, message, v.Tip)
}
