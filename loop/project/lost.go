package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/planning"
)

// landingWatcher is a repository that notices when a commit of the owner's has
// undone a landing by accident, from an index that was read before it.
type landingWatcher interface {
	// LostCommits returns such landings by the commit that undid them.
	LostCommits(branch, tip string) (map[string][]planning.Commit, error)
}

// lostWork is a task's receipt whose work is no longer on the branch.
type lostWork struct {
	task   planning.TaskStatus // as the receipt has it
	landed planning.Commit     // before any rebase
	by     string
}

// withoutLostWork makes the tasks whose work is lost count as reverted.
func (p *Project) withoutLostWork(v *View) error {
	watcher, ok := p.Repo.(landingWatcher)
	if !ok {
		return nil
	}
	lost, err := watcher.LostCommits(p.Branch.Name, v.Tip)
	for _, by := range slices.Sorted(maps.Keys(lost)) {
		for _, commit := range lost[by] {
			for _, task := range v.Plan.Tasks {
				if p.isLost(task, commit, by) && !slices.Contains(v.lostIDs(), task.ID) {
					v.lost = append(v.lost, lostWork{*task, commit, by})
				}
			}
		}
	}
	if err == nil && len(v.lost) > 0 {
		v.Plan, err = p.Assess(v, v.Files)
	}
	return err
}

// isLost reports whether a task is verified on the strength of a landed commit that another has undone.
func (p *Project) isLost(task *planning.TaskStatus, landed planning.Commit, by string) bool {
	if task.State != planning.Verified || task.Attested || len(landed.Parents) != 1 {
		return false
	}
	if task.Commit == landed.Hash {
		return true
	}
	if !strings.Contains(landed.Message, planning.TaskTrailers(task)[0]) {
		return false
	}
	// The receipt is a rebased copy of that commit, unless it is newer than the loss.
	base, _ := p.Repo.MergeBase(task.Commit, by) // the next reading asks again
	return base == task.Commit
}

func (v *View) lostIDs() (ids []string) {
	for _, work := range v.lost {
		ids = append(ids, work.task.ID)
	}
	return ids
}

// lostBy returns the commit that took a task's work out by accident, or "".
func (v *View) lostBy(task *planning.TaskStatus) string {
	if task == nil || task.State != planning.Reverted {
		return ""
	}
	if i := slices.Index(v.lostIDs(), task.ID); i >= 0 {
		return v.lost[i].by
	}
	return v.Ledger.Task(task).LostBy
}

// explainLost says more of such tasks than that they were reverted.
func (v *View) explainLost(blockers []planning.Blocker) []planning.Blocker {
	for i, b := range blockers {
		if b.Task == "" || b.Kind != "" {
			continue
		}
		if by := v.lostBy(v.Plan.Task(b.Task)); by != "" {
			blockers[i].Cause = fmt.Sprintf("%s is no longer on the branch: your commit %.8s took its work out, though your files still held it", b.Task, by)
			blockers[i].Hint = "run " + b.Command + ", or commit those files; either way it is checked again with no agent call. If you meant it, remove the task"
		}
	}
	return blockers
}

// RecordLostWork returns the change, if any, that cancels the receipts of lost work for
// every clone. The work is kept as a candidate, so that it can land again with no agent.
func (p *Project) RecordLostWork(v *View) (change branch.Change, isDue bool, err error) {
	if len(v.lost) == 0 {
		return change, false, nil
	}
	var reverts []string
	for _, work := range v.lost {
		task := v.Plan.Task(work.task.ID)
		tree, err := p.Repo.Tree(work.landed.Hash)
		if err != nil {
			return change, false, err
		}
		reviewed := work.task.Reviewed
		err = p.NoteTask(task, ledger.Task{Failed: v.Ledger.Task(task).Failed, Settled: true, LostBy: work.by, Candidate: &ledger.Candidate{
			Changes: ledger.Changes{Base: work.landed.Parents[0], Tree: tree}, Trailers: planning.TaskTrailers(task), Brief: task.Brief(), Proved: true,
			Review: ledger.Review{Accepted: reviewed.Level >= planning.L2 && reviewed.Verdict == planning.Accept, Approved: reviewed.Approved},
		}})
		if err == nil {
			err = p.Repo.SetRef(p.CandidateRef(task), work.landed.Hash)
		}
		if err != nil {
			return change, false, err
		}
		subject, _, _ := strings.Cut(work.landed.Message, "\n")
		if reverts = append(reverts, `Revert "`+subject+`"`); !v.Plan.IsShared(work.task.Commit, task) {
			reverts = append(reverts, "This reverts commit "+work.task.Commit+".")
		}
	}
	return v.PlanCommit("note that "+planning.List(v.lostIDs())+" is no longer on the branch", reverts...), true, nil
}

// Restored returns the lost tasks whose work the owner has committed again.
func (p *Project) Restored(v *View) (ids []string, err error) {
	for _, id := range slices.Sorted(maps.Keys(v.Ledger.Tasks)) {
		task := v.Plan.Task(id)
		if v.lostBy(task) == "" {
			continue
		}
		kept := v.Ledger.Task(task).Candidate
		if kept == nil || !p.Repo.Has(kept.Base) || !p.Repo.Has(kept.Tree) {
			continue
		}
		tree, err := p.Repo.Replay(kept.Changes, v.Tip)
		if err != nil {
			return nil, err
		}
		if tipTree, err := p.Repo.Tree(v.Tip); err != nil {
			return nil, err
		} else if tree == tipTree {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
