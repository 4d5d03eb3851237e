package account

import (
	"os"
	"time"

	"kelix/adapters/chat/job"
	"kelix/adapters/chat/workspace"
)

// Run is a long command whose result the user has yet to get.
type Run struct {
	ID       string            `json:"-"`
	Command  string            `json:"command"` // its name in chat
	Project  workspace.Project `json:"project"`
	Began    time.Time         `json:"began"`
	Loops    bool              `json:"loops"`           // it works on tasks, so a pause ends it
	Phase    string            `json:"phase,omitempty"` // to which it is limited
	Message  string            `json:"message"`         // the progress card
	Proposed []string          `json:"proposed"`        // the tasks that were so before it
}

const runsFolder, runFile = "runs", "run.json"

// Job returns a run's.
func (a *Account) Job(run Run) job.Job { return job.Job(a.path(runsFolder, run.ID)) }

// SaveRun records a run.
func (a *Account) SaveRun(run Run) error { return write(a.path(runsFolder, run.ID, runFile), run) }

// DropRun forgets one.
func (a *Account) DropRun(run Run) error { return os.RemoveAll(a.path(runsFolder, run.ID)) }

// Runs returns those that are recorded.
func (a *Account) Runs() (runs []Run) {
	entries, _ := os.ReadDir(a.path(runsFolder)) // there is none before the first run
	for _, entry := range entries {
		run, err := read[Run](a.path(runsFolder, entry.Name(), runFile))
		if err != nil {
			a.warn("passing over a run: " + err.Error())
			continue
		}
		run.ID = entry.Name()
		runs = append(runs, run)
	}
	return runs
}
