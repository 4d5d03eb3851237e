// Package doctor tries what an unattended run needs.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/disk"
	"kelix/loop/project"
	"kelix/planning"
)

// Finding is the outcome of one of the doctor's trials.
type Finding struct {
	Subject string
	Detail  string
	Warning bool         // Detail is worth a look, but stops no run
	Fault   *fault.Error // nil if it passed
}

// Examination says what the doctor should do beyond looking.
type Examination struct {
	Fix  bool // clear leftovers
	Look bool // run nothing that the config names
	Call bool // make one tiny real call of each agent
	// Dropped names the variables that the owner has and this run does not.
	Dropped []string
	// Recognise names the test runners that checks seem to start, for when no run of them tells. It may be nil.
	Recognise func(checks []string) []string
	// Report is given the events of the set-up, the checks and the calls. It may be nil.
	Report func(event.Event)
}

type doctor struct {
	*project.Project
	Examination
	reportFinding func(Finding)
}

// Examine tries what a run needs, and tells of each trial as it ends. It calls
// no model, unless the examination asks for that.
func Examine(ctx context.Context, p *project.Project, examination Examination, reportFinding func(Finding)) (err error) {
	d := doctor{p, examination, reportFinding}
	if d.Report == nil {
		d.Report = func(event.Event) {}
	}
	d.try("git", p.Machine.Git)
	d.try("disk", p.Machine.Space)
	for _, server := range p.Machine.Outdated() {
		reportFinding(Finding{Subject: "servers", Detail: server, Warning: true})
	}
	hasBranch := d.try("branch", d.tryBranch)
	var v *project.View
	if !d.try("plan", func() (detail string, err error) {
		if v, err = p.Read(); err != nil {
			return "", err
		}
		return fmt.Sprintf("tasks: %d, phases: %d", len(v.Plan.Tasks), len(v.Plan.Phases)), nil
	}) {
		return nil
	}
	d.problems("plan", planning.Errors(v.Plan.Problems))
	configured := d.problems("config", slices.Concat(project.CheckProblems(v.Config), p.AgentProblems(v), p.BudgetProblems(v.Config)))
	var toCall []config.Agent
	if configured {
		reportFinding(Finding{Subject: "config", Detail: v.Config.File})
		for _, agent := range v.Config.Agents() {
			if d.tryAgent(ctx, v, agent) && d.Call {
				toCall = append(toCall, agent)
			}
		}
	}
	var tried *loop.TriedChecks
	if !d.Look {
		tried, err = d.tryRunning(ctx, v, hasBranch, toCall)
	}
	if configured && ctx.Err() == nil {
		d.adviseOnSandbox(v.Config)
		reportFinding(d.proofFinding(v.Config, tried))
	}
	return err
}

// tryRunning tries what the config names. It returns a run of the checks that passed, or nil.
func (d doctor) tryRunning(ctx context.Context, v *project.View, hasBranch bool, toCall []config.Agent) (passed *loop.TriedChecks, err error) {
	if v.Config.SharedRemote() != "" {
		d.try("remote", func() (string, error) { return loop.TryRemote(d.Project) })
	}
	clean, err := d.leftovers()
	if err != nil || !clean || !hasBranch || len(planning.Errors(project.CheckProblems(v.Config))) > 0 {
		return nil, err
	}
	subject, launchers := "worker", v.Config.Launchers
	if len(launchers) == 0 {
		subject, launchers = "checks", []string{""}
	}
	for _, launcher := range launchers {
		if !d.trySandbox(ctx, v, launcher) {
			continue
		}
		tried, err := loop.TryChecksAndRunners(ctx, d.Project, v, launcher, d.Report)
		if d.try(subject, func() (string, error) { return tried.Detail, err }) {
			passed = &tried
		}
	}
	if len(toCall) > 0 && ctx.Err() == nil {
		return passed, loop.TryAgents(ctx, d.Project, v, toCall, d.Report, func(detail string, err error) {
			d.try("call", func() (string, error) { return detail, err })
		})
	}
	return passed, context.Cause(ctx)
}

func (d doctor) try(subject string, trial func() (string, error)) (passed bool) {
	detail, err := trial()
	finding := Finding{Subject: subject, Detail: detail}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		finding.Fault = known
	} else if err != nil {
		finding.Fault = fault.New(fault.Setup, err.Error(), "mend that, and run kelix doctor again")
	}
	d.reportFinding(finding)
	return err == nil
}

