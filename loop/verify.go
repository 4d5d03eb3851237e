package loop

import (
	"context"
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// Verify lets the owner vouch for tasks and requirements: with no references,
// for all that is claimed or changed. If the checks pass on the tip, it commits
// attested receipts and returns their IDs.
func Verify(ctx context.Context, p *project.Project, references []string, report func(event.Event)) ([]string, error) {
	r, release, err := begin(ctx, p, 1, report)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := r.start(); err != nil {
		return nil, err
	}
	v, err := r.Read()
	if err != nil {
		return nil, err
	}
	claim, err := claimOf(v, references)
	if err != nil || len(claim.ids()) == 0 {
		return nil, err
	}
	r.report(event.TipCheckStarted{Commit: v.Tip})
	failed, err := r.checkTip(ctx, v, "verify", claim.checks()...)
	if err != nil {
		return nil, err
	}
	if failed != nil {
		return nil, fault.New(fault.Owner, "nothing was attested: "+failed.reason, "the checks run on what is committed on "+r.Branch.Name+"; commit a fix and try again").With(failed.output)
	}
	_, err = r.Update(func(now *project.View) (branch.Change, error) {
		if same, err := r.SameCode(v.Tip, now.Tip); err != nil {
			return branch.Change{}, err
		} else if !same {
			return branch.Change{}, fault.New(fault.Later, r.Branch.Name+" moved while the checks ran", "try again")
		}
		return now.PlanCommit("attest "+planning.List(claim.ids()), planning.AttestedTrailers(claim.tasks, claim.requirements)...), r.Reconcile(now, true)
	})
	if err != nil {
		return nil, err
	}
	return claim.ids(), r.finish()
}

// claim is what the owner vouches for.
type claim struct {
	tasks        []*planning.TaskStatus
	requirements []*planning.RequirementStatus
}

func claimOf(v *project.View, references []string) (claim, error) {
	var c claim
	if len(references) == 0 {
		return claimAll(v), nil
	}
	for _, reference := range references {
		if requirement := v.Plan.Requirement(reference); requirement != nil && v.Plan.Task(reference) == nil {
			if requirement.State == planning.RequirementUncovered {
				return c, fault.New(fault.Setup, requirement.ID+" has no task, and a receipt alone does not cover it",
					fmt.Sprintf(`add a task with "| req: %s", then verify that task`, requirement.ID))
			}
			if requirement.State != planning.RequirementVerified && !slices.Contains(c.requirements, requirement) {
				c.requirements = append(c.requirements, requirement)
			}
			continue
		}
		task, err := v.Task(reference)
		if err != nil {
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

func claimAll(v *project.View) claim {
	var c claim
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

func (c claim) ids() []string {
	ids := planning.IDs(c.tasks)
	for _, requirement := range c.requirements {
		ids = append(ids, requirement.ID)
	}
	return ids
}

func (c claim) checks() []string {
	var checks []string
	for _, task := range c.tasks {
		checks = append(checks, task.Verify...)
	}
	for _, requirement := range c.requirements {
		checks = append(checks, requirement.Verify...)
	}
	return checks
}
