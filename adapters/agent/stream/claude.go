package stream

import (
	"cmp"
	"strings"
	"time"

	"kelix/loop/ledger"
)

type claudeUsage struct {
	Input      tokenCount `json:"input_tokens"`
	CacheWrite tokenCount `json:"cache_creation_input_tokens"`
	CacheRead  tokenCount `json:"cache_read_input_tokens"`
	Output     tokenCount `json:"output_tokens"`
}

func (u claudeUsage) total() int { return int(u.Input + u.CacheWrite + u.CacheRead + u.Output) }

// resultUsage also has cursor's names for the same counts.
type resultUsage struct {
	claudeUsage
	InputTokens, CacheWriteTokens, CacheReadTokens, OutputTokens tokenCount
}

type claudeEvent struct {
	Type, Subtype, Error, Result string
	Errors                       []string
	Message                      struct {
		ID      string
		Usage   claudeUsage
		Content []struct {
			Type, Text, Name string
			Input            toolInput
		}
	}
	// ToolCall is cursor's, with a key such as shellToolCall.
	ToolCall map[string]struct{ Args toolInput } `json:"tool_call"`
	Limit    struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
	Parent      string   `json:"parent_tool_use_id"`
	RetryStatus int      `json:"error_status"`
	Status      int      `json:"api_error_status"`
	IsError     bool     `json:"is_error"`
	Reason      string   `json:"terminal_reason"`
	Cost        *float64 `json:"total_cost_usd"`
	Usage       resultUsage
	ModelUsage  map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens tokenCount }
}

var claudeKinds = map[string]Kind{
	"authentication_failed": Login, "billing_error": NoCredit, "model_not_found": UnknownModel,
	"rate_limit": Limited, "server_error": Unavailable, "overloaded": Unavailable,
	"prompt_too_long": TooLong, "error_max_turns": Other, "error_max_budget_usd": OverBudget,
}

type claude struct {
	messages map[string]claudeUsage // so far; each block of a message repeats its usage
	kind     Kind                   // of the error on the last assistant line
	resets   time.Time
}

// Claude reads claude's stream-json, and amp's and cursor's, which follow it.
func Claude() Reader { return (&claude{messages: map[string]claudeUsage{}}).read }

func (c *claude) read(line []byte, r *Report) bool {
	switch e, ok := decode[claudeEvent](line); {
	case !ok:
		return false
	case e.Type == "assistant":
		c.assistant(e, r)
	case e.Type == "result":
		c.result(e, r)
	case e.Type == "tool_call" && e.Subtype == "started":
		for key, call := range e.ToolCall {
			if tool, ok := strings.CutSuffix(key, "ToolCall"); ok {
				r.recordToolUse(tool, call.Args)
			}
		}
	case e.Type == "rate_limit_event": // healthy runs have these too
		if c.resets = (time.Time{}); e.Limit.Status == "rejected" && e.Limit.ResetsAt > 0 {
			c.resets = time.Unix(e.Limit.ResetsAt, 0)
		}
	case e.Type == "system" && e.Subtype == "api_retry":
		r.Failure = &Failure{Message: "it kept retrying: " + e.Error, Kind: claudeKinds[e.Error], Status: e.RetryStatus, Until: c.resets}
		if r.Failure.Kind == Unknown && e.RetryStatus == 0 {
			r.Failure.Kind = Unavailable // no answer at all
		}
	default:
		return e.Type == "system" && e.Subtype == "init"
	}
	return true
}

func (c *claude) assistant(e claudeEvent, r *Report) {
	now, before := e.Message.Usage, c.messages[e.Message.ID]
	r.Usage.Tokens = max(r.Usage.Tokens+now.total()-before.total(), 0)
	r.Split.add(int(now.CacheRead)-int(before.CacheRead), int(now.CacheWrite)-int(before.CacheWrite), int(now.Output)-int(before.Output))
	c.messages[e.Message.ID] = now
	delete(c.messages, "") // amp's messages have no ID, and come once
	if e.Parent == "" {    // a subagent has a context of its own
		r.Context = cmp.Or(e.Message.Usage.total(), r.Context)
	}
	r.Final, r.Failure, c.kind = false, nil, claudeKinds[e.Error]
	for _, block := range e.Message.Content {
		switch {
		case e.Error != "":
			r.Failure = &Failure{Message: block.Text, Kind: c.kind, Until: c.resets}
		case block.Type == "text":
			r.Text = block.Text
		case block.Type == "tool_use":
			r.recordToolUse(block.Name, block.Input)
		}
	}
}

// result takes totals: a second result counts the first in.
func (c *claude) result(e claudeEvent, r *Report) {
	tokens, split := 0, Split{}
	for _, m := range e.ModelUsage {
		tokens += int(m.InputTokens + m.OutputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens)
		split.add(int(m.CacheReadInputTokens), int(m.CacheCreationInputTokens), int(m.OutputTokens))
	}
	usage := cmp.Or(e.Usage.claudeUsage, claudeUsage{e.Usage.InputTokens, e.Usage.CacheWriteTokens, e.Usage.CacheReadTokens, e.Usage.OutputTokens})
	r.Split = cmp.Or(split, Split{int(usage.CacheRead), int(usage.CacheWrite), int(usage.Output)}, r.Split)
	r.Usage = ledger.Usage{Tokens: cmp.Or(tokens, usage.total(), r.Usage.Tokens)}
	if e.Cost != nil {
		r.Usage.USD, r.Usage.Priced = max(*e.Cost, 0), true
	}
	r.Final, r.Failure = true, nil
	if !e.IsError && !strings.HasPrefix(e.Subtype, "error") {
		r.Text = cmp.Or(e.Result, r.Text)
		return
	}
	r.Failure = &Failure{
		Message: cmp.Or(strings.Join(e.Errors, "; "), e.Error, e.Result, e.Subtype), Status: e.Status, Until: c.resets,
		Kind: cmp.Or(claudeKinds[e.Subtype], claudeKinds[e.Reason], c.kind),
	}
}
