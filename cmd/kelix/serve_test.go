package main

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/web"
)

// dashboardServer is a project's dashboard, run by the test's own process.
type dashboardServer struct {
	scratch
	url string
}

func serveInProcess(t *testing.T, s scratch, further ...string) dashboardServer {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "XDG_") || name == "KELIX_ROLE" {
			t.Setenv(name, value)
			must(t, os.Unsetenv(name))
		}
	}
	for _, entry := range append(s.env, further...) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Chdir(s.dir)
	c := cli.NewContext(newApp().App, flag.NewFlagSet("serve", flag.PanicOnError), nil)
	location, err := locate(c)
	must(t, err)
	dashboard := web.New(t.Context(), dashboardParts(c, location))
	server := httptest.NewServer(dashboard)
	t.Cleanup(server.Close)
	return dashboardServer{s, server.URL + dashboard.Path()}
}

// expect posts the body, or with none gets the route.
func (s dashboardServer) expect(route, body string, status int, parts ...string) {
	s.tb.Helper()
	send := func() (*http.Response, error) {
		return http.Post(s.url+route, "application/json", strings.NewReader(body))
	}
	if body == "" {
		send = func() (*http.Response, error) { return http.Get(s.url + route) }
	}
	response, err := send()
	must(s.tb, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if must(s.tb, err); response.StatusCode != status {
		s.tb.Errorf("%s %s: %d, want %d: %s", route, body, response.StatusCode, status, text)
	}
	requireText(s.tb, string(text), parts...)
}

// events returns a function that reads on until the stream has held all the
// parts, and returns what it read.
func (s dashboardServer) events() func(parts ...string) string {
	ctx, cancel := context.WithTimeout(s.tb.Context(), time.Minute)
	s.tb.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"events", nil)
	must(s.tb, err)
	response, err := http.DefaultClient.Do(request)
	must(s.tb, err)
	lines := bufio.NewReader(response.Body)
	return func(parts ...string) (read string) {
		s.tb.Helper()
		for _, part := range parts {
			for !strings.Contains(read, part) {
				line, err := lines.ReadString('\n')
				if read += line; err != nil {
					s.tb.Fatalf("%v before %q came:\n%s", err, part, read)
				}
			}
		}
		return read
	}
}

// inBackground starts kelix, and returns what it prints. It is ended with the test.
func (s scratch) inBackground(args ...string) *bufio.Reader {
	cmd := s.command(append([]string{"kelix"}, args...)...)
	out, err := cmd.StdoutPipe()
	must(s.tb, err)
	must(s.tb, cmd.Start())
	s.tb.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // it may have ended by itself
		_ = cmd.Wait()
	})
	return bufio.NewReader(out)
}

func TestDashboardShowsTheEvidence(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/kelix.toml", defaultConfig+"[proof]\nlevel = 'report'\n")
	s.start(`work; report '{"status": "done", "no_test": "only a note"}'`)
	s.run(0, "kelix", "loop")
	serveInProcess(t, s).expect("task?id=T1", "", 200, `"notes":"","evidence":{"grade":"checked","reason":"no test, says the executor: only a note"`)
}

func TestDashboardDecidesOnTheChangeThatWasShown(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/backlog.md", "- [ ] T1: write a file | review: L3\n")
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	s.start(`echo "line $(wc -l < "$OUT/calls")" >> T1.txt; echo I wrote it`)
	s.run(3, "kelix", "loop")
	d := serveInProcess(t, s)
	order := func(change string) string {
		return fmt.Sprintf(`{"task": "T1", "change": %q, "text": "make it longer"}`, change)
	}

	first := s.status().Tasks[0].Change
	d.expect("task?id=T1", "", 200, `"change":"`+first, `+line`, "I wrote it")
	d.expect("actions/reject", `{"task": "T1", "change": "`+first+`", "text": " "}`, 400, "your reason")
	d.expect("actions/reject", order(first), 200, "Sent T1 back")
	s.run(3, "kelix", "loop")
	requireText(t, s.read("../prompt.T1"), "make it longer")

	d.expect("actions/approve", order(first), 409, "no longer held as change "+first)
	d.expect("actions/reject", order(first), 409, "no longer held as change "+first)
	d.expect("actions/approve", order(""), 409, "did not show")
	requireStates(s, "T1=held")
	d.expect("actions/approve", order(s.status().Tasks[0].Change), 200, "Approved T1")
	s.run(0, "kelix", "loop")
	d.expect("actions/retry", order(""), 409, "T1 is verified")
	requireStates(s, "T1=verified")
	must(t, os.RemoveAll(s.dir+"/.git/kelix"))
	d.expect("task?id=T1", "", 200, `+line`)
}

