package loop

import (
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
)

// addQuick adds the one task that the run is for.
func (s *scheduler) addQuick() (err error) {
	if s.summary.Quick, err = steer.Add(s.project, s.options.Quick); err != nil {
		return err
	}
	task, err := overview.TaskOf(s.project, s.summary.Quick)
	s.quickTitle = task.Title
	return err
}

// followQuick finds that task again if another clone has published its ID first.
func (s *scheduler) followQuick(v *project.View) {
	if s.summary.Quick == "" {
		return
	}
	if task := v.Plan.Task(s.summary.Quick); task != nil && task.Title != s.quickTitle {
		for _, other := range v.Plan.Tasks {
			if other.Title == s.quickTitle {
				s.summary.Quick = other.ID
			}
		}
	}
	s.state.quick = s.summary.Quick
}
