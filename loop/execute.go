package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"kelix/internal/shortage"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/site"
	"kelix/planning"
)

// execute runs the agent, and makes the candidate of all that it changed.
func (a *attempt) execute(ctx context.Context, c *call) error {
	start, err := a.prepareWorkspace(ctx)
	if err != nil {
		return err
	}
	text, err := a.brief(start.resumed)
	if err != nil {
		return err
	}
	c.task, c.phase, c.attempt, c.worktree = a.task, a.task.Phase, a.number(), a.workspace
	result, failed, err := c.run(ctx, text)
	if err != nil {
		return a.mourn(err)
	}
	a.waive(c, result, failed)
	if err := a.noteIdeas(result.Proposals); err != nil {
		return err
	}
	a.checker.Warm(start.tipTree) // no sooner: what an agent left there must be seen
	tree, err := a.workspace.Snapshot()
	if err != nil {
		return a.spoil(failed, err)
	}
	a.candidate = ledger.Candidate{
		Changes: ledger.Changes{Base: a.view.Tip, Tree: tree}, Summary: cmp.Or(result.Summary, result.Text), Trailers: planning.TaskTrailers(a.task), Brief: a.task.Brief(),
		Lessons: result.Lessons[:min(len(result.Lessons), mostLessons)],
	}
	a.heed(result)
	if err := a.judge(result, start, failed); err != nil {
		return err
	}
	a.claimed = result.Status == "done"
	// From here on, a run that dies need not pay for the agent again.
	a.record.Candidate = &a.candidate
	return a.NoteTask(a.task, a.record)
}

// spoil is for work that cannot be stored. Whatever the cause, the agent has been
// paid, so even a fault of the set-up is free only a few times.
func (a *attempt) spoil(failed *failure, err error) error {
	if _, isLost := errors.AsType[*site.LostError](err); isLost {
		return a.mourn(err)
	}
	if shortage.Of(err) != nil {
		return err // in kelix itself, which no agent brings about
	}
	if unfit, ok := errors.AsType[*site.UnfitError](err); ok {
		failed.reason = unfit.Reason
		return failed
	}
	failed.reason, failed.output = "git cannot take in what the agent left", err.Error()
	if fault.Is(err, fault.Setup) {
		failed.fault = cmp.Or(failed.fault, err)
	} else if noRoom := fault.OfDisk(err); noRoom != nil {
		failed.fault = cmp.Or[error](failed.fault, noRoom)
	}
	return failed
}

// mourn notes an agent that went down with its node. That is free, short of a
// task that takes every node down.
func (a *attempt) mourn(err error) error {
	const mostLost = 10
	if _, isLost := errors.AsType[*site.LostError](err); !isLost {
		return err
	}
	if a.record.Lost++; a.record.Lost > mostLost {
		return &failure{reason: fmt.Sprintf("the agent's node was lost, as %d times before on this task", a.record.Lost-1)}
	}
	return cmp.Or(a.NoteTask(a.task, a.record), err)
}

// waive makes an ending free of charge if the agent was cut off through no
// fault of its own.
func (a *attempt) waive(c *call, result site.Result, failed *failure) {
	switch result.Ending {
	case site.Limited:
		failed.free = true
		a.iterations-- // the cap is on work, and a fallback may yet do some
	case site.Refused:
		failed.free, failed.fault = true, c.refusal(result)
	case site.OverBudget:
		a.record.CutOff++
		failed.free = a.record.CutOff <= mostCutOffs
	default:
	}
}

// judge returns nil if the way that the agent ended leaves a candidate to check.
func (a *attempt) judge(result site.Result, start startingPoint, failed *failure) error {
	empty := a.candidate.Tree == start.tipTree && !a.task.Recheck
	switch {
	case result.NeverStarted() && a.candidate.Tree == start.tree:
		return result.StartFault(failed.output)
	case result.Ending != site.Done:
		failed.reason = "the agent " + result.Reason
	case result.Status == "blocked" && result.Question != "":
		return question(result.Question)
	case result.Status == "blocked":
		failed.reason, failed.hopeless = "the agent needs the owner: "+cmp.Or(result.Summary, "it did not say why"), true
	case empty && result.Status == "done":
		failed.reason, failed.hopeless = "the agent changed nothing and says that the task is done; if so, run "+planning.Command("verify", a.task.ID), true
	case empty:
		failed.reason = "the agent changed nothing"
	default:
		return nil
	}
	return failed
}

// startingPoint is what the agent finds in its worktree.
type startingPoint struct {
	tipTree string
	tree    string
	resumed bool // it holds the last attempt's changes
}

func (a *attempt) prepareWorkspace(ctx context.Context) (startingPoint, error) {
	tipTree, err := a.Repo.Tree(a.view.Tip)
	if err != nil {
		return startingPoint{}, err
	}
	start := startingPoint{tipTree: tipTree, tree: tipTree}
	if earlier := a.record.Changes; earlier != nil && a.exists(*earlier) {
		tree, err := a.Repo.Replay(*earlier, a.view.Tip)
		if err != nil {
			return start, err
		}
		start.tree = cmp.Or(tree, tipTree)
		start.resumed = start.tree != tipTree
	}
	err = a.prepare(ctx, a.site, a.workspace, a.view.Config, a.task.ID, a.view.Tip, start.tree)
	if failed, ok := errors.AsType[*failure](err); ok {
		if start.resumed {
			return start, nil // the last attempt broke the set-up, and this one can mend it
		}
		return start, failed.asFault()
	}
	return start, err
}
