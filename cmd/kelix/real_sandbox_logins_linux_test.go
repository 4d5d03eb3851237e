//go:build real

package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	expiredToken, firstRefreshToken = "expired-token", "first-refresh-token"
	renewedToken, nextRefreshToken  = "renewed-token", "next-refresh-token"
	agentsCommand                   = "sh agent.sh"
)

// loggedIn is an agent whose login is a file in the home folder, with a mock that has it run agentsCommand.
type loggedIn struct {
	name, login, settings string
	expired               object // the login
	api                   modelAPI
	// hosts are those that it cannot be told to replace.
	hosts []string
	// answers are those of its maker's servers, by the end of the path. That of /token is the renewal.
	answers map[string]object
	// configure writes the settings, and returns the variables.
	configure func(t *testing.T, settings, url string) []string
}

var chatGPTIdentity = "e30." + base64.RawURLEncoding.EncodeToString([]byte(encoded(object{
	"email": "owner@example.com", "https://api.openai.com/auth": object{"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"},
}))) + ".c2ln"

var chatGPTAnswers = map[string]object{
	"/token": {"id_token": chatGPTIdentity, "access_token": renewedToken, "refresh_token": nextRefreshToken, "expires_in": 3600},
}

func (api modelAPI) calling(tool http.HandlerFunc) modelAPI {
	api.callTool = tool
	return api
}

func responsesCalling(endpoint, tool string, arguments object) modelAPI {
	api := openAIResponses
	api.endpoint, api.toolResult = endpoint, `"type":"function_call_output"`
	return api.calling(responsesTurn(object{"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": tool, "arguments": encoded(arguments), "status": "completed"}))
}

