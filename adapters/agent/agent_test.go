package agent

import (
	"strings"
	"testing"
	"time"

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
			got = command.expand(placeholders{prompt: "a $(b) {prompt_file}", promptFile: "/my file"})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestPromptTooLongForAnArgument(t *testing.T) {
	args := command{args: []string{"x", promptPlaceholder}}.expand(placeholders{prompt: strings.Repeat("notes ", 50_000), promptFile: "/prompt.md"})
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

func TestPassThrough(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	c := config.Parse("kelix.toml", `[agent]
adapter = "codex"
model = "big"
args = ["-c", "price=$5"]
wrap = 'box --bind $PWD --read {objects} "$HOME/my keys"'`)
	command, err := commandOf(c.For(config.Executor))
	want := "box,--bind,/tree,--read,/objects,/home/me/my keys,codex,exec,--json,-s,workspace-write,--disable,unbounded_connection_retries,-m,big,-c,price=$5,-"
	if got := strings.Join(command.expand(placeholders{model: "big", worktree: "/tree", objects: "/objects"}), ","); err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestResetTime(t *testing.T) {
	now := time.Date(2026, time.December, 25, 12, 0, 0, 0, time.FixedZone("local", -5*60*60))
	for message, want := range map[string]string{
		"resets 6:25pm (UTC)":                     "2026-12-25 18:25",
		"resets 1:25pm (UTC)":                     "2026-12-26 13:25",
		"limit · resets 3pm":                      "2026-12-25 20:00",
		"resets 12am":                             "2026-12-26 05:00",
		"resets 11:55am":                          "2026-12-25 16:55",
		"resets Dec 28, 11:45pm (Europe/Berlin)":  "2026-12-28 22:45",
		"resets Jan 2":                            "2027-01-02 05:00",
		"or try again at 1:26 PM.":                "2026-12-25 18:26",
		"try again at Dec 28th, 2026 11:46 PM.":   "2026-12-29 04:46",
		"limit reached|1798205133":                "2026-12-25 13:25",
		"try again in 5 days 22 hours 11 minutes": "2026-12-31 15:11",
		"Your quota will reset after 8h44m7s.]":   "2026-12-26 01:44",
		"Please retry in 90.5s":                   "2026-12-25 17:01",
		"it resets soon; try again later":         "0001-01-01 00:00",
	} {
		if got := resetTime(message, now).UTC().Format("2006-01-02 15:04"); got != want {
			t.Errorf("%q: got %s, want %s", message, got, want)
		}
	}
}
