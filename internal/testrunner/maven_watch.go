package testrunner

import (
	"maps"
	"sync"
	"time"

	"kelix/internal/testresult"
)

// mvnwInterval is well below the time that Maven takes to start.
const mvnwInterval = 200 * time.Millisecond

// watchMvnw reads reports while the command runs. Kelix does not see where one call of
// mvnw ends, and the next one replaces the reports of the classes that it runs, or cleans all away.
func watchMvnw(s *session) (stop func()) {
	if s.mvnw == nil {
		return func() {}
	}
	var watching sync.WaitGroup
	ended, known := make(chan struct{}), maps.Clone(s.mvnw.Earlier)
	watching.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(mvnwInterval):
				s.mvnw.keepReports(s, known)
			}
		}
	})
	return func() {
		close(ended)
		watching.Wait()
	}
}

// keepReports keeps the results of the reports that differ from the known ones.
func (r *mavenRun) keepReports(s *session, known earlierFiles) {
	if r.seen == nil {
		r.seen = map[string][]testresult.Test{}
	}
	for _, plugin := range []string{surefire, failsafe} {
		r.seen[plugin] = append(r.seen[plugin], r.tests(s, plugin, known.take)...)
	}
}
