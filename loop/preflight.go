package loop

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

// preflight finds the faults that would waste an attempt.
func (r *runner) preflight(v *project.View, agent config.Agent) error {
	if problems := r.AgentProblems(v); len(problems) > 0 {
		return fault.From(fault.Setup, problems[0])
	}
	if err := r.FindAgent(v.Config, agent); err != nil {
		return err
	}
	return r.requireScripts(v, agent)
}

func (r *runner) requireScripts(v *project.View, agent config.Agent) error {
	// The agent's worktree gets the live plan's folder; the checker's does not.
	scripts := slices.DeleteFunc(shell.Scripts(agent.Command), func(script string) bool {
		return strings.HasPrefix(script, planning.Folder+"/")
	})
	for _, script := range append(scripts, shell.Scripts(slices.Concat(v.Config.Verify.Setup, v.Config.Verify.Commands)...)...) {
		if err := r.requireCommitted(v, script); err != nil {
			return err
		}
	}
	return nil
}

// requireCommitted refuses a script that only the owner's checkout has.
func (r *runner) requireCommitted(v *project.View, script string) error {
	if committed, err := r.Repo.Tracks(v.Tip, script); err != nil || committed || guard.MatchesFromRoot(v.Config.Git.Copy, script) {
		return err
	}
	if untracked, err := r.Repo.Untracked(script); err != nil || !untracked {
		return err // an ignored one may be the set-up's to make
	}
	return fault.New(fault.Setup, fmt.Sprintf("%s is not committed on %s, so kelix's worktrees do not have it", script, r.Branch.Base), "commit it, or list it under [git] copy")
}
