package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/say"
	"kelix/loop/fault"
)

// recordedOut stands for the test's folder in a recorded project.
const recordedOut = "@OUT@"

// restore sets up a project as an earlier release left it.
func restore(t *testing.T, recorded string) scratch {
	recorded, err := filepath.Abs(recorded)
	must(t, err)
	s := newScratch(t)
	s.write("../recorder", recordingAgent)
	s.write("../agent", "work")
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	must(t, os.Mkdir(s.dir, 0o777))
	s.run(0, "sh", "-ec", `git init -q -b main; git config user.name Owner; git config user.email owner@example.com
		git fetch -q --update-head-ok "$1" 'refs/*:refs/*'; git reset -q --hard`, "sh", recorded+"/history.bundle")
	local := os.DirFS(recorded + "/local")
	must(t, fs.WalkDir(local, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(local, path)
		s.write(".git/kelix/"+path, strings.ReplaceAll(string(data), recordedOut, s.out))
		return err
	}))
	return s
}

func requireStates(s scratch, want string) {
	s.tb.Helper()
	var got []string
	status := s.status()
	for _, task := range status.Tasks {
		got = append(got, task.ID+"="+string(task.State))
	}
	for _, phase := range status.Phases {
		got = append(got, phase.ID+"="+string(phase.State))
	}
	if strings.Join(got, " ") != want {
		s.tb.Fatalf("the states are %v, want %s", got, want)
	}
}

// If this fails, mend the code: people have projects like the recorded one.
func TestFormat1Opens(t *testing.T) {
	t.Parallel()
	s := restore(t, "testdata/format-1")
	requireStates(s, "T1=verified T2=held T3=reverted T4=blocked T5=verified P1=closed P2=active")
	if tasks := s.status().Tasks; tasks[3].Attempts != 3 || !tasks[4].Attested || tasks[1].Change == "" {
		t.Errorf("the attempts, the attestation or the held change are lost: %+v", tasks)
	}
	requireText(t, s.run(0, "kelix", "status", "--json"), `"total_calls": 8`)
	requireText(t, s.run(0, "kelix", "log", "T4"), "it is broken")
	requireText(t, s.run(0, "kelix", "log", "T4", "--diff"), "+T4", "broken")
	requireText(t, s.run(0, "kelix", "log", "T2", "--diff"), "+T2")
	requireText(t, s.run(0, "kelix", "report", "--since", "2000-01-01", "--format", "json"), `"title": "dig"`, `"task": "T4"`, `"attempt": 3`)
	requireText(t, s.run(0, "kelix", "gate", "P1"), "REQ-1", "T1", s.status().Tasks[0].Commit[:7])
	requireText(t, s.run(3, "kelix", "gate", "P2"), "REQ-2")

	// The held change lands as it was kept, and no finished work is paid for again.
	s.run(0, "kelix", "approve", "T2")
	s.run(0, "kelix", "reopen", "T3", "T4")
	s.write("../agent", "work; rm -f broken")
	s.run(0, "kelix", "loop")
	requireStates(s, "T1=verified T2=verified T3=verified T4=verified T5=verified P1=closed P2=closed")
	if calls := s.read("../calls"); strings.Contains(calls, "T1") || strings.Contains(calls, "T2") {
		t.Errorf("agents ran for %q", calls)
	}
	s.requireClean()
}

func TestFormat1ChatOpensAndANewerIsRefused(t *testing.T) {
	dir, warn := t.TempDir(), func(text string) { t.Error(text) }
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1/chat/telegram-1001")))
	user, err := account.Open(dir, warn)
	must(t, err)
	waiting, _, err := user.Next()
	if c := user.Context(); err != nil || c.Current != "garden" || c.Preferences.Language != say.Chinese || waiting.Text != "/status" {
		t.Errorf("got %+v, %+v and %v", c, waiting, err)
	}
	writeFile(t, dir+"/desk.json", `{"version": 2, "inbox": "of another shape"}`)
	if _, err := account.Open(dir, warn); !fault.Is(err, fault.Setup) {
		t.Errorf("a newer desk gave %v", err)
	}
}
