package planning

import (
	"slices"

	"kelix/markdown"
)

// Source returns the backlog's text as it was read.
func (p *Plan) Source() string { return p.backlog.Source() }

// Unnamed reports whether a task's ID is still to be written into its line.
func (p *Plan) Unnamed() bool {
	return slices.ContainsFunc(p.Tasks, (*TaskStatus).needsID)
}

func (t *TaskStatus) needsID() bool { return !t.source.hasID && !t.Parked }

// Synced returns the backlog with the missing IDs written in, the verified
// tasks ticked and the answered ones ready.
func (p *Plan) Synced() string {
	return p.syncWithEdits(nil, nil)
}

// syncWithEdits makes Synced's edits, except that those of the chosen tasks' boxes
// and statuses come from the function.
func (p *Plan) syncWithEdits(chosen []*TaskStatus, edit func(*TaskStatus) []markdown.Edit) string {
	isChosen := map[*TaskStatus]bool{}
	for _, task := range chosen {
		isChosen[task] = true
	}
	var edits []markdown.Edit
	for _, task := range p.Tasks {
		if task.needsID() {
			edits = append(edits, markdown.Insert(task.source.id.Start, task.ID+": "))
		}
		if task.Question != "" && (task.answered || task.Status != StatusBlocked) {
			edits = append(edits, task.closeQuestion()...)
		}
		switch {
		case isChosen[task]:
			edits = append(edits, edit(task)...)
		case task.State == Verified && !task.source.item.Box.Ticked:
			edits = append(append(edits, task.statusEdits(true, StatusDone)...), task.dropNotes(reworkPrefix, recheckPrefix)...)
		case task.answered && task.Status == StatusBlocked:
			edits = append(edits, task.statusEdits(task.source.item.Box.Ticked, p.runnableStatus(task))...)
		}
	}
	if len(edits) == 0 {
		return p.Source()
	}
	return p.backlog.doc.Apply(edits...)
}

// statusEdits sets a task's box, and its status where the line has one or must.
func (t *TaskStatus) statusEdits(ticked bool, status Status) []markdown.Edit {
	var edits []markdown.Edit
	if box := t.source.item.Box; box.Ticked != ticked {
		edits = append(edits, box.Tick(ticked))
	}
	switch hasField := t.source.status != (markdown.Span{}); {
	case hasField && t.Status != status:
		edits = append(edits, markdown.Edit{Span: t.source.status, Text: string(status)})
	case !hasField && (status == StatusBlocked || status == StatusProposed):
		edits = append(edits, t.setField("status", string(status)))
	}
	return edits
}

// WithReopened returns the synced backlog with the tasks unticked and ready.
func (p *Plan) WithReopened(tasks ...*TaskStatus) string {
	return p.syncWithEdits(tasks, func(t *TaskStatus) []markdown.Edit { return t.statusEdits(false, StatusReady) })
}

// Errors returns the plan errors on the task's own lines.
func (t *TaskStatus) Errors() []Problem { return t.inOwnersCopy(Errors(t.problems)) }
