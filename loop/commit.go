package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/disk"
	"kelix/loop/site"
	"kelix/planning"
)

// commit makes the candidate's commit as the owner's own are made: through
// their hooks, and with their signature.
func (a *attempt) commit(ctx context.Context) error {
	if a.candidate.Commit != "" && a.candidate.Stamp == a.expectedReview().String() && a.Repo.Has(a.candidate.Commit) {
		a.couple()
		return nil
	}
	a.report(event.StepStarted{Step: event.Commit})
	message := a.message()
	a.candidate.Commit, a.candidate.Stamp = "", a.expectedReview().String()
	hasHooks, err := a.hooks.HasHooks()
	if err == nil && hasHooks {
		message, err = a.runHooks(ctx)
	}
	if err != nil {
		return err
	}
	a.candidate.Commit, err = a.Repo.Commit(a.candidate.Tree, message, a.candidate.Base)
	disk.MarkUnlanded(a.Repo, a.candidate.Commit)
	a.couple()
	return err
}

func (a *attempt) message() string {
	return planning.Message(a.Secrets.Scrub(a.view.Config.Git.SubjectOf(a.task.Task)), a.candidate.Summary, a.trailers()...)
}

func (a *attempt) trailers() []string {
	return slices.Concat(a.candidate.Trailers, planning.ReviewTrailers(a.expectedReview(), a.task))
}

// runHooks returns the message as the hooks leave it.
func (a *attempt) runHooks(ctx context.Context) (string, error) {
	c := a.view.Config
	err := a.prepare(ctx, a.local, a.hooks, c, a.task.ID, a.candidate.Base, a.candidate.Tree)
	if err != nil {
		return "", a.blame(ctx, err)
	}
	transcript := a.Store.Transcript(a.task.ID, "hooks")
	a.report(event.StepStarted{Step: event.Commit, Transcript: transcript.Path()})
	hooked, err := a.hooks.RunHooks(ctx, a.message(), transcript, c.Verify.Timeout)
	output, path := transcript.Finish()
	refusal := fmt.Sprintf("the %s hook %s", hooked.RefusedBy, hooked.Exit)
	const messageHint = "set [git] subject to a form that the hook accepts; the work is kept, so the next run calls no agent"
	switch {
	case err != nil:
		return "", err
	case hooked.RefusedBy == site.PreCommit:
		return "", a.blameHook(ctx, &failure{reason: refusal, output: output, transcript: path, exit: hooked.Exit})
	case hooked.RefusedBy != "" && a.candidate.Summary != "":
		a.candidate.Summary = "" // the one part that the owner could not mend
		return a.runHooks(ctx)
	case hooked.RefusedBy != "":
		return "", fault.New(fault.Setup, "the commit message was refused: "+refusal, messageHint).With(output)
	case slices.ContainsFunc(a.trailers(), func(trailer string) bool { return !strings.Contains(hooked.Message, trailer) }):
		return "", fault.New(fault.Setup, "a commit hook removed the receipts from the message", "make it keep the lines that start with Kelix-")
	case hooked.Tree != a.candidate.Tree && !a.isJudged(): // what lands is what was reviewed
		a.candidate.Tree = hooked.Tree
		return hooked.Message, a.screen()
	}
	return hooked.Message, nil
}

// blameHook makes a fault of a hook that lacks a program on the tip as well.
func (a *attempt) blameHook(ctx context.Context, failed *failure) error {
	if !failed.exit.CannotRun() {
		return failed
	}
	c := a.view.Config
	tree, err := a.Repo.Tree(a.candidate.Base)
	if err == nil {
		err = a.prepare(ctx, a.local, a.hooks, c, a.task.ID, a.candidate.Base, tree)
	}
	if _, setupFailed := errors.AsType[*failure](err); err != nil && !setupFailed {
		return err
	}
	hooked, err := a.hooks.RunHooks(ctx, "", nil, c.Verify.Timeout)
	switch {
	case err != nil:
		return err
	case hooked.RefusedBy == site.PreCommit && hooked.Exit.CannotRun():
		return failed.asFault()
	}
	return failed
}
