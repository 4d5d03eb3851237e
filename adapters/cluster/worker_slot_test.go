package cluster

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestUnusedWorktreesOfFreeSeatsGo(t *testing.T) {
	r := newFixture(t, "")
	longAgo := time.Now().AddDate(0, 0, -8)
	// start returns the folder of a new worker's worktree, which then looks as old as asked.
	start := func(worker int, used time.Time, stays bool) string {
		s := r.open(t.Context(), onNode, worker)
		w := s.Worktree("agent")
		must(t, w.Prepare(r.tip(), nil))
		home := filepath.Dir(filepath.Dir(w.Dir()))
		must(t, os.Chtimes(home, used, used))
		if !stays {
			s.Close()
		}
		return home
	}
	live, recent, unused := start(2, longAgo, true), start(3, time.Now(), false), start(4, longAgo, false)
	start(1, time.Now(), false)
	for home, want := range map[string]bool{live: true, recent: true, unused: false} {
		_, err := os.Stat(home)
		equal(t, err == nil, want)
	}
}
