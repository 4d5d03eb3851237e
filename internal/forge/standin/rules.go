package standin

import (
	"slices"

	"kelix/internal/forge"
)

// Rules say what a merge through the API needs.
type Rules struct {
	// Branch takes a push only from a git that has STANDIN_USER=own in its environment and Dir as its remote.
	Branch       string
	RequiredJobs []string
	Approvals    int
	Methods      []Method // all, if it is empty
	// HasQueue makes a merge on GitHub or GitLab wait in a queue, until Merge is called.
	HasQueue bool
}

// Protect sets the rules.
func (f *Forge) Protect(rules Rules) error {
	return f.locked(func() error {
		f.rules = rules
		return f.protect(rules.Branch)
	})
}

// IsQueued reports whether a request waits in the merge queue.
func (f *Forge) IsQueued(number int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.request(number)
	return r != nil && r.isQueued && r.State == forge.Open
}

func (f *Forge) allows(method Method) bool {
	return len(f.rules.Methods) == 0 || slices.Contains(f.rules.Methods, method)
}

// obstacle is what keeps a request from being merged.
type obstacle int

const (
	none obstacle = iota
	notOpen
	notKnown
	isDraft
	hasConflict
	lacksJobs
	lacksApprovals
)

func (f *Forge) obstacleTo(r *request) obstacle {
	hasNotPassed := func(name string) bool {
		return !slices.ContainsFunc(f.latestJobs(r.Head), func(j *job) bool { return j.name == name && j.state == forge.Passed })
	}
	approvals := filter(r.verdicts(), func(v *review) bool { return v.verdict == forge.Approves && f.writers[v.author] })
	switch {
	case r.State != forge.Open:
		return notOpen
	case r.unknownFor > 0:
		r.unknownFor--
		return notKnown
	case r.IsDraft:
		return isDraft
	case f.conflicts(r):
		return hasConflict
	case slices.ContainsFunc(f.rules.RequiredJobs, hasNotPassed):
		return lacksJobs
	case len(approvals) < f.rules.Approvals:
		return lacksApprovals
	}
	return none
}

// verdicts returns each person's last review with a verdict, unless it is dismissed.
func (r *request) verdicts() []*review {
	return filter(r.reviews, func(v *review) bool {
		isLater := func(other *review) bool { return other.author == v.author && other.verdict != "" && other.id > v.id }
		return v.verdict != "" && !v.isDismissed && !slices.ContainsFunc(r.reviews, isLater)
	})
}
