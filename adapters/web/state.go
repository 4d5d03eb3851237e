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
	"kelix/loop/secret"
)

// state is all that the page shows, but for the output of a run.
type state struct {
	Name     string `json:"name"`
	Flags    string `json:"flags"`
	ForAgent bool   `json:"for_agent"`
	// Problem says why the rest is missing or old.
	Problem      *problem            `json:"problem"`
	Status       *overview.Status    `json:"status"`
	Requirements map[string]string   `json:"requirements"` // their texts
	Ranking      *ranking            `json:"ranking"`
	Decisions    map[string]decision `json:"decisions"` // by task
	history
}

// stateCache reads the project once for all clients, and only when one asks.
type stateCache struct {
	parts Parts
	span  time.Duration

	mutex   sync.Mutex
	expires time.Time
	state   state
	encoded string

	// project stays open so that it reads only the commits that are new.
	project  *project.Project
	opened   time.Time
	settings string
	journal  journalVersion
}

// journalVersion is what the log depends on.
type journalVersion struct {
	branch  string
	size    int64
	running bool
}

// current returns the state as JSON.
func (c *stateCache) current() string {
	// A large project is read less often, to leave the machine to its agents.
	const shortestPause, longestPause, pausePerRead = time.Second, 5 * time.Second, 9
	c.mutex.Lock()
	defer c.mutex.Unlock()
	began := time.Now()
	if began.Before(c.expires) {
		return c.encoded
	}
	c.state.Name, c.state.Flags, c.state.ForAgent, c.state.Problem = c.parts.Name, c.parts.Flags, c.parts.ForAgent, nil
	if err := c.read(); err != nil {
		c.state.Problem, c.project = problemOf(err, c.parts.Secrets), nil
	}
	data, _ := json.Marshal(c.state) // it holds only what JSON can
	c.encoded, c.expires = string(data), time.Now().Add(min(longestPause, max(shortestPause, pausePerRead*time.Since(began))))
	return c.encoded
}

// expire has the next client read again.
func (c *stateCache) expire() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.expires = time.Time{}
}

func (c *stateCache) read() error {
	if err := c.open(); err != nil {
		return err
	}
	status, err := overview.StatusOf(c.project)
	if err != nil {
		return err
	}
	ranking, err := rankingOf(c.project, c.span)
	if err != nil {
		return err
	}
	v, err := c.project.Read()
	if err != nil {
		return err
	}
	c.state.Ranking, c.state.Decisions = ranking, decisionsOf(v)
	secret.ScrubAll(c.project.Secrets, &c.state.Decisions)
	c.state.Status, c.state.Requirements = &status, map[string]string{}
	for _, phase := range status.Phases {
		for _, requirement := range phase.Reqs {
			c.state.Requirements[requirement.ID] = requirement.Text
		}
	}
	if mark := (journalVersion{status.Branch, c.parts.Runs.JournalSize(), status.Running}); mark != c.journal {
		attempts, err := overview.Log(c.project, "")
		if err != nil {
			return err
		}
		c.state.history, c.journal = historyOf(attempts), mark
	}
	return nil
}

func (c *stateCache) open() (err error) {
	const longestOpen = 5 * time.Minute // its caches only grow
	var settings strings.Builder
	for _, file := range c.parts.Settings {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&settings, file, info.Size(), info.ModTime())
		}
	}
	if c.project == nil || settings.String() != c.settings || time.Since(c.opened) > longestOpen {
		c.settings, c.opened = settings.String(), time.Now()
		c.project, err = c.parts.Open()
	}
	return err
}
