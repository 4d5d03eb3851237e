package project

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/prompt"
	"kelix/planning"
)

// CheckProblems returns the config's problems, counting the lack of a check.
func CheckProblems(c config.Config) []planning.Problem {
	if len(c.Verify.Commands) > 0 || len(planning.Errors(c.Problems)) > 0 {
		return c.Problems
	}
	return append(slices.Clone(c.Problems), c.Problem("verify.commands",
		"there is no verify command, so nothing could be checked",
		`under [verify], name what must pass, as in commands = ["make test"]`))
}

// AgentProblems returns what is wrong with the agent's settings and templates.
func (p *Project) AgentProblems(v *View) []planning.Problem {
	var problems []planning.Problem
	// A config with errors has defaults in their place, which would mislead.
	if len(planning.Errors(v.Config.Problems)) == 0 {
		for _, agent := range v.Config.Agents() {
			if problem := p.Agent.Lint(v.Config, agent); problem != nil && !slices.Contains(problems, *problem) {
				problems = append(problems, *problem)
			}
		}
	}
	for _, name := range prompt.Names {
		if override, ok := v.Files[name.File()]; ok {
			if problem := prompt.Lint(name, override.Text); problem != nil {
				problems = append(problems, *problem)
			}
		}
	}
	return problems
}

// BudgetProblems warns of a cap in dollars that an agent would never reach.
func (p *Project) BudgetProblems(c config.Config) []planning.Problem {
	var unpriced []string
	hint := "set per_day_calls or per_day_tokens too"
	for _, agent := range c.Agents() {
		if name := strings.TrimSpace(agent.Adapter + " " + agent.Model); !p.Agent.Describe(agent).Prices && !slices.Contains(unpriced, name) {
			unpriced = append(unpriced, name)
			if agent.Price = new(config.Price); p.Agent.Describe(agent).Prices {
				hint = fmt.Sprintf("give input and output under [prices.%q], in dollars for a million tokens", agent.PriceName())
			}
		}
	}
	var problems []planning.Problem
	for i, usd := range []float64{c.Budget.TaskUSD, c.Budget.RunUSD, c.Budget.DayUSD} {
		if key := []string{"per_task_usd", "per_run_usd", "per_day_usd"}[i]; usd > 0 && len(unpriced) > 0 {
			problem := c.Problem("budget."+key, fmt.Sprintf("%s does not cap %s, which reports no price", key, planning.List(unpriced)), hint)
			problem.Warning = true
			problems = append(problems, problem)
		}
	}
	return problems
}

// FindAgent leaves it to the workers if they run elsewhere.
func (p *Project) FindAgent(c config.Config, agent config.Agent) error {
	if len(c.Launchers) > 0 {
		return nil
	}
	return p.Agent.Find(agent)
}

// Scope returns the one phase that a run is limited to, or nil. It is also
// where a config that cannot run is refused.
func (v *View) Scope(phase string) (*planning.PhaseStatus, error) {
	if problems := planning.Errors(CheckProblems(v.Config)); len(problems) > 0 {
		return nil, fault.From(fault.Setup, problems[0])
	}
	if phase == "" {
		return nil, nil
	}
	return v.Phase(phase)
}