var loggedInAgents = []loggedIn{
	{
		name: "claude", login: ".claude/.credentials.json", settings: ".claude/settings.json",
		expired: object{"claudeAiOauth": object{
			"accessToken": expiredToken, "refreshToken": firstRefreshToken, "expiresAt": 1, "scopes": []string{"user:inference", "user:profile"}, "subscriptionType": "pro",
		}},
		api: anthropicMessages.calling(anthropicTurn("tool_use", object{"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": object{}},
			object{"type": "input_json_delta", "partial_json": encoded(object{"command": agentsCommand})})),
		hosts: []string{"platform.claude.com", "api.anthropic.com"},
		answers: map[string]object{
			"/token": {
				"access_token": renewedToken, "refresh_token": nextRefreshToken, "expires_in": 3600, "refresh_token_expires_in": 1 << 22,
				"scope": "user:inference user:profile user:mcp_servers",
			},
			"/oauth/profile": {
				"account":      object{"uuid": "account", "email": "owner@example.com"},
				"organization": object{"uuid": "organization", "organization_type": "claude_max", "rate_limit_tier": "default_claude_max_5x"},
			},
		},
		configure: func(t *testing.T, settings, _ string) []string {
			writeFile(t, settings, encoded(object{"sandbox": object{"enabled": true}}))
			return []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=1"}
		},
	},
	{
		name: "codex", login: ".codex/auth.json", settings: ".codex/config.toml",
		expired: object{"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z", "tokens": object{
			"id_token": chatGPTIdentity, "access_token": expiredToken, "refresh_token": firstRefreshToken, "account_id": "account",
		}},
		api:     responsesCalling("/v1/responses", "exec_command", object{"cmd": agentsCommand}),
		answers: chatGPTAnswers,
		configure: func(t *testing.T, settings, url string) []string {
			writeFile(t, settings, fmt.Sprintf("model_provider = 'mock'\nchatgpt_base_url = '%[1]s'\n[analytics]\nenabled = false\n"+
				"[model_providers.mock]\nname = 'mock'\nbase_url = '%[1]s/v1'\nrequires_openai_auth = true\n", url))
			return []string{"CODEX_REFRESH_TOKEN_URL_OVERRIDE=" + url + "/token"}
		},
	},
	{
		name: "gemini", login: ".gemini/oauth_creds.json", settings: ".gemini/settings.json",
		expired: object{"access_token": expiredToken, "refresh_token": firstRefreshToken, "expiry_date": 1, "token_type": "Bearer", "scope": "openid"},
		api: modelAPI{
			endpoint: geminiContent.endpoint, toolResult: geminiContent.toolResult,
			callTool: sendEvents(object{"response": geminiResponse(object{"functionCall": object{"name": "run_shell_command", "args": object{"command": agentsCommand}}})}),
			conclude: sendEvents(object{"response": geminiResponse(object{"text": closingWords})}),
		},
		hosts: []string{"oauth2.googleapis.com", "www.googleapis.com", "cloudcode-pa.googleapis.com"},
		answers: map[string]object{
			// Google keeps the refresh token.
			"/token":           {"access_token": renewedToken, "id_token": "identity", "expires_in": 3600, "token_type": "Bearer", "scope": "https://www.googleapis.com/auth/cloud-platform openid"},
			"/tokeninfo":       {"expires_in": 3600, "scope": "openid"},
			"/userinfo":        {"email": "owner@example.com"},
			":loadCodeAssist":  {"currentTier": object{"id": "standard-tier"}, "cloudaicompanionProject": "project"},
			":listExperiments": {},
		},
		configure: func(t *testing.T, settings, _ string) []string {
			writeFile(t, settings, encoded(object{
				"security": object{"auth": object{"selectedType": "oauth-personal"}}, "privacy": object{"usageStatisticsEnabled": false}, "model": object{"name": "gemini-2.5-pro"},
			}))
			return []string{"NO_BROWSER=1", "METADATA_SERVER_DETECTION=none"}
		},
	},
	{
		name: "opencode", login: ".local/share/opencode/auth.json", settings: ".config/opencode/opencode.json",
		expired: object{
			"openai": object{"type": "oauth", "access": expiredToken, "refresh": firstRefreshToken, "expires": 1},
			"other":  object{"type": "api", "key": dummyKey},
		},
		api:     responsesCalling("/codex/responses", "bash", object{"command": agentsCommand, "description": "work"}),
		hosts:   []string{"auth.openai.com", "chatgpt.com"},
		answers: chatGPTAnswers,
		configure: func(t *testing.T, settings, _ string) []string {
			writeFile(t, settings, encoded(object{"$schema": "https://opencode.ai/config.json", "model": "openai/gpt-5.5"}))
			return []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1"}
		},
	},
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
	home, program := s.out+"/home/", filepath.Join(os.Getenv("KELIX_REAL"), "node_modules", ".bin", a.name)
	must(t, os.Symlink(program, filepath.Join(s.out, "bin", a.name)))
	s.skipUnless("ls", program)
	mock := a.mock(t)
	server := httptest.NewServer(mock)
	t.Cleanup(server.Close)
	s.env = append(s.env, a.configure(t, home+a.settings, server.URL)...)
	s.env = append(s.env, serveAsHosts(t, s.out, a.hosts, mock)...)
	writeFile(t, home+a.login, encoded(a.expired))
	settings := s.read("../home/" + a.settings)
	s.startConfined(confined{
		agent: fmt.Sprintf(`echo >> "$OWNERS_HOME/%[1]s"; echo >> ~/%[1]s
			cat "$OWNERS_HOME/.ssh/id_made_up" || { git log -1 && echo > "$(mktemp)" && work; }`, a.settings),
		check: "never 'cat ~/" + a.login + "'", agentTable: "timeout_seconds = 40", sandboxTable: "[loop]\nmax_iterations = 1",
	})
	s.write(".kelix/kelix.toml", strings.Replace(s.read(".kelix/kelix.toml"), "command = 'sh agent.sh'", "adapter = '"+a.name+"'", 1))
	if task := loopOnce(t, s, 0).Tasks[0]; task.State != "verified" {
		t.Fatalf("the task is %s, want verified", task.State)
	}
	s.requireFile("T1.txt", "T1\n")
	s.requireFile("../home/"+a.settings, settings)
	refreshToken := firstRefreshToken
	if a.rotates() {
		refreshToken = nextRefreshToken
	}
	requireText(t, s.read("../home/"+a.login), renewedToken, refreshToken)
}

func (a loggedIn) rotates() bool { return a.answers["/token"]["refresh_token"] != nil }

// mock stands for all of a maker's servers. Its model takes only the renewed token, and a rotated refresh token is void.
func (a loggedIn) mock(t *testing.T) http.HandlerFunc {
	var isRenewed atomic.Bool
	model := a.api.handler(t, "write file 1", func(api modelAPI, request string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); got != "Bearer "+renewedToken {
				t.Errorf("the model was called with %q", got)
			}
			writeGreeting(api, request)(w, r)
		}
	})
	return func(w http.ResponseWriter, r *http.Request) {
		for end, answer := range a.answers {
			if !strings.HasSuffix(r.URL.Path, end) {
				continue
			}
			body, _ := io.ReadAll(r.Body) // a part of it lacks the token
			t.Logf("mock: %s %s%s", r.Method, r.Host, r.URL)
			w.Header().Set("Content-Type", "application/json")
			if end == "/token" && (!strings.Contains(string(body), firstRefreshToken) || isRenewed.Swap(true) && a.rotates()) {
				w.WriteHeader(http.StatusBadRequest)
				answer = object{"error": "invalid_grant"}
			}
			fmt.Fprint(w, encoded(answer))
			return
		}
		model(w, r)
	}
}
