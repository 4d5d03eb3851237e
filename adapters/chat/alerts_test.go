package chat

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/workspace"
	"kelix/loop/overview"
	"kelix/planning"
)

func TestChatPushesAgainOnlyWhatHadCleared(t *testing.T) {
	dir, shown := t.TempDir(), &fakeChannel{}
	stored, err := account.Open(filepath.Join(dir, "user"), func(text string) { t.Error(text) })
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "status"), []byte("cat status.json\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	// With sh in kelix's place, "kelix status" runs that script.
	u := &user{bridge: &bridge{self: "sh", sending: t.Context()}, channel: shown, account: stored}
	tasks := []overview.TaskStatus{{ID: "T1"}}
	blocked := overview.Status{Branch: "main", Tasks: tasks, Needs: []planning.Blocker{{Kind: planning.IsBlocked, Task: "T1"}}}

	for _, step := range []struct {
		name    string
		between overview.Status
		cards   int
	}{
		{"no change", blocked, 1},
		{"another branch", overview.Status{Branch: "other", Tasks: tasks}, 1},
		{"an empty backlog", overview.Status{Branch: "main"}, 1},
		{"an answer", overview.Status{Branch: "main", Tasks: tasks}, 2},
	} {
		for _, status := range []overview.Status{step.between, blocked} {
			data, err := json.Marshal(status)
			written := os.WriteFile(filepath.Join(dir, "status.json"), data, 0o600)
			_, pushed := u.turn(workspace.Project{Name: "shop", Path: dir}, "").sendAlerts()
			if err := errors.Join(err, written, pushed); err != nil {
				t.Fatal(err)
			}
		}
		if len(shown.cards) != step.cards {
			t.Errorf("after %s there are %d cards, want %d", step.name, len(shown.cards), step.cards)
		}
	}
}
