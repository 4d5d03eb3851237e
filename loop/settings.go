package loop

import (
	"errors"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/planning"
)

// Config returns the settings that are in effect. It runs nothing.
func (p *Project) Config() (config.Config, error) {
	c, err := p.config(p.branch.Base)
	if problems := planning.Errors(c.Problems); err == nil && len(problems) > 0 {
		err = fault.From(fault.Setup, problems[0])
	}
	return c, err
}

// SetConfig sets one key in the checkout's config, and returns the file's name.
func (p *Project) SetConfig(key, value string) (file string, err error) {
	unlock, err := p.parts.Store.LockPlan()
	if err != nil {
		return "", err
	}
	defer unlock()
	c, err := p.readConfig("")
	if err != nil {
		return "", err
	}
	source, problem := c.WithProfile("").Set(key, value)
	if problem != nil {
		return "", fault.From(fault.Setup, *problem)
	}
	edited := config.Parse(c.File, source)
	for _, agent := range edited.Agents() {
		// Only this key's problems count: naming "cmd" and its command takes two steps.
		if problem := p.parts.Agent.Lint(edited, agent); problem != nil && problem.Line == edited.Problem(key, "", "").Line {
			return "", fault.New(fault.Setup, problem.Cause, problem.Hint)
		}
	}
	if err = p.parts.Checkout.ReplaceFile(c.File, c.Source, source); errors.Is(err, branch.ErrMoved) {
		err = fault.New(fault.Setup, "cannot write "+c.File+": it has just changed, or its folder is missing", "try again, or run kelix init")
	}
	return c.File, err
}
