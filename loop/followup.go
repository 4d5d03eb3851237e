package loop

import (
	"fmt"

	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/memory"
	"kelix/loop/project"
	"kelix/planning"
)

const mostLessons = 5

// followUp writes what landed tasks have left: their lessons, and the reopening
// of what was built on them. Doing it twice changes nothing more.
func (r *runner) followUp() error {
	v, err := r.CommitEdits("remember what agents have learnt", func(v *project.View) (project.Edits, error) {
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
		ids, err := r.SendBack("reopen what depends on "+landing.Task, func(now *project.View) []planning.Reopening {
			if task := now.Plan.Task(landing.Task); task != nil && task.State == planning.Verified {
				return now.Plan.Rechecks(task, landing.Upheaval, true)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := r.recallCandidates(v, landing); err != nil {
			return err
		}
		if len(ids) > 0 {
			r.report(event.Reopened{Tasks: ids, Reason: landing.Task + " " + landing.Upheaval})
		}
	}
	return r.Note(func(l *ledger.Ledger) { l.Landings = l.Landings[min(len(l.Landings), len(v.Ledger.Landings)):] })
}

// recallCandidates sends back the kept work that was built on a changed task.
func (r *runner) recallCandidates(v *project.View, landing ledger.Landing) error {
	changed := v.Plan.Task(landing.Task)
	if changed == nil {
		return nil
	}
	return r.Note(func(l *ledger.Ledger) {
		for _, task := range v.Plan.Downstream(changed) {
			if record := l.Task(task); record.Candidate != nil && r.busy[task.ID] == nil {
				record.Changes, record.Candidate = &record.Candidate.Changes, nil
				record.Reason, record.Output = fmt.Sprintf("it was built on %s, which %s", changed.ID, landing.Upheaval), ""
				l.Set(task, record)
			}
		}
	})
}
