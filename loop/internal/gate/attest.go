package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// Attest commits the receipts by which the owner vouches for tasks and requirements, if the
// checks pass on the tip, and returns their IDs. No references stand for all that is claimed or changed.
func (g Gate) Attest(ctx context.Context, v *project.View, references []string) ([]string, error) {
	vouched, err := attestationOf(v, references)
	if err != nil || len(vouched.ids()) == 0 {
		return nil, err
	}
	name := g.Checker.Shell.Branch
	g.Report(event.TipCheckStarted{Commit: v.Tip})
	result, err := g.Checker.OnTip(ctx, v, "verify", vouched.checks()...)
	if err != nil {
		return nil, err
	}
	if failed := result.Failed; failed != nil {
		return nil, fault.New(fault.Owner, "nothing was attested: "+failed.Reason, "the checks run on what is committed on "+name+"; commit a fix and try again").With(failed.Output)
	}
	_, err = g.Plan.Update(func(now *project.View) (branch.Change, error) {
		if same, err := g.Plan.SameCode(v.Tip, now.Tip); err != nil || !same {
			return branch.Change{}, cmp.Or[error](err, fault.New(fault.Later, name+" moved while the checks ran", "try again"))
		}
		return now.PlanCommit("attest "+planning.List(vouched.ids()), planning.AttestedTrailers(vouched.tasks, vouched.requirements)...), g.Plan.Reconcile(now, true)
	})
	if err != nil {
		return nil, err
	}
	return vouched.ids(), nil
}

// attestation is what the owner vouches for.
type attestation struct {
	tasks        []*planning.TaskStatus
	requirements []*planning.RequirementStatus
}

func attestationOf(v *project.View, references []string) (attestation, error) {
	var c attestation
	if len(references) == 0 {
		return attestationOfAll(v), nil
	}
	for _, reference := range references {
		if requirement := v.Plan.Requirement(reference); requirement != nil && v.Plan.Task(reference) == nil {
			if requirement.State == planning.RequirementUncovered {
				return c, fault.New(fault.Setup, requirement.ID+" has no task, and a receipt alone does not cover it",
					fmt.Sprintf(`add a task with "| req: %s", then verify that task`, requirement.ID))
			}
			if isDue := requirement.State != planning.RequirementVerified || v.Config.Proof.IsOn() && requirement.LacksProof(); isDue && !slices.Contains(c.requirements, requirement) {
				c.requirements = append(c.requirements, requirement)
			}
			continue
		}
		task, err := v.Task(reference)
		if err != nil {
			return c, err
		}
		if err := v.RefuseOffered(task); err != nil {
			return c, err
		}
		if task.Parked {
			return c, fault.From(fault.Owner, task.Errors()[0])
		}
		if task.State != planning.Verified && !slices.Contains(c.tasks, task) {
			c.tasks = append(c.tasks, task)
		}
	}
	return c, nil
}

func attestationOfAll(v *project.View) attestation {
	var c attestation
	for _, task := range v.Plan.Tasks {
		if task.State == planning.Claimed {
			c.tasks = append(c.tasks, task)
		}
	}
	for _, phase := range v.Plan.Phases {
		for _, requirement := range phase.Coverage {
			if requirement.State == planning.RequirementChanged {
				c.requirements = append(c.requirements, requirement)
			}
		}
	}
	return c
}

func (c attestation) ids() []string {
	ids := planning.IDs(c.tasks)
	for _, requirement := range c.requirements {
		ids = append(ids, requirement.ID)
	}
	return ids
}

func (c attestation) checks() []string {
	var checks []string
	for _, task := range c.tasks {
		checks = append(checks, task.Verify...)
	}
	for _, requirement := range c.requirements {
		checks = append(checks, requirement.Verify...)
	}
	return checks
}
