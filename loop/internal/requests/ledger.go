package requests

import (
	"reflect"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// noteInLedger copies from the records what the scheduler and the owner's commands go by.
func (q *Requests) noteInLedger() error {
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	records, err := q.loadAll()
	if err != nil {
		return err
	}
	now, err := q.standing(v, records)
	if err != nil {
		return err
	}
	changed := map[*planning.TaskStatus]ledger.Task{}
	for _, r := range records {
		if task := v.Plan.Task(r.Task); r.isFor(task) {
			if next, isChanged := nextLedgerTask(v, task, r); isChanged {
				changed[task] = next
			}
		}
	}
	if len(changed) == 0 && reflect.DeepEqual(now, v.Ledger.Forge) {
		return nil
	}
	for task := range changed {
		if err := q.Repo.SetRef(q.Plan.CandidateRef(task), ""); err != nil {
			return err
		}
	}
	return q.Plan.Note(func(l *ledger.Ledger) {
		l.Forge = now
		for task, next := range changed {
			l.Set(task, next)
			l.BlockedInARow = nil
		}
	})
}

// nextLedgerTask gives a task that is due for a replay its candidate. Otherwise, what the ledger has
// counts only for the rework that it was made for: a run may have died just after offering it.
func nextLedgerTask(v *project.View, task *planning.TaskStatus, r *record) (next ledger.Task, isChanged bool) {
	own, isKnown := v.Ledger.Tasks[task.ID]
	switch {
	case r.Due != nil && v.Ledger.Forge.Requests[task.ID].Due == r.Due.ID:
		return own, false
	case r.Due != nil && r.Due.IsReplay:
		return ledger.Task{Candidate: &r.Work, Raised: r.Raised, Upheaval: r.Upheaval}, true
	}
	return ledger.Task{Failed: own.Failed, Settled: true}, isKnown && (!own.Settled || own.Candidate != nil)
}

func (q *Requests) standing(v *project.View, records map[string]*record) (now ledger.Forge, err error) {
	if now.Stuck = q.stuck; len(q.unchanged) > 0 {
		now.Unchanged = q.unchanged
	}
	add := func(id string, request ledger.Request) {
		if now.Requests == nil {
			now.Requests = map[string]ledger.Request{}
		}
		now.Requests[id] = request
	}
	for key, r := range records {
		switch {
		case key != branchKey && r.Due != nil:
			add(r.Task, ledger.Request{Fingerprint: r.Fingerprint, URL: r.URL, Due: r.Due.ID})
		case key != branchKey:
			add(r.Task, ledger.Request{Fingerprint: r.Fingerprint, URL: r.URL, Concerns: planning.WorstFirst(append(r.Work.Proof.Concerns(), r.Work.Concerns...))})
		case r.URL != "":
			tasks, err := q.unmergedTasks(v)
			if err != nil {
				return now, err
			}
			for _, task := range tasks {
				add(task.ID, ledger.Request{Fingerprint: planning.Fingerprint(task.Title), URL: r.URL, Commit: task.Commit})
			}
			if len(tasks) == 0 {
				now.PlanURL = r.URL
			}
		}
	}
	return now, nil
}
