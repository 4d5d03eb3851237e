package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// Discussion is what an agent finds to be open in a phase or a goal.
type Discussion struct {
	Phase     string              `json:"phase"`
	Decisions []planning.Decision `json:"decisions"`
	// Prose is what an agent that listed no decisions wrote instead: as an
	// addition to CONTEXT.md, or else as its answer.
	Prose string `json:"prose"`
}

// Discuss has the planner list the open decisions of the request's phase or
// goal. It changes nothing.
func Discuss(ctx context.Context, p *project.Project, request Request, report func(event.Event)) (d Discussion, err error) {
	err = alone(ctx, p, report, func(r *runner, v *project.View) error {
		files, input := backgroundOf(v, v.Files, request.Goal)
		title, contextFile := "discuss the goal", ""
		if request.Goal == "" {
			phase, err := v.Phase(request.Phase)
			if err != nil {
				return err
			}
			d.Phase, title, contextFile = phase.ID, "discuss phase "+phase.ID, planning.ContextFile(phase.Phase)
			input.Phases = []prompt.Phase{describe(v, phase)}
		}
		return r.consult(ctx, v, consultation{
			role: config.Planner, phase: d.Phase, title: title,
			brief: func(last *prompt.Failure) (branch.Files, string, error) {
				input.Failure = last
				text, err := render(v, prompt.Discussion, input)
				return files, text, err
			},
			take: func(result site.Result, output string) (outcome string, err error) {
				if result.Decisions != nil {
					d.Decisions, err = r.openDecisions(result.Decisions, v.Files[contextFile].Text)
					return fmt.Sprintf("open decisions: %d", len(d.Decisions)), err
				}
				if d.Prose = strings.TrimSpace(cmp.Or(r.addedTo(v, contextFile), result.Summary, output)); d.Prose == "" {
					return "", &failure{reason: "it wrote no list of decisions to " + prompt.ResultFile}
				}
				return "answered in prose", nil
			},
		})
	})
	return d, givenUp(err, config.Planner, "see kelix log planner")
}

func (r *runner) openDecisions(listed []planning.Decision, context string) (open []planning.Decision, err error) {
	const most = 12
	for i, decision := range listed[:min(len(listed), most)] {
		decision, whole := decision.Tidied(r.Secrets.Scrub)
		if !whole {
			return nil, &failure{reason: fmt.Sprintf("decision %d lacks a question or a recommendation", i+1)}
		}
		if !decision.IsAnswered(context) && !slices.ContainsFunc(open, func(d planning.Decision) bool { return d.Question == decision.Question }) {
			open = append(open, decision)
		}
	}
	return open, nil
}

// addedTo returns the lines that the agent has added to a file of the plan.
func (r *runner) addedTo(v *project.View, name string) string {
	left, err := r.planLeft()
	if err != nil {
		return ""
	}
	added, _ := planning.Extend(name, v.Files[name].Text, left[name].Text, "", r.Secrets.Scrub) // "" if it did more than add
	return added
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
