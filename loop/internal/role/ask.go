package role

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"kelix/internal/shortage"
	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/budget"
	"kelix/loop/internal/outcome"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// Request is work for any role but the executor. Its agent is tried until it gives
// something usable, and its changes to the code are dropped.
type Request struct {
	Role     config.Role
	Template prompt.Name
	Title    string
	Task     *planning.TaskStatus // nil where none applies
	Phase    string
	// At is what the agent's worktree holds; by default, the tip.
	At ledger.Changes
	// Tries is project.ConsultTries by default, and Spent counts those of earlier runs.
	Tries, Spent int
	// OnFailure, if set, is told how many tries are spent by now.
	OnFailure func(spent int) error
	// Prompt returns, for each try, the plan's folder and what the prompt says.
	Prompt func() (branch.Files, prompt.Input)
	// UseReply uses a reply, and says what came of it. An *outcome.Failure asks for another try.
	UseReply func(Reply) (summary string, err error)
}

// Reply is the answer of an agent that has ended well.
type Reply struct {
	site.Result
	Output   string
	worktree site.Worktree
}

// Plan returns the plan's folder as the agent has left it.
func (r Reply) Plan() (branch.Files, error) {
	files, err := r.worktree.Plan()
	if err != nil && !outcome.IsSiteLost(err) && shortage.Of(err) == nil { // whatever else the cause, the agent has been paid
		return nil, &outcome.Failure{Reason: "what the agent left cannot be read: " + err.Error()}
	}
	return files, err
}

// Snapshot returns the tree of all that the agent has left.
func (r Reply) Snapshot() (string, error) {
	tree, err := r.worktree.Snapshot()
	if err != nil && !outcome.IsSiteLost(err) && shortage.Of(err) == nil { // as in Plan
		return "", &outcome.Failure{Reason: "git cannot take in what the agent left: " + err.Error()}
	}
	return tree, err
}

// Asker has requests answered in one worktree.
type Asker struct {
	Caller   Caller
	Worktree site.Worktree
	// Prepare puts code into the worktree, also if its set-up fails: a new project may still lack one.
	Prepare func(ctx context.Context, c config.Config, subject string, at ledger.Changes) error
	// Documents returns the files that a text names and only the owner's checkout has, by path.
	Documents func(v View, about string) (map[string]string, error)
	// Reserve returns once the budget and the limits allow a call.
	Reserve func(ctx context.Context, role config.Role) (*budget.Reservation, error)
	Ledger  interface {
		Note(update func(*ledger.Ledger)) error
	}
}

// Title makes the owner's words fit to be a request's title.
func (a Asker) Title(text string) string {
	const longest = 80
	return a.Caller.Log.Line(text, longest)
}

// Ask returns an error for which IsUnusable holds if no try was of use.
func (a Asker) Ask(ctx context.Context, v View, request Request) error {
	var last *prompt.Failure
	tries, report, role := cmp.Or(request.Tries, project.ConsultTries), a.Caller.Log.Report, string(request.Role)
	for number := request.Spent + 1; ; {
		reservation, err := a.Reserve(ctx, request.Role)
		if err != nil {
			return err
		}
		call := Call{Reservation: reservation, Task: request.Task, Phase: request.Phase, Attempt: number}
		report(event.RoleStarted{Role: role, Task: call.taskID(), Phase: request.Phase, Title: request.Title, Attempt: number, Of: tries})
		summary, err := a.try(ctx, v, request, call, last)
		if err == nil {
			report(event.RoleEnded{Role: role, Usable: true, Text: summary})
			return a.Ledger.Note(func(l *ledger.Ledger) { l.LostCalls = 0 })
		}
		failed, ok := errors.AsType[*outcome.Failure](err)
		if !ok {
			return err
		}
		report(event.RoleEnded{Role: role, Text: failed.Reason, Transcript: failed.Transcript})
		if failed.Ending == outcome.Limited {
			continue
		}
		if failed.Ending == outcome.Hopeless {
			number = max(number, tries)
		}
		if request.OnFailure != nil {
			if err := request.OnFailure(number); err != nil {
				return err
			}
		}
		if number >= tries {
			return &unusableError{failed.Reason, failed.Output}
		}
		number, last = number+1, &prompt.Failure{Reason: failed.Reason, Output: failed.Output, Resumed: failed.Resumable}
	}
}

func (a Asker) try(ctx context.Context, v View, request Request, call Call, last *prompt.Failure) (summary string, err error) {
	defer call.Release()
	files, input := request.Prompt()
	input.Failure, request.At.Base = last, cmp.Or(request.At.Base, v.Tip)
	documents, err := a.Documents(v, asked(input))
	if err != nil {
		return "", err
	}
	files = maps.Clone(files)
	input.State += a.Caller.PutDocuments(files, documents) // the one part that every prompt has
	if call.Prompt, err = v.Render(request.Template, input); err != nil {
		return "", err
	}
	if err := a.Prepare(ctx, v.Config, call.subject(), request.At); err != nil {
		return "", err
	}
	if err := a.Worktree.PutPlan(files); err != nil {
		return "", err
	}
	call.Dir = a.Worktree.Dir()
	answer, err := a.Caller.Call(ctx, call)
	switch {
	case err != nil:
		return "", a.countLoss(err)
	case answer.Ending == site.Refused:
		return "", answer.Failure.Fault
	case answer.NeverStarted():
		return "", answer.StartFault(answer.Failure.Output)
	case answer.Ending != site.Done:
		return "", answer.Failure
	}
	summary, err = request.UseReply(Reply{answer.Result, answer.Failure.Output, a.Worktree})
	if refused, ok := errors.AsType[*outcome.Failure](err); ok {
		refused.Transcript = answer.Failure.Transcript
	}
	return summary, err
}

// countLoss lets only so many agents in a row go down with their node for free.
func (a Asker) countLoss(err error) error {
	const mostLost = 5
	if !outcome.IsSiteLost(err) {
		return err
	}
	lost := 0
	if err := a.Ledger.Note(func(l *ledger.Ledger) { lost, l.LostCalls = l.LostCalls+1, (l.LostCalls+1)%mostLost }); err != nil {
		return err
	}
	if lost == mostLost {
		return &outcome.Failure{Ending: outcome.Hopeless, Reason: "its node keeps getting lost"}
	}
	return err
}

type unusableError struct{ reason, output string }

func (u *unusableError) Error() string { return u.reason }

// IsUnusable reports a request of which nothing came.
func IsUnusable(err error) bool {
	_, is := errors.AsType[*unusableError](err)
	return is
}

// AsFault makes such an error one for the owner, and leaves any other as it is.
func AsFault(err error, role config.Role, hint string) error {
	if failed, ok := errors.AsType[*unusableError](err); ok {
		return fault.New(fault.Owner, fmt.Sprintf("the %s gave nothing of use, so nothing was changed: %s", role, failed.reason), hint).With(failed.output)
	}
	return err
}
