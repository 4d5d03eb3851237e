package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kelix/adapters/report"
	"kelix/loop/config"
	"kelix/loop/doctor"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

type statusInput struct {
	Task string `json:"task,omitempty" jsonschema:"list only this task, with its notes"`
}

type statusOutput struct {
	overview.Status
	Notes string `json:"notes,omitempty" jsonschema:"of the one task that was asked for"`
}

type gateInput struct {
	Phase string `json:"phase,omitempty" jsonschema:"by default the active one"`
}

type gateOutput struct {
	Phase        string              `json:"phase"`
	Closed       bool                `json:"closed"`
	Missing      []planning.Blocker  `json:"missing" jsonschema:"of a closed phase, the requirements that no longer hold"`
	Requirements []overview.Traced   `json:"requirements"`
	Others       []overview.Evidence `json:"others" jsonschema:"the verified tasks that serve none of those"`
}

type finding struct {
	Where    string `json:"where"`
	Severity string `json:"severity" jsonschema:"ok, warning or error"`
	Text     string `json:"text"`
	Hint     string `json:"hint,omitempty"`
}

type findings struct {
	OK       bool      `json:"ok" jsonschema:"there is no error"`
	Findings []finding `json:"findings"`
}

func (f *findings) add(where, text, hint string, isWarning, isError bool) {
	severity := "ok"
	if isWarning {
		severity = "warning"
	} else if isError {
		severity, f.OK = "error", false
	}
	f.Findings = append(f.Findings, finding{where, severity, text, hint})
}

type reportInput struct {
	Since string `json:"since,omitempty" jsonschema:"a span such as 90m or 7d, or a date; by default 24h"`
}

type logInput struct {
	Task string `json:"task,omitempty" jsonschema:"a task or a role; with one, the output of agents and checks is included"`
}

type logEntry struct {
	Task    string    `json:"task"`
	Role    string    `json:"role"`
	Attempt int       `json:"attempt"`
	Time    time.Time `json:"time"`
	Outcome string    `json:"outcome"`
	Reason  string    `json:"reason"`
	Proof   string    `json:"proof,omitempty" jsonschema:"the grade of a change that landed, with the first tests or the reason"`
	Output  string    `json:"output,omitempty"`
}

type logOutput struct {
	Attempts []logEntry      `json:"attempts" jsonschema:"the latest 20, oldest first"`
	Proof    *planning.Proof `json:"evidence,omitempty" jsonschema:"for the landed or held work of the task that was asked for"`
}

func (s Server) addReaders(server *sdk.Server) {
	addTool(s, server, readTool("status", "Where the project stands: each task with its state, evidence and revision, each phase, spend, and what needs the owner."), s.status)
	addTool(s, server, readTool("gate", "Whether a phase is closed, the evidence for each of its requirements, and what is missing."), gate)
	addTool(s, server, readTool("lint", "What is wrong with the plan or the config, each with its line and the fix."), lint)
	addTool(s, server, readTool("report", "What happened lately, ranked by risk: \"attention\" has what needs the owner, and then the landed work to read, worst first, each with its reasons. It also has what landed clean, failures, cost, the schedule and each requirement's evidence."), s.recentReport)
	addTool(s, server, readTool("log", "The latest attempts, why they failed, and what proves those that landed."), log)
	addTool(s, server, readTool("doctor", "Whether git, the disk, the branch, the config and the agent's program are fit for a run. It does not run the checks."), s.runDoctor)
}

func (s Server) status(_ context.Context, p *project.Project, in statusInput) (out statusOutput, err error) {
	out.Status, err = overview.StatusOf(p)
	if s.shown.note(out.Needs); err != nil || in.Task == "" {
		return out, err
	}
	task, err := overview.TaskOf(p, in.Task)
	out.Tasks, out.Notes = []overview.TaskStatus{task.TaskStatus}, task.Notes
	return out, err
}

func gate(_ context.Context, p *project.Project, in gateInput) (gateOutput, error) {
	g, err := overview.GateOf(p, in.Phase)
	if err != nil {
		return gateOutput{}, err
	}
	evidence, err := overview.SubmissionOf(p, g.ID)
	return gateOutput{g.ID, g.State == planning.Closed, append([]planning.Blocker{}, g.Missing...), evidence.Trace, append([]overview.Evidence{}, evidence.Others...)}, err
}

func lint(_ context.Context, p *project.Project, _ struct{}) (findings, error) {
	out := findings{OK: true, Findings: []finding{}}
	problems, err := overview.Lint(p)
	for _, problem := range problems {
		out.add(strings.TrimSuffix(fmt.Sprintf("%s:%d", problem.File, problem.Line), ":0"), problem.Cause, problem.Hint, problem.Warning, true)
	}
	return out, err
}

func (s Server) recentReport(_ context.Context, p *project.Project, in reportInput) (overview.Report, error) {
	since, err := report.Since(cmp.Or(in.Since, "24h"), time.Now())
	if err != nil {
		return overview.Report{}, err
	}
	r, err := overview.ReportOf(p, since)
	s.shown.note(r.Needs)
	return r, err
}

func log(_ context.Context, p *project.Project, in logInput) (logOutput, error) {
	const most, longestOutput = 20, 2000
	out := logOutput{Attempts: []logEntry{}}
	attempts, err := overview.Log(p, in.Task)
	for _, a := range attempts[max(0, len(attempts)-most):] {
		entry := logEntry{Task: a.Task, Role: cmp.Or(a.Role, string(config.Executor)), Attempt: a.Attempt, Time: a.Time, Outcome: a.Outcome, Reason: a.Reason, Proof: a.Proof}
		if in.Task != "" && a.Agent != nil {
			entry.Output = prompt.Excerpt(cmp.Or(a.Agent.Text, p.Store.ReadTranscript(a.Agent.Transcript)), longestOutput)
		}
		for _, command := range a.Commands {
			if in.Task != "" && !command.Passed {
				entry.Output += "\n$ " + command.Command + "\n" + prompt.Excerpt(p.Store.ReadTranscript(command.Transcript), longestOutput)
			}
		}
		out.Attempts = append(out.Attempts, entry)
	}
	if in.Task != "" {
		task, _ := overview.ProofOf(p, in.Task) // the journal answers even where the plan cannot be read
		out.Proof = task.Proof
	}
	return out, err
}

func (s Server) runDoctor(ctx context.Context, p *project.Project, _ struct{}) (findings, error) {
	out := findings{OK: true}
	err := doctor.Examine(ctx, p, doctor.Examination{Look: true, Recognise: s.Recognise}, func(f doctor.Finding) {
		if f.Fault != nil {
			out.add(f.Subject, f.Fault.Cause, f.Fault.Hint, false, true)
		} else {
			out.add(f.Subject, f.Detail, "", f.Warning, false)
		}
	})
	return out, err
}
