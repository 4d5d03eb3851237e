package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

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
func Plan(ctx context.Context, p *project.Project, request Request, report func(event.Event)) (planned Planned, err error) {
	err = alone(ctx, p, report, func(r *runner, v *project.View) error {
		job := &planJob{runner: r, request: request, aim: planning.Aim{Goal: request.Goal != ""}}
		if err := job.takeAim(v); err != nil || !job.aim.Goal && len(job.aim.Phases) == 0 {
			return err
		}
		err := job.run(ctx, v)
		planned = job.planned
		return givenUp(err, config.Planner, "see kelix log planner; say more of what you want, or write the plan by hand")
	})
	return planned, err
}

// planJob is one piece of planning, over all of its tries.
type planJob struct {
	*runner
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

func (j *planJob) takeAim(v *project.View) error {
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
	if phase == v.Plan.Active && phase.Complete && v.Gate != nil {
		j.gate, j.aim.Task = v.Gate, true
	}
}

func (j *planJob) run(ctx context.Context, v *project.View) error {
	const longestTitle = 80
	j.shown = v.With(branch.Change{Backlog: v.Plan.Synced(), State: v.State("").String()})
	j.draft = j.shown
	job := consultation{
		role: config.Planner, title: cmp.Or(planning.OneLine(j.Secrets.Scrub(j.request.Goal), longestTitle), "plan phase "+planning.List(j.aim.Phases)),
		brief: func(last *prompt.Failure) (branch.Files, string, error) { return j.brief(v, last) }, take: j.take,
		spent: j.spentTries, onFailure: j.onFailure,
	}
	if len(j.aim.Phases) == 1 {
		job.phase = j.aim.Phases[0]
	}
	return j.consult(ctx, v, job)
}

func (j *planJob) brief(v *project.View, last *prompt.Failure) (branch.Files, string, error) {
	files, input := backgroundOf(v, j.draft, j.request.Goal)
	input.Failure, input.Context = last, planning.WithDecisions("", j.request.Decisions)
	input.Next = prompt.IDs{Milestone: v.Plan.NextMilestoneID(), Phase: v.Plan.NextPhaseID(), Requirement: v.Plan.NextRequirementID(), Task: v.Plan.NextID()}
	for _, id := range j.aim.Phases {
		input.Phases = append(input.Phases, describe(v, v.Plan.Phase(id)))
	}
	if j.gate != nil {
		const longestOutput = 4000
		input.Gate = &prompt.Failure{Reason: j.gate.Reason, Output: prompt.Excerpt(j.Store.ReadTranscript(j.gate.Transcript), longestOutput)}
	}
	text, err := render(v, prompt.Planner, input)
	return files, text, err
}

// take adds to the plan, as it is by now, what the planner has added to its copy.
func (j *planJob) take(result site.Result, _ string) (outcome string, err error) {
	if result.Status == "blocked" {
		return "", &failure{reason: "it needs to know: " + cmp.Or(result.Question, result.Summary, "it did not say what"), hopeless: true}
	}
	left, err := j.planLeft()
	if err != nil {
		return "", err
	}
	var added planning.Added
	v, err := j.CommitEdits("plan "+cmp.Or(planning.List(j.aim.Phases), "a new goal"), func(now *project.View) (made project.Edits, err error) {
		if err := j.Edit(now, now.Plan.Synced()); err != nil {
			return nil, err
		}
		draft := now.Plan.WithDraft(j.shown.Texts(), left.Texts(), j.aim, j.Secrets.Scrub)
		made = append(j.contexts(now, draft.Phases), project.PlanEdits(draft.Texts)...)
		if added = draft.Added; len(draft.Problems) == 0 {
			return made, nil
		}
		j.shown, j.draft = now.With(branch.Change{Backlog: now.Plan.Source()}), now.With(branch.Change{Edits: project.PlanEdits(draft.Texts)})
		return nil, refusalOf(draft.Problems, draft.Texts != now.Plan.Texts())
	})
	if err != nil {
		return "", err
	}
	j.planned = Planned{Added: added, Plan: v.Plan, Summary: result.Summary}
	j.summary.Planned = append(j.summary.Planned, added.Tasks...)
	return "proposed " + cmp.Or(planning.List(added.Tasks), "nothing"), nil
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

func refusalOf(problems []planning.Problem, resumable bool) *failure {
	var lines []string
	for _, problem := range problems {
		lines = append(lines, problem.String(), "  hint: "+problem.Hint)
	}
	reason := problems[0].String()
	if len(problems) > 1 {
		reason += fmt.Sprintf(" (and %d more)", len(problems)-1)
	}
	return &failure{reason: reason, output: strings.Join(lines, "\n"), resumable: resumable}
}
