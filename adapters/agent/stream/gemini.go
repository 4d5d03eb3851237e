package stream

import "cmp"

type geminiEvent struct {
	Type, Role, Content, Status, Severity, Message string
	Tool                                           string `json:"tool_name"`
	Parameters                                     toolInput
	Error                                          struct{ Message string }
	Stats                                          struct {
		Total  tokenCount `json:"total_tokens"`
		Input  tokenCount `json:"input_tokens"` // the cached ones are among these
		Cached tokenCount
		Output tokenCount `json:"output_tokens"`
	}
}

// Gemini reads gemini's stream-json.
func Gemini() Reader { return readGemini }

func readGemini(line []byte, r *Report) bool {
	const longestText = 64 << 10
	e, ok := decode[geminiEvent](line)
	if !ok {
		return false
	}
	switch e.Type {
	case "init":
	case "message":
		if e.Role == "assistant" && len(r.Text) < longestText {
			r.Text, r.Failure = r.Text+e.Content, nil
		}
	case "tool_use":
		r.recordToolUse(e.Tool, e.Parameters)
	case "tool_result":
		r.Text = ""
	case "error":
		if e.Severity != "warning" {
			r.Failure = &Failure{Message: e.Message}
		}
	case "result":
		r.Final, r.Usage.Tokens = true, int(cmp.Or(e.Stats.Total, e.Stats.Input+e.Stats.Output))
		// Only the total has its thoughts, which are paid for as output.
		r.Split = Split{Cached: int(e.Stats.Cached), Output: max(r.Usage.Tokens-int(e.Stats.Input), int(e.Stats.Output))}
		if e.Status == "success" {
			r.Failure = nil
		} else if e.Error.Message != "" || r.Failure == nil {
			r.Failure = &Failure{Message: cmp.Or(e.Error.Message, "it reported an error")}
		}
	default:
		return false
	}
	return true
}

// GeminiExit reads gemini's exit status, which is the HTTP status modulo 256.
func GeminiExit(code int, r *Report) {
	const noLogin = 41
	failure := *cmp.Or(r.Failure, &Failure{})
	switch {
	case r.Final && r.Failure == nil:
		return
	case code == noLogin:
		failure.Kind = Login
	case code >= 400-256 && code <= 404-256, code == 429-256, code >= 500-256 && code <= 504-256:
		failure.Status = code + 256
	default:
		return
	}
	r.Failure = &failure
}
