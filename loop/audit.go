package loop

import (
	"context"
	"errors"
	"slices"

	"kelix/loop/event"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// Audit is the evidence for a milestone, with its checks run anew.
type Audit struct {
	planning.Milestone
	Commit string // that was checked
	Gates  []overview.Gate
	Checks []AuditedCheck
}

// AuditedCheck is one check of the project, or of a requirement.
type AuditedCheck struct {
	Requirement string
	Command     string
	Failure     string // "" if it passed
	Transcript  string
}

// Passed reports whether every gate is closed and every check passes.
func (a Audit) Passed() bool {
	return !slices.ContainsFunc(a.Gates, func(g overview.Gate) bool { return g.State != planning.Closed }) &&
		!slices.ContainsFunc(a.Checks, func(c AuditedCheck) bool { return c.Failure != "" })
}

// AuditOf runs a milestone's checks on the tip. It changes nothing.
func AuditOf(ctx context.Context, p *project.Project, reference string, report func(event.Event)) (audit Audit, err error) {
	err = alone(ctx, p, report, func(r *runner, v *project.View) error {
		milestone, err := milestoneOf(v, reference)
		if err == nil {
			audit, err = r.audit(ctx, v, milestone)
		}
		return err
	})
	return audit, err
}

func (r *runner) audit(ctx context.Context, v *project.View, milestone planning.MilestoneStatus) (Audit, error) {
	if _, err := v.Scope(""); err != nil {
		return Audit{}, err
	}
	audit := Audit{Milestone: milestone.Milestone, Commit: v.Tip}
	for _, command := range v.Config.Verify.Commands {
		audit.Checks = append(audit.Checks, AuditedCheck{Command: command})
	}
	for _, phase := range milestone.Phases {
		audit.Gates = append(audit.Gates, overview.GateIn(r.Project, v, phase))
		for _, requirement := range phase.Coverage {
			if planning.Count(requirement.Tasks, planning.Proposed) == len(requirement.Tasks) {
				continue // its checks may be a planner's, which nobody has approved
			}
			for _, command := range requirement.Verify {
				audit.Checks = append(audit.Checks, AuditedCheck{Requirement: requirement.ID, Command: command})
			}
		}
	}
	r.report(event.TipCheckStarted{Commit: v.Tip})
	failures := map[string]*failure{}
	for i, check := range audit.Checks {
		failed, ran := failures[check.Command]
		if !ran {
			_, err := r.runChecks(ctx, v, "audit", v.Tip, []string{check.Command})
			if failed, _ = errors.AsType[*failure](err); failed == nil && err != nil {
				return audit, err
			} else if failed != nil && failed.step == event.Setup {
				return audit, failed.asFault()
			}
		}
		if failures[check.Command] = failed; failed != nil {
			audit.Checks[i].Failure, audit.Checks[i].Transcript = failed.reason, failed.transcript
		}
	}
	return audit, nil
}
