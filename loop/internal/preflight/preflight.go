// Package preflight finds, before an agent is called, the faults that would waste the call.
package preflight

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/guard"
	"kelix/loop/project"
	"kelix/loop/shell"
	"kelix/planning"
)

// Preflight looks at one project.
type Preflight struct {
	Agents interface {
		AgentProblems(v *project.View) []planning.Problem
		FindAgent(c config.Config, agent config.Agent) error
	}
	Repo interface {
		Tracks(treeish, path string) (bool, error)
		Untracked(path string) (bool, error)
	}
	Checkout interface {
		File(path string) (text string, found bool, err error)
	}
	Base string
}

// Check returns the first fault.
func (p Preflight) Check(v *project.View, agent config.Agent) error {
	if problems := p.Agents.AgentProblems(v); len(problems) > 0 {
		return fault.From(fault.Setup, problems[0])
	}
	if err := p.Agents.FindAgent(v.Config, agent); err != nil {
		return err
	}
	return p.CheckScripts(v, agent)
}

// CheckScripts refuses a script of the agent's, the set-up's or a check's that only the owner's checkout has.
func (p Preflight) CheckScripts(v *project.View, agent config.Agent) error {
	// The agent's worktree gets the live plan's folder; the checker's does not.
	scripts := slices.DeleteFunc(shell.Scripts(agent.Command), func(script string) bool { return strings.HasPrefix(script, planning.Folder+"/") })
	for _, script := range append(scripts, shell.Scripts(slices.Concat(v.Config.Verify.Setup, v.Config.Verify.Commands)...)...) {
		if err := p.requireCommitted(v, script); err != nil {
			return err
		}
	}
	return nil
}

func (p Preflight) requireCommitted(v *project.View, script string) error {
	if committed, err := p.Repo.Tracks(v.Tip, script); err != nil || committed || guard.MatchesFromRoot(v.Config.Git.Copy, script) {
		return err
	}
	if untracked, err := p.Repo.Untracked(script); err != nil || !untracked {
		return err // an ignored one may be the set-up's to make
	}
	return fault.New(fault.Setup, fmt.Sprintf("%s is not committed on %s, so kelix's worktrees do not have it", script, p.Base), "commit it, or list it under [git] copy")
}
