package loop

import (
	"math"
	"time"

	"kelix/loop/event"
)

// prune keeps a year of cron from filling the disk. An idle run does it once a day.
func (s *session) prune() {
	const day = 24 * time.Hour
	p, hasWorked := s.project, s.budget.Spent().Calls > 0
	if !hasWorked && time.Since(p.Store.LastPruned()).Abs() < day {
		return
	}
	c, err := p.Config()
	if err != nil {
		return // the owner may want more kept than the defaults say
	}
	s.pruner().PruneTranscripts(c)
	s.pruneAttempts()
	for _, spare := range s.pruner().SpareWorktrees(math.MaxInt) {
		s.warn("an unused worktree was not removed: ", spare.Clear())
	}
	if hasWorked {
		p.Repo.Tidy()
	}
}

func (s *session) pruneAttempts() {
	if c, err := s.project.Config(); err == nil {
		s.warn("old attempts were not pruned: ", s.pruner().PruneAttempts(c))
	}
}

func (s *session) warn(what string, err error) {
	if err != nil {
		s.workers[0].log.Report(event.Notice{Text: what + err.Error()})
	}
}