func (d doctor) problems(subject string, problems []planning.Problem) (passed bool) {
	const most = 10
	for _, problem := range problems[:min(most, len(problems))] {
		if problem.Warning {
			d.reportFinding(Finding{Subject: subject, Detail: problem.String(), Warning: true})
		} else {
			d.reportFinding(Finding{Subject: subject, Fault: fault.From(fault.Setup, problem)})
		}
	}
	return len(planning.Errors(problems)) == 0
}

// tryBranch also makes a commit that nothing refers to, to try the signing.
func (d doctor) tryBranch() (string, error) {
	if err := d.Branch.Writable(); err != nil {
		return "", err
	}
	tip, err := d.Repo.Tip(d.Branch.Base)
	if err != nil {
		return "", err
	}
	tree, err := d.Repo.Tree(tip)
	if err == nil && !d.Look {
		_, err = d.Repo.Commit(tree, "kelix doctor", tip)
	}
	return d.Branch.Name + " can take commits", err
}

func (d doctor) tryAgent(ctx context.Context, v *project.View, agent config.Agent) (found bool) {
	found = d.try("agent", func() (string, error) {
		if len(v.Config.Launchers) > 0 {
			return agent.Identity() + ": it runs on the workers", nil
		}
		if err := d.Agent.Find(agent); err != nil || d.Look {
			return agent.Identity() + ": found", err
		}
		version, err := d.Agent.Version(ctx, agent, d.Repo.Objects())
		return agent.Identity() + ": " + cmp.Or(version, "found"), err
	})
	warn := func(detail string) { d.reportFinding(Finding{Subject: "agent", Detail: detail, Warning: true}) }
	for _, key := range d.Agent.Describe(agent).Keys {
		if slices.Contains(d.Dropped, key) {
			warn(fmt.Sprintf("cron will not have %s; log %s in, or give it with kelix cron --env-file", key, agent.Adapter))
		}
	}
	if limit := v.Account.Limits[agent.Identity()]; limit.Holds(time.Now()) {
		warn(fmt.Sprintf("%s; it is not called before %s, unless you run kelix resume", limit.Reason, limit.Until.Local().Format(event.TimeFormat)))
	}
	return found
}

// leftovers reports whether the worktrees are free to run the checks in.
func (d doctor) leftovers() (free bool, err error) {
	unlock, err := d.Store.LockRun()
	if err != nil {
		return false, err
	}
	if unlock == nil {
		return false, loop.ErrRunning
	}
	defer unlock()
	found := d.Machine.Leftovers()
	processes := d.Shell.Leftovers()
	if processes > 0 {
		found = append(found, project.Leftover{What: fmt.Sprintf("processes of a run that died: %d", processes), Clear: func() error {
			_, release, err := d.Shell.Recover()
			if err == nil {
				release()
			}
			return err
		}})
	}
	for _, leftover := range found {
		d.try("leftovers", func() (string, error) {
			if !d.Fix {
				return "", fault.New(fault.Setup, leftover.What, "run kelix doctor --fix")
			}
			return "cleared: " + leftover.What, leftover.Clear()
		})
	}
	if len(found) == 0 {
		d.reportFinding(Finding{Subject: "leftovers", Detail: "none"})
	}
	d.spareSpace()
	return processes == 0 || d.Fix, nil
}

// spareSpace is about what takes room and stops no run.
func (d doctor) spareSpace() {
	c, err := d.Config()
	if err != nil {
		return // the owner may want more kept than the defaults say
	}
	pruner := disk.Pruner{Repo: d.Repo, Store: d.Store, Machine: d.Machine}
	spare := pruner.SpareWorktrees(max(1, c.Loop.Workers))
	if !d.Fix {
		if len(spare) > 0 {
			d.reportFinding(Finding{Subject: "worktrees", Detail: fmt.Sprintf("spare: %d; kelix doctor --fix removes them", len(spare)), Warning: true})
		}
		return
	}
	for _, worktree := range spare {
		d.try("worktrees", func() (string, error) { return "removed: " + worktree.What, worktree.Clear() })
	}
	d.try("attempts", func() (string, error) {
		freed, err := pruner.PruneAttemptsNow(c)
		return fmt.Sprintf("%.1f MB freed", float64(freed)/(1<<20)), err
	})
}
