package attempt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/check"
	"kelix/loop/internal/disk"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// Committer makes a candidate's commit as the owner's own are made: through
// their hooks, and with their signature.
type Committer struct {
	Repo interface {
		Objects
		Tree(commit string) (string, error)
		Commit(tree, message string, parents ...string) (string, error)
		Draft(tree, message string, parents ...string) (string, error)
	}
	// Worktree and Shell are on this machine, where the owner's hooks are.
	Worktree site.Worktree
	Shell    check.Shell
	Checker  check.Checker
	Guard    Guard
}

func (c Committer) commit(ctx context.Context, a *Attempt) error {
	if stamp := strings.Join(append([]string{expectedReview(a).String()}, evidenceTrailers(a)...), "\n"); a.candidate.Commit == "" || a.candidate.Stamp != stamp || !c.Repo.Has(a.candidate.Commit) {
		c.Shell.Log.Report(event.StepStarted{Step: event.Commit})
		a.candidate.Commit, a.candidate.Stamp = "", stamp
		message := c.message(a)
		hasHooks, err := c.Worktree.HasHooks()
		if err == nil && hasHooks {
			const mostFixes = 3 // one formatter's fixes can give another work
			message, err = c.runHooks(ctx, a, mostFixes)
		}
		if err == nil && a.IsToBeMerged {
			a.candidate.Commit, err = branch.CommitToMerge(c.Repo, a.candidate.Tree, message, a.candidate.Base)
		} else if err == nil {
			a.candidate.Commit, err = c.Repo.Commit(a.candidate.Tree, message, a.candidate.Base)
		}
		if err != nil {
			return err
		}
		disk.MarkUnlanded(c.Repo, a.candidate.Commit)
	}
	if a.slot != nil {
		a.slot.SetCommit(a.candidate.Commit)
	}
	return nil
}

func (c Committer) message(a *Attempt) string {
	scrub, settings := c.Shell.Log.Secrets.Scrub, a.View.Config
	subject, body := scrub(settings.Git.SubjectOf(a.Task.Task)), a.candidate.Summary
	if settings.Forge.IsOn {
		subject, body = settings.Git.InertSubjectOf(planning.Task{ID: a.Task.ID, Title: scrub(a.Task.Title)}), planning.InertSummary(body)
	}
	return planning.Message(subject, body, receipts(a)...)
}

func receipts(a *Attempt) []string {
	return slices.Concat(a.candidate.Trailers, planning.ReviewTrailers(expectedReview(a), a.Task), evidenceTrailers(a))
}

func evidenceTrailers(a *Attempt) (trailers []string) {
	if a.candidate.Proof != nil {
		trailers = a.Task.ProofTrailers(*a.candidate.Proof)
	}
	return append(trailers, a.Task.ConcernTrailers(a.candidate.Concerns)...)
}

// expectedReview returns what the receipt says if the candidate lands from here.
func expectedReview(a *Attempt) planning.Review {
	state := a.candidate.Review
	review := planning.Review{Level: a.level(), Verdict: planning.Accept, Approved: a.level() == planning.L3 || state.Approved}
	switch {
	case state.Approved && !state.Accepted:
		review.Level, review.Verdict = max(review.Level, planning.L2), planning.NoVerdict
	case review.Level == planning.L1:
		review.Verdict = planning.PendingVerdict
	case review.Level == planning.L0:
		return planning.Review{}
	}
	return review
}

