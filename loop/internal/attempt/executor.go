package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"kelix/internal/shortage"
	"kelix/loop/fault"
	"kelix/loop/internal/check"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// Executor has a fresh agent do the task.
type Executor struct {
	Repo interface {
		Objects
		Tree(commit string) (string, error)
		Replay(changes ledger.Changes, onto string) (tree string, err error)
		Diff(treeishes ...string) (string, error)
		Overlay(treeish, other string, paths []string) (tree string, err error)
	}
	Caller   role.Caller
	Worktree site.Worktree
	Checker  check.Checker
	Ledger   Ledger
	Copies   func() (Copies, error)
}

// Objects says what git has.
type Objects interface{ Has(hash string) bool }

// Exists reports whether git still has changes that the ledger names.
func Exists(repo Objects, changes *ledger.Changes) bool {
	return changes != nil && repo.Has(changes.Base) && repo.Has(changes.Tree)
}

// makeCandidate runs the agent, and makes the candidate of all that it changed.
func (e Executor) makeCandidate(ctx context.Context, a *Attempt) error {
	const mostLessons, longestSummary = 5, 600
	defer a.Reservation.Release()
	start, err := e.prepareWorktree(ctx, a)
	if err != nil {
		return err
	}
	prompt, err := e.preparePrompt(a, start.isResumed)
	if err != nil {
		return err
	}
	copies, err := e.Copies() // as the agent finds them
	if err != nil {
		return err
	}
	began := time.Now()
	answer, err := e.Caller.Call(ctx, role.Call{Reservation: a.Reservation, Task: a.Task, Phase: a.Task.Phase, Attempt: a.Number(), Dir: e.Worktree.Dir(), Prompt: prompt})
	defer a.AgentEnded() // after the snapshot, which keeps the processors busy
	if errors.Is(err, outcome.ErrOutOfTime) {
		return e.keepUnfinished(a, err)
	} else if err != nil {
		return asAgentLost(a, err)
	}
	if err := e.noteIdeas(a, answer.Proposals); err != nil {
		return err
	}
	e.Checker.Worktree.Warm(start.tipTree) // no sooner: what an agent left there must be seen
	tree, err := e.Worktree.Snapshot()
	if err == nil {
		e.findIgnoredWork(a, began)
		tree, err = e.dropJunk(a, tree)
	}
	if files := a.Stakes.Acceptance.Files(); err == nil && len(files) > 0 { // an executor's edits to them do not count
		tree, err = e.Repo.Overlay(tree, a.View.Tip, slices.Collect(maps.Keys(files)))
	}
	if err != nil {
		return asUnstored(a, answer.Failure, err)
	}
	a.candidate = ledger.Candidate{
		Changes: ledger.Changes{Base: a.View.Tip, Tree: tree}, Summary: copies.scrub(cmp.Or(answer.Summary, answer.Text)), Trailers: planning.TaskTrailers(a.Task), Brief: a.Task.Brief(),
		Lessons: answer.Lessons[:min(len(answer.Lessons), mostLessons)], NoTest: answer.NoTest,
	}
	if answer.Ending == site.Done || answer.Ending == site.Failed { // else its last words are its service's
		a.Record.Summary = planning.OneLine(a.candidate.Summary, longestSummary)
	}
	applyAgentDoubts(a, answer.Result)
	if err := refuseAnswer(a, answer, start); err != nil {
		return err
	}
	// From here on, a run that dies need not pay for the agent again.
	a.isClaimed, a.Record.Candidate = answer.Status == "done", &a.candidate
	return noteRecord(e.Ledger, a)
}

// keepUnfinished lets the next run go on from what the agent has done, or a task that takes longer than a run would never end.
func (e Executor) keepUnfinished(a *Attempt, cause error) error {
	if tree, err := e.Worktree.Snapshot(); err == nil { // else the next attempt starts where this one did
		a.candidate.Changes = ledger.Changes{Base: a.View.Tip, Tree: tree}
	}
	return &outcome.Failure{Ending: outcome.OutOfTime, Reason: cause.Error(), Fault: cause}
}

// startingPoint is what the agent finds in its worktree.
type startingPoint struct {
	tipTree, tree string
	isResumed     bool // it holds the last attempt's changes
}

