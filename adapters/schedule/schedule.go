// Package schedule says how a scheduler starts a run: as a crontab line, as
// systemd units or as a launchd agent. It also keeps that line in the user's
// crontab.
package schedule

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

// Run is a `kelix loop` that a scheduler repeats.
type Run struct {
	Every   Interval
	Kelix   string // the program's absolute path
	Root    string
	Base    string
	Branch  string // the same as Base, unless work lands on a review branch
	Profile string
	Path    Path
	State   string // XDG_STATE_HOME, if it is set

	MaxDuration string // as loop takes it; "" for none
	EnvFile     string // the absolute path of a file of variables, or ""
}

func (r Run) arguments() []string {
	args := []string{"-C", r.Root, "loop", "--quiet", "--base", r.Base}
	if r.Branch != r.Base {
		args = append(args, "--branch", r.Branch)
	}
	if r.Profile != "" {
		args = append(args, "--profile", r.Profile)
	}
	if r.MaxDuration != "" {
		args = append(args, "--max-duration", r.MaxDuration)
	}
	if r.EnvFile != "" {
		args = append(args, "--env-file", r.EnvFile)
	}
	return args
}

type variable struct{ name, value string }

// environment holds only what tells where things are. Any other variable may
// be a credential, which a crontab would copy into mail and the system's log.
func (r Run) environment() []variable {
	env := []variable{{"PATH", strings.Join(r.Path, ":")}}
	if r.State != "" {
		env = append(env, variable{"XDG_STATE_HOME", r.State})
	}
	return env
}

// check refuses text that the schedulers' files cannot hold.
func (r Run) check() error {
	for _, word := range slices.Concat([]string{r.Kelix, r.State}, r.arguments(), r.Path) {
		if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return fault.New(fault.Setup, fmt.Sprintf("%q cannot be scheduled: it has a newline or another unprintable character", word), "rename it")
		}
	}
	return nil
}

var notInName = lazy.Regexp(`[^A-Za-z0-9_]+`)

// Name is the run's name for systemd and launchd. Each branch of each
// repository has its own.
func (r Run) Name() string {
	sum := sha256.Sum256([]byte(r.Root + "\x00" + r.Branch))
	words := strings.Trim(notInName().ReplaceAllString("kelix-"+filepath.Base(r.Root)+"-"+r.Branch, "-"), "-")
	return fmt.Sprintf("%.60s-%x", words, sum[:3])
}
