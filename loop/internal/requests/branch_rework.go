package requests

import (
	"fmt"
	"strings"

	"kelix/loop/project"
	"kelix/planning"
)

// addReworkTask makes a task of what is asked, since no one task answers for the request. Its title tells it from any other round's.
func (q *Requests) addReworkTask(r *record) error {
	if r.Due.Task != "" {
		return nil
	}
	title := fmt.Sprintf("rework request %d (round %.6s)", r.Number, r.Due.ID)
	_, err := q.Plan.CommitEdits("add a task for rework", func(v *project.View) (project.Edits, error) {
		if task := v.Plan.Repeats(title); task != nil {
			r.Due.Task = task.ID
			return nil, nil
		}
		r.Due.Task = v.Plan.NextID()
		lead := "The work that " + q.Git.Remote.Base + " lacks is in an open pull request. Change it as this asks:"
		_, err := q.Plan.AppendTask(v, planning.QuotingText(r.Due.Task, title, lead, strings.Join(r.Due.Words, "\n\n")))
		return project.BacklogEdit(v.Plan.Source()), err
	})
	if err == nil {
		err = q.Git.Sync()
	}
	if err != nil {
		return err
	}
	q.notice("added " + r.Due.Task + " for the rework of " + r.URL)
	r.KeepsHistory = true
	return q.save(r)
}

// finishReworkTask has the request answered once that task is verified, blocked or gone.
func (q *Requests) finishReworkTask(v *project.View, r *record) error {
	if r.Due == nil || r.Due.Task == "" {
		return nil
	}
	switch task := v.Plan.Task(r.Due.Task); {
	case task == nil:
	case task.State == planning.Verified:
		commit, err := q.Repo.ReadCommit(task.Commit)
		if err != nil {
			return err
		}
		r.Answer = reworkAnswer(r.Due, planning.SummaryIn(commit.Message), "", r.Head)
	case task.State == planning.Blocked:
		r.Answer = blockedAnswer(r.Due, task)
	default:
		return nil
	}
	r.Heard, r.Due = append(r.Heard, r.Due.Heard...), nil
	return q.save(r)
}
