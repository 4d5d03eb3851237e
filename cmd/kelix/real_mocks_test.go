//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	dummyKey = "dummy-key"
	// The model asks for this file, then says closingWords.
	greetingFile = "greeting.txt"
	greeting     = "hello from the model"
	closingWords = "I wrote the greeting."
	// Each answer reports this usage.
	inputTokens, outputTokens = 1000, 50
	// A usage limit lifts after this long.
	limitLasts = 2 * time.Hour
)

// modelAPI is as much of a provider's protocol as its agent needs.
type modelAPI struct {
	// endpoint ends the path of a request for the model's next turn.
	endpoint string
	// toolResult is in a request once the agent has run the tool.
	toolResult string
	// callTool asks for the greeting to be written; conclude ends the turn.
	callTool, conclude http.HandlerFunc
	// unauthorized answers 401; limited answers 429.
	unauthorized, limited http.HandlerFunc
}

// answer is how a mock treats a request for a turn.
type answer func(api modelAPI, request string) http.HandlerFunc

func writeGreeting(api modelAPI, request string) http.HandlerFunc {
	if strings.Contains(request, api.toolResult) {
		return api.conclude
	}
	return api.callTool
}

func refuseKey(api modelAPI, _ string) http.HandlerFunc   { return api.unauthorized }
func refuseUsage(api modelAPI, _ string) http.HandlerFunc { return api.limited }

// serve starts a mock on loopback.
func (api modelAPI) serve(t *testing.T, task string, answer answer) (url string) {
	server := httptest.NewServer(api.handler(t, task, answer))
	t.Cleanup(server.Close)
	return server.URL
}

// handler fails the test unless the task reaches it, since an agent that cannot start would pass for one that was refused.
func (api modelAPI) handler(t *testing.T, task string, answer answer) http.HandlerFunc {
	var asked atomic.Bool
	t.Cleanup(func() {
		if !asked.Load() {
			t.Error("the task never reached the model")
		}
	})
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		t.Logf("mock: %s %s, %d bytes", r.Method, r.URL, len(body))
		switch {
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case r.Header.Get("Upgrade") != "": // codex then falls back from WebSocket at once
			w.WriteHeader(http.StatusUpgradeRequired)
		case strings.HasSuffix(r.URL.Path, api.endpoint):
			if strings.Contains(string(body), task) {
				asked.Store(true)
			}
			answer(api, string(body))(w, r)
		default:
			http.NotFound(w, r)
		}
	}
}

type object = map[string]any

func encoded(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// sendEvents answers with server-sent events, each named after its type if it has one.
func sendEvents(events ...object) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			if name, ok := event["type"]; ok {
				fmt.Fprintln(w, "event:", name)
			}
			fmt.Fprint(w, "data: ", encoded(event), "\n\n")
		}
	}
}

func sendError(w http.ResponseWriter, status int, detail object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encoded(object{"error": detail}))
}

func unauthorized(detail object) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { sendError(w, http.StatusUnauthorized, detail) }
}

var anthropicMessages = modelAPI{
	endpoint:   "/v1/messages",
	toolResult: `"type":"tool_result"`,
	callTool: anthropicTurn("tool_use",
		object{"type": "tool_use", "id": "toolu_1", "name": "Write", "input": object{}},
		object{"type": "input_json_delta", "partial_json": encoded(object{"file_path": greetingFile, "content": greeting + "\n"})}),
	conclude:     anthropicTurn("end_turn", object{"type": "text", "text": ""}, object{"type": "text_delta", "text": closingWords}),
	unauthorized: unauthorized(object{"type": "authentication_error", "message": "The token is not valid."}),
	limited: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(time.Now().Add(limitLasts).Unix(), 10))
		sendError(w, http.StatusTooManyRequests, object{"type": "rate_limit_error", "message": "The account is over its limit."})
	},
}

func anthropicTurn(stop string, block, delta object) http.HandlerFunc {
	return sendEvents(
		object{"type": "message_start", "message": object{
			"id": "msg_" + stop, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []object{},
			"usage": object{"input_tokens": inputTokens, "output_tokens": 1},
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}},
		object{"type": "message_stop"},
	)
}

var openAIUnauthorized = unauthorized(object{"type": "invalid_request_error", "code": "invalid_api_key", "message": "Incorrect API key provided."})

var openAIResponses = modelAPI{
	endpoint:   "/v1/responses",
	toolResult: `"type":"custom_tool_call_output"`,
	callTool: responsesTurn(object{
		"type": "custom_tool_call", "call_id": "call_1", "name": "apply_patch",
		"input": "*** Begin Patch\n*** Add File: " + greetingFile + "\n+" + greeting + "\n*** End Patch\n",
	}),
	conclude: responsesTurn(object{
		"type": "message", "id": "msg_1", "role": "assistant", "content": []object{{"type": "output_text", "text": closingWords}},
	}),
	unauthorized: openAIUnauthorized,
	limited: func(w http.ResponseWriter, _ *http.Request) {
		sendError(w, http.StatusTooManyRequests, object{
			"type": "usage_limit_reached", "plan_type": "plus", "resets_at": time.Now().Add(limitLasts).Unix(),
		})
	},
}

func responsesTurn(item object) http.HandlerFunc {
	return sendEvents(
		object{"type": "response.created", "response": object{"id": "resp_1"}},
		object{"type": "response.output_item.added", "output_index": 0, "item": item},
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": "resp_1", "usage": object{
			"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
		}}},
	)
}

var openAIChat = modelAPI{
	endpoint:   "/v1/chat/completions",
	toolResult: `"role":"tool"`,
	callTool: chatTurn("tool_calls", object{"tool_calls": []object{{
		"index": 0, "id": "call_1", "type": "function",
		"function": object{"name": "write", "arguments": encoded(object{"filePath": greetingFile, "content": greeting + "\n"})},
	}}}),
	conclude:     chatTurn("stop", object{"content": closingWords}),
	unauthorized: openAIUnauthorized,
	limited: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After-Ms", "10") // opencode sleeps for as long as it is told, five times
		sendError(w, http.StatusTooManyRequests, object{"code": "rate_limit_exceeded", "message": "Rate limit reached."})
	},
}

func chatTurn(finish string, delta object) http.HandlerFunc {
	return sendEvents(
		object{"choices": []object{{"index": 0, "delta": delta}}},
		object{
			"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}},
			"usage":   object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens},
		},
	)
}

var geminiContent = modelAPI{
	endpoint:   ":streamGenerateContent",
	toolResult: `"functionResponse":`,
	callTool: geminiTurn(object{"functionCall": object{
		"name": "write_file", "args": object{"file_path": greetingFile, "content": greeting + "\n"},
	}}),
	conclude:     geminiTurn(object{"text": closingWords}),
	unauthorized: unauthorized(object{"code": http.StatusUnauthorized, "status": "UNAUTHENTICATED", "message": "The credentials are not valid."}),
	limited: func(w http.ResponseWriter, _ *http.Request) {
		sendError(w, http.StatusTooManyRequests, object{
			"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED",
			"message": fmt.Sprintf("Your quota will reset after %v.", limitLasts),
			"details": []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%.0fs", limitLasts.Seconds())}},
		})
	},
}

func geminiTurn(part object) http.HandlerFunc {
	return sendEvents(geminiResponse(part))
}

func geminiResponse(part object) object {
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": inputTokens + outputTokens},
	}
}
