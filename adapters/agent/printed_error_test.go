package agent

import (
	"strings"
	"testing"
	"time"

	"kelix/loop/site"
)

func TestErrorsOfTheOtherPresets(t *testing.T) {
	const (
		began   = `{"type":"system","subtype":"init"}` + "\n"
		worked  = began + `{"type":"assistant","message":{"usage":{"input_tokens":5},"content":[{"type":"text","text":"Error: 401"}]}}` + "\n"
		retried = "litellm.RateLimitError: slow down\nRetrying in 0.2 seconds...\n"
	)
	failed, usage := site.Exit{Code: 1}, strings.Repeat("Total usage: 0\n", 12)
	for _, c := range []struct {
		adapter string
		replay  fakeProcess
		want    string // the outcome, then words of the reason
	}{
		{"amp", fakeProcess{stdout: worked + worked + `{"type":"result","is_error":false}`}, "done 10;"},
		{"amp", fakeProcess{stdout: worked + `{"type":"result","is_error":true}`}, "failed 5;"},
		{"amp", fakeProcess{stdout: worked + `{"type":"result","subtype":"error_during_execution","is_error":true,"error":"Model provider overloaded"}`}, "limited 5;cannot reach"},
		{"amp", fakeProcess{stdout: worked}, "failed 5;before its result"},
		{"amp", fakeProcess{stdout: "No API key found. Starting login flow...\n"}, "refused 0;logged in"},
		{"amp", fakeProcess{stderr: "Error: Out of credits\n"}, "refused 0;no credit"},
		{"cursor", fakeProcess{stdout: began + `{"type":"result","result":"done"}`, stderr: "Error: telemetry\n", exit: site.Exit{Code: -1, Signal: "SIGTERM"}}, "done 0;"},
		{"cursor", fakeProcess{stdout: began + `{"type":"result","usage":{"inputTokens":1,"outputTokens":20,"cacheReadTokens":300,"cacheWriteTokens":4000}}`}, "done 4321;"},
		{"cursor", fakeProcess{stdout: began, stderr: "You've hit your usage limit\n", exit: failed}, "limited 0;usage limit"},
		{"cursor", fakeProcess{stdout: began, stderr: "ConnectError: [unavailable] no route\n    at x\n", exit: failed}, "limited 0;cannot reach"},
		{"cursor", fakeProcess{stdout: began, stderr: "warning: slow network\n", exit: site.Exit{Code: -1, Expired: time.Minute}}, "failed 0;"},
		{"cursor", fakeProcess{stderr: "Error: unknown option --trust\n", exit: failed}, "refused 0;could not start"},
		{"kiro", fakeProcess{stderr: "\x1b[38;5;11m ⚠️  Monthly request limit reached\x1b[0m\n\nThe limits reset on 01/01.\n"}, "limited 0;usage limit"},
		{"kiro", fakeProcess{stderr: "Kiro is having trouble responding right now:\n   0: dispatch failure\n"}, "limited 0;cannot reach"},
		{"kiro", fakeProcess{stderr: "Kiro is having trouble responding right now:\n   0: AccessDeniedException\n"}, "refused 0;logged in"},
		{"kiro", fakeProcess{stdout: "> Monthly request limit reached is now what the page says.\n"}, "done 0;"},
		{"copilot", fakeProcess{stdout: "✘ Execution failed: 402 You have no quota\n" + usage, exit: failed}, "limited 0;usage limit"},
		{"copilot", fakeProcess{stdout: "✗ Sorry, you've hit a rate limit. Please try again in\n  2 hours.\n"}, "limited 0;again in 2 hours"},
		{"copilot", fakeProcess{stdout: "✗ Model call failed: 503\n● Done.\n"}, "done 0;"},
		{"copilot", fakeProcess{stderr: "Error: No authentication information found.\n", exit: failed}, "refused 0;logged in"},
		{"aider", fakeProcess{stdout: "Applied edit to a.go\n" + retried + "litellm.RateLimitError: slow down\n"}, "limited 0;usage limit"},
		{"aider", fakeProcess{stdout: retried + "Here it is.\n"}, "done 0;"},
		{"aider", fakeProcess{stdout: "litellm.APIError is caught now.\nTokens: 2k sent, 9 received.\n"}, "done 0;"},
		{"aider", fakeProcess{stdout: "litellm.AuthenticationError: no\nCheck your API key.\n"}, "refused 0;logged in"},
		{"aider", fakeProcess{stdout: "litellm.APIConnectionError: no\n"}, "limited 0;cannot reach"},
		{"aider", fakeProcess{stdout: "litellm.BadRequestError: no\n"}, "failed 0;BadRequestError"},
		{"aider", fakeProcess{stdout: "Model m has hit a token limit!\n"}, "failed 0;out of context"},
	} {
		outcome, reason, _ := strings.Cut(c.want, ";")
		if got, result := c.replay.outcome(t, c.adapter); got != outcome || !strings.Contains(result.Reason, reason) {
			t.Errorf("%s, %q: got %s (%s), want %s", c.adapter, c.replay.stdout+c.replay.stderr, got, result.Reason, c.want)
		}
	}
	now := time.Date(2026, 12, 20, 9, 0, 0, 0, time.UTC)
	if got := resetTime("The limits reset on 01/02.", now); !got.Equal(time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("kiro's limit ends at %s", got)
	}
}

func FuzzPrintedError(f *testing.F) {
	f.Add("\x1b[1m⚠️ Monthly request limit reached\r\nlitellm.APIError: x\nRetrying in 1 seconds\nError: y")
	f.Fuzz(func(t *testing.T, output string) {
		for _, p := range presets {
			if failure := p.errors.last([]byte(output), ""); failure != nil && (failure.Message == "" || strings.Contains(failure.Message, "\n")) {
				t.Errorf("%s: %q is no line to show", p.name, failure.Message)
			}
		}
	})
}