func TestDashboardSteers(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/backlog.md", "- [ ] T1: a | status: blocked\n  question: (kelix) with tax?\n- [ ] T2: b | status: blocked\n- [ ] T3: c | status: proposed\n")
	s.start("work")
	d := serveInProcess(t, s)
	until := d.events()
	until(`"kind":"question"`)
	d.expect("actions/answer", `{"task": "T1"}`, 400, "empty")
	d.expect("actions/answer", `{"task": "T1", "text": "yes, with tax"}`, 200, "Answered T1")
	d.expect("actions/retry", `{"task": "T2"}`, 200, "Reopened T2")
	d.expect("actions/approve", `{"task": "T3"}`, 200, "Approved T3")
	d.expect("actions/approve", `{"task": "T3"}`, 409, "does not wait")
	d.expect("actions/retry", `{"task": "T9"}`, 400, "no task")
	d.expect("task?id=T9", "", 400, "no task")
	requireStates(s, "T1=ready T2=ready T3=ready")
	requireText(t, s.read(".kelix/backlog.md"), "answer: yes, with tax")
	d.expect("actions/stop", "{}", 200)
	until(`"stopped":true`)
	d.expect("actions/resume", "{}", 200)
	until(`"stopped":false`)

	s.run(0, "git", "switch", "-qc", "other")
	until(`"branch":"other"`)
	must(t, os.Remove(".kelix/backlog.md"))
	until(`"problem":{"cause":"there is no`)
	serveInProcess(t, s, "KELIX_ROLE=executor").expect("actions/approve", `{"task": "T3"}`, 403, "only the owner")
}

func TestDashboardRefusesWhatIsStale(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/backlog.md", "- [ ] T1: a | status: blocked\n  question: (kelix) with tax?\n- [ ] T2: b | status: proposed\n- [ ] T3: c\n")
	s.start("work")
	s.run(3, "kelix", "loop")
	d, tasks := serveInProcess(t, s), s.status().Tasks
	d.expect("actions/answer", `{"task": "T1", "revision": "000000", "text": "yes"}`, 409, "stale", "with tax?")
	d.expect("actions/approve", `{"task": "T2", "revision": "000000"}`, 409, "not proposed at revision")
	d.expect("actions/reject", `{"task": "T3", "commit": "000000", "text": "no"}`, 409, "no longer stands")
	requireStates(s, "T1=blocked T2=proposed T3=verified")
	d.expect("actions/answer", `{"task": "T1", "revision": "`+tasks[0].Revision+`", "text": "yes\nverify: false"}`, 200)
	d.expect("actions/approve", `{"task": "T2", "revision": "`+tasks[1].Revision+`"}`, 200)
	d.expect("actions/reject", `{"task": "T3", "commit": "`+tasks[2].Commit+`", "text": "no"}`, 200)
	requireStates(s, "T1=ready T2=ready T3=ready")
	requireText(t, s.read(".kelix/backlog.md"), "  answer: yes\n  > verify: false\n")
	d.expect("events?since=soon", "", 400, "24h")
	d.expect("requirement?id=REQ-9", "", 400, "no requirement")
}

