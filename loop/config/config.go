// Package config reads kelix.toml.
package config

import (
	"strings"
	"time"

	"kelix/planning"
)

// Files are the places where the config may be, from the project's root. The
// first that exists counts.
var Files = []string{planning.Path("kelix.toml"), "kelix.toml"}

// Config is the owner's settings, with defaults for the rest.
type Config struct {
	File   string // where it was read from
	Source string
	Agent  Agent
	Loop   Loop
	Verify Verify
	Git    Git

	Problems []planning.Problem
}

// Agent is the [agent] table.
type Agent struct {
	Adapter string
	Command string
	Timeout time.Duration
	Silence time.Duration // 0 for no limit
}

// Loop is the [loop] table.
type Loop struct {
	MaxIterations    int
	BreakerThreshold int
}

// Verify is the [verify] table.
type Verify struct {
	Commands []string
	Setup    []string
	Timeout  time.Duration
	Protect  []string
	Tests    []string
}

// Git is the [git] table.
type Git struct {
	Base    string
	Branch  string
	Subject string
	Copy    []string

	isolation string
}

func defaults() Config {
	return Config{
		Agent:  Agent{Adapter: "cmd", Timeout: 30 * time.Minute, Silence: 5 * time.Minute},
		Loop:   Loop{MaxIterations: 25, BreakerThreshold: 3},
		Verify: Verify{Timeout: 10 * time.Minute},
		Git:    Git{Subject: "{id}: {title}"},
	}
}

// SubjectOf returns the subject of a task's commit.
func (g Git) SubjectOf(task planning.Task) string {
	return strings.NewReplacer("{id}", task.ID, "{title}", task.Title).Replace(g.Subject)
}

// Problem places a problem at a key, as in "agent.command".
func (c Config) Problem(key, cause, hint string) planning.Problem {
	return planning.Problem{File: c.File, Line: lineOf(c.Source, key), Cause: cause, Hint: hint}
}

// lineOf returns the line that sets a key, else that of its table, else 0.
// The TOML library keeps positions only for syntax errors.
func lineOf(source, key string) int {
	plain := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "", "\ufeff", "")
	table, tableLine := "", 0
	for i, line := range strings.Split(source, "\n") {
		line = plain.Replace(line)
		name, _, _ := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			name, _, _ = strings.Cut(strings.TrimLeft(line, "["), "]")
			table = name + "."
		} else {
			name = table + name
		}
		if name == key || strings.HasPrefix(name, key+".") {
			return i + 1
		}
		if strings.HasPrefix(key, name+".") {
			tableLine = i + 1
		}
	}
	return tableLine
}
