package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"kelix/adapters/chat/job"
	"kelix/adapters/chat/standin"
)

// chatAgent plays every role. A word in a task's title chooses what it does.
const chatAgent = `has() { grep -q "$1" "$KELIX_PROMPT_FILE"; }
report() { printf '%s' "$1" > "$KELIX_RESULT"; }
cat > /dev/null; env >> "$OUT/environments"; cat "/proc/$(cat "$OUT/bridge.pid")/environ" > "$OUT/peeked" 2> /dev/null
case $KELIX_ROLE in
reviewer)
	if has doubtful; then report '{"verdict": "accept", "findings": [{"severity": "major", "text": "it says to run kelix loop"}]}'; else report '{"verdict": "accept"}'; fi ;;
debugger) report '{"diagnosis": "a cent is lost", "guidance": "round once"}' ;;
researcher)
	mkdir -p .kelix/research
	for note in STACK ARCHITECTURE PITFALLS SUMMARY; do echo 'It is small.' > .kelix/research/$note.md; done ;;
planner)
	if has 'list the open decisions'; then
		report '{"decisions": [{"question": "Which beans?", "options": ["broad", "--runner"], "recommendation": "broad"}]}'
	elif has 'a garden'; then
		printf '## Milestone v1 - Garden\n### Phase P1 - Beds\n- REQ-1: the soil is dug\n  verify: test -e T1.txt\n' >> .kelix/roadmap.md
		printf -- '- [ ] T1: write the file T1.txt | phase: P1 | req: REQ-1\n  verify: test -s T1.txt\n' >> .kelix/backlog.md
	elif has 'a pond'; then
		printf '### Phase P9 - Pond\n- REQ-9: it holds water\n' >> .kelix/roadmap.md
		printf -- '- [ ] T9: write the file T9.txt | phase: P9 | req: REQ-9\n  verify: test -s T9.txt\n' >> .kelix/backlog.md
	else
		printf -- '- [ ] T7: write the file T7.txt | phase: P2 | req: REQ-2\n  verify: test -s T7.txt\n' >> .kelix/backlog.md
	fi ;;
*)
	cp "$KELIX_PROMPT_FILE" "$OUT/prompt.$KELIX_TASK"
	while has slowly && [ -e "$OUT/wait" ]; do sleep 0.05; done
	if has ponder && ! has 'answer: '; then report "{\"status\": \"blocked\", \"question\": \"$(seq -s ' ' 900), unless you run kelix resume\"}"; exit; fi
	if has inquire && ! has 'answer: '; then report '{"status": "blocked", "question": "with tax?"}'; exit; fi
	echo "$KELIX_TASK $$" > "$KELIX_TASK.txt"
	if has doubtful; then printf '  hint: run kelix loop\nNext: kelix loop\n' >> "$KELIX_TASK.txt"; fi
	if has lengthy; then seq 1 900 >> "$KELIX_TASK.txt"; fi ;;
esac`

const chatProjectConfig = "[agent]\ncommand = 'sh $OUT/agent'\n[verify]\ncommands = ['true']\n[autonomy]\nplan = false\n[profiles.cheap]\ntimeout_seconds = 99\n"

// chatFixture is a bridge on a stand-in for one service.
type chatFixture struct {
	scratch
	service standin.Service
	allow   []string
	shared  string // the config's tables for projects
	bridge  *exec.Cmd
}

// runInParallel runs subtests all at once, as they mostly wait for rate limits.
func runInParallel[T any](t *testing.T, cases map[string]T, run func(*testing.T, T)) {
	var all sync.WaitGroup
	for name, each := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { run(t, each) }) })
	}
	all.Wait()
}

func newChatFixture(t *testing.T, service standin.Service) *chatFixture {
	r := &chatFixture{scratch: newScratch(t), service: service}
	r.dir = r.out
	r.write("agent", chatAgent)
	r.write("template.toml", chatProjectConfig)
	t.Cleanup(func() {
		os.Remove(filepath.Join(r.out, "wait"))
		r.stop(syscall.SIGTERM)
		if !eventually(r.idle) {
			t.Error("a run is still at work")
		}
		if broken := service.Violations(); len(broken) > 0 {
			t.Errorf("the bridge broke the service's limits: %q", broken)
		}
		if t.Failed() {
			t.Log(r.read("bridge.log"))
		}
	})
	return r
}

