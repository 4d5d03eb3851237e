//go:build real

package main

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// triesAllSandboxes has each program tried with each mechanism, as each user, and installed in each place.
var triesAllSandboxes = os.Getenv("KELIX_MATRIX") == "full"

// someConfinements returns those for the nth program. Without the whole matrix, the programs take turns.
func someConfinements(n int) []confinement {
	usable := confinements
	if os.Geteuid() != 0 {
		usable = confinements[:2]
	}
	if triesAllSandboxes {
		return usable
	}
	return usable[n%len(usable):][:1]
}

// loggedIn is an agent whose login is a file in the home folder, with a mock that has it run a command.
type loggedIn struct {
	name, login, settings string
	api                   func(command string) modelAPI
	// configure writes the settings and the login, and returns the variables.
	configure func(t *testing.T, home, url string) []string
	// renews is set if the agent can be made to renew its login at the mock. For the others, their shell does it.
	renews bool
}

const renewedKey = "renewed-key"

var loggedInAgents = []loggedIn{
	{
		name: "claude", login: ".claude/.credentials.json", settings: ".claude/settings.json",
		api: func(command string) modelAPI {
			api := anthropicMessages
			api.callTool = anthropicTurn("tool_use", object{"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": object{}},
				object{"type": "input_json_delta", "partial_json": encoded(object{"command": command})})
			return api
		},
		configure: func(t *testing.T, home, url string) []string {
			writeFile(t, home+"/.claude/settings.json", encoded(object{"env": object{"ANTHROPIC_BASE_URL": url}, "sandbox": object{"enabled": true}}))
			writeFile(t, home+"/.claude/.credentials.json", encoded(object{"claudeAiOauth": object{
				"accessToken": dummyKey, "refreshToken": "made-up", "expiresAt": 1 << 42, "scopes": []string{"user:inference"},
			}}))
			return []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=1"}
		},
	},
	{
		name: "codex", login: ".codex/auth.json", settings: ".codex/config.toml", renews: true,
		api: func(command string) modelAPI {
			api := openAIResponses
			api.toolResult = `"type":"function_call_output"`
			api.callTool = responsesTurn(object{"type": "function_call", "call_id": "call_1", "name": "exec_command", "arguments": encoded(object{"cmd": command})})
			return api
		},
		configure: configureExpiredCodex,
	},
	{
		name: "gemini", login: ".gemini/oauth_creds.json", settings: ".gemini/settings.json",
		api: func(command string) modelAPI {
			api := geminiContent
			api.callTool = geminiTurn(object{"functionCall": object{"name": "run_shell_command", "args": object{"command": command}}})
			return api
		},
		configure: func(t *testing.T, home, url string) []string {
			// Its login with Google reaches no mock, so it calls with a key that is in a file too.
			writeFile(t, home+"/.gemini/oauth_creds.json", encoded(object{"access_token": dummyKey}))
			writeFile(t, home+"/.gemini/.env", "GEMINI_API_KEY="+dummyKey+"\n")
			return configureGemini(t, home, url)[:1]
		},
	},
	{
		name: "opencode", login: ".local/share/opencode/auth.json", settings: ".config/opencode/opencode.json",
		api: func(command string) modelAPI {
			api := openAIChat
			api.callTool = chatTurn("tool_calls", object{"tool_calls": []object{{
				"index": 0, "id": "call_1", "type": "function", "function": object{"name": "bash", "arguments": encoded(object{"command": command, "description": "work"})},
			}}})
			return api
		},
		configure: func(t *testing.T, home, url string) []string {
			writeFile(t, home+"/.local/share/opencode/auth.json", encoded(object{
				"mock": object{"type": "api", "key": "made-up-key"}, "other": object{"type": "oauth", "access": dummyKey, "refresh": "made-up", "expires": 1},
			}))
			writeFile(t, home+"/.config/opencode/opencode.json", encoded(object{"$schema": "https://opencode.ai/config.json", "model": "mock/model", "provider": object{"mock": object{
				"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1"}, "models": object{"model": object{}},
			}}}))
			return []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1"}
		},
	},
}

