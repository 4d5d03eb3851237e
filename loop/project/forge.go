package project

import (
	"slices"

	"kelix/internal/forge"
	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/planning"
)

// Connection is the way to the forge that a config names.
type Connection struct {
	forge.Forge
	Token string
	// FetchURL is where the base is, if the remote is a fork.
	FetchURL string
}

// openBranch leaves the forge out if the command line asks for some other branch.
func (p *Project) openBranch(c config.Config, base, review string) (err error) {
	if !c.Forge.IsOn || p.target.Here || review != c.Git.Branch {
		p.Branch, err = branch.Open(p.Repo, p.Checkout, base, review)
		return err
	}
	if p.Branch, err = branch.OpenPending(p.Repo, p.Checkout, base, c.SharedRemote(), c.Forge.Repo != ""); err == nil && p.Branch.IsPending() {
		p.Forge = c.Forge
	}
	return err
}

// IsOffered reports whether a task's work is done, and only waits to be merged.
func (v *View) IsOffered(task *planning.TaskStatus) bool {
	if len(v.Ledger.Forge.Requests) == 0 || !v.Config.Forge.IsOn {
		return false
	}
	request, has := v.Ledger.Request(task)
	isOpen := task.State == planning.Ready || task.State == planning.Waiting
	return has && request.Due == "" && (isOpen || task.State == planning.Verified && task.Commit == request.Commit)
}

// isOnlyOffered reports whether the work is in a request of its own, and so not on the branch.
func (v *View) isOnlyOffered(task *planning.TaskStatus) bool {
	return task.State != planning.Verified && v.IsOffered(task)
}

// RefuseOffered is for the commands that act on work which the branch has.
func (v *View) RefuseOffered(task *planning.TaskStatus) error {
	if !v.isOnlyOffered(task) {
		return nil
	}
	hint := "its request is opened once the work that it depends on is merged"
	if url := v.RequestURL(task); url != "" {
		hint = "merge or close " + url + ", then run kelix loop"
	}
	return fault.New(fault.Setup, task.ID+" is done, but its work is not merged", hint)
}

// ShowOfferedAsHeld changes the plan for a view that prints its tasks' states. IsOffered no longer knows them afterwards.
func (v *View) ShowOfferedAsHeld() {
	for _, task := range v.Plan.Tasks {
		if v.isOnlyOffered(task) {
			task.State = planning.Held
		}
	}
}

// AwaitsMerge reports whether any task does.
func (v *View) AwaitsMerge() bool { return slices.ContainsFunc(v.Plan.Tasks, v.IsOffered) }

// RequestURL returns the address of a task's open request, or "".
func (v *View) RequestURL(task *planning.TaskStatus) string {
	if request := v.Ledger.Forge.Requests[task.ID]; v.IsOffered(task) || v.Config.Forge.IsOn && task.State != planning.Verified {
		return request.URL
	}
	return ""
}

// offeredWork returns the fingerprints, by ID, of the tasks that others can be built on though they are not merged.
func (v *View) offeredWork() map[string]string {
	offered := map[string]string{}
	for id, request := range v.Ledger.Forge.Requests {
		if request.Due == "" && v.Config.Forge.IsPerTask() {
			offered[id] = request.Fingerprint
		}
	}
	return offered
}

// OpenRequest is work that waits for people on the forge.
type OpenRequest struct {
	Task string // "" for the plan's
	URL  string // "" if it waits for other requests
}

// OpenRequests lists them in the backlog's order.
func (v *View) OpenRequests() (open []OpenRequest) {
	for _, task := range v.Plan.Tasks {
		if v.IsOffered(task) {
			open = append(open, OpenRequest{task.ID, v.RequestURL(task)})
		}
	}
	if url := v.Ledger.Forge.PlanURL; url != "" && v.Config.Forge.IsOn {
		open = append(open, OpenRequest{URL: url})
	}
	return open
}
