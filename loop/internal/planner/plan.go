// Package planner has agents add to the plan, list its open decisions, and research for it.
package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/internal/runlog"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/markdown"
	"kelix/planning"
)

// Planner has agents think about the plan, and writes what comes of that.
type Planner struct {
	Project interface {
		Update(edit func(*project.View) (branch.Change, error)) (*project.View, error)
		CommitEdits(subject string, edit func(*project.View) (project.Edits, error)) (*project.View, error)
		Edit(v *project.View, backlog string) error
		Reconcile(v *project.View, writing bool) error
		Note(update func(*ledger.Ledger)) error
	}
	Repo interface {
		MergeText(ancestor, ours, theirs string) (string, error)
	}
	Asker role.Asker
	Log   runlog.Log
}

// Request says what is to be planned: a goal, a phase, or else the gaps.
type Request struct {
	Goal  string
	Phase string
	// Decisions are the owner's on the goal. They go to each new phase's CONTEXT.md.
	Decisions []planning.Decision
}

// Planned is what a planner has added to the plan.
type Planned struct {
	planning.Added
	Plan    *planning.Plan
	Summary string
}

// Plan has the planner add to the plan. With nothing to plan, it calls no agent.
func (p Planner) Plan(ctx context.Context, v *project.View, request Request) (Planned, error) {
	job := &planJob{Planner: p, request: request, aim: planning.Aim{Goal: request.Goal != ""}}
	if err := job.choosePhases(v); err != nil || !job.aim.Goal && len(job.aim.Phases) == 0 {
		return Planned{}, err
	}
	err := job.run(ctx, v)
	return job.planned, role.AsFault(err, config.Planner, "see kelix log planner; say more of what you want, or write the plan by hand")
}

// planJob is one piece of planning, over all of its tries.
type planJob struct {
	Planner
	request Request
	aim     planning.Aim
	gate    *ledger.Failure // that the tasks are to mend
	// These carry the loop's own planning over from run to run.
	spentTries int
	onFailure  func(spent int) error

	// shown is the owner's plan as the planner knows it, and draft that with
	// its additions so far.
	shown, draft branch.Files
	planned      Planned
}

func (j *planJob) choosePhases(v *project.View) error {
	switch {
	case j.aim.Goal:
	case j.request.Phase != "":
		phase, err := v.Phase(j.request.Phase)
		if err != nil {
			return err
		}
		if phase.State == planning.Closed {
			return fault.New(fault.Setup, "phase "+phase.ID+" is closed", "add a requirement to it first, or a new phase with kelix phase add")
		}
		j.include(v, phase)
	default:
		for _, phase := range v.Plan.Phases {
			if len(phase.Uncovered()) > 0 || phase == v.Plan.Active && v.NeedsPlanning() {
				j.include(v, phase)
			}
		}
	}
	return nil
}

func (j *planJob) include(v *project.View, phase *planning.PhaseStatus) {
	j.aim.Phases = append(j.aim.Phases, phase.ID)
	if phase == v.Plan.Active && phase.Complete && v.Gate != nil && !v.Gate.IsOwners {
		j.gate, j.aim.Task = v.Gate, true
	}
}

func (j *planJob) run(ctx context.Context, v *project.View) error {
	v, err := j.withResearchRenewed(ctx, v)
	if err != nil {
		return err
	}
	j.shown = v.With(branch.Change{Backlog: v.Plan.Synced(), State: v.State("").String()})
	j.draft = j.shown
	request := role.Request{
		Role: config.Planner, Template: prompt.Planner, Title: cmp.Or(j.Asker.Title(j.request.Goal), "plan phase "+planning.List(j.aim.Phases)),
		Prompt: func() (branch.Files, prompt.Input) { return j.input(v) }, UseReply: j.useReply, Spent: j.spentTries, OnFailure: j.onFailure,
	}
	if len(j.aim.Phases) == 1 {
		request.Phase = j.aim.Phases[0]
	}
	return j.Asker.Ask(ctx, role.ViewOf(v), request)
}

