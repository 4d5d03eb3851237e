package loop

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
)

const trialPrompt = "This call only tests that you can be reached. Use no tool and change no file. Answer with the one word OK.\n"

// TryAgents makes one tiny call of each agent, as a run would make it, and tells what came of each.
func TryAgents(ctx context.Context, p *project.Project, v *project.View, agents []config.Agent, report func(event.Event), tell func(detail string, err error)) error {
	s, release, err := openSession(ctx, p, Options{Workers: 1}, report)
	if err != nil {
		return err
	}
	defer release()
	for _, agent := range agents {
		detail, err := s.workers[0].tryAgent(ctx, v, agent)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		tell(detail, err)
	}
	return nil
}

func (w *worker) tryAgent(ctx context.Context, v *project.View, agent config.Agent) (string, error) {
	const longest = 2 * time.Minute // some retry a bad key for much longer
	name := agent.Identity()
	agent.Fallback, agent.Timeout = nil, min(cmp.Or(agent.Timeout, longest), longest)
	reservation, offer, err := w.session.budget.Reserve(config.Config{Agent: agent, Budget: v.Config.Budget}, config.Executor)
	switch {
	case err != nil:
		return "", err
	case offer.IsRunSpent:
		return "", fault.New(fault.Owner, name+" was not called: the run's budget is spent", "raise [budget] per_run_usd")
	case offer.Limit != nil:
		hint := "wait until " + offer.Limit.Until.Local().Format(event.TimeFormat)
		if offer.Limit.InARow == 0 { // only an agent's own limits are counted
			return "", fault.New(fault.Later, name+" was not called: "+offer.Limit.Reason, hint+", or raise that cap")
		}
		return "", fault.New(fault.Later, name+" was not called: "+offer.Limit.Reason, hint+", or run kelix resume first")
	}
	defer reservation.Release()
	asker := w.asker(v, agentWorktree)
	if err := asker.Prepare(ctx, v.Config, "doctor", ledger.Changes{Base: v.Tip}); err != nil {
		return "", err
	}
	if err := asker.Worktree.PutPlan(v.Files); err != nil {
		return "", err
	}
	answer, err := asker.Caller.Call(ctx, role.Call{Reservation: reservation, Attempt: 1, Dir: asker.Worktree.Dir(), Prompt: trialPrompt})
	if err != nil {
		return "", err
	}
	cause := name + " " + answer.Reason
	switch {
	case answer.Ending == site.Done:
		detail := fmt.Sprintf("%s: answered in %.1fs", name, answer.Exit.Took.Seconds())
		if cost := reservation.Used.Cost(); cost != nil {
			detail += fmt.Sprintf(", for $%.4f", *cost)
		}
		return detail, nil
	case answer.Ending == site.Refused:
		return "", fault.New(fault.Setup, cause, answer.Fix)
	case answer.Ending == site.Limited:
		hint := "wait for that to pass"
		if !answer.Until.IsZero() {
			hint = "wait until " + answer.Until.Local().Format(event.TimeFormat)
		}
		return "", fault.New(fault.Later, cause, hint+", or run kelix resume to have it called sooner")
	case answer.Ending == site.OverBudget:
		return "", fault.New(fault.Owner, cause, "raise the caps under [budget]")
	case answer.NeverStarted():
		return "", answer.StartFault(answer.Failure.Output)
	}
	return "", fault.New(fault.Setup, cause+", for no reason that kelix knows",
		"run the agent by hand, and check that its login or key is there where kelix runs; all its output is in "+answer.Failure.Transcript).With(answer.Failure.Output)
}
