package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kelix/adapters/detached"
	"kelix/loop/config"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

// taskFields are those that a task may be given.
type taskFields struct {
	Notes    string    `json:"notes,omitempty" jsonschema:"lines to add below the task, for its agent; a line such as 'verify: go test ./cart' is a check that kelix will run"`
	Priority *int      `json:"priority,omitempty" jsonschema:"higher runs first; the default is 50"`
	Phase    *string   `json:"phase,omitempty" jsonschema:"a phase's ID, or empty for none"`
	Deps     *[]string `json:"deps,omitempty" jsonschema:"all the tasks that must land first"`
	Reqs     *[]string `json:"reqs,omitempty" jsonschema:"all the requirements that it serves"`
	Files    *[]string `json:"files,omitempty" jsonschema:"globs of what it will change"`
	Review   string    `json:"review,omitempty" jsonschema:"L1, L2 or L3, or by name phase, task or owner; the level can only be raised"`
	Status   string    `json:"status,omitempty" jsonschema:"ready; blocked, to hold it back; or proposed, to leave it for the owner to approve"`
}

func (f taskFields) amendment(title string) planning.Amendment {
	return planning.Amendment{
		Title: strings.TrimSpace(title), Notes: f.Notes, Priority: f.Priority, Phase: f.Phase, Deps: f.Deps, Reqs: f.Reqs, Files: f.Files,
		Review: cmp.Or(planning.LevelOf(f.Review), planning.Level(f.Review)), Status: planning.Status(strings.ToLower(f.Status)),
	}
}

type addInput struct {
	Title string `json:"title" jsonschema:"what is to be done, in one line"`
	taskFields
}

type updateInput struct {
	ID       string `json:"id"`
	Revision string `json:"revision" jsonschema:"the task's, as status gave it"`
	Title    string `json:"title,omitempty"`
	taskFields
}

type answerInput struct {
	ID       string `json:"id" jsonschema:"the task that asks"`
	Answer   string `json:"answer"`
	Revision string `json:"revision,omitempty" jsonschema:"the task's, as status gave it with the question; the answer is refused if the task has changed since"`
}

type startInput struct {
	Phase         string `json:"phase,omitempty" jsonschema:"work only on this phase"`
	MaxIterations int    `json:"max_iterations,omitempty"`
	Workers       int    `json:"workers,omitempty"`
}

type stopOutput struct {
	Running bool `json:"running" jsonschema:"a run is still finishing its current tasks"`
}

func (s Server) addWriters(server *sdk.Server) {
	addTool(s, server, writeTool("add_task", "Add a task to the backlog. A run that is at work takes it from its next iteration.", false),
		func(_ context.Context, p *project.Project, in addInput) (overview.TaskDetail, error) {
			return steer.AddTask(p, in.amendment(in.Title))
		})
	addTool(s, server, writeTool("update_task", "Change the given fields of an open task. It is refused if the task has changed since its revision was read.", true),
		func(_ context.Context, p *project.Project, in updateInput) (overview.TaskDetail, error) {
			return steer.UpdateTask(p, in.ID, in.Revision, in.amendment(in.Title))
		})
	addTool(s, server, writeTool("answer", "Give the owner's answer to a blocked task's question, which makes it ready.", false), s.answer)
	addTool(s, server, writeTool("start", "Start kelix loop in the background, also after a stop. It pays for agents and lands commits, and goes on after this session.", false), s.start)
	addTool(s, server, writeTool("stop", "Have any run stop once its current tasks are finished, and keep later ones from starting.", false),
		func(_ context.Context, p *project.Project, _ struct{}) (out stopOutput, err error) {
			out.Running, err = steer.Stop(p)
			return out, err
		})
}

func (s Server) answer(_ context.Context, p *project.Project, in answerInput) (overview.TaskDetail, error) {
	if err := s.OwnerOnly(); err != nil {
		return overview.TaskDetail{}, err
	}
	if in.Revision == "" {
		var err error
		if in.Revision, err = s.shown.revisionFor(p, in.ID); err != nil {
			return overview.TaskDetail{}, err
		}
	}
	id, err := steer.AnswerAt(p, in.ID, in.Revision, in.Answer)
	if err != nil {
		return overview.TaskDetail{}, err
	}
	return overview.TaskOf(p, id)
}

func (s Server) start(_ context.Context, p *project.Project, in startInput) (detached.Run, error) {
	if err := s.OwnerOnly(); err != nil {
		return detached.Run{}, err
	}
	if in.MaxIterations < 0 || in.Workers < 0 || in.Workers > config.MostWorkers {
		return detached.Run{}, fmt.Errorf("max_iterations must be 1 or more, and workers from 1 to %d", config.MostWorkers)
	}
	if running, err := steer.AllowRuns(p, in.Phase); err != nil || running {
		return detached.Run{Running: running}, err
	}
	var args []string
	if in.Phase != "" {
		args = append(args, "--phase", in.Phase)
	}
	if in.MaxIterations != 0 {
		args = append(args, "--max-iterations", strconv.Itoa(in.MaxIterations))
	}
	if in.Workers != 0 {
		args = append(args, "--workers", strconv.Itoa(in.Workers))
	}
	return s.Start(args)
}