func (j *planJob) input(v *project.View) (branch.Files, prompt.Input) {
	files, input := promptInput(v, j.draft, j.request.Goal)
	input.Context = planning.WithDecisions("", j.request.Decisions)
	input.Next = prompt.IDs{Milestone: v.Plan.NextMilestoneID(), Phase: v.Plan.NextPhaseID(), Requirement: v.Plan.NextRequirementID(), Task: v.Plan.NextID()}
	for _, id := range j.aim.Phases {
		input.Phases = append(input.Phases, describe(v, v.Plan.Phase(id)))
		if name := role.AssumptionsFile(id); files[name].Text != "" {
			input.Research = append(input.Research, prompt.Quoted(planning.Path(name), files[name].Text))
		}
	}
	if j.gate != nil {
		const longestOutput = 4000
		input.Gate = &prompt.Failure{Reason: j.gate.Reason, Output: prompt.Excerpt(j.Log.ReadTranscript(j.gate.Transcript), longestOutput)}
	}
	return files, input
}

// useReply adds to the plan, as it is by now, what the planner has added to its copy.
func (j *planJob) useReply(reply role.Reply) (summary string, err error) {
	if reply.Status == "blocked" {
		return "", &outcome.Failure{Reason: "it needs to know: " + cmp.Or(reply.Question, reply.Summary, "it did not say what"), Ending: outcome.Hopeless}
	}
	left, err := reply.Plan()
	if err != nil {
		return "", err
	}
	var added planning.Added
	aim, gatePasses := j.aim, j.gate != nil && reply.Status == "passes"
	aim.Task = aim.Task && !gatePasses
	v, err := j.Project.CommitEdits("plan "+cmp.Or(planning.List(j.aim.Phases), "a new goal"), func(now *project.View) (made project.Edits, err error) {
		if err := j.Project.Edit(now, now.Plan.Synced()); err != nil {
			return nil, err
		}
		draft := now.Plan.WithDraft(j.shown.Texts(), left.Texts(), aim, j.Log.Secrets.Scrub)
		made = append(j.contexts(now, draft.Phases), project.PlanEdits(draft.Texts)...)
		if added = draft.Added; len(draft.Problems) == 0 {
			return append(j.assumptions(now, added, reply.Summary), made...), nil
		}
		j.shown, j.draft = now.With(branch.Change{Backlog: now.Plan.Source()}), now.With(branch.Change{Edits: project.PlanEdits(draft.Texts)})
		return nil, refusalOf(draft.Problems, draft.Texts != now.Plan.Texts())
	})
	if err != nil {
		return "", err
	}
	j.planned = Planned{Added: added, Plan: v.Plan, Summary: reply.Summary}
	if gatePasses && len(added.Tasks) == 0 {
		return "says that the gate passes now, so the loop tries it again", j.Project.Note(func(l *ledger.Ledger) { l.Gate, l.Closed = nil, ledger.Closed{} })
	}
	return "proposed " + cmp.Or(planning.List(added.Tasks), "nothing"), nil
}

// assumptions keeps the planner's summary with each phase that it has planned.
func (j *planJob) assumptions(now *project.View, added planning.Added, summary string) (made project.Edits) {
	const longest = 4000
	if summary == "" || len(added.Tasks) == 0 {
		return nil
	}
	phases := slices.Concat(j.aim.Phases, added.Phases)
	if len(phases) == 0 {
		phases = []string{""}
	}
	for _, id := range phases {
		name := role.AssumptionsFile(id)
		text := markdown.Parse(now.Files[name].Text).Append("The planner, on " + planning.List(added.Tasks) + ": " + planning.PlainLine(summary, longest))
		made = append(made, branch.Edit{Name: name, Text: text})
	}
	return made
}

// contexts gives each new phase the owner's decisions on the goal. A planner's
// own edits there are dropped, since they would pass for the owner's.
func (j *planJob) contexts(now *project.View, phases []string) (made project.Edits) {
	for _, id := range phases {
		name := planning.ContextFile(planning.Phase{ID: id})
		made = append(made, branch.Edit{Name: name, Text: planning.WithDecisions(now.Files[name].Text, j.request.Decisions)})
	}
	return made
}

func refusalOf(problems []planning.Problem, resumable bool) *outcome.Failure {
	var lines []string
	for _, problem := range problems {
		lines = append(lines, problem.String(), "  hint: "+problem.Hint)
	}
	reason := problems[0].String()
	if len(problems) > 1 {
		reason += fmt.Sprintf(" (and %d more)", len(problems)-1)
	}
	return &outcome.Failure{Reason: reason, Output: strings.Join(lines, "\n"), Resumable: resumable}
}
