package web

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"kelix/loop/overview"
	"kelix/loop/project"
)

// state is all that the page shows, but for the output of a run.
type state struct {
	Name     string `json:"name"`
	Flags    string `json:"flags"`
	ForAgent bool   `json:"for_agent"`
	// Problem says why the rest is missing or old.
	Problem      *problem          `json:"problem"`
	Status       *overview.Status  `json:"status"`
	Requirements map[string]string `json:"requirements"` // their texts
	history
}

// board reads the project once for all clients, and only when one asks.
type board struct {
	parts Parts

	mutex   sync.Mutex
	due     time.Time
	state   state
	encoded string

	// project stays open so that it reads only the commits that are new.
	project  *project.Project
	opened   time.Time
	settings string
	journal  journalMark
}

// journalMark is what the log depends on.
type journalMark struct {
	branch  string
	size    int64
	running bool
}

// current returns the state as JSON.
func (b *board) current() string {
	// A large project is read less often, to leave the machine to its agents.
	const shortestPause, longestPause, pausePerRead = time.Second, 5 * time.Second, 9
	b.mutex.Lock()
	defer b.mutex.Unlock()
	began := time.Now()
	if began.Before(b.due) {
		return b.encoded
	}
	b.state.Name, b.state.Flags, b.state.ForAgent, b.state.Problem = b.parts.Name, b.parts.Flags, b.parts.ForAgent, nil
	if err := b.read(); err != nil {
		b.state.Problem, b.project = problemOf(err), nil
	}
	data, _ := json.Marshal(b.state) // it holds only what JSON can
	b.encoded, b.due = string(data), time.Now().Add(min(longestPause, max(shortestPause, pausePerRead*time.Since(began))))
	return b.encoded
}

// expire has the next client read again.
func (b *board) expire() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.due = time.Time{}
}

func (b *board) read() error {
	if err := b.open(); err != nil {
		return err
	}
	status, err := overview.StatusOf(b.project)
	if err != nil {
		return err
	}
	plan, err := b.project.Plan()
	if err != nil {
		return err
	}
	b.state.Status, b.state.Requirements = &status, map[string]string{}
	for _, phase := range plan.Phases {
		for _, requirement := range phase.Coverage {
			b.state.Requirements[requirement.ID] = requirement.Text
		}
	}
	if mark := (journalMark{status.Branch, b.parts.Runs.JournalSize(), status.Running}); mark != b.journal {
		attempts, err := overview.Log(b.project, "")
		if err != nil {
			return err
		}
		b.state.history, b.journal = historyOf(attempts), mark
	}
	return nil
}

func (b *board) open() (err error) {
	const longestOpen = 5 * time.Minute // its caches only grow
	var settings strings.Builder
	for _, file := range b.parts.Settings {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&settings, file, info.Size(), info.ModTime())
		}
	}
	if b.project == nil || settings.String() != b.settings || time.Since(b.opened) > longestOpen {
		b.settings, b.opened = settings.String(), time.Now()
		b.project, err = b.parts.Open()
	}
	return err
}
