package ledger

import "kelix/planning"

// Request is what this clone last knew of a task's work that is yet to be merged on a forge.
type Request struct {
	Fingerprint string `json:"fingerprint"`
	// URL is "" until the request is opened, which may have to wait for others to be merged.
	URL string `json:"url,omitempty"`
	// Due identifies the rework or the replay that the task is to run for, if any.
	Due string `json:"due,omitempty"`
	// Commit is the task's on the pending branch, if all work goes into one request.
	Commit string `json:"commit,omitempty"`
	// Concerns are the reasons to look at work that has a request of its own.
	Concerns []planning.Concern `json:"concerns,omitempty"`
}

// Forge is where the branch stands with its forge. Each run makes it anew from the remote.
type Forge struct {
	Requests map[string]Request `json:"requests,omitempty"` // by task
	// PlanURL is that of an open request with nothing but the plan.
	PlanURL string `json:"plan_url,omitempty"`
	// Stuck has the requests that only the owner can take further.
	Stuck []planning.Blocker `json:"stuck,omitempty"`
	// Unchanged remembers what need not be tried or asked again while the forge says the same.
	Unchanged map[string]string `json:"unchanged,omitempty"`
}

// Request returns a task's, if it is of the task as that now stands in the plan.
func (l Ledger) Request(task *planning.TaskStatus) (Request, bool) {
	request, has := l.Forge.Requests[task.ID]
	return request, has && request.Fingerprint == planning.Fingerprint(task.Title)
}
