package chat

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/workspace"
	"kelix/loop/overview"
	"kelix/planning"
)

// fakeChannel keeps the cards that are sent.
type fakeChannel struct {
	channel.Channel
	cards []channel.Card
}

func (s *fakeChannel) Send(_ context.Context, _ string, card channel.Card) (string, error) {
	s.cards = append(s.cards, card)
	return "1", nil
}

// A running bridge pushes a hold within a second, so this one watches no project,
// and a script in kelix's place.
func TestTypedApprovalNeedsTheChangeShown(t *testing.T) {
	dir, shown := t.TempDir(), &fakeChannel{}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	script := "#!/bin/sh\ncase $1 in status) cat status;; log) echo +new;; report) echo {};; *) echo \"$@\" >> approved;; esac\n"
	must(os.WriteFile(filepath.Join(dir, "kelix"), []byte(script), 0o700))
	must(os.WriteFile(filepath.Join(dir, "approved"), nil, 0o600))
	stored, err := account.Open(filepath.Join(dir, "user"), func(text string) { t.Error(text) })
	must(err)
	u := &user{bridge: &bridge{self: filepath.Join(dir, "kelix"), sending: t.Context()}, channel: shown, account: stored}

	for _, step := range []struct{ change, card, approved string }{
		{"aaa", "Change aaa", ""},
		{"bbb", "Change bbb", ""},
		{"bbb", "", "approve --change=bbb -- T2\n"},
	} {
		status, err := json.Marshal(overview.Status{Tasks: []overview.TaskStatus{{ID: "T2", State: planning.Held, Change: step.change}}})
		must(err)
		must(os.WriteFile(filepath.Join(dir, "status"), status, 0o600))
		must(u.turn(workspace.Project{Name: "shop", Path: dir}, "approve").approve("t02"))
		approved, err := os.ReadFile(filepath.Join(dir, "approved"))
		must(err)
		if card := shown.cards[len(shown.cards)-1]; string(approved) != step.approved || !strings.Contains(card.Text, step.card) {
			t.Errorf("at %+v, it ran %q and showed %q", step, approved, card.Text)
		}
	}
}

func TestTypedAnswerNeedsTheQuestionShown(t *testing.T) {
	dir, shown := t.TempDir(), &fakeChannel{}
	script := "#!/bin/sh\ncase $1 in status) cat status;; *) echo \"$@\" \"$(cat)\";; esac\n"
	stored, err := account.Open(filepath.Join(dir, "user"), func(text string) { t.Error(text) })
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "kelix"), []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	u := &user{bridge: &bridge{self: filepath.Join(dir, "kelix"), sending: t.Context()}, channel: shown, account: stored}

	for _, step := range []struct {
		revision, card string
		isRefused      bool
	}{
		{"aaa", "T2 asks: aaa?", true},
		{"bbb", "T2 asks: bbb?", true},
		{"bbb", "answer --revision=bbb -- T2 - one\ntwo", false},
	} {
		status, err := json.Marshal(overview.Status{
			Tasks: []overview.TaskStatus{{ID: "T2", State: planning.Blocked, Revision: step.revision, Question: step.revision + "?"}},
			Needs: []planning.Blocker{{Kind: planning.IsQuestion, Task: "T2"}},
		})
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "status"), status, 0o600)); err != nil {
			t.Fatal(err)
		}
		err = u.turn(workspace.Project{Name: "shop", Path: dir}, "answer").typedAnswer("t2\none\ntwo")
		if card := shown.cards[len(shown.cards)-1]; (err != nil) != step.isRefused || card.Text+card.Output != step.card {
			t.Errorf("at %+v, it gave %v and showed %+v", step, err, card)
		}
	}
}
