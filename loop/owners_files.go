package loop

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"kelix/loop/event"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/junk"
	"kelix/loop/internal/role"
	"kelix/loop/project"
	"kelix/planning"
)

// supplyDocuments gives an attempt the uncommitted files that its task names, and tells the owner.
func (s *scheduler) supplyDocuments(w *worker, v *project.View, a *attempt.Attempt) (err error) {
	var lacking []string
	a.Documents, lacking, err = s.preflight().Documents(v.Tip, v.Config.Git.Copy, role.About(a.Task)+"\n"+a.View.Context)
	tell := func(paths []string, result string) {
		if len(paths) > 0 {
			w.log.Report(event.Notice{Text: fmt.Sprintf("%s names %s, which is not committed on %s; %s", a.Task.ID, planning.List(paths), a.Branch, result)})
		}
	}
	tell(slices.Sorted(maps.Keys(a.Documents)), "the agent gets a copy to read")
	tell(lacking, "the agent will not have it unless you commit it, or list it under [git] copy")
	return err
}

// checkoutWatch tells the owner of changes to their checkout while agents run. A look takes as long as the
// checkout is large, so after a very short attempt it is put off. Only the scheduler changes a watch.
type checkoutWatch struct {
	look   func() (changed func() []string)
	looked time.Time
	tasks  []string // that have run since
}

// watchCheckout has the owner's checkout looked at when the attempt's agent has ended, while
// the attempt goes on. The worker calls await, and the scheduler what that returns.
func (s *scheduler) watchCheckout(a *attempt.Attempt) (await func() (report func())) {
	const fewFiles, waitPerFile = 100, 2 * time.Millisecond // some hundred times what a look at one takes
	a.AgentEnded = func() {}
	repo, ok := s.project.Repo.(interface {
		WatchCheckout() (look func() func() []string, files int)
	})
	if !ok || a.Reservation == nil {
		return func() func() { return func() {} }
	}
	look, files := repo.WatchCheckout()
	if s.checkout.look == nil {
		s.checkout.look, s.checkout.looked = look, time.Now()
	}
	due, looked := s.checkout.looked.Add(time.Duration(files-fewFiles)*waitPerFile), make(chan func() []string, 1)
	isLooking := false
	a.AgentEnded = func() {
		if isLooking = time.Now().After(due); isLooking {
			go func() { looked <- look() }()
		}
	}
	return func() func() {
		var changed func() []string
		if isLooking {
			changed = <-looked
		}
		return func() {
			if !slices.Contains(s.checkout.tasks, a.Task.ID) {
				s.checkout.tasks = append(s.checkout.tasks, a.Task.ID)
			}
			if changed != nil {
				s.reportChanged(changed())
			}
		}
	}
}

// finishWatch takes the look that was put off, if there is one.
func (s *scheduler) finishWatch() {
	if len(s.checkout.tasks) > 0 {
		s.reportChanged(s.checkout.look()())
	}
}

func (s *scheduler) reportChanged(files []string) {
	if files = slices.DeleteFunc(files, junk.Is); len(files) > 0 {
		s.workers[0].log.Report(event.Notice{Text: fmt.Sprintf("your checkout changed while %s ran: %s; unless that was you, an agent wrote outside its worktree; kelix has left those edits as they are",
			planning.List(s.checkout.tasks), planning.List(files))})
	}
	s.checkout.looked, s.checkout.tasks = time.Now(), nil
}
