package chat

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/workspace"
	"kelix/adapters/git"
	"kelix/adapters/store"
	"kelix/loop/overview"
	"kelix/planning"
)

// projectWatch watches one project for one user.
type projectWatch struct {
	location  git.Location
	stamp     string // of the project, when all its needs had been told
	failures  int
	nextCheck time.Time
}

// watch pushes what the user's projects need, whoever ran them. While a project
// is idle, it costs a few looks at file times and no process.
func (u *user) watch() {
	const period, pruning, longestRest = time.Second, 24 * time.Hour, 10 * time.Minute
	watches := map[workspace.Project]*projectWatch{}
	var pruned time.Time
	for more := true; more; more = u.sleep(period) {
		if time.Since(pruned) > pruning {
			u.account.Prune()
			pruned = time.Now()
		}
		for _, project := range u.projects.All() {
			if watches[project] == nil {
				watches[project] = &projectWatch{}
			}
			l := watches[project]
			if time.Now().Before(l.nextCheck) || u.stopping.Err() != nil {
				continue
			}
			if err := u.checkProject(project, l); err != nil {
				if l.failures++; l.failures == 1 {
					u.warn(err)
				}
				l.nextCheck = time.Now().Add(min(period<<min(l.failures, 10), longestRest))
			}
		}
	}
}

func (u *user) checkProject(project workspace.Project, l *projectWatch) (err error) {
	const restPerLook = 4 // times as long as it took, so that a large plan at work takes no whole core
	if l.location.Root == "" {
		if l.location, err = git.Locate(project.Path); err != nil {
			return err
		}
	}
	stamp := store.Store{Dir: l.location.LocalDir()}.Stamp(filepath.Join(l.location.Root, planning.Path(planning.BacklogFile)), filepath.Join(l.location.GitDir, "HEAD"))
	if stamp == l.stamp {
		return nil
	}
	took, err := u.turn(project, "").sendAlerts()
	if err == nil {
		l.stamp, l.failures, l.nextCheck = stamp, 0, time.Now().Add(restPerLook*took)
	}
	return err
}

// sendAlerts sends each hold, question, blocked task and request that the user has not had.
// It returns how long the project took to read.
func (t *turn) sendAlerts() (took time.Duration, err error) {
	t.alertMutex.Lock()
	defer t.alertMutex.Unlock()
	began := time.Now()
	status, err := t.status()
	if err != nil {
		return 0, err
	}
	took = time.Since(began)
	var standing []string
	var failures []error
	for _, a := range t.alertsOf(status) {
		_, err := t.alertOnce(a)
		standing, failures = append(standing, a.need.Key), append(failures, err)
	}
	err = t.account.Forget(t.project.Path, func(need account.Need) bool { return !slices.Contains(standing, need.Key) && isResolved(need, status) })
	return took, errors.Join(append(failures, err)...)
}

// isResolved judges a need that the status lacks. It may only be out of sight, while
// the checkout is on another branch or an editor is writing the backlog.
func isResolved(need account.Need, status overview.Status) bool {
	const remembered = 30 * 24 * time.Hour // as long as its buttons work
	_, isListed := findTask(status, need.Task)
	return isListed && status.Branch == need.Branch || time.Since(need.Told) > remembered
}

// alertOnce needs alertMutex.
func (t *turn) alertOnce(a alert) (isNews bool, err error) {
	if t.account.WasTold(t.project.Path, a.need.Key) {
		return false, nil
	}
	if err := a.show(); err != nil {
		return true, err
	}
	a.need.Told = time.Now().UTC()
	return true, t.account.NoteTold(t.project.Path, a.need)
}

// alertIfNews sends the card of what a task needs, unless the user has had it.
func (t *turn) alertIfNews(status overview.Status, task overview.TaskStatus) (isNews bool, err error) {
	a, found := t.alertFor(status, task)
	if !found {
		return false, nil
	}
	t.alertMutex.Lock()
	defer t.alertMutex.Unlock()
	return t.alertOnce(a)
}

// showNeed sends that card in any case.
func (t *turn) showNeed(id string) error {
	status, err := t.status()
	task, _ := findTask(status, id)
	a, found := t.alertFor(status, task)
	if err := t.staleUnless(found, err); err != nil {
		return err
	}
	if isNews, err := t.alertIfNews(status, task); isNews {
		return err
	}
	return a.show()
}
