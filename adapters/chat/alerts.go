package chat

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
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

// sendAlerts sends each hold, question and blocked task that the user has not had.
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
	for _, need := range status.Needs {
		task, _ := findTask(status, need.Task)
		key, show := string(need.Kind)+" "+task.ID+" "+task.Revision, func() error { return t.showBlocked(task, need) }
		switch {
		case need.Kind == planning.IsHeld && task.Change != "":
			key, show = holdKey(task), func() error { return t.showHold(task) }
		case need.Kind != planning.IsQuestion && need.Kind != planning.IsBlocked:
			continue
		}
		standing, failures = append(standing, key), append(failures, t.alertOnce(account.Need{Key: key, Task: task.ID, Branch: status.Branch}, show))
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
func (t *turn) alertOnce(need account.Need, show func() error) error {
	if t.account.WasTold(t.project.Path, need.Key) {
		return nil
	}
	if err := show(); err != nil {
		return err
	}
	need.Told = time.Now().UTC()
	return t.account.NoteTold(t.project.Path, need)
}

func holdKey(task overview.TaskStatus) string { return "held " + task.ID + " " + task.Change }

func (t *turn) showHold(task overview.TaskStatus) error {
	diff, err := t.kelixOutput(withFlag(kelixArgs("log", task.ID), "change", task.Change))
	if err != nil {
		return err
	}
	return t.show(channel.NeedsYou, t.translate(say.Held, task.ID, planning.OneLine(task.Title, textBytes/2), task.Change), diff, []pendingButton{
		t.newButton(account.Action{Kind: approveHeld, Subject: task.ID, Shown: task.Change}, say.Approve),
		t.newButton(account.Action{Kind: rejectHeld, Subject: task.ID, Shown: task.Change}, say.Reject),
	})
}

func (t *turn) showBlocked(task overview.TaskStatus, need planning.Blocker) error {
	answer := []pendingButton{t.newButton(account.Action{Kind: answerTask, Subject: task.ID, Shown: task.Revision}, say.Answer)}
	if need.Kind == planning.IsQuestion {
		return t.show(channel.NeedsYou, t.translate(say.Asks, task.ID, task.Question), "", answer)
	}
	return t.show(channel.Bad, t.translate(say.Blocked, task.ID), need.Cause, answer)
}