// runHooks returns the message as the hooks leave it. If pre-commit refuses the candidate
// but edits it, that is committed again, so many times at most.
func (c Committer) runHooks(ctx context.Context, a *Attempt, fixes int) (string, error) {
	const messageHint = "set [git] subject to a form that the hook accepts; the work is kept, so the next run calls no agent"
	settings, log := a.View.Config, c.Shell.Log
	if failed, err := c.Shell.Prepare(ctx, c.Worktree, settings, a.Task.ID, a.candidate.Changes); err != nil {
		return "", err
	} else if failed != nil {
		return "", c.Checker.Blame(ctx, settings, failed, a.candidate.Base)
	}
	transcript := log.Transcript(a.Task.ID, "hooks")
	log.Report(event.StepStarted{Step: event.Commit, Transcript: transcript.Path()})
	hooked, err := c.Worktree.RunHooks(ctx, c.message(a), transcript, settings.Verify.Timeout)
	refused := &check.Command{Exit: hooked.Exit, Reason: fmt.Sprintf("the %s hook %s", hooked.RefusedBy, hooked.Exit)}
	switch refused.Output, refused.Transcript = transcript.Finish(); {
	case err != nil:
		return "", err
	case hooked.RefusedBy == site.PreCommit && hooked.Tree != "" && hooked.Tree != a.candidate.Tree && fixes > 0 && !a.isJudged():
		a.candidate.Tree = hooked.Tree
		if err := c.Guard.inspect(a); err != nil {
			return "", err
		}
		return c.runHooks(ctx, a, fixes-1)
	case hooked.RefusedBy == site.PreCommit:
		return "", c.blameHook(ctx, a, refused)
	case hooked.RefusedBy != "" && a.candidate.Summary != "":
		a.candidate.Summary = "" // agents' words are the one part that the owner could not mend
		return c.runHooks(ctx, a, fixes)
	case hooked.RefusedBy != "" && !slices.Equal(a.candidate.Concerns, withoutReviewersWords(a.candidate.Concerns)):
		a.candidate.Concerns = withoutReviewersWords(a.candidate.Concerns)
		return c.runHooks(ctx, a, fixes)
	case hooked.RefusedBy != "":
		return "", fault.New(fault.Setup, "the commit message was refused: "+refused.Reason, messageHint).With(refused.Output)
	case slices.ContainsFunc(receipts(a), func(trailer string) bool { return !strings.Contains(hooked.Message, trailer) }):
		return "", fault.New(fault.Setup, "a commit hook removed the receipts from the message", "make it keep the lines that start with Kelix-")
	case hooked.Tree != a.candidate.Tree && !a.isJudged():
		a.candidate.Tree = hooked.Tree
		return hooked.Message, c.Guard.inspect(a)
	}
	return hooked.Message, nil
}

// isJudged reports whether proof or a review has seen the candidate, which then lands as it is.
func (a *Attempt) isJudged() bool {
	review := a.candidate.Review
	return a.candidate.Proof != nil || review.Accepted || review.Approved || review.Unusable > 0
}

// blameHook makes a fault of a hook that refuses the tip as well, with nothing staged.
func (c Committer) blameHook(ctx context.Context, a *Attempt, refused *check.Command) error {
	hint := refused.Exit.Hint("mend the hook or what it asks for, or if it forbids this branch, set [git] branch") + "; the work is kept, so the next run calls no agent"
	settings := a.View.Config
	tree, err := c.Repo.Tree(a.candidate.Base)
	if err == nil {
		_, err = c.Shell.Prepare(ctx, c.Worktree, settings, a.Task.ID, ledger.Changes{Base: a.candidate.Base, Tree: tree})
	}
	if err != nil {
		return err
	}
	transcript := c.Shell.Log.Transcript(a.Task.ID, "hooks")
	hooked, err := c.Worktree.RunHooks(ctx, "", transcript, settings.Verify.Timeout)
	output, _ := transcript.Finish()
	switch {
	case err != nil:
		return err
	case hooked.RefusedBy == site.PreCommit && hooked.Exit.CannotRun() && refused.Exit.CannotRun():
		return refused.Fault()
	case hooked.RefusedBy != site.PreCommit || hooked.Exit.Code != refused.Exit.Code || !sayAlike(output, refused.Output):
		return refused.Failure()
	case hooked.Tree != "" && hooked.Tree != tree: // it only formats the tip, which a commit can take along
		return refused.Failure()
	}
	if err := c.blameWorkOnRedTip(ctx, a, refused, output); err != nil {
		return err
	}
	return fault.New(fault.Setup, refused.Reason+", also without the agent's work", hint).With(refused.Output)
}

// blameWorkOnRedTip is for a hook that may refuse the tip only because it runs the checks, which the task may be
// there to mend. It returns nil if the tip passes them, or if the candidate does and that makes no difference to the hook.
func (c Committer) blameWorkOnRedTip(ctx context.Context, a *Attempt, refused *check.Command, saidOfTip string) error {
	settings := a.View.Config
	onTip, err := c.Checker.Run(ctx, settings, a.Task.ID, a.candidate.Base, settings.Verify.Commands)
	if err != nil || onTip.Failed == nil {
		return err
	}
	draft, err := c.Repo.Draft(a.candidate.Tree, a.Task.ID+", not yet committed", a.candidate.Base)
	if err != nil {
		return err
	}
	c.Checker.Shell.Scope = a.scope()
	switch onWork, err := c.Checker.RunTwice(ctx, settings, a.Task.ID, draft, settings.Verify.Commands); {
	case err != nil:
		return err
	case onWork.Failed != nil:
		return onWork.Failed.Failure()
	case project.WithoutFigures(saidOfTip) != project.WithoutFigures(refused.Output):
		return refused.Failure()
	}
	return nil
}

// sayAlike reports whether two outputs are both empty, or have a line in common but for its numbers.
func sayAlike(one, other string) bool {
	lines := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			if line = project.WithoutFigures(line); line != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	ones, others := lines(one), lines(other)
	return len(ones)+len(others) == 0 || slices.ContainsFunc(ones, func(line string) bool { return slices.Contains(others, line) })
}
