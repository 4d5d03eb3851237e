//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// realAgent is a preset's own program, with what points it at a mock.
type realAgent struct {
	name string
	api  modelAPI
	// priced is whether it reports a cost.
	priced bool
	// namesReset is whether it says when a usage limit lifts.
	namesReset bool
	// configure writes its settings, and returns its variables.
	configure func(tb testing.TB, home, url string) []string
}

var realAgents = []realAgent{
	{name: "claude", api: anthropicMessages, priced: true, namesReset: true, configure: configureClaude},
	{name: "codex", api: openAIResponses, namesReset: true, configure: configureCodex},
	{name: "gemini", api: geminiContent, namesReset: true, configure: configureGemini},
	{name: "opencode", api: openAIChat, priced: true, configure: configureOpencode},
}

// configureClaude logs in as a subscriber: with an API key, claude takes any
// 429 for a passing rate limit and names no reset time.
func configureClaude(_ testing.TB, _, url string) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_OAUTH_TOKEN=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=1",
	}
}

func configureCodex(tb testing.TB, home, url string) []string {
	writeFile(tb, home+"/.codex/config.toml", fmt.Sprintf("openai_base_url = '%s/v1'\n[analytics]\nenabled = false\n", url))
	return []string{"CODEX_API_KEY=" + dummyKey}
}

func configureGemini(tb testing.TB, home, url string) []string {
	writeFile(tb, home+"/.gemini/settings.json", encoded(object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"general":  object{"maxAttempts": 2},
		"privacy":  object{"usageStatisticsEnabled": false},
		"model":    object{"name": "gemini-2.5-pro"}, // or it first asks another model which to use
	}))
	return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + dummyKey}
}

func configureOpencode(_ testing.TB, _, url string) []string {
	config := object{"model": "mock/model", "provider": object{"mock": object{
		"npm":     "@ai-sdk/openai-compatible",
		"options": object{"baseURL": url + "/v1", "apiKey": dummyKey},
		"models":  object{"model": object{"cost": object{"input": 3, "output": 15}}},
	}}}
	return []string{"OPENCODE_CONFIG_CONTENT=" + encoded(config), "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1"}
}

func TestRealAgentLandsATask(t *testing.T) {
	eachRealAgent(t, writeGreeting, func(t *testing.T, agent realAgent, s scratch) {
		task := loopOnce(t, s, 0).Tasks[0]
		if task.State != "verified" {
			t.Fatalf("the task is %s, want verified", task.State)
		}
		if got := s.run(0, "git", "show", "HEAD:"+greetingFile); got != greeting+"\n" {
			t.Errorf("%s landed as %q, want %q", greetingFile, got, greeting+"\n")
		}
		s.requireClean()
		if task.Tokens <= 0 {
			t.Errorf("tokens = %d, want some", task.Tokens)
		}
		if agent.priced && (task.Cost == nil || *task.Cost <= 0) {
			t.Errorf("cost_usd = %s, want a cost", encoded(task.Cost))
		}
		if !agent.priced && task.Cost != nil {
			t.Errorf("cost_usd = %v, want null", *task.Cost)
		}
	})
}

func TestRealAgentWithABadKey(t *testing.T) {
	eachRealAgent(t, refuseKey, func(t *testing.T, _ realAgent, s scratch) {
		loopOnce(t, s, 2).requireNoAttempt(t)
	})
}

func TestRealAgentAtItsUsageLimit(t *testing.T) {
	eachRealAgent(t, refuseUsage, func(t *testing.T, agent realAgent, s scratch) {
		status := loopOnce(t, s, 75)
		status.requireNoAttempt(t)
		retryAt, err := time.Parse(time.RFC3339, status.RetryAt)
		if err != nil || !retryAt.After(time.Now()) {
			t.Fatalf("retry_at = %q, want a time to come", status.RetryAt)
		}
		if wait := time.Until(retryAt); agent.namesReset && (wait-limitLasts).Abs() > 5*time.Minute {
			t.Errorf("retry_at is %v away, want about %v", wait, limitLasts)
		}
	})
}

// eachRealAgent gives the test a project with one task for each agent, whose
// model answers in the given way.
func eachRealAgent(t *testing.T, answer answer, test func(*testing.T, realAgent, scratch)) {
	installed := os.Getenv("KELIX_REAL")
	if installed == "" {
		t.Fatal("KELIX_REAL is not set; run make test-real")
	}
	for _, agent := range realAgents {
		t.Run(agent.name, func(t *testing.T) {
			offline(t, func() { test(t, agent, agent.project(t, installed, answer)) })
		})
	}
}

func (a realAgent) project(t *testing.T, installed string, answer answer) scratch {
	const task = "greet the owner in a file"
	s := newScratch(t, "node", "bash")
	must(t, os.Symlink(filepath.Join(installed, "node_modules", ".bin", a.name), filepath.Join(s.out, "bin", a.name)))
	s.env = append(s.env, a.configure(t, s.out+"/home", a.api.serve(t, task, answer))...)
	s.write(".kelix/backlog.md", "- [ ] T1: "+task+"\n")
	s.write(".kelix/kelix.toml", fmt.Sprintf(`[agent]
adapter = %q
timeout_seconds = 90
[loop]
max_iterations = 1
[verify]
commands = ['sh check.sh']
`, a.name))
	// The check passes before the work too, so that the task starts from a green tip.
	s.write("check.sh", fmt.Sprintf("test ! -e %[1]s || grep -qx '%[2]s' %[1]s\n", greetingFile, greeting))
	s.start("")
	return s
}

// reportedStatus is status --json as a script reads it.
type reportedStatus struct {
	RetryAt string `json:"retry_at"`
	Tasks   []struct {
		State    string   `json:"state"`
		Attempts int      `json:"attempts"`
		Tokens   int      `json:"tokens"`
		Cost     *float64 `json:"cost_usd"`
	} `json:"tasks"`
}

// loopOnce runs kelix loop, which must exit with the code, and logs what the agent printed.
func loopOnce(t *testing.T, s scratch, code int) (status reportedStatus) {
	t.Helper()
	defer func() {
		t.Log(s.run(0, "find", ".git", "-path", "*/kelix/transcripts/*.log", "-exec", "cat", "{}", "+"))
	}()
	t.Log(s.run(code, "kelix", "loop"))
	must(t, json.Unmarshal([]byte(s.run(0, "kelix", "status", "--json")), &status))
	if len(status.Tasks) != 1 {
		t.Fatalf("the status has %d tasks, want 1", len(status.Tasks))
	}
	return status
}

func (status reportedStatus) requireNoAttempt(t *testing.T) {
	t.Helper()
	if task := status.Tasks[0]; task.State != "ready" || task.Attempts != 0 {
		t.Errorf("the task is %s after %d attempts, want ready after none", task.State, task.Attempts)
	}
}