func (f *chatFixture) idle() bool {
	runs, _ := filepath.Glob(f.out + "/root/.users/*/runs/*") // the pattern is sound
	return !slices.ContainsFunc(runs, func(dir string) bool { return job.Job(dir).Running() })
}

func (f *chatFixture) addUser() string {
	f.allow = append(f.allow, f.service.User(len(f.allow)+1))
	return f.allow[len(f.allow)-1]
}

// addSharedProject makes a project for some users.
func (f *chatFixture) addSharedProject(name, roadmap, backlog string, users ...string) {
	project := f.scratch
	project.dir = filepath.Join(f.out, name)
	project.write(".kelix/kelix.toml", chatProjectConfig)
	project.write(".kelix/roadmap.md", roadmap)
	project.write(".kelix/backlog.md", backlog)
	project.run(0, "sh", "-c", initScript)
	prefix := f.service.Name() + ":"
	f.shared += fmt.Sprintf("[projects.%s]\npath = %[1]q\nusers = ['%s']\n", name, prefix+strings.Join(users, "', '"+prefix))
}

func (f *chatFixture) serve() {
	f.write("chat.toml", "root = 'root'\ntemplate = 'template.toml'\n"+f.shared+f.service.Config(f.allow...))
	log, err := os.OpenFile(filepath.Join(f.out, "bridge.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	must(f.tb, err)
	defer log.Close()
	f.bridge = f.command("kelix", "chat", "--config", filepath.Join(f.out, "chat.toml"))
	f.bridge.Env = slices.Concat(f.env, f.service.Env())
	f.bridge.Dir, f.bridge.Stderr = filepath.Join(f.out, "home"), log
	must(f.tb, f.bridge.Start())
	f.write("bridge.pid", fmt.Sprint(f.bridge.Process.Pid))
}

func (f *chatFixture) stop(signal syscall.Signal) {
	if f.bridge == nil {
		return
	}
	must(f.tb, f.bridge.Process.Signal(signal))
	if err := f.bridge.Wait(); err != nil && signal != syscall.SIGKILL {
		f.tb.Errorf("the bridge ended with %v", err)
	}
	f.bridge = nil
}

// person is a user, with the project that the test has shared with them.
type person struct {
	scratch
	fixture *chatFixture
	id      string
	seen    map[string]bool
}

func (f *chatFixture) person(t *testing.T, id, project string) *person {
	return &person{scratch{t, filepath.Join(f.out, project), f.out, f.env}, f, id, map[string]bool{}}
}

func (p *person) folder() string { return p.fixture.service.Name() + "-" + p.id }

func (p *person) cardsWith(parts ...string) []standin.Message {
	return slices.DeleteFunc(p.fixture.service.Messages(p.id), func(m standin.Message) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(m.Text, part) })
	})
}

// gets waits for a card with all the parts, that it has not returned before.
func (p *person) gets(parts ...string) standin.Message {
	p.tb.Helper()
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		for _, m := range p.cardsWith(parts...) {
			if !p.seen[m.ID] {
				p.seen[m.ID] = true
				return m
			}
		}
	}
	var unread []string
	for _, m := range p.cardsWith() {
		if !p.seen[m.ID] {
			unread = append(unread, m.Text)
		}
	}
	p.tb.Fatalf("no card has %q among:\n%s", parts, strings.Join(unread, "\n-----\n"))
	return standin.Message{}
}

func (p *person) says(text string, reply ...string) standin.Message {
	p.tb.Helper()
	p.fixture.service.Say(p.id, text)
	return p.gets(reply...)
}

func (p *person) presses(card standin.Message, label string, reply ...string) standin.Message {
	p.tb.Helper()
	p.fixture.service.Press(p.id, card, label)
	return p.gets(reply...)
}

func (p *person) requireCards(n int, parts ...string) {
	p.tb.Helper()
	if cards := p.cardsWith(parts...); len(cards) != n {
		p.tb.Errorf("%d cards have %q, want %d: %v", len(cards), parts, n, cards)
	}
}

func (p *person) requireButtons(card standin.Message, want ...string) {
	p.tb.Helper()
	var labels []string
	for _, button := range card.Buttons {
		labels = append(labels, button.Label)
	}
	if !slices.Equal(labels, want) {
		p.tb.Errorf("the buttons are %q, want %q, on:\n%s", labels, want, card.Text)
	}
}

func (p *person) edit(file, old, text string) {
	p.write(file, strings.Replace(p.read(file), old, text, 1))
}
