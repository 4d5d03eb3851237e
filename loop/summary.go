package loop

import (
	"kelix/loop/project"
	"kelix/planning"
)

func (s *scheduler) summarise(v *project.View) {
	s.summary.Blockers = s.showBlockers(v)
	for i, blocker := range s.summary.Blockers {
		s.summary.Blockers[i].New = s.oldBlockers != nil && !s.oldBlockers[blocker.Cause]
	}
	s.summary.Proposed = planning.Count(v.Plan.Tasks, planning.Proposed)
	s.summary.Requests, s.summary.Left = v.OpenRequests(), 0
	for _, task := range v.Plan.Tasks {
		if (task.State == planning.Ready || task.State == planning.Waiting) && !v.IsOffered(task) {
			s.summary.Left++
		}
	}
}

// watchBlockers keeps those that have been there since the run began. One that
// clears and comes back is news, though its words are the same.
func (s *scheduler) watchBlockers(v *project.View) {
	oldBlockers := map[string]bool{}
	for _, blocker := range s.showBlockers(v) {
		oldBlockers[blocker.Cause] = s.oldBlockers == nil || s.oldBlockers[blocker.Cause]
	}
	s.oldBlockers = oldBlockers
}

func (s *scheduler) showBlockers(v *project.View) []planning.Blocker {
	blockers := v.Blockers()
	if s.options.Watch != nil {
		s.reporter.betweenEvents(func() { s.options.Watch(blockers) })
	}
	return blockers
}
