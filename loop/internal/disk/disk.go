// Package disk gives back the space that transcripts, failed attempts and unused worktrees
// take. Its callers hold the run lock, and have no task under way.
package disk

import (
	"math"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// Pruner is for one project.
type Pruner struct {
	Repo interface {
		PruneAttempts(before time.Time, bytes int64) error
	}
	Store interface {
		Prune(before time.Time, bytes int64)
	}
	Machine interface{ Leftovers() []project.Leftover }
}

// Objects is a repository's.
type Objects interface{ Has(hash string) bool }

// What follows is beyond the project's ports, so its parts may lack it.
type (
	objectStore interface {
		MarkUnlanded(commit string)
		MarkLanded(commit string)
		Reclaim(project.Reclaim) (freed int64, err error)
	}
	ledgerStore interface {
		AllLedgers() (ledgers []ledger.Ledger, othersRun bool, err error)
	}
	worktreeStore interface {
		SpareWorktrees(workers int) []project.Leftover
	}
)

// MarkUnlanded lets a candidate's commit be deleted if it never lands.
func MarkUnlanded(repo Objects, commit string) {
	if objects, ok := repo.(objectStore); ok {
		objects.MarkUnlanded(commit)
	}
}

// MarkLanded takes that back.
func MarkLanded(repo Objects, commit string) {
	if objects, ok := repo.(objectStore); ok {
		objects.MarkLanded(commit)
	}
}

// limits returns from when on, and up to what size, the config has things kept.
func limits(c config.Config) (before time.Time, bytes int64) {
	return time.Now().AddDate(0, 0, -min(c.Log.KeepDays, math.MaxUint16)), int64(min(c.Log.MaxMB, math.MaxInt32)) << 20
}

// PruneTranscripts removes those beyond the limits.
func (p Pruner) PruneTranscripts(c config.Config) { p.Store.Prune(limits(c)) }

// PruneAttempts drops the failed attempts beyond the limits. It frees their space
// once there is enough of it to be worth a search of the repository.
func (p Pruner) PruneAttempts(c config.Config) error {
	const leastShare, leastBytes = 10, 1 << 20
	_, bytes := limits(c)
	_, err := p.prune(c, project.Reclaim{Allowed: bytes, Least: max(bytes/leastShare, leastBytes)})
	return err
}

// PruneAttemptsNow frees the space however little it is.
func (p Pruner) PruneAttemptsNow(c config.Config) (freed int64, err error) {
	return p.prune(c, project.Reclaim{})
}

func (p Pruner) prune(c config.Config, order project.Reclaim) (freed int64, err error) {
	before, bytes := limits(c)
	err = p.Repo.PruneAttempts(before, bytes)
	objects, canReclaim := p.Repo.(objectStore)
	store, canList := p.Store.(ledgerStore)
	if err != nil || !canReclaim || !canList {
		return 0, err
	}
	order.StoredBefore, order.Expired = time.Now(), before
	ledgers, othersRun, err := store.AllLedgers()
	if err != nil {
		return 0, err
	}
	if othersRun {
		order.StoredBefore = order.StoredBefore.AddDate(0, 0, -1) // no ledger names a tree that is still being checked
	}
	for _, l := range ledgers {
		for _, task := range l.Tasks {
			order.Needed = append(order.Needed, neededBy(task)...)
		}
	}
	return objects.Reclaim(order)
}

// neededBy lists the commits and trees that a task's next run would go on from.
func neededBy(task ledger.Task) (hashes []string) {
	if task.Settled {
		// A blocked task's changes are its last failed attempt, and go with that.
		task.Changes, task.Earlier = nil, nil
	}
	needed := []*ledger.Changes{task.Changes, task.Earlier}
	if c := task.Candidate; c != nil {
		needed, hashes = append(needed, &c.Changes, c.Arrived), []string{c.Commit}
	}
	for _, changes := range needed {
		if changes != nil {
			hashes = append(hashes, changes.Base, changes.Tree)
		}
	}
	return hashes
}

// SpareWorktrees lists the project's worktrees that no run has used for days, and
// those of the workers beyond a number.
func (p Pruner) SpareWorktrees(workers int) []project.Leftover {
	if store, ok := p.Machine.(worktreeStore); ok {
		return store.SpareWorktrees(workers)
	}
	return nil
}
