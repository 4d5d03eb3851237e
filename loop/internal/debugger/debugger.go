// Package debugger has a fresh agent find out why a task keeps failing, or what causes a symptom.
package debugger

import (
	"cmp"
	"context"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Debugger asks for diagnoses.
type Debugger struct {
	Asker  role.Asker
	Repo   attempt.Objects
	Ledger attempt.Ledger
}

// DebugTask looks at a task's failed attempts. What it finds earns the executor one more.
func (d Debugger) DebugTask(ctx context.Context, v role.View, task *planning.TaskStatus, record ledger.Task) error {
	request := role.Request{Title: "debug " + task.ID, Task: task, Phase: task.Phase, Tries: 1}
	if attempt.Exists(d.Repo, record.Changes) {
		request.At = *record.Changes
	}
	found, err := d.ask(ctx, v, request, prompt.Input{Checks: v.Checks(task), Context: v.Context, Task: task.Task, Requirements: role.RequirementsOf(task), Strikes: record.Strikes})
	if err != nil && !role.IsUnusable(err) {
		return err
	}
	record.Debugged = &found
	return d.Ledger.Note(func(l *ledger.Ledger) { l.Set(task, record) })
}

// DebugSymptom looks at the tip.
func (d Debugger) DebugSymptom(ctx context.Context, v role.View, symptom string) (ledger.Diagnosis, error) {
	return d.ask(ctx, v, role.Request{Title: d.Asker.Title(symptom)}, prompt.Input{Checks: v.Config.Verify.Commands, Goal: symptom})
}

func (d Debugger) ask(ctx context.Context, v role.View, request role.Request, input prompt.Input) (found ledger.Diagnosis, err error) {
	const longest = 1500
	request.Role, request.Template, input.State = config.Debugger, prompt.Debugger, v.State.String()
	request.Prompt = func() (branch.Files, prompt.Input) { return v.Files, input }
	request.UseReply = func(reply role.Reply) (string, error) {
		if reply.Diagnosis == (ledger.Diagnosis{}) {
			return "", &outcome.Failure{Reason: "it wrote no diagnosis to " + prompt.ResultFile}
		}
		found = ledger.Diagnosis{Diagnosis: prompt.Excerpt(reply.Diagnosis.Diagnosis, longest), Guidance: prompt.Excerpt(reply.Guidance, longest)}
		return cmp.Or(found.Diagnosis, found.Guidance), nil
	}
	err = d.Asker.Ask(ctx, v, request)
	return found, err
}