func (e Executor) prepareWorktree(ctx context.Context, a *Attempt) (start startingPoint, err error) {
	if start.tipTree, err = e.Repo.Tree(a.View.Tip); err == nil && Exists(e.Repo, a.Record.Changes) {
		start.tree, err = e.Repo.Replay(*a.Record.Changes, a.View.Tip)
	}
	if err != nil {
		return start, err
	}
	start.tree = cmp.Or(start.tree, start.tipTree)
	start.isResumed = start.tree != start.tipTree
	failed, err := e.Checker.Shell.Prepare(ctx, e.Worktree, a.View.Config, a.Task.ID, ledger.Changes{Base: a.View.Tip, Tree: start.tree})
	if failed != nil && !start.isResumed { // else the last attempt broke the set-up, and this one can mend it
		return start, failed.Fault()
	}
	return start, err
}

// noteIdeas keeps the agent's proposals for the scheduler, which writes them into the backlog.
func (e Executor) noteIdeas(a *Attempt, titles []string) error {
	const mostIdeas = 10
	if len(titles) == 0 {
		return nil
	}
	return e.Ledger.Note(func(l *ledger.Ledger) {
		for _, title := range titles[:min(len(titles), mostIdeas)] {
			l.Ideas = append(l.Ideas, planning.Idea{Title: planning.PlainTitle(title), Origin: a.Task.ID})
		}
	})
}

// refuseAnswer returns nil if the way that the agent ended leaves a candidate to check.
func refuseAnswer(a *Attempt, answer role.Answer, start startingPoint) error {
	failed, isEmpty := answer.Failure, a.candidate.Tree == start.tipTree && !a.Task.Recheck
	switch {
	case answer.NeverStarted() && a.candidate.Tree == start.tree:
		return answer.StartFault(failed.Output)
	case answer.QuickFailure != nil && a.candidate.Tree == start.tree:
		a.quickFailure = answer.QuickFailure
	case answer.Ending != site.Done:
	case answer.Status == "blocked" && answer.Question != "":
		failed.Ending, failed.Reason = outcome.Asked, answer.Question
	case answer.Status == "blocked":
		failed.Ending, failed.Reason = outcome.Hopeless, "the agent needs the owner: "+cmp.Or(answer.Summary, "it did not say why")
	case isEmpty && answer.NoTest != "" && a.Task.Proves() != nil:
		failed.Ending, failed.Reason = outcome.Hopeless, "no test can show it, says the executor: "+answer.NoTest
	case isEmpty && answer.Status == "done":
		failed.Ending, failed.Reason = outcome.Hopeless, "the agent changed nothing and says that the task is done; if so, run "+planning.Command("verify", a.Task.ID)
	case isEmpty && answer.Exit.IsPathDenied && answer.Exit.AtOnce(): // a script or a pipe may hide the status
		return fault.New(fault.Setup, answer.Exit.WithDenial("the agent ended at once with no change"), answer.Exit.Hint("")).With(failed.Output)
	case isEmpty:
		failed.Reason = answer.Exit.WithDenial(project.ChangedNothing)
	default:
		return nil
	}
	return failed
}

func asAgentLost(a *Attempt, err error) error {
	if !outcome.IsSiteLost(err) {
		return err
	}
	return &outcome.Failure{Ending: outcome.AgentLost, Reason: fmt.Sprintf("the agent's node was lost, as %d times before on this task", a.Record.Lost), Fault: err}
}

// asUnstored is for work that git cannot take in. Whatever the cause, the agent has been
// paid, so even a fault of the set-up is free only a few times.
func asUnstored(a *Attempt, failed *outcome.Failure, err error) error {
	if outcome.IsSiteLost(err) || shortage.Of(err) != nil { // the latter is in kelix itself, which no agent brings about
		return asAgentLost(a, err)
	}
	if unfit, ok := errors.AsType[*site.UnfitError](err); ok {
		failed.Reason = unfit.Reason
		return failed
	}
	failed.Reason, failed.Output = "git cannot take in what the agent left", err.Error()
	if fault.Is(err, fault.Setup) {
		failed.Fault = cmp.Or(failed.Fault, err)
	} else if noRoom := fault.OfDisk(err); noRoom != nil {
		failed.Fault = cmp.Or[error](failed.Fault, noRoom)
	}
	return failed
}
