package loop

import (
	"errors"
	"slices"

	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Lint returns what is wrong with the config and the plan. It runs nothing.
func (p *Project) Lint() ([]planning.Problem, error) {
	v, err := p.read()
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Kind == fault.Owner {
		err = fault.New(fault.Setup, refusal.Cause, refusal.Hint) // to lint, it is an error like any other
	}
	if err != nil {
		return nil, err
	}
	return slices.Concat(checkProblems(v.config), p.agentProblems(v), v.plan.Problems), nil
}

// checkProblems returns the config's problems, counting the lack of a check.
func checkProblems(c config.Config) []planning.Problem {
	if len(c.Verify.Commands) > 0 || len(planning.Errors(c.Problems)) > 0 {
		return c.Problems
	}
	return append(slices.Clone(c.Problems), c.Problem("verify.commands",
		"there is no verify command, so nothing could be checked",
		`under [verify], name what must pass, as in commands = ["make test"]`))
}

// agentProblems returns what is wrong with the agent's settings and templates.
func (p *Project) agentProblems(v *view) []planning.Problem {
	var problems []planning.Problem
	if problem := p.parts.Agent.Lint(v.config); problem != nil && len(planning.Errors(v.config.Problems)) == 0 {
		problems = append(problems, *problem)
	}
	if override, ok := v.Files[prompt.Executor.File()]; ok {
		if problem := prompt.Lint(prompt.Executor, override.Text); problem != nil {
			problems = append(problems, *problem)
		}
	}
	return problems
}
