package agent

import (
	"cmp"
	"time"

	"kelix/adapters/agent/stream"
	"kelix/loop/site"
	"kelix/markdown/lazy"
)

// classifyEnding says how an agent ended, from its stream's error events and its exit.
func classifyEnding(p preset, l *outputWatcher, result *site.Result) {
	report, exit := &l.report, result.Exit
	if p.exit != nil {
		p.exit(exit.Code, report)
	}
	if report.Failure == nil && !report.Final {
		report.Failure = failureOutsideStream(p, l, exit)
	}
	switch {
	case l.stopped && !report.Final:
		classifyFailure(p, stream.Failure{Kind: stream.OverBudget}, l, result)
	case report.Failure != nil:
		classifyFailure(p, *report.Failure, l, result)
	case report.Final, exit.OK():
		result.Ending = site.Done
	case report.Events == 0 && exit.Code > 0 && exit.Expired == 0:
		classifyText(p, l, result)
	default:
		result.Ending, result.Reason = site.Failed, exit.String()
	}
}

// failureOutsideStream finds an error for which a preset's program has no event.
func failureOutsideStream(p preset, l *outputWatcher, exit site.Exit) *stream.Failure {
	failure, hasEvents := p.errors.last(l.text.tail, l.job.Prompt), l.report.Events > 0
	switch {
	case p.needsResult && !hasEvents && exit.OK() && !p.streams(l.job.Config):
		return nil // the owner's command asks for no stream, so the text is the model's
	case failure == nil && p.needsResult && hasEvents && exit.Code >= 0 && exit.Expired == 0:
		return &stream.Failure{Message: cmp.Or(l.text.last(), "its output ended before its result")}
	case failure != nil && !hasEvents && !exit.OK() && failure.Classify() == stream.Other:
		return nil // classifyText knows more
	}
	return failure
}

func classifyFailure(p preset, failure stream.Failure, l *outputWatcher, result *site.Result) {
	message := cmp.Or(failure.Message, l.text.last(), result.Exit.String())
	result.Ending = site.Refused
	switch failure.Classify() {
	case stream.Limited:
		result.Ending, result.Reason = site.Limited, "has reached a usage limit: "+message
	case stream.Unavailable:
		result.Ending, result.Reason = site.Limited, "cannot reach its service: "+message
	case stream.Login:
		result.Reason, result.Fix = "is not logged in, or its key is bad: "+message, cmp.Or(p.login, "log "+p.name+" in")
		if len(p.keys) > 0 {
			result.Fix += ", or set a valid " + p.keys[0] + " where kelix runs"
		}
	case stream.NoCredit:
		result.Reason, result.Fix = "has no credit: "+message, "add credit to the account, or check its billing"
	case stream.UnknownModel:
		result.Reason, result.Fix = "does not know its model: "+message, "name one that the account can use, with kelix config set agent.model NAME"
		if c := l.job.Config; c.ModelFrom != "" {
			result.Fix = "in " + c.ModelFrom + ", replace " + c.Model + " with a profile, or a model that the account can use"
		}
	case stream.OverBudget:
		result.Ending, result.Reason = site.OverBudget, "was stopped at the budget's cap"
	case stream.TooLong:
		result.Ending, result.Reason = site.Failed, "ran out of context, as its prompt was too long: "+message
	default:
		result.Ending, result.Reason = site.Failed, result.Exit.WithDenial("ended with an error: "+message)
		if result.Exit.Expired > 0 {
			result.Reason = result.Exit.String() + ", after the error: " + message
		}
	}
	if result.Until = failure.Until; result.Until.IsZero() {
		result.Until = resetTime(message, time.Now())
	}
}

// badArguments is how command-line parsers and sandboxes refuse their arguments.
var badArguments = lazy.Regexp(`(?im)^(?:error: )?(?:unknown|unexpected|unrecognized) (?:option|argument|feature)s?\b.*|^(?:bwrap|docker|podman): .*|^error loading config.*`)

// loginRequest is how agents without a stream ask for one before they begin.
var loginRequest = lazy.Regexp(`(?im)^.*\b(?:authentication (?:required|failed)|not (?:logged|signed) in|not authenticated|no authentication|no api key|(?:invalid|missing|incorrect) api key|AuthenticationError)\b.*`)

// classifyText is for an agent that exited non-zero with no stream to read.
func classifyText(p preset, l *outputWatcher, result *site.Result) {
	isConfigured := l.job.Config.Adapter != customAdapter || len(l.job.Config.Wrap) > 0
	if said := l.text.usageLimit(l.job.Prompt); said != "" {
		result.Ending, result.Reason, result.Until = site.Limited, "has reached a usage limit: "+said, resetTime(said, time.Now())
	} else if said := badArguments().Find(l.text.tail); said != nil && isConfigured && result.Exit.AtOnce() {
		result.Ending, result.Reason, result.Fix = site.Refused, "could not start: "+string(said), "check args and wrap under [agent], and the agent's version"
	} else if said := loginRequest().Find(l.text.tail); said != nil && p.name != customAdapter && result.Exit.AtOnce() {
		classifyFailure(p, stream.Failure{Kind: stream.Login, Message: string(said)}, l, result)
	} else {
		result.Ending, result.Reason = site.Failed, result.Exit.String()
	}
}
