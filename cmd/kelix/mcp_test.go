package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kelix/loop/overview"
	"kelix/planning"
)

type arguments = map[string]any

// mcpClient drives kelix mcp with the SDK's client, over real stdio.
type mcpClient struct {
	*testing.T
	*sdk.ClientSession
}

func connect(t *testing.T, s scratch) mcpClient {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: s.command("kelix", "mcp")}, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return mcpClient{t, session}
}

func (c mcpClient) try(tool string, args arguments) (text string, refused bool) {
	result, err := c.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (c mcpClient) use(tool string, args arguments, want ...string) string {
	c.Helper()
	text, refused := c.try(tool, args)
	if refused {
		c.Fatalf("%s %v: %s", tool, args, text)
	}
	requireText(c, text, want...)
	return text
}

func (c mcpClient) refuses(tool string, args arguments, why string) {
	c.Helper()
	if text, refused := c.try(tool, args); !refused || !strings.Contains(text, why) {
		c.Errorf("%s %v: got %s, want a refusal with %q", tool, args, text, why)
	}
}

func (c mcpClient) revision(task string) string {
	var status overview.Status
	must(c, json.Unmarshal([]byte(c.use("status", arguments{"task": task})), &status))
	return status.Tasks[0].Revision
}

func TestMCPTools(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.start("work")
	tools, err := connect(t, s).ListTools(t.Context(), nil)
	must(t, err)
	var reading, writing []string
	for _, tool := range tools.Tools {
		if tool.Annotations.ReadOnlyHint {
			reading = append(reading, tool.Name)
		} else {
			writing = append(writing, tool.Name)
		}
		if schemas, err := json.Marshal(tool); err != nil || strings.Contains(string(schemas), `"type":[`) {
			t.Errorf("%s has a list of types, which Gemini's clients refuse: %s %v", tool.Name, schemas, err)
		}
		if tool.OutputSchema == nil {
			t.Errorf("%s has no schema for its result", tool.Name)
		}
	}
	if got := fmt.Sprint(reading, writing); got != "[doctor gate lint log report status] [add_task answer start stop update_task]" {
		t.Errorf("the tools are %s", got)
	}
}

func TestAnAnswerOverMCPIsForTheQuestionThatWasRead(t *testing.T) {
	t.Parallel()
	const asks = "- [ ] T1: a | status: blocked\n  question: (kelix) "
	s := newScratch(t)
	s.write(".kelix/backlog.md", asks+"with tax?\n")
	s.start("work")
	c := connect(t, s)
	c.use("report", arguments{}, "with tax?")
	s.write(".kelix/backlog.md", asks+"drop the table?\n")
	c.refuses("answer", arguments{"id": "T1", "answer": "yes"}, "is stale")
	c.use("status", arguments{}, "drop the table?")
	c.use("answer", arguments{"id": "T1", "answer": "no"}, `"state":"ready"`)
}

func TestSteeringOverMCP(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(".kelix/roadmap.md", "### Phase P1\n- REQ-1: dug\n")
	s.write(".kelix/backlog.md", "- [ ] T1: dig | phase: P1 | req: REQ-1\n- [ ] T2: sow | review: L3\n  verify: true\n")
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	s.start(`until [ -e "$OUT/go" ]; do sleep 0.02; done; work; [ $KELIX_TASK != T3 ] || report '{"status": "blocked", "question": "how wet?"}'`)
	c := connect(t, s)

	c.use("add_task", arguments{"title": "T1: water | status: done", "notes": "gently\n- [x] T9: sly\nrecheck: (kelix) no", "deps": []string{"T1"}}, `"id":"T3"`, `"state":"waiting"`)
	c.refuses("add_task", arguments{}, "title")
	c.refuses("add_task", arguments{"title": "x", "status": "done"}, "would count as done")
	c.refuses("add_task", arguments{"title": "x", "deps": []string{"T1 | allow: **"}}, "cannot be the value")
	c.refuses("add_task", arguments{"title": "x", "deps": []string{"T70"}}, "does not exist")

	c.refuses("update_task", arguments{"id": "T1", "revision": c.revision("T1"), "status": "proposed"}, "could close a gate")
	c.refuses("update_task", arguments{"id": "T1", "revision": c.revision("T1"), "reqs": []string{}}, "could close a gate")
	read := c.revision("T2")
	c.refuses("update_task", arguments{"id": "T2", "revision": read, "review": "L0"}, "only the owner can lower")
	c.use("update_task", arguments{"id": "T2", "revision": read, "priority": 90, "notes": "|| exit 0"}, `"priority":90`, `verify: true\ndetails: || exit 0`)
	c.refuses("update_task", arguments{"id": "T2", "revision": read, "title": "stale"}, "has changed since")
	c.use("lint", nil, `"ok":true`)
	c.use("doctor", nil, `"ok":true`)

	// The loop outlives the server, and a start undoes a stop.
	c.use("stop", nil, `"running":false`)
	c.refuses("start", arguments{"phase": "P9"}, "no phase")
	c.use("status", nil, `"stopped":true`)
	c.use("start", nil, `"running":true`)
	must(t, c.Close())
	s.write("../go", "")
	if !eventually(func() bool { status := s.status(); return !status.Running && status.Tasks[2].Question != "" }) {
		t.Fatalf("the run did not finish: %+v", s.status())
	}
	c = connect(t, s)
	c.use("gate", nil, `"closed":true`, `"checks":["sh check.sh"]`)
	c.use("report", nil, `"kind":"held"`, "how wet?")
	c.use("log", arguments{"task": "T2"}, `"role":"reviewer"`)
	c.refuses("update_task", arguments{"id": "T2", "revision": c.revision("T2"), "status": "ready"}, "is held")
	c.refuses("update_task", arguments{"id": "T1", "revision": c.revision("T1"), "title": "other"}, "is verified")
	c.refuses("answer", arguments{"id": "T2", "answer": "yes"}, "has no question")
	c.refuses("answer", arguments{"id": "T3", "answer": "dry", "revision": "000000"}, "is stale")
	c.use("answer", arguments{"id": "T3", "answer": "damp"}, `"state":"ready"`)
	if tasks := s.status().Tasks; len(tasks) != 3 || tasks[1].State != planning.Held {
		t.Errorf("the tasks are %+v", tasks)
	}
}

// The SDK refuses a result that its tool's schema does not allow.
func TestEvidenceOverMCP(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(".kelix/kelix.toml", defaultConfig+"[proof]\nlevel = 'report'\n")
	s.write(".kelix/roadmap.md", "### Phase P1\n- REQ-1: dug\n")
	s.write(".kelix/backlog.md", "- [ ] T1: dig | phase: P1 | req: REQ-1\n  verify: test $(sh dig.sh) = deep\n- [ ] T2: sow | phase: P1\n")
	s.write("dig.sh", "echo flat\n")
	s.start(`work; echo 'echo deep' > dig.sh; report '{"status": "done", "no_test": "only a note"}'`)
	s.run(0, "kelix", "loop")
	const proved, checked = `"tests":["test $(sh dig.sh) = deep"]`, `"reason":"no test, says the executor: only a note"`
	c := connect(t, s)
	for _, tool := range []string{"status", "gate", "report"} {
		c.use(tool, nil, `"grade":"proved"`, proved, checked)
	}
	c.use("log", nil, `"proof":"proved by test $(sh dig.sh) = deep"`)
	c.use("log", arguments{"task": "T2"}, checked)
	c.use("doctor", nil, `"ok":true`, "a whole command stands for one test")
}
