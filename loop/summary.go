package loop

import (
	"kelix/loop/project"
	"kelix/planning"
)

func (s *scheduler) summarise(v *project.View) {
	s.summary.Blockers = s.showBlockers(v)
	for i, blocker := range s.summary.Blockers {
		s.summary.Blockers[i].New = s.standing != nil && !s.standing[blocker.Cause]
	}
	s.summary.Proposed = planning.Count(v.Plan.Tasks, planning.Proposed)
	s.summary.Left = planning.Count(v.Plan.Tasks, planning.Ready) + planning.Count(v.Plan.Tasks, planning.Waiting)
}

// watchBlockers keeps those that have stood since the run began. One that
// clears and comes back is news, though its words are the same.
func (s *scheduler) watchBlockers(v *project.View) {
	standing := map[string]bool{}
	for _, blocker := range s.showBlockers(v) {
		standing[blocker.Cause] = s.standing == nil || s.standing[blocker.Cause]
	}
	s.standing = standing
}

func (s *scheduler) showBlockers(v *project.View) []planning.Blocker {
	blockers := v.Blockers()
	if s.options.Watch != nil {
		s.reporter.betweenEvents(func() { s.options.Watch(blockers) })
	}
	return blockers
}
