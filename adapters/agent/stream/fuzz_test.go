package stream

import (
	"bytes"
	"reflect"
	"testing"
)

func FuzzStream(f *testing.F) {
	f.Add([]byte(`{"type":"assistant","message":{"id":"a","usage":{"input_tokens":5},"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"x"}}]}}
{"type":"result","is_error":true,"api_error_status":429,"total_cost_usd":0.5,"usage":{"output_tokens":7}}`))
	f.Add([]byte(`{"type":"turn.completed","usage":{"input_tokens":5}}` + "\n" + `{"type":"turn.failed","error":{"message":"status 503"}}`))
	f.Add([]byte(`{"type":"message","role":"assistant","content":"a"}` + "\n" + `{"type":"result","status":"success","stats":{"total_tokens":9}}`))
	f.Add([]byte(`{"type":"step_finish","part":{"reason":"stop","cost":0.1,"tokens":{"input":3}}}`))
	f.Add([]byte(`{"type":"turn.completed","usage":{"input_tokens":-5}}` + "\n" + `{"type":"result","usage":{"output_tokens":-1},"stats":{"total_tokens":-9}}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		for _, read := range []Reader{Claude(), Codex(), Gemini(), Opencode()} {
			var report Report
			for line := range bytes.Lines(output) {
				if before := report; !read(line, &report) && !reflect.DeepEqual(before, report) {
					t.Errorf("the unknown line %q changed the report", line)
				}
				if cost := report.Usage.Cost(); report.Usage.Tokens < 0 || report.Context < 0 || cost != nil && *cost < 0 {
					t.Errorf("%q gives budget back: %+v", line, report)
				}
				if report.Failure != nil && report.Failure.Classify() == Unknown {
					t.Errorf("%+v has no kind", report.Failure)
				}
			}
		}
	})
}
