package overview

import (
	"slices"

	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/shell"
	"kelix/planning"
)

// Needs is what an unattended run must be given.
type Needs struct {
	Base     string
	Branch   string   // the same as Base, unless work lands on a review branch
	Programs []string // that the agents and the checks look up on PATH
}

// NeedsOf reads them from the config. It refuses a project that could not run
// from here either.
func NeedsOf(p *project.Project) (Needs, error) {
	if err := p.Branch.Writable(); err != nil && !fault.Is(err, fault.Later) {
		return Needs{}, err
	}
	v, err := p.Read()
	if err != nil {
		return Needs{}, err
	}
	if problems := planning.Errors(slices.Concat(project.CheckProblems(v.Config), p.AgentProblems(v))); len(problems) > 0 {
		return Needs{}, fault.From(fault.Setup, problems[0])
	}
	c := v.Config
	programs := []string{"git"}
	for _, agent := range c.Agents() {
		programs = append(programs, p.Agent.Describe(agent).Programs...)
	}
	programs = append(programs, shell.Programs(slices.Concat(c.Verify.Setup, c.Verify.Commands, c.Verify.AtGate, c.Launchers)...)...)
	return Needs{Base: p.Branch.Base, Branch: p.Branch.Title(), Programs: programs}, p.FindAgent(c, c.For(config.Executor))
}
