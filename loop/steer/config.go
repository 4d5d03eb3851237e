package steer

import (
	"errors"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/project"
)

// SetConfig sets one key in the checkout's config, and returns the file's name.
func SetConfig(p *project.Project, key, value string) (file string, err error) {
	if err := p.Branch.Editable(); err != nil {
		return "", err
	}
	unlock, err := p.Store.LockPlan()
	if err != nil {
		return "", err
	}
	defer unlock()
	c, err := p.ReadConfig("")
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
		if problem := p.Agent.Lint(edited, agent); problem != nil && problem.Line == edited.Problem(key, "", "").Line {
			return "", fault.New(fault.Setup, problem.Cause, problem.Hint)
		}
	}
	if err = p.Checkout.ReplaceFile(c.File, c.Source, source); errors.Is(err, branch.ErrMoved) {
		err = fault.New(fault.Setup, "cannot write "+c.File+": it has just changed, or its folder is missing", "try again, or run kelix init")
	}
	return c.File, err
}
