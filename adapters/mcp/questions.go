package mcp

import (
	"sync"

	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// shownQuestions has the question that the client last read of each task, since a client may leave out the revision.
type shownQuestions struct {
	mu     sync.Mutex
	byTask map[string]string
}

func (q *shownQuestions) note(needs []planning.Blocker) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, need := range needs {
		if need.Kind == planning.IsQuestion {
			q.byTask[need.Task] = need.Cause
		}
	}
}

// revisionFor returns the task's revision, unless the task now asks something else than the client has read.
func (q *shownQuestions) revisionFor(p *project.Project, reference string) (string, error) {
	task, err := overview.TaskOf(p, reference)
	if err != nil {
		return "", err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	asks := task.ID + " asks: " + task.Question
	if shown := q.byTask[task.ID]; shown != "" && task.Question != "" && shown != asks {
		return "", fault.New(fault.Owner, "the answer is stale, since the question has changed and "+asks, "read the task again with status, and ask the owner")
	}
	return task.Revision, nil
}