func TestDashboardMasksSecrets(t *testing.T) {
	const secret = "hunter2hunter2hunter2"
	s := newScratch(t)
	s.write(".kelix/roadmap.md", "### Phase P1\n- REQ-1: use "+secret+"\n")
	s.write(".kelix/backlog.md", "- [ ] T1: use "+secret+" | phase: P1 | req: REQ-1 | status: blocked\n  details: "+secret+"\n- [ ] T2: b | priority: "+secret+"\n")
	s.start("work")
	previous := secrets
	t.Cleanup(func() { secrets = previous })
	secrets = secrets.With(secret)
	d := serveInProcess(t, s)
	d.expect("actions/retry", `{"task": "T2"}`, 409, "[redacted]")
	d.expect("task?id=T1", "", 200, `"notes":"details: [redacted]"`, `"entry":{"task":"T1","title":"use [redacted]"`)
	d.expect("requirement?id=REQ-1", "", 200, `"text":"use [redacted]"`)
	if read := d.events()(`"ranking":{`); strings.Contains(read, secret) {
		t.Errorf("the stream holds the secret:\n%s", read)
	}
}

func TestDashboardSaysWhyARetryCannotHelp(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/kelix.toml", "[agent]\nadapter = 'claude'\n[verify]\ncommands = ['true']\n[budget]\nper_task_usd = 1\n")
	s.write(".kelix/backlog.md", "- [ ] T1: a\n- [ ] T2: b | deps: T9\n")
	s.write("../bin/claude", "#!/bin/sh\n"+`echo '{"type":"result","subtype":"success","result":"Done.","total_cost_usd":2}'`)
	must(t, os.Chmod(s.out+"/bin/claude", 0o777))
	s.start("")
	s.run(3, "kelix", "loop")
	d := serveInProcess(t, s)
	d.expect("task?id=T1", "", 200, `"obstacle":"it has cost $2`)
	d.expect("task?id=T2", "", 200, `"obstacle":".kelix/backlog.md:`)
	s.run(0, "kelix", "config", "set", "budget.per_task_usd", "5")
	d.expect("task?id=T1", "", 200, `"obstacle":""`)
}

func TestDashboardTakesStuckWorkAsItIs(t *testing.T) {
	s := newScratch(t)
	s.write(".kelix/backlog.md", "- [ ] T1: write a file | review: L1\n")
	s.start("work")
	s.run(3, "kelix", "loop")
	order, err := json.Marshal(map[string]string{"task": s.status().Needs[0].Task})
	must(t, err)
	serveInProcess(t, s).expect("actions/approve", string(order), 200, "Approved the work of")
	s.run(0, "kelix", "loop")
}

func TestDashboardFollowsAnotherProcess(t *testing.T) {
	const secret = "only-the-run-knows-this"
	s := newScratch(t)
	s.write(".kelix/backlog.md", backlog(1, 2))
	s.write("check.sh", `[ -n "$KELIX_TASK" ] || exit 0; echo the check speaks; until [ -e "$OUT/pass" ]; do sleep 0.05; done`)
	s.start(`printf '\033[31m%s\033[0m says %s\n' "$KELIX_TASK" "$API_TOKEN"; until [ -e "$OUT/go" ]; do sleep 0.05; done; work`)
	d := serveInProcess(t, s)
	until := d.events()
	until(`"running":false`)
	s.env = append(s.env, "API_TOKEN="+secret)
	s.inBackground("loop", "--workers", "2", "--quiet")
	atWork := []string{`"text":"T1 says [redacted]\n"`, `"text":"T2 says [redacted]\n"`, `{"worker":2,"subject":"T`, `"outcome":"running"`}
	read := until(atWork...) + d.events()(atWork...) // a client that comes late misses nothing
	s.write("../go", "")
	read += until("the check speaks")
	s.write("../pass", "")
	if read += until(`"outcome":"landed"`, `"running":false`, `"calls":2`); strings.Contains(read, secret) {
		t.Errorf("the stream holds the secret:\n%s", read)
	}
}

func TestServeEndsWithAClientConnected(t *testing.T) {
	s := newScratch(t)
	s.start("work")
	serve := s.command("kelix", "serve")
	out, err := serve.StdoutPipe()
	must(t, err)
	must(t, serve.Start())
	defer serve.Process.Kill() //nolint:errcheck // it has ended, unless the test failed
	url, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	dashboardServer{s, strings.TrimSpace(url)}.events()(`"id":"T1"`)
	must(t, serve.Process.Signal(os.Interrupt))
	if err := serve.Wait(); serve.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v, want exit 130", err)
	}
}
