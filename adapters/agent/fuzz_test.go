package agent

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzResult(f *testing.F) {
	f.Add([]byte("\ufeff" + `{"status": "done", "verdict": "accept", "findings": ["a", {"text": "b"}], "contract_changed": "no"}`))
	f.Add([]byte("```json\n{status: 'blocked', verdict: 'accept', question: 'which?'}\n```"))
	f.Fuzz(func(t *testing.T, data []byte) {
		written := parseResult(data)
		if (written.Verdict != "" || written.Status == "done") && !startsWithJSON(data) {
			t.Errorf("a result that is not JSON lets work through: %+v", written)
		}
	})
}

func startsWithJSON(data []byte) bool {
	return json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(new(json.RawMessage)) == nil
}
