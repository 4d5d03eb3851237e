package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"kelix/internal/shortage"
	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// consultation is the work of any role but the executor's. Its agent is tried
// until it gives something usable, and its changes to the code are dropped.
type consultation struct {
	role  config.Role
	title string
	task  *planning.TaskStatus // nil where none applies
	phase string
	// at is what the agent's worktree holds; by default, the tip.
	at ledger.Changes
	// tries is consultTries by default, and spent counts those of earlier runs.
	tries, spent int
	// onFailure, if set, is told how many tries are spent by now.
	onFailure func(spent int) error
	// brief returns the plan's folder for the agent, and its prompt.
	brief func(last *prompt.Failure) (branch.Files, string, error)
	// take uses the result, and says what came of it. A *failure asks for another try.
	take func(result site.Result, output string) (outcome string, err error)
}

// consult returns *unusable if no try was of use.
func (r *runner) consult(ctx context.Context, v *project.View, job consultation) error {
	var last *prompt.Failure
	tries, worktree := cmp.Or(job.tries, project.ConsultTries), r.workspace
	if job.role == config.Reviewer {
		worktree = r.reviewer
	}
	for number := job.spent + 1; ; {
		agent, err := r.await(ctx, v, job.role)
		if err != nil {
			return err
		}
		c := r.book(v, job.role, agent)
		c.task, c.phase, c.attempt, c.worktree = job.task, job.phase, number, worktree
		r.report(event.RoleStarted{Role: string(job.role), Task: c.taskID(), Phase: job.phase, Title: job.title, Attempt: number, Of: tries})
		outcome, err := c.try(ctx, job, last)
		if err == nil {
			r.report(event.RoleEnded{Role: string(job.role), Usable: true, Text: outcome})
			return r.Note(func(l *ledger.Ledger) { l.LostCalls = 0 })
		}
		failed, ok := errors.AsType[*failure](err)
		if !ok {
			return err
		}
		r.report(event.RoleEnded{Role: string(job.role), Text: failed.reason, Transcript: failed.transcript})
		if failed.free {
			continue
		}
		if job.onFailure != nil {
			if err := job.onFailure(failed.spends(number, tries)); err != nil {
				return err
			}
		}
		if failed.hopeless || number >= tries {
			return &unusable{failed.reason, failed.output}
		}
		number, last = number+1, &prompt.Failure{Reason: failed.reason, Output: failed.output, Resumed: failed.resumable}
	}
}

// spends returns how many tries are gone after the failure of one.
func (f *failure) spends(number, tries int) int {
	if f.hopeless {
		return tries
	}
	return number
}

// unusable is a consultation of which nothing came.
type unusable struct{ reason, output string }

func (u *unusable) Error() string { return u.reason }

func isUnusable(err error) bool {
	_, is := errors.AsType[*unusable](err)
	return is
}

// await returns an agent for a role, once the budgets and limits allow a call.
func (r *runner) await(ctx context.Context, v *project.View, role config.Role) (agent config.Agent, err error) {
	for {
		if project.Reached(r.summary.Spent.Charged(), v.Config.Budget.RunUSD) {
			return agent, halt{BudgetSpent}
		}
		if v.Account, err = r.Store.Account(); err != nil {
			return agent, err
		}
		agent, limit := r.callable(v, role)
		if limit == nil {
			return agent, r.preflight(v, agent)
		}
		if err := r.pause(ctx, role, *limit); err != nil {
			return agent, err
		}
		if r.Checkout.Stopped() {
			return agent, halt{Stopped}
		}
		if v.Config, err = r.Config(); err != nil { // the owner may have raised a cap
			return agent, err
		}
	}
}

func (c *call) try(ctx context.Context, job consultation, last *prompt.Failure) (outcome string, err error) {
	defer c.hangUp()
	files, text, err := job.brief(last)
	if err != nil {
		return "", err
	}
	if err := c.furnish(ctx, job.at, files); err != nil {
		return "", err
	}
	result, failed, err := c.run(ctx, text)
	switch {
	case err != nil:
		return "", c.mourn(err)
	case result.Ending == site.Refused:
		return "", c.refusal(result)
	case result.NeverStarted():
		return "", result.StartFault(failed.output)
	case result.Ending != site.Done:
		failed.reason, failed.free = "the agent "+result.Reason, result.Ending == site.Limited
		return "", failed
	}
	outcome, err = job.take(result, failed.output)
	if refused, ok := errors.AsType[*failure](err); ok {
		refused.transcript = failed.transcript
	}
	return outcome, err
}

// mourn lets only so many agents in a row go down with their node for free.
func (c *call) mourn(err error) error {
	const mostLost = 5
	if _, isLost := errors.AsType[*site.LostError](err); !isLost {
		return err
	}
	lost := 0
	if err := c.Note(func(l *ledger.Ledger) { lost, l.LostCalls = l.LostCalls+1, (l.LostCalls+1)%mostLost }); err != nil {
		return err
	}
	if lost == mostLost {
		return &failure{reason: "its node keeps getting lost", hopeless: true}
	}
	return err
}

// furnish puts code and a plan into the agent's worktree.
func (c *call) furnish(ctx context.Context, at ledger.Changes, files branch.Files) (err error) {
	if at.Base = cmp.Or(at.Base, c.view.Tip); at.Tree == "" {
		if at.Tree, err = c.Repo.Tree(at.Base); err != nil {
			return err
		}
	}
	// The code can be read without its set-up, which a new project may still lack.
	err = c.prepare(ctx, c.site, c.worktree, c.view.Config, c.subject(), at.Base, at.Tree)
	if _, setupFailed := errors.AsType[*failure](err); err != nil && !setupFailed {
		return err
	}
	return c.worktree.PutPlan(files)
}

// planLeft returns the plan's folder as the agent has left it.
func (r *runner) planLeft() (branch.Files, error) {
	files, err := r.workspace.Plan()
	if _, isLost := errors.AsType[*site.LostError](err); err != nil && !isLost && shortage.Of(err) == nil { // whatever else the cause, the agent has been paid
		return nil, &failure{reason: "what the agent left cannot be read: " + err.Error()}
	}
	return files, err
}

// givenUp makes a fault of a consultation's last failure.
func givenUp(err error, role config.Role, hint string) error {
	if failed, ok := errors.AsType[*unusable](err); ok {
		return fault.New(fault.Owner, fmt.Sprintf("the %s gave nothing of use, so nothing was changed: %s", role, failed.reason), hint).With(failed.output)
	}
	return err
}
