package overview

import (
	"errors"
	"slices"
	"time"

	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/research"
	"kelix/planning"
)

// Lint returns what is wrong with the config and the plan. It runs nothing.
func Lint(p *project.Project) ([]planning.Problem, error) {
	v, err := p.Read()
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Kind == fault.Owner {
		err = fault.New(fault.Setup, refusal.Cause, refusal.Hint) // to lint, it is an error like any other
	}
	if err != nil {
		return nil, err
	}
	return slices.Concat(project.CheckProblems(v.Config), p.AgentProblems(v), p.BudgetProblems(v.Config), v.Plan.Problems, v.Plan.InOwnersCopy(v.Plan.Advice()), research.Expired(v.Files, time.Now())), nil
}
