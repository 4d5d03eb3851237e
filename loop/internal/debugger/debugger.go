// Package debugger has a fresh agent find out why a task keeps failing, or what causes a symptom.
package debugger

import (
	"cmp"
	"context"
	"maps"
	"strings"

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

// DebugTask looks at a task's failed attempts. What it finds earns the executor one more,
// unless it is that only the owner can help.
func (d Debugger) DebugTask(ctx context.Context, v role.View, task *planning.TaskStatus, record ledger.Task) error {
	request := role.Request{Title: "debug " + task.ID, Task: task, Phase: task.Phase, Tries: 1}
	if attempt.Exists(d.Repo, record.Changes) {
		request.At = *record.Changes
	}
	v.Files = maps.Clone(v.Files)
	input := prompt.Input{Checks: v.Checks(task), Context: v.Context, Task: task.Task, Requirements: role.RequirementsOf(task), Strikes: record.Strikes}
	input.Log = d.Asker.Caller.PutLog(v.Files, record)
	found, need, err := d.ask(ctx, v, request, input)
	if err != nil && !role.IsUnusable(err) {
		return err
	}
	if record.Debugged = &found; need != "" {
		record.Hopeless, record.Reason = true, "only the owner can help, says the debugger: "+need
	}
	return d.Ledger.Note(func(l *ledger.Ledger) { l.Set(task, record) })
}

// DebugSymptom looks at the tip.
func (d Debugger) DebugSymptom(ctx context.Context, v role.View, symptom string) (ledger.Diagnosis, error) {
	found, _, err := d.ask(ctx, v, role.Request{Title: d.Asker.Title(symptom)}, prompt.Input{Checks: v.Config.Verify.Commands, Goal: symptom})
	return found, err
}

// ask also returns what is needed of the owner, if no agent can mend the fault.
func (d Debugger) ask(ctx context.Context, v role.View, request role.Request, input prompt.Input) (found ledger.Diagnosis, need string, err error) {
	const longest, longestNeed = 1500, 15000
	request.Role, request.Template, input.State = config.Debugger, prompt.Debugger, v.State.String()
	request.Prompt = func() (branch.Files, prompt.Input) { return v.Files, input }
	request.UseReply = func(reply role.Reply) (string, error) {
		if reply.Status == "blocked" {
			need = planning.OneLine(cmp.Or(strings.TrimSpace(reply.Question+" "+reply.Diagnosis.Diagnosis), reply.Guidance, reply.Summary), longestNeed)
			reply.Diagnosis.Diagnosis = cmp.Or(reply.Diagnosis.Diagnosis, need)
		}
		if reply.Diagnosis == (ledger.Diagnosis{}) {
			return "", &outcome.Failure{Reason: "it wrote no diagnosis to " + prompt.ResultFile}
		}
		found = ledger.Diagnosis{Diagnosis: prompt.Excerpt(reply.Diagnosis.Diagnosis, longest), Guidance: prompt.Excerpt(reply.Guidance, longest)}
		return cmp.Or(found.Diagnosis, found.Guidance), nil
	}
	err = d.Asker.Ask(ctx, v, request)
	return found, need, err
}
