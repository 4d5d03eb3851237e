package loop

import (
	"cmp"
	"context"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// debug has the debugger look at a task's failed attempts. What it finds earns
// the executor one more.
func (r *runner) debug(ctx context.Context, v *project.View, task *planning.TaskStatus) error {
	record := v.Ledger.Task(task)
	job := consultation{title: "debug " + task.ID, task: task, phase: task.Phase, tries: 1}
	input := prompt.Input{
		Checks: slices.Concat(v.Config.Verify.Commands, task.Verify), Context: phaseContext(v), Task: task.Task, Requirements: requirementsOf(task), Strikes: record.Strikes,
	}
	if last := record.Changes; last != nil && r.exists(*last) {
		job.at = *last
	}
	found, err := r.askDebugger(ctx, v, job, input)
	if err != nil && !isUnusable(err) {
		return err
	}
	record.Debugged = &found
	return r.NoteTask(task, record)
}

func (r *runner) askDebugger(ctx context.Context, v *project.View, job consultation, input prompt.Input) (found ledger.Diagnosis, err error) {
	const longest = 1500
	job.role, input.State = config.Debugger, v.State("").String()
	job.brief = func(last *prompt.Failure) (branch.Files, string, error) {
		input.Failure = last
		text, err := render(v, prompt.Debugger, input)
		return v.With(branch.Change{Backlog: v.Plan.Synced()}), text, err
	}
	job.take = func(result site.Result, _ string) (string, error) {
		if result.Diagnosis == (ledger.Diagnosis{}) {
			return "", &failure{reason: "it wrote no diagnosis to " + prompt.ResultFile}
		}
		found = ledger.Diagnosis{Diagnosis: prompt.Excerpt(result.Diagnosis.Diagnosis, longest), Guidance: prompt.Excerpt(result.Guidance, longest)}
		return cmp.Or(found.Diagnosis, found.Guidance), nil
	}
	err = r.consult(ctx, v, job)
	return found, err
}

// Debug has the debugger find the cause of a symptom on the tip, and proposes
// a task that mends it.
func Debug(ctx context.Context, p *project.Project, symptom string, report func(event.Event)) (found ledger.Diagnosis, id string, err error) {
	const longestTitle = 80
	err = alone(ctx, p, report, func(r *runner, v *project.View) error {
		job := consultation{title: planning.OneLine(r.Secrets.Scrub(symptom), longestTitle)}
		if found, err = r.askDebugger(ctx, v, job, prompt.Input{Checks: v.Config.Verify.Commands, Goal: symptom}); err != nil {
			return err
		}
		_, err = r.CommitEdits("propose a fix", func(now *project.View) (project.Edits, error) {
			id = now.Plan.NextID()
			_, err := r.AppendTask(now, planning.DebugText(id, symptom, found.Diagnosis, found.Guidance))
			return project.BacklogEdit(now.Plan.Source()), err
		})
		return err
	})
	return found, id, givenUp(err, config.Debugger, "see kelix log debugger")
}
