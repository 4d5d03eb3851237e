package agent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kelix/loop/config"
	"kelix/loop/site"
)

// fakeProcess stands in for a process that prints its output in small pieces.
type fakeProcess struct {
	site.Shell
	stdout, stderr string
	exit           site.Exit
}

func (f fakeProcess) Run(_ context.Context, c site.Command) (site.Exit, error) {
	for piece := range slices.Chunk([]byte(f.stdout), 7) {
		_, _ = c.Output.Write(piece)
	}
	_, _ = io.WriteString(cmp.Or(c.Errors, c.Output), f.stderr)
	return f.exit, nil
}

// outcome is the ending, the tokens and any price.
func (f fakeProcess) outcome(t *testing.T, adapter string) (string, site.Result) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".kelix"), 0o777); err != nil {
		t.Fatal(err)
	}
	var last site.Progress
	result, err := Agent{f}.Run(t.Context(), site.Job{
		Config: config.Agent{Adapter: adapter}, Dir: dir, Output: io.Discard, Progress: func(p site.Progress) bool { last = p; return true },
	})
	if err != nil {
		t.Fatal(err)
	}
	outcome := fmt.Sprint(result.Ending, " ", last.Usage.Tokens)
	if last.Usage.Priced {
		outcome += fmt.Sprint(" $", last.Usage.USD)
	}
	return outcome, result
}

func TestEndings(t *testing.T) {
	const (
		said     = `{"type":"assistant","message":{"id":"a","usage":{"input_tokens":9,"output_tokens":1},"content":[{"type":"text","text":"API Error: 429. You have hit your limit"}]}}` + "\n"
		finished = `{"type":"result","is_error":false,"total_cost_usd":0.5}`
		toolSaid = `{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"401 Unauthorized"}}` + "\n"
	)
	failed, timedOut := site.Exit{Code: 1}, site.Exit{Code: -1, Expired: time.Minute}
	for name, c := range map[string]struct {
		adapter string
		replay  fakeProcess
		want    string
	}{
		"the model's words":         {"claude", fakeProcess{stdout: said + said, exit: failed}, "failed 10"},
		"a tool's words":            {"codex", fakeProcess{stdout: toolSaid, stderr: "429 Too Many Requests", exit: failed}, "failed 0"},
		"noise":                     {"claude", fakeProcess{stdout: "hello\n[1]\n{\"type\":\"new\"}\n{\"type\":\"user\",\"message\":\"x\"}\n" + said + finished}, "done 10 $0.5"},
		"a result on stderr":        {"claude", fakeProcess{stdout: said, stderr: finished, exit: failed}, "failed 10"},
		"ended as it lingered":      {"claude", fakeProcess{stdout: finished, exit: site.Exit{Code: -1, Signal: "SIGTERM"}}, "done 0 $0.5"},
		"killed, with tokens":       {"claude", fakeProcess{stdout: said, exit: timedOut}, "failed 10"},
		"retrying a login":          {"claude", fakeProcess{stdout: `{"type":"system","subtype":"api_retry","error_status":401,"error":"authentication_failed"}`, exit: timedOut}, "refused 0"},
		"stopped at its cap":        {"claude", fakeProcess{stdout: `{"type":"result","subtype":"error_max_budget_usd","is_error":true,"total_cost_usd":2}`, exit: failed}, "over_budget 0 $2"},
		"no network":                {"codex", fakeProcess{stdout: `{"type":"turn.failed","error":{"message":"stream disconnected before completion: error sending request"}}`, exit: failed}, "limited 0"},
		"asleep on a limit":         {"opencode", fakeProcess{stderr: `level=ERROR message="stream error" error.error="AI_APICallError: Rate limit reached"`, exit: timedOut}, "limited 0"},
		"no price for a model":      {"opencode", fakeProcess{stdout: `{"type":"step_finish","part":{"reason":"stop","cost":0,"tokens":{"input":5}}}`}, "done 5"},
		"final, then out of time":   {"claude", fakeProcess{stdout: finished, exit: timedOut}, "done 0 $0.5"},
		"an error that it got over": {"gemini", fakeProcess{stdout: `{"type":"error","message":"overloaded"}` + "\n" + `{"type":"tool_use"}`, exit: timedOut}, "failed 0"},
		"a login in plain text":     {"cursor", fakeProcess{stderr: "Error: Authentication required.", exit: failed}, "refused 0"},
		"no stream at all":          {"claude", fakeProcess{stdout: "You've hit your limit", exit: failed}, "limited 0"},
		"a flag that it lacks":      {"codex", fakeProcess{stderr: "error: unexpected argument '--x' found", exit: site.Exit{Code: 2}}, "refused 0"},
	} {
		if got, result := c.replay.outcome(t, c.adapter); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, result.Reason, c.want)
		}
	}
}

func TestRecordedStreams(t *testing.T) {
	const data = "../../../shared/data/streams/"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the agents' recorded output is not at " + data)
	}
	// Each has the outcome, then words of the reason or the final text.
	for name, want := range map[string][2]string{
		"claude/success": {"done 3100 $0.00606", "Done: wrote"}, "claude/success-subscription": {"done 3100 $0.00606"},
		"claude/background-two-results": {"done 4650 $0.00909"}, "claude/no-perm-flag": {"done 4650 $0.00909"},
		"claude/401-retries1": {"refused 0 $0", "logged in"}, "claude/billing": {"refused 0 $0", "no credit"}, "claude/bad-model": {"refused 0 $0", "its model"},
		"claude/429-usage": {"limited 0 $0"}, "claude/429-usage-midrun": {"limited 1550 $0.00303"}, "claude/529-retries1": {"limited 0 $0", "cannot reach"},
		"claude/max-turns": {"failed 1550 $0.00303", "number of turns"}, "claude/too-long": {"failed 0 $0", "out of context"},
		"codex/success": {"done 2700", "Done: wrote"}, "codex/429-recovers": {"done 2700"}, "codex/401": {"refused 0", "logged in"},
		"codex/billing": {"refused 0", "no credit"}, "codex/429-usage": {"limited 0"}, "codex/500": {"limited 0"}, "codex/too-long": {"failed 0", "out of context"},
		"gemini/success": {"done 2720", "Done: wrote"}, "gemini/401": {"refused 0", "logged in"}, "gemini/400-bad-key": {"refused 0", "logged in"},
		"gemini/no-key": {"refused 0", "logged in"}, "gemini/429-usage": {"limited 0"}, "gemini/too-long": {"failed 0", "out of context"}, "gemini/stream-cut": {"failed 5440"},
		"opencode/success": {"done 2700 $0.00768", "Done: wrote"}, "opencode/too-long-recovers": {"done 4050 $0.01152"},
		"opencode/401": {"refused 0", "logged in"}, "opencode/429": {"limited 0"}, "opencode/too-long": {"failed 0", "out of context"},
	} {
		read := func(extension string) string {
			text, _ := os.ReadFile(data + name + extension) // not every run printed on both
			return string(text)
		}
		code, err := strconv.Atoi(strings.TrimSpace(read(".exit")))
		got, result := fakeProcess{stdout: read(".jsonl"), stderr: read(".stderr"), exit: site.Exit{Code: code}}.outcome(t, filepath.Dir(name))
		if err != nil || got != want[0] || !strings.Contains(result.Reason+result.Text, want[1]) {
			t.Errorf("%s: got %s (%s%s), want %q", name, got, result.Reason, result.Text, want)
		}
		if strings.Contains(name, "429") && result.Ending == site.Limited && result.Until.IsZero() {
			t.Errorf("%s: its reset time was missed", name)
		}
	}
}
