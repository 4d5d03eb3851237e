package loop

import (
	"fmt"
	"maps"
	"slices"

	"kelix/loop/event"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/junk"
	"kelix/loop/project"
	"kelix/planning"
)

// supplyDocuments gives an attempt the uncommitted files that its task names, and tells the owner.
func (s *scheduler) supplyDocuments(w *worker, v *project.View, a *attempt.Attempt) (err error) {
	var lacking []string
	a.Documents, lacking, err = s.preflight().Documents(v, a.Task)
	tell := func(paths []string, result string) {
		if len(paths) > 0 {
			w.log.Report(event.Notice{Text: fmt.Sprintf("%s names %s, which is not committed on %s; %s", a.Task.ID, planning.List(paths), a.Branch, result)})
		}
	}
	tell(slices.Sorted(maps.Keys(a.Documents)), "the agent gets a copy to read")
	tell(lacking, "the agent will not have it unless you commit it, or list it under [git] copy")
	return err
}

// watchCheckout has the owner's checkout looked at when the attempt's agent has ended, while
// the attempt goes on. The worker calls await, and the scheduler what that returns.
func (s *scheduler) watchCheckout(w *worker, a *attempt.Attempt) (await func() (report func())) {
	var looked chan func() []string
	a.AgentEnded = func() {}
	if repo, ok := s.project.Repo.(interface{ WatchCheckout() func() func() []string }); ok && a.Reservation != nil {
		look := repo.WatchCheckout()
		a.AgentEnded = func() {
			looked = make(chan func() []string, 1)
			go func() { looked <- look() }()
		}
	}
	return func() func() {
		if looked == nil {
			return func() {}
		}
		changed := <-looked
		return func() {
			if files := slices.DeleteFunc(changed(), junk.Is); len(files) > 0 {
				w.log.Report(event.Notice{Text: fmt.Sprintf("your checkout changed while %s ran: %s; unless that was you, an agent wrote outside its worktree; those edits are left as they are, unchecked and uncommitted", a.Task.ID, planning.List(files))})
			}
		}
	}
}
