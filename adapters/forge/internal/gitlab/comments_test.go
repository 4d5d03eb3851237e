package gitlab

import (
	"fmt"
	"testing"
)

func TestVerdicts(t *testing.T) {
	ada := user{ID: 7, Username: "ada"}
	for _, c := range []struct {
		notes       []string
		state, want string
	}{
		{[]string{"requested changes", "added 1 commit", "requested changes"}, "requested_changes", "verdict-2 wants changes"},
		{[]string{"requested changes"}, "", "verdict-0 wants changes"},
		{nil, "requested_changes", "reviewer-7 wants changes"},
		{[]string{"requested changes"}, "unreviewed", ""},
		{[]string{"requested changes", "approved this merge request"}, "approved", "verdict-1 approves"},
		{[]string{"approved this merge request", "unapproved this merge request"}, "", ""},
	} {
		var notes []note
		for i, body := range c.notes {
			notes = append(notes, note{ID: int64(i), Author: ada, Body: body})
		}
		var reviewers []reviewer
		if c.state != "" {
			reviewers = []reviewer{{User: ada, State: c.state}}
		}
		got := ""
		for _, v := range verdicts(notes, reviewers) {
			got += fmt.Sprint(v.ID, " ", v.Verdict, v.Text)
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestThreadWantsChangesForWhoBeganIt(t *testing.T) {
	ada, bob := user{ID: 1}, user{ID: 2}
	got := ""
	for _, one := range (discussion{Notes: []note{{Author: ada, Body: "a", Resolvable: true}, {Author: ada, Body: "changed this line", System: true}, {Author: bob, Body: "b", Resolvable: true}}}).comments() {
		got += fmt.Sprint(one.Text, ":", one.Verdict, ";")
	}
	if got != "a:wants changes;b:;" {
		t.Error(got)
	}
}
