package stream

import (
	"cmp"
	"strconv"
	"time"

	"kelix/loop/ledger"
	"kelix/markdown/lazy"
)

type opencodeEvent struct {
	Type string
	Part struct {
		Text, Tool, Reason string
		Synthetic          bool
		State              struct{ Input toolInput }
		Cost               float64
		Tokens             struct {
			Input, Output, Reasoning tokenCount
			Cache                    struct{ Read, Write tokenCount }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders map[string]string
		}
	}
}

var opencodeKinds = map[string]Kind{"ProviderAuthError": Login, "ContextOverflowError": TooLong, "ProviderModelNotFoundError": UnknownModel}

// Opencode reads the output of opencode run --format json.
func Opencode() Reader { return readOpencode }

func readOpencode(line []byte, r *Report) bool {
	e, ok := decode[opencodeEvent](line)
	if !ok {
		return false
	}
	switch part := e.Part; e.Type {
	case "step_start":
		r.Final, r.Failure = false, nil
	case "text":
		if part.Synthetic { // it has compacted the conversation, and goes on
			r.Final = false
		} else {
			r.Text, r.Failure = part.Text, nil
		}
	case "tool_use":
		r.recordToolUse(part.Tool, part.State.Input)
	case "step_finish":
		t := part.Tokens
		r.Context = int(t.Input + t.Output + t.Reasoning + t.Cache.Read + t.Cache.Write)
		r.Split.add(int(t.Cache.Read), int(t.Cache.Write), int(t.Output+t.Reasoning))
		// A model that it has no price for costs 0.
		r.Usage = r.Usage.Plus(ledger.Usage{Tokens: r.Context, USD: max(part.Cost, 0), Priced: part.Cost > 0})
		r.Final, r.Failure = part.Reason == "stop", nil
	case "error":
		data := e.Error.Data
		r.Final, r.Failure = false, &Failure{Message: cmp.Or(data.Message, e.Error.Name), Kind: opencodeKinds[e.Error.Name], Status: data.StatusCode}
		if seconds, err := strconv.Atoi(data.ResponseHeaders["retry-after"]); err == nil {
			r.Failure.Until = time.Now().Add(time.Duration(seconds) * time.Second)
		}
	default:
		return false
	}
	return true
}

var opencodeStreamError = lazy.Regexp(`\bERROR\b.*\bstream error\b.*?\berror(?:\.error)?="?([^"]*)`)

// OpencodeLog reads opencode's stderr, which alone shows why it sleeps through
// a long retry-after.
func OpencodeLog(line []byte, r *Report) bool {
	m := opencodeStreamError().FindSubmatch(line)
	if m != nil && (r.Failure == nil || r.Failure.Status == 0 && r.Failure.Kind == Unknown) && !r.Final {
		r.Failure = &Failure{Message: string(m[1])}
	}
	return false
}
