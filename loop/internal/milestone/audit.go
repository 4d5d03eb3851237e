package milestone

import (
	"context"
	"slices"

	"kelix/loop/event"
	"kelix/loop/internal/check"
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

// Audit runs a milestone's checks on the tip. It changes nothing.
func (m Milestones) Audit(ctx context.Context, v *project.View, reference string) (Audit, error) {
	milestone, err := find(v, reference)
	if err != nil {
		return Audit{}, err
	}
	if _, err := v.Scope(""); err != nil {
		return Audit{}, err
	}
	audit := Audit{Milestone: milestone.Milestone, Commit: v.Tip}
	for _, command := range slices.Concat(v.Config.Verify.Commands, v.Config.Verify.AtGate) {
		audit.Checks = append(audit.Checks, AuditedCheck{Command: command})
	}
	for _, phase := range milestone.Phases {
		audit.Gates = append(audit.Gates, m.GateOf(v, phase))
		for _, requirement := range phase.Coverage {
			if planning.Count(requirement.Tasks, planning.Proposed) == len(requirement.Tasks) {
				continue // its checks may be a planner's, which nobody has approved
			}
			for _, command := range requirement.Verify {
				audit.Checks = append(audit.Checks, AuditedCheck{Requirement: requirement.ID, Command: command})
			}
		}
	}
	m.Checker.Shell.Log.Report(event.TipCheckStarted{Commit: v.Tip})
	failures := map[string]*check.Command{}
	for i, audited := range audit.Checks {
		failed, ran := failures[audited.Command]
		if !ran {
			result, err := m.Checker.Run(ctx, v.Config, "audit", v.Tip, []string{audited.Command})
			if failed = result.Failed; err != nil {
				return audit, err
			} else if failed.IsSetup() {
				return audit, failed.Fault()
			}
		}
		if failures[audited.Command] = failed; failed != nil {
			audit.Checks[i].Failure, audit.Checks[i].Transcript = failed.Reason, failed.Transcript
		}
	}
	return audit, nil
}
