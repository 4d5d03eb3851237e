package loop

import (
	"cmp"
	"context"
	"strings"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// call is one run of an agent, in any role.
type call struct {
	*runner
	view     *project.View
	role     config.Role
	agent    config.Agent
	task     *planning.TaskStatus // nil where none applies
	phase    string
	attempt  int
	worktree site.Worktree

	isPaid, isOver bool
	context        int // as last reported
}

// book counts a call against the budgets from the moment that it is decided on,
// so that no other worker decides on the same last one.
func (r *runner) book(v *project.View, role config.Role, agent config.Agent) *call {
	r.calls, r.unpaid = r.calls+1, r.unpaid+1
	return &call{runner: r, view: v, role: role, agent: agent}
}

// hangUp ends the booking, whether or not the call was made.
func (c *call) hangUp() {
	if !c.isOver {
		c.calls--
	}
	if !c.isOver && !c.isPaid {
		c.unpaid--
	}
	c.isOver = true
}

func (c *call) taskID() string {
	if c.task == nil {
		return ""
	}
	return c.task.ID
}

// subject names the call's transcripts.
func (c *call) subject() string { return cmp.Or(c.taskID(), c.phase, string(c.role)) }

// run runs the agent, and enters what it uses as it goes, so that a run that
// is killed has still paid. What it returns is free of secrets.
func (c *call) run(ctx context.Context, prompt string) (result site.Result, output *failure, err error) {
	defer c.hangUp()
	if err := c.Machine.Room(); err != nil {
		return site.Result{}, nil, err
	}
	c.isPaid, c.unpaid = true, c.unpaid-1
	if err := c.spend(ledger.Usage{Calls: 1}); err != nil {
		return site.Result{}, nil, err
	}
	allowance, budget := c.allowance(), c.view.Config.Budget
	transcript := c.Store.Transcript(c.subject(), string(event.Agent))
	c.report(event.StepStarted{Step: event.Agent, Transcript: transcript.Path()})
	var used ledger.Usage
	var spendErr error
	atCap := func() bool {
		return project.Reached(used.USD, allowance) || project.Reached(c.summary.Spent.Charged(), budget.RunUSD) || project.Reached(c.today.Charged(), budget.DayUSD) || project.Reached(c.today.Tokens, budget.DayTokens)
	}
	result, err = c.site.RunAgent(ctx, site.Job{
		Config: c.agent, Role: c.role, Task: c.taskID(), Phase: c.phase, Attempt: c.attempt, Worker: c.number, Prompt: prompt,
		Dir: c.worktree.Dir(), Objects: c.Repo.Objects(), MaxUSD: allowance, Output: transcript,
		Progress: func(progress site.Progress) bool {
			c.show(progress)
			if progress.Usage != used {
				spendErr, used = cmp.Or(c.spend(progress.Usage.Minus(used)), spendErr), progress.Usage
			}
			return !atCap()
		},
	})
	if result.PriceLost {
		spendErr = cmp.Or(c.spend(c.view.Account.Guess(used.Tokens)), spendErr)
	}
	if result.Ending == site.OverBudget && !atCap() {
		result.Ending = site.Failed // the cap was in the owner's own args
	}
	result.Tidy(c.Secrets)
	const longestReason = 400
	result.Reason = planning.OneLine(result.Reason, longestReason)
	output = &failure{}
	output.output, output.transcript = transcript.Finish()
	c.reportEnd(result, used, output.transcript, err != nil)
	if result.Streamed {
		output.output = strings.TrimSpace(result.Text) // the rest is JSON, of no use to the next agent
	}
	if err != nil {
		return result, output, err
	}
	return result, output, cmp.Or(spendErr, c.noteLimit(result))
}

func (c *call) reportEnd(result site.Result, used ledger.Usage, transcript string, interrupted bool) {
	const longestText = 1000
	ended := event.AgentEnded{
		Role: string(c.role), Task: c.taskID(), Attempt: c.attempt, Agent: c.agent.Adapter, Model: c.agent.Model, Ending: string(result.Ending),
		Reason: result.Reason, Text: planning.OneLine(result.Text, longestText),
		Tokens: used.Tokens, CostUSD: used.Cost(), Seconds: result.Exit.Took.Round(time.Millisecond).Seconds(), Transcript: transcript,
	}
	if interrupted {
		ended.Ending, ended.Reason = "interrupted", ""
	}
	c.report(ended)
}

func (c *call) spend(used ledger.Usage) error {
	c.summary.Spent = c.summary.Spent.Plus(used)
	return c.Store.UpdateAccount(func(account *ledger.Account) {
		account.Spend(time.Now(), c.task, used)
		c.today = account.Today(time.Now())
	})
}

func (c *call) show(progress site.Progress) {
	const longest = 200
	if progress.Context != c.context {
		c.context = progress.Context
		c.report(event.ContextUsed{Tokens: c.context})
	}
	for _, tool := range progress.Tools {
		c.report(event.Activity{Text: planning.OneLine(c.Secrets.Scrub(tool), longest), IsTool: true})
	}
	if progress.Said != "" {
		c.report(event.Activity{Text: planning.OneLine(c.Secrets.Scrub(progress.Said), longest)})
	}
}

// noteLimit keeps a limit for later runs, or forgets one that is over.
func (c *call) noteLimit(result site.Result) error {
	identity := c.agent.Identity()
	if result.Ending == site.Limited {
		c.limited[identity] = true
		return c.Store.UpdateAccount(func(account *ledger.Account) {
			account.Limit(identity, c.agentName()+" "+result.Reason, time.Now(), result.Until)
		})
	}
	clear(c.limited)
	if _, wasLimited := c.view.Account.Limits[identity]; !wasLimited {
		return nil
	}
	return c.Store.UpdateAccount(func(account *ledger.Account) { delete(account.Limits, identity) })
}

func (c *call) agentName() string {
	if c.agent.Command != "" {
		return "the agent"
	}
	return c.agent.Adapter
}

// refusal reports an agent that will not work until the owner acts, and returns its fault.
func (c *call) refusal(result site.Result) error {
	cause := c.agentName() + " " + result.Reason
	c.report(event.Trouble{Kind: event.Refusal, Role: string(c.role), Cause: cause, Fix: result.Fix})
	return fault.New(fault.Setup, cause, result.Fix+"; no attempt was charged")
}
