package project

import (
	"cmp"
	"errors"
	"strings"

	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/planning"
)

// Config returns the settings that are in effect. It runs nothing.
func (p *Project) Config() (config.Config, error) {
	c, err := p.ConfigAt(p.Branch.Base)
	if problems := planning.Errors(c.Problems); err == nil && len(problems) > 0 {
		err = fault.From(fault.Setup, problems[0])
	}
	return c, err
}

// ConfigAt reads the checkout's config, or the base's where the checkout is away
// on a branch that has none, or only its own.
func (p *Project) ConfigAt(base string) (config.Config, error) {
	c, err := p.ReadConfig(base)
	return c.WithProfile(p.target.Profile), err
}

// ReadConfig is ConfigAt without the profile.
func (p *Project) ReadConfig(base string) (config.Config, error) {
	c, err := p.findConfig(base)
	if c.Format > config.Format {
		err = fault.Newer(c.File, c.Format, config.Format)
	}
	return c, err
}

func (p *Project) findConfig(base string) (config.Config, error) {
	file, text, err := firstConfig(p.Checkout.File)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		err = fault.New(fault.Setup, refusal.Cause, refusal.Hint) // bad config, not a bad plan
	}
	if err != nil || base == "" || file != "" && !p.isFromAnotherBranch(file, text) {
		return config.Parse(cmp.Or(file, config.Files[0]), text), err
	}
	tip, err := p.Repo.Tip(base)
	if err != nil {
		return config.Config{}, err
	}
	committed, committedText, err := firstConfig(func(file string) (string, bool, error) { return p.Repo.File(tip, file) })
	if committed != "" {
		file, text = committed, committedText
	}
	return config.Parse(cmp.Or(file, config.Files[0]), text), err
}

// ConfigIn reads the config that a commit has, or gives the defaults.
func (p *Project) ConfigIn(commit string) (config.Config, error) {
	file, text, err := firstConfig(func(file string) (string, bool, error) { return p.Repo.File(commit, file) })
	return config.Parse(cmp.Or(file, config.Files[0]), text), err
}

// firstConfig returns "" if none of the config's places has a file.
func firstConfig(read func(file string) (string, bool, error)) (file, text string, err error) {
	for _, file := range config.Files {
		if text, found, err := read(file); err != nil || found {
			return file, text, err
		}
	}
	return "", "", nil
}

// isFromAnotherBranch reports whether the checkout's config came with a branch other
// than the one that the command line pins. Checking out a stranger's branch to read
// it must not change what cron runs, nor the checks that work has to pass.
func (p *Project) isFromAnotherBranch(file, text string) bool {
	if p.target.Base == "" {
		return false
	}
	current, err := p.Repo.CheckedOut()
	if err != nil || current == p.target.Base || current != "" && (current == p.target.Branch || p.Branch != nil && current == p.Branch.Name) {
		return false
	}
	tip, _ := p.Repo.Tip(cmp.Or(current, "HEAD")) // any lasting error meets the next reading
	committed, found, _ := p.Repo.File(tip, file)
	return found && strings.ReplaceAll(committed, "\r", "") == strings.ReplaceAll(text, "\r", "")
}
