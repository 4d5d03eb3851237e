package loop

import (
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// noteIdeas keeps an executor's proposals for the next step, which writes them.
func (a *attempt) noteIdeas(titles []string) error {
	const mostIdeas = 10
	if len(titles) == 0 {
		return nil
	}
	return a.Note(func(l *ledger.Ledger) {
		for _, title := range titles[:min(len(titles), mostIdeas)] {
			l.Ideas = append(l.Ideas, planning.Idea{Title: planning.PlainTitle(title), Origin: a.task.ID})
		}
	})
}

func (r *runner) enterIdeas() error {
	var ids []string
	_, err := r.CommitEdits("note what agents have proposed", func(v *project.View) (project.Edits, error) {
		if err := r.Edit(v, v.Plan.Synced()); err != nil {
			return nil, err
		}
		var backlog string
		backlog, ids = v.Plan.WithIdeas(v.Ledger.Ideas)
		return project.BacklogEdit(backlog), nil
	})
	if err != nil {
		return err
	}
	if len(ids) > 0 {
		r.report(event.Proposed{Tasks: ids})
	}
	return r.Note(func(l *ledger.Ledger) { l.Ideas = nil })
}
