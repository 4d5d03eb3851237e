package stream

type codexEvent struct {
	Type, Message string
	Error         struct{ Message string }
	Item          struct {
		Type, Text, Command, Tool, Query string
		Changes                          []struct{ Path string }
	}
	Usage struct {
		Input      tokenCount `json:"input_tokens"` // the cached ones are among these
		Cached     tokenCount `json:"cached_input_tokens"`
		CacheWrite tokenCount `json:"cache_write_input_tokens"`
		Output     tokenCount `json:"output_tokens"`
	}
}

// Codex reads the output of codex exec --json.
func Codex() Reader { return readCodex }

func readCodex(line []byte, r *Report) bool {
	e, ok := decode[codexEvent](line)
	if !ok {
		return false
	}
	switch e.Type {
	case "thread.started", "turn.started":
		r.Final = false
	case "error": // it may yet recover
		r.Failure = &Failure{Message: e.Message}
	case "item.started":
		r.Failure = nil
		for _, change := range e.Item.Changes {
			r.recordToolUse("edit", toolInput{Path: change.Path})
		}
		if target := e.Item.Command + e.Item.Tool + e.Item.Query; target != "" {
			r.recordToolUse("run", toolInput{Command: target})
		}
	case "item.completed":
		if e.Item.Type != "error" {
			r.Failure = nil
		}
		if e.Item.Type == "agent_message" {
			r.Text = e.Item.Text
		}
	case "turn.completed":
		r.Usage.Tokens += int(e.Usage.Input + e.Usage.Output)
		r.Split.add(int(e.Usage.Cached), int(e.Usage.CacheWrite), int(e.Usage.Output))
		r.Final, r.Failure = true, nil
	case "turn.failed":
		r.Final, r.Failure = true, &Failure{Message: e.Error.Message}
	default:
		return false
	}
	return true
}
