package loop

import (
	"cmp"
	"context"
	"strings"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/planning"
)

// call runs the agent, and enters what it uses as it goes, so that a run that
// is killed has still paid. What it returns is free of secrets.
func (a *attempt) call(ctx context.Context, prompt string) (result Result, output *failure, err error) {
	allowance := a.allowance()
	if err := a.spend(ledger.Usage{Calls: 1}); err != nil {
		return Result{}, nil, err
	}
	a.report(event.StepStarted{Step: event.Agent})
	transcript := a.parts.Store.Transcript(a.task.ID, string(event.Agent))
	var used ledger.Usage
	var spendErr error
	tokensBefore := a.view.account.Today(time.Now()).Tokens
	atCap := func() bool {
		return reached(used.USD, allowance) || reached(tokensBefore+used.Tokens, a.view.config.Budget.DayTokens)
	}
	result, err = a.parts.Agent.Run(ctx, Job{
		Config: a.agent, Role: config.Executor, Task: a.task.ID, Phase: a.task.Phase, Attempt: a.number(), Prompt: prompt,
		Dir: a.workspace.Dir(), Objects: a.parts.Repo.Objects(), MaxUSD: allowance, Output: transcript,
		Progress: func(progress Progress) bool {
			a.show(progress)
			if progress.Usage != used {
				spendErr, used = cmp.Or(a.spend(progress.Usage.Minus(used)), spendErr), progress.Usage
			}
			return !atCap()
		},
	})
	if result.PriceLost {
		spendErr = cmp.Or(a.spend(a.view.account.Guess(used.Tokens)), spendErr)
	}
	if result.Ending == OverBudget && !atCap() {
		result.Ending = Failed // the cap was in the owner's own args
	}
	for _, text := range []*string{&result.Reason, &result.Text, &result.Summary, &result.Question} {
		*text = a.parts.Secrets.Scrub(*text)
	}
	const longestReason = 400
	result.Reason = planning.OneLine(result.Reason, longestReason)
	output = &failure{}
	output.output, output.transcript = transcript.Finish()
	a.reportEnd(result, used, output.transcript, err != nil)
	if result.Streamed {
		output.output = strings.TrimSpace(result.Text) // the rest is JSON, of no use to the next agent
	}
	if err != nil {
		return result, output, err
	}
	return result, output, cmp.Or(spendErr, a.noteLimit(result))
}

func (a *attempt) reportEnd(result Result, used ledger.Usage, transcript string, interrupted bool) {
	const longestText = 1000
	ended := event.AgentEnded{
		Task: a.task.ID, Attempt: a.number(), Agent: a.agent.Adapter, Model: a.agent.Model, Ending: string(result.Ending),
		Reason: result.Reason, Text: planning.OneLine(result.Text, longestText),
		Tokens: used.Tokens, CostUSD: used.Cost(), Seconds: result.Exit.Took.Round(time.Millisecond).Seconds(), Transcript: transcript,
	}
	if interrupted {
		ended.Ending, ended.Reason = "interrupted", ""
	}
	a.report(ended)
}

func (a *attempt) spend(used ledger.Usage) error {
	a.summary.Spent = a.summary.Spent.Plus(used)
	return a.parts.Store.UpdateAccount(func(account *ledger.Account) { account.Spend(time.Now(), a.task, used) })
}

func (a *attempt) show(progress Progress) {
	const longest = 200
	for _, tool := range progress.Tools {
		a.report(event.Activity{Text: planning.OneLine(a.parts.Secrets.Scrub(tool), longest), IsTool: true})
	}
	if progress.Said != "" {
		a.report(event.Activity{Text: planning.OneLine(a.parts.Secrets.Scrub(progress.Said), longest)})
	}
}

// noteLimit keeps a limit for later runs, or forgets one that is over.
func (a *attempt) noteLimit(result Result) error {
	identity := a.agent.Identity()
	if result.Ending == Limited {
		a.limited[identity] = true
		a.iterations-- // the cap is on work, and a fallback may yet do some
		return a.parts.Store.UpdateAccount(func(account *ledger.Account) {
			account.Limit(identity, a.agentName()+" "+result.Reason, time.Now(), result.Until)
		})
	}
	clear(a.limited)
	if _, wasLimited := a.view.account.Limits[identity]; !wasLimited {
		return nil
	}
	return a.parts.Store.UpdateAccount(func(account *ledger.Account) { delete(account.Limits, identity) })
}

func (a *attempt) agentName() string {
	if a.agent.Command != "" {
		return "the agent"
	}
	return a.agent.Adapter
}