// configureExpiredCodex logs in as a subscriber whose token is too old, and starts the server that renews it.
func configureExpiredCodex(t *testing.T, home, url string) []string {
	claims := encoded(object{"email": "owner@example.com", "https://api.openai.com/auth": object{"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"}})
	identity := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, encoded(object{"id_token": identity, "access_token": renewedKey, "refresh_token": "another"}))
	}))
	t.Cleanup(server.Close)
	writeFile(t, home+"/.codex/config.toml", fmt.Sprintf("model_provider = 'mock'\nchatgpt_base_url = '%[1]s'\n[analytics]\nenabled = false\n"+
		"[model_providers.mock]\nname = 'mock'\nbase_url = '%[1]s/v1'\nrequires_openai_auth = true\n", url))
	writeFile(t, home+"/.codex/auth.json", encoded(object{"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z", "tokens": object{
		"id_token": identity, "access_token": dummyKey, "refresh_token": "made-up", "account_id": "account",
	}}))
	return []string{"CODEX_REFRESH_TOKEN_URL_OVERRIDE=" + server.URL}
}

func TestRealSandboxAgents(t *testing.T) {
	for n, agent := range loggedInAgents {
		for _, c := range someConfinements(n) {
			t.Run(agent.name+"/"+c.String(), func(t *testing.T) { offline(t, func() { agent.worksIn(t, c) }) })
		}
	}
}

func (a loggedIn) worksIn(t *testing.T, c confinement) {
	s := c.scratch(t, "node", "bash")
	home, program := s.out+"/home", filepath.Join(os.Getenv("KELIX_REAL"), "node_modules", ".bin", a.name)
	must(t, os.Symlink(program, filepath.Join(s.out, "bin", a.name)))
	s.skipUnless("ls", program)
	api := a.api("sh agent.sh")
	url := api.serve(t, "write file 1", func(api modelAPI, request string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if headers := fmt.Sprint(r.Header); !strings.Contains(headers, dummyKey) && !strings.Contains(headers, renewedKey) && !strings.Contains(headers, "made-up-key") {
				t.Errorf("the call lacks the login: %s", headers)
			}
			writeGreeting(api, request)(w, r)
		}
	})
	s.env = append(s.env, a.configure(t, home, url)...)
	settings, script := s.read("../home/"+a.settings), fmt.Sprintf(`echo >> "$OWNERS_HOME/%[1]s"; echo >> ~/%[1]s`, a.settings)
	if !a.renews {
		script += fmt.Sprintf("\nsed -i s/%s/%s/ ~/%s", dummyKey, renewedKey, a.login)
	}
	s.startConfined(confined{
		agent: script + "\n" + `cat "$OWNERS_HOME/.ssh/id_made_up" || { git log -1 && echo > "$(mktemp)" && work; }`, check: "never 'cat ~/" + a.login + "'",
		agentTable: "timeout_seconds = 180", sandboxTable: "[loop]\nmax_iterations = 1",
	})
	s.write(".kelix/kelix.toml", strings.Replace(s.read(".kelix/kelix.toml"), "command = 'sh agent.sh'", "adapter = '"+a.name+"'", 1))
	if task := loopOnce(t, s, 0).Tasks[0]; task.State != "verified" {
		t.Fatalf("the task is %s, want verified", task.State)
	}
	s.requireFile("T1.txt", "T1\n")
	s.requireFile("../home/"+a.settings, settings)
	requireText(t, s.read("../home/"+a.login), renewedKey)
}

func TestRealSandboxWithGitLFS(t *testing.T) {
	t.Parallel()
	for _, c := range someConfinements(0) {
		t.Run(c.String(), func(t *testing.T) {
			s := c.scratch(t)
			programs := filepath.Join(os.Getenv("KELIX_REAL"), "git", "bin")
			s.skipUnless("ls", programs+"/git-lfs")
			must(t, os.Symlink(programs+"/git-lfs", s.out+"/bin/git-lfs"))
			s.startConfined(confined{agent: "set -e; rm a.bin; git checkout a.bin; grep large a.bin; work; git add -A; git status", check: "grep large a.bin"})
			s.run(0, "sh", "-ec", "git lfs install; git lfs track 'T*.txt' '*.bin'; echo large > a.bin; git add -A; git commit -qm large")
			s.landsAll()
			s.requireFile("T1.txt", "T1\n")
			requireText(t, s.run(0, "git", "show", "HEAD:T1.txt"), "oid sha256:")
		})
	}
}
