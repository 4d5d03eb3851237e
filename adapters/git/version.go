package git

import (
	"fmt"
	"slices"

	"kelix/loop/fault"
)

// oldestGit is the first to merge without a worktree.
const oldestGit = "2.38"

// Version returns git's version, and a fault if it is too old.
func (r *Repo) Version() (string, error) {
	out, err := r.line(call{args: []string{"version"}})
	if err != nil {
		return "", err
	}
	var has, needs [2]int
	_, hasErr := fmt.Sscanf(out, "git version %d.%d", &has[0], &has[1])
	_, needsErr := fmt.Sscanf(oldestGit, "%d.%d", &needs[0], &needs[1])
	if hasErr == nil && needsErr == nil && slices.Compare(has[:], needs[:]) < 0 {
		return "", fault.New(fault.Setup, out+" is too old", "install git "+oldestGit+" or later")
	}
	return out, nil
}
