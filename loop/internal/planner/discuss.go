package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Discussion is what an agent finds to be open in a phase or a goal.
type Discussion struct {
	Phase     string
	Decisions []planning.Decision
	// Prose is what an agent that listed no decisions wrote instead: as an
	// addition to CONTEXT.md, or else as its answer.
	Prose string
}

// Discuss has the planner list the open decisions of the request's phase or
// goal. It changes nothing.
func (p Planner) Discuss(ctx context.Context, v *project.View, request Request) (d Discussion, err error) {
	files, input := promptInput(v, v.Files, request.Goal)
	title, contextFile := "discuss the goal", ""
	if request.Goal == "" {
		phase, err := v.Phase(request.Phase)
		if err != nil {
			return d, err
		}
		d.Phase, title, contextFile = phase.ID, "discuss phase "+phase.ID, planning.ContextFile(phase.Phase)
		input.Phases = []prompt.Phase{describe(v, phase)}
	}
	err = p.Asker.Ask(ctx, role.ViewOf(v), role.Request{
		Role: config.Planner, Template: prompt.Discussion, Phase: d.Phase, Title: title,
		Prompt: func() (branch.Files, prompt.Input) { return files, input },
		UseReply: func(reply role.Reply) (summary string, err error) {
			if reply.Decisions != nil {
				d.Decisions, err = p.openDecisions(reply.Decisions, v.Files[contextFile].Text)
				return fmt.Sprintf("open decisions: %d", len(d.Decisions)), err
			}
			if d.Prose = strings.TrimSpace(cmp.Or(p.addedTo(v, reply, contextFile), reply.Summary, reply.Output)); d.Prose == "" {
				return "", &outcome.Failure{Reason: "it wrote no list of decisions to " + prompt.ResultFile}
			}
			return "answered in prose", nil
		},
	})
	return d, role.AsFault(err, config.Planner, "see kelix log planner")
}

func (p Planner) openDecisions(listed []planning.Decision, context string) (open []planning.Decision, err error) {
	const most = 12
	for i, decision := range listed[:min(len(listed), most)] {
		decision, whole := decision.Tidied(p.Log.Secrets.Scrub)
		if !whole {
			return nil, &outcome.Failure{Reason: fmt.Sprintf("decision %d lacks a question or a recommendation", i+1)}
		}
		if !decision.IsAnswered(context) && !slices.ContainsFunc(open, func(d planning.Decision) bool { return d.Question == decision.Question }) {
			open = append(open, decision)
		}
	}
	return open, nil
}

// addedTo returns the lines that the agent has added to a file of the plan.
func (p Planner) addedTo(v *project.View, reply role.Reply, name string) string {
	left, err := reply.Plan()
	if err != nil {
		return ""
	}
	added, _ := planning.Extend(name, v.Files[name].Text, left[name].Text, "", p.Log.Secrets.Scrub) // "" if it did more than add
	return added
}
