package loop

import (
	"context"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/internal/planner"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/research"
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

// Discussion is what an agent finds to be open in a phase or a goal.
type Discussion struct {
	Phase     string              `json:"phase"`
	Decisions []planning.Decision `json:"decisions"`
	// Prose is what an agent that listed no decisions wrote instead.
	Prose string `json:"prose"`
}

// Plan has the planner add to the plan. With nothing to plan, it calls no agent.
func Plan(ctx context.Context, p *project.Project, request Request, report func(event.Event)) (Planned, error) {
	return withRunLock(ctx, p, report, func(w *worker, v *project.View) (Planned, error) {
		planned, err := w.planner(v).Plan(ctx, v, planner.Request(request))
		return Planned(planned), err
	})
}

// Discuss has the planner list the open decisions of the request's phase or
// goal. It changes nothing.
func Discuss(ctx context.Context, p *project.Project, request Request, report func(event.Event)) (Discussion, error) {
	return withRunLock(ctx, p, report, func(w *worker, v *project.View) (Discussion, error) {
		discussion, err := w.planner(v).Discuss(ctx, v, planner.Request(request))
		return Discussion(discussion), err
	})
}

// Research has the researcher write or renew the notes that the planner gets:
// on a topic, or with none on the code base. It returns the notes.
func Research(ctx context.Context, p *project.Project, topic string, report func(event.Event)) ([]research.Note, error) {
	return withRunLock(ctx, p, report, func(w *worker, v *project.View) ([]research.Note, error) { return w.planner(v).Research(ctx, v, topic) })
}

// Debug has the debugger find the cause of a symptom on the tip, and proposes
// a task that mends it.
func Debug(ctx context.Context, p *project.Project, symptom string, report func(event.Event)) (found ledger.Diagnosis, id string, err error) {
	found, err = withRunLock(ctx, p, report, func(w *worker, v *project.View) (ledger.Diagnosis, error) {
		found, err := w.debugger(v).DebugSymptom(ctx, role.ViewOf(v), symptom)
		if err != nil {
			return found, role.AsFault(err, config.Debugger, "see kelix log debugger")
		}
		_, err = p.CommitEdits("propose a fix", func(now *project.View) (project.Edits, error) {
			id = now.Plan.NextID()
			_, err := p.AppendTask(now, planning.DebugText(id, symptom, found.Diagnosis, found.Guidance))
			return project.BacklogEdit(now.Plan.Source()), err
		})
		return found, err
	})
	return found, id, err
}

// Decide writes a discussion into its phase's CONTEXT.md, with the answers that
// it has by now, and returns that file's path.
func Decide(p *project.Project, d Discussion) (file string, err error) {
	if p, err = p.Owners(); err != nil {
		return "", err
	}
	file = planning.ContextFile(planning.Phase{ID: d.Phase})
	_, err = p.Amend("note the decisions of phase "+d.Phase, func(v *project.View) (project.Edits, error) {
		return project.Edits{{Name: file, Text: planning.WithDecisions(planning.WithProse(v.Files[file].Text, d.Prose), d.Decisions)}}, nil
	})
	return planning.Path(file), err
}
