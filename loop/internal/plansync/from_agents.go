package plansync

import (
	"fmt"
	"slices"

	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/memory"
	"kelix/loop/project"
	"kelix/planning"
)

// AddQuestion leaves a task to wait for the owner's answer.
func (w Writer) AddQuestion(id, question string) error {
	_, err := w.Plan.CommitEdits("note a question on "+id, func(now *project.View) (project.Edits, error) {
		if task := now.Plan.Task(id); task != nil && !task.Ticked {
			return project.BacklogEdit(now.Plan.WithQuestion(task, question)), nil
		}
		return nil, nil
	})
	w.Report(event.Asked{Task: id, Question: question})
	return err
}

// AddIdeas writes what executors have proposed into the backlog.
func (w Writer) AddIdeas() error {
	var ids []string
	var taken int // a worker may add more meanwhile
	_, err := w.Plan.CommitEdits("note what agents have proposed", func(v *project.View) (project.Edits, error) {
		if err := w.Plan.Edit(v, v.Plan.Synced()); err != nil {
			return nil, err
		}
		var backlog string
		backlog, ids = v.Plan.WithIdeas(v.Ledger.Ideas)
		taken = len(v.Ledger.Ideas)
		return project.BacklogEdit(backlog), nil
	})
	if err != nil {
		return err
	}
	if len(ids) > 0 {
		w.Report(event.Proposed{Tasks: ids})
	}
	return w.Plan.Note(func(l *ledger.Ledger) { l.Ideas = l.Ideas[min(len(l.Ideas), taken):] })
}

// FollowUp writes what landed tasks have left: their lessons, and the reopening
// of what was built on them. Doing it twice changes nothing more.
func (w Writer) FollowUp(running []string) error {
	v, err := w.Plan.CommitEdits("remember what agents have learnt", func(v *project.View) (project.Edits, error) {
		text := v.Files[memory.File].Text
		for _, landing := range v.Ledger.Landings {
			text = memory.With(text, landing.Task, landing.Lessons)
		}
		return project.Edits{{Name: memory.File, Text: text}}, nil
	})
	if err != nil {
		return err
	}
	for _, landing := range v.Ledger.Landings {
		if landing.Upheaval == "" {
			continue
		}
		ids, err := w.Plan.SendBack("reopen what depends on "+landing.Task, func(now *project.View) []planning.Reopening {
			if task := now.Plan.Task(landing.Task); task != nil && task.State == planning.Verified {
				return now.Plan.Rechecks(task, landing.Upheaval, true)
			}
			return nil
		})
		if err == nil {
			err = w.dropDependentCandidates(v, landing, running)
		}
		if err != nil {
			return err
		}
		if len(ids) > 0 {
			w.Report(event.Reopened{Tasks: ids, Reason: landing.Task + " " + landing.Upheaval})
		}
	}
	return w.Plan.Note(func(l *ledger.Ledger) { l.Landings = l.Landings[min(len(l.Landings), len(v.Ledger.Landings)):] })
}

// dropDependentCandidates sends back the kept work that was built on a changed task.
func (w Writer) dropDependentCandidates(v *project.View, landing ledger.Landing, running []string) error {
	changed := v.Plan.Task(landing.Task)
	if changed == nil {
		return nil
	}
	return w.Plan.Note(func(l *ledger.Ledger) {
		for _, task := range v.Plan.Downstream(changed) {
			if record := l.Task(task); record.Candidate != nil && !slices.Contains(running, task.ID) {
				record.Changes, record.Candidate = &record.Candidate.Changes, nil
				record.Reason, record.Output = fmt.Sprintf("it was built on %s, which %s", changed.ID, landing.Upheaval), ""
				l.Set(task, record)
			}
		}
	})
}
