package stream

import (
	"strings"
	"testing"

	"kelix/loop/config"
)

// Each agent uses 4 tokens of plain input, 3 cached ones and 2 of output, and 1 is written to the cache where it can say so.
func TestEachTokenIsPaidForOnce(t *testing.T) {
	price := &config.Price{Input: 1000e6, Cached: 100e6, Output: 10e6, CacheWrite: 1e6}
	const message = `{"type":"assistant","message":{"id":"a","usage":{"input_tokens":4,"cache_read_input_tokens":3,"output_tokens":2,"cache_creation_input_tokens":1}}}` + "\n"
	for name, c := range map[string]struct {
		read  Reader
		lines string
		want  float64
	}{
		"codex":                  {Codex(), `{"type":"turn.completed","usage":{"input_tokens":8,"cached_input_tokens":3,"cache_write_input_tokens":1,"output_tokens":2,"reasoning_output_tokens":1}}`, 4321},
		"gemini":                 {Gemini(), `{"type":"result","status":"success","stats":{"total_tokens":9,"input_tokens":7,"cached":3,"output_tokens":1}}`, 4320},
		"opencode":               {Opencode(), `{"type":"step_finish","part":{"cost":0,"tokens":{"input":4,"output":1,"reasoning":1,"cache":{"read":3,"write":1}}}}`, 4321},
		"claude, ended early":    {Claude(), message + message, 4321},
		"claude, with its price": {Claude(), message + `{"type":"result","total_cost_usd":0.5}`, 0.5},
	} {
		var report Report
		for line := range strings.Lines(c.lines) {
			c.read([]byte(line), &report)
		}
		if got := report.UsageAt(price); got.USD != c.want || !got.Priced {
			t.Errorf("%s: got %+v, want $%g", name, got, c.want)
		}
	}
}
