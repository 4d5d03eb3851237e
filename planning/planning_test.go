package planning

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type fataler interface{ Fatalf(string, ...any) }

func assess(t fataler, backlog, roadmap string, receipts *Receipts) *Plan {
	b, problem := ParseBacklog(backlog)
	if problem != nil {
		t.Fatalf("%v", problem)
	}
	r, problem := ParseRoadmap(roadmap)
	if problem != nil {
		t.Fatalf("%v", problem)
	}
	if receipts == nil {
		receipts = &Receipts{}
	}
	return Assess(b, r, receipts, Options{})
}

// history is a straight line of commits, whose hashes are those of hash.
func history(messages ...string) *Receipts {
	receipts := &Receipts{}
	for i, message := range messages {
		receipts.Add(Commit{Hash: hash(i), Parents: []string{hash(i - 1)}, Message: message})
	}
	return receipts
}

func hash(n int) string { return strings.Repeat(fmt.Sprintf("%02x", n+1), 20) }

// commitMessage is the message of a task's commit.
func commitMessage(plan *Plan, id string) string {
	task := plan.Task(id)
	return Message(id+": "+task.Title, "", TaskTrailers(task)...)
}

func states(plan *Plan) string {
	var all []string
	for _, task := range plan.Tasks {
		all = append(all, string(task.State))
	}
	return strings.Join(all, " ")
}

func equal[T any](t *testing.T, what string, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
