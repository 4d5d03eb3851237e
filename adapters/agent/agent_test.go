package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/loop/config"
)

func TestCommands(t *testing.T) {
	t.Setenv("MODEL", "big")
	for line, want := range map[string][]string{
		`my-agent -m $MODEL "{prompt}"`:         {"my-agent", "-m", "big", "a $(b) {prompt_file}"},
		`A=1 x --ask={prompt} -f {prompt_file}`: {"x", "--ask=a $(b) {prompt_file}", "-f", "/my file"},
		`x < "{prompt_file}" | tee log`:         {"/bin/sh", "-c", `x < "$KELIX_PROMPT_FILE" | tee log`},
		`x $KELIX_TASK`:                         {"/bin/sh", "-c", "x $KELIX_TASK"},
		`sh -c 'x {prompt}'`:                    nil,
		`sh -c {prompt}`:                        nil,
		`x {prompt} | tee log`:                  nil,
		`x 'unclosed`:                           nil,
		` `:                                     nil,
	} {
		var got []string
		if command, err := commandOf(config.Agent{Adapter: "cmd", Command: line}); err == nil {
			got = command.expand("a $(b) {prompt_file}", "/my file")
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestPromptTooLongForAnArgument(t *testing.T) {
	args := command{args: []string{"x", promptSlot}}.expand(strings.Repeat("notes ", 50_000), "/prompt.md")
	if len(args[1]) > 200 || !strings.Contains(args[1], "/prompt.md") {
		t.Errorf("got %.300q", args[1])
	}
}

func limitIn(output, prompt string) string {
	var last lastLines
	_, _ = last.Write([]byte(output))
	return last.usageLimit(prompt)
}

func TestUsageLimit(t *testing.T) {
	const prompt = "T1: answer 429 Too Many Requests to a flood"
	for output, want := range map[string]bool{
		"You’ve hit your 5-hour limit · resets 3pm":     true,
		"Claude AI usage limit reached|1762952400":      true,
		"ERROR: 429 Too Many Requests":                  true,
		"rate limiting has a race":                      false,
		"FAIL test_x: expected 429 rate limit exceeded": false,
		prompt: false,
		"usage limit reached" + strings.Repeat("\ncarried on", 20): false,
	} {
		if got := limitIn(output, prompt); (got != "") != want {
			t.Errorf("%q: got %q", output, got)
		}
	}
}

func TestRecordedStreams(t *testing.T) {
	const data = "../../../shared/data/streams"
	streams, _ := filepath.Glob(data + "/*/*.jsonl")
	if len(streams) == 0 {
		t.Skip("the agents' recorded output is not at " + data)
	}
	for _, stream := range streams {
		output, err := os.ReadFile(stream)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(stream)
		if got := limitIn(string(output), ""); (got != "") != strings.HasPrefix(name, "429") && !strings.Contains(name, "recovers") {
			t.Errorf("%s: got %q", stream, got)
		}
	}
}
