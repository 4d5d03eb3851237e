package loop

import (
	"fmt"

	"kelix/loop/event"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

// addQuick adds the one task that the run is for.
func (r *runner) addQuick() (err error) {
	if r.summary.Quick, err = steer.Add(r.Project, r.options.Quick); err != nil {
		return err
	}
	task, err := overview.TaskOf(r.Project, r.summary.Quick)
	r.quickTitle = task.Title
	return err
}

// followQuick finds that task again if another clone has published its ID first.
func (r *runner) followQuick(v *project.View) {
	if r.summary.Quick == "" {
		return
	}
	if task := v.Plan.Task(r.summary.Quick); task == nil || task.Title == r.quickTitle {
		return
	}
	for _, task := range v.Plan.Tasks {
		if task.Title == r.quickTitle {
			r.summary.Quick = task.ID
		}
	}
}

func (r *runner) endQuick(v *project.View) error {
	switch task := v.Plan.Task(r.summary.Quick); {
	case task == nil || task.State.Finished():
		return r.end(Finished)
	case task.State == planning.Waiting || task.State == planning.Proposed:
		r.report(event.Notice{Text: fmt.Sprintf("%s was added, but is %s, so it cannot run yet", task.ID, task.State)})
	}
	return r.end(NeedsOwner)
}
