package role

import (
	"cmp"
	"context"
	"strings"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/budget"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/runlog"
	"kelix/loop/ledger"
	"kelix/loop/site"
	"kelix/planning"
)

// Caller runs agents at one worker's site.
type Caller struct {
	Site interface {
		RunAgent(ctx context.Context, job site.Job) (site.Result, error)
	}
	Machine interface{ Room() error }
	Log     runlog.Log
	Worker  int
	Objects string // the owner's folder that the worktrees borrow from
}

// Call is one run of an agent, in any role.
type Call struct {
	*budget.Reservation
	Task    *planning.TaskStatus // nil where none applies
	Phase   string
	Attempt int
	Dir     string
	Prompt  string
}

func (c Call) taskID() string {
	if c.Task == nil {
		return ""
	}
	return c.Task.ID
}

// subject names the call's transcripts.
func (c Call) subject() string { return cmp.Or(c.taskID(), c.Phase, string(c.Role)) }

// Answer is what came of a call. It is free of secrets.
type Answer struct {
	site.Result
	// Failure has the agent's output, and how it ended if that was not well. It is
	// ready to be given any other reason for which the answer is refused.
	Failure *outcome.Failure
	// QuickFailure is set if the agent failed at once, in no way that kelix knows.
	QuickFailure *ledger.QuickFailure
}

// Call runs the agent, and releases its reservation.
func (c Caller) Call(ctx context.Context, call Call) (Answer, error) {
	const longestReason = 400
	defer call.Release()
	if err := c.Machine.Room(); err != nil {
		return Answer{}, err
	}
	if err := call.Start(call.Task); err != nil {
		return Answer{}, err
	}
	transcript, contextUsed := c.Log.StartStep(call.subject(), event.Agent, ""), 0
	result, err := c.Site.RunAgent(ctx, site.Job{
		Config: call.Agent, Role: call.Role, Task: call.taskID(), Phase: call.Phase, Attempt: call.Attempt, Worker: c.Worker, Prompt: call.Prompt,
		Dir: call.Dir, Objects: c.Objects, MaxUSD: call.MaxUSD, Output: transcript,
		Progress: func(progress site.Progress) bool {
			c.show(progress, progress.Context != contextUsed)
			contextUsed = progress.Context
			return !call.Use(progress.Usage)
		},
	})
	if result.PriceLost {
		call.GuessPrice()
	}
	if result.Ending == site.OverBudget && !call.Use(call.Used) {
		result.Ending = site.Failed // the cap was in the owner's own args
	}
	result.Tidy(c.Log.Secrets)
	result.Reason = planning.OneLine(result.Reason, longestReason)
	output, path := transcript.Finish()
	c.reportEnd(call, result, path, err != nil)
	if err != nil {
		return Answer{}, err
	}
	if result.Streamed {
		output = strings.TrimSpace(result.Text) // the rest is JSON, of no use to the next agent
	}
	quick, settled := quickFailureOf(call, result, output), result
	// Only an executor can be tried on another task. For the other roles, the agent's words have to do.
	if quick != nil && quick.IsOfAccess && call.Role != config.Executor {
		result.Ending, result.Reason, result.Fix = site.Refused, "fails at once as the "+string(call.Role)+": "+quick.Shown, AccessHint
		settled.Ending, settled.Reason = site.Limited, result.Reason // for a growing wait
	}
	if err := call.Settle(settled); err != nil {
		return Answer{}, err
	}
	failure := c.failureOf(call, result)
	failure.Output, failure.Transcript = output, path
	return Answer{result, failure, quick}, nil
}

func (c Caller) failureOf(call Call, result site.Result) *outcome.Failure {
	failure := &outcome.Failure{Reason: "the agent " + result.Reason}
	switch result.Ending {
	case site.Limited:
		failure.Ending = outcome.Limited
	case site.OverBudget:
		failure.Ending = outcome.OverBudget
	case site.Refused:
		cause := call.AgentName() + " " + result.Reason
		c.Log.Report(event.Trouble{Kind: event.Refusal, Role: string(call.Role), Cause: cause, Fix: result.Fix})
		failure.Ending, failure.Fault = outcome.LoggedOut, fault.New(fault.Setup, cause, result.Fix+"; no attempt was charged")
	default:
	}
	return failure
}

func (c Caller) reportEnd(call Call, result site.Result, transcript string, isInterrupted bool) {
	const longestText = 1000
	ended := event.AgentEnded{
		Role: string(call.Role), Task: call.taskID(), Attempt: call.Attempt, Agent: call.Agent.Adapter, Model: call.Agent.Model, Ending: string(result.Ending),
		Reason: result.Reason, Text: planning.OneLine(result.Text, longestText),
		Tokens: call.Used.Tokens, CostUSD: call.Used.Cost(), Seconds: result.Exit.Took.Round(time.Millisecond).Seconds(), Transcript: transcript,
	}
	if isInterrupted {
		ended.Ending, ended.Reason = "interrupted", ""
	}
	c.Log.Report(ended)
}

func (c Caller) show(progress site.Progress, isContextNew bool) {
	const longest = 200
	if isContextNew {
		c.Log.Report(event.ContextUsed{Tokens: progress.Context})
	}
	for _, tool := range progress.Tools {
		c.Log.Report(event.Activity{Text: c.Log.Line(tool, longest), IsTool: true})
	}
	if progress.Said != "" {
		c.Log.Report(event.Activity{Text: c.Log.Line(progress.Said, longest)})
	}
}
