package request

import (
	"context"
	"fmt"
	"slices"

	"kelix/loop/config"
	"kelix/loop/internal/check"
	"kelix/loop/project"
	"kelix/planning"
)

// Reopened is one cause for which a closed phase would not stay so.
type Reopened struct {
	Phase string `json:"phase"`
	Cause string `json:"cause"`
	// Requirement and Output are set for a check that fails.
	Requirement string `json:"requirement,omitempty"`
	Output      string `json:"output,omitempty"`
}

// Phases compares a plan before a request with the plan after it.
type Phases struct {
	Before, After *project.View // nil where there is no roadmap, or none that can be read
	Unreadable    error         // why After cannot be read
	Checker       check.Checker
	Config        config.Config
	// ChangesCode is false if only the plan's folder differs, so that no check can have another result.
	ChangesCode bool
}

// Reopened returns what the request does to the closed phases. It also names the
// requirements whose checks fail with or without it.
func (p Phases) Reopened(ctx context.Context) (reopened []Reopened, failing []string, err error) {
	if p.Before == nil {
		return nil, nil, nil
	}
	for _, before := range p.Before.Plan.Phases {
		if before.State != planning.Closed {
			continue
		}
		after := p.phaseAfter(before.ID)
		if after == nil || after.State != planning.Closed {
			for _, cause := range p.causes(before, after) {
				reopened = append(reopened, Reopened{Phase: before.ID, Cause: cause})
			}
			continue
		}
		for _, requirement := range after.Coverage {
			failed, wasFailing, err := p.runChecks(ctx, requirement)
			switch {
			case err != nil:
				return nil, nil, err
			case wasFailing:
				failing = append(failing, requirement.ID)
			case failed != nil:
				reopened = append(reopened, Reopened{before.ID, requirement.ID + " no longer holds: " + failed.Reason, requirement.ID, failed.Output})
			}
		}
	}
	return reopened, failing, nil
}

func (p Phases) phaseAfter(id string) *planning.PhaseStatus {
	if p.After == nil {
		return nil
	}
	for _, phase := range slices.Concat(p.After.Plan.Phases, p.After.Plan.Archive().Phases) {
		if phase.ID == id {
			return phase
		}
	}
	return nil
}

func (p Phases) runChecks(ctx context.Context, r *planning.RequirementStatus) (failed *check.Command, wasFailing bool, err error) {
	if len(r.Verify) == 0 || !p.ChangesCode {
		return nil, false, nil
	}
	after, err := p.Checker.RunTwice(ctx, p.Config, "closed-"+r.ID, p.After.Tip, r.Verify)
	if err != nil || after.Failed == nil {
		return nil, false, err
	}
	before, err := p.Checker.RunTwice(ctx, p.Config, "tip", p.Before.Tip, r.Verify)
	return after.Failed, before.Failed != nil, err
}

func (p Phases) causes(before, after *planning.PhaseStatus) []string {
	switch {
	case p.Unreadable != nil:
		return []string{"the plan can no longer be read: " + p.Unreadable.Error()}
	case after == nil:
		return []string{"it is gone from the roadmap, and not in the archive"}
	}
	causes := slices.Concat(requirementCauses(before, after), taskCauses(before, after))
	if len(causes) > 0 {
		return causes
	}
	if problems := planning.Errors(p.After.Plan.Problems); len(problems) > 0 && !after.Complete {
		return []string{problems[0].String()}
	}
	return []string{"its receipt is reverted, or is older than work in it"}
}

func requirementCauses(before, after *planning.PhaseStatus) (causes []string) {
	find := func(phase *planning.PhaseStatus, id string) int {
		return slices.IndexFunc(phase.Coverage, func(r *planning.RequirementStatus) bool { return r.ID == id })
	}
	for _, r := range after.Coverage {
		switch i := find(before, r.ID); {
		case i < 0:
			causes = append(causes, r.ID+" is added")
		case planning.Fingerprint(r.Text) != planning.Fingerprint(before.Coverage[i].Text):
			causes = append(causes, r.ID+" is reworded")
		case !slices.Equal(r.Verify, before.Coverage[i].Verify):
			causes = append(causes, "the verify commands of "+r.ID+" are changed")
		case r.State == planning.RequirementUncovered:
			causes = append(causes, r.ID+" is left with no task")
		}
	}
	for _, r := range before.Coverage {
		if find(after, r.ID) < 0 {
			causes = append(causes, r.ID+" is removed")
		}
	}
	return causes
}

func taskCauses(before, after *planning.PhaseStatus) (causes []string) {
	had := tasksOf(before)
	for _, task := range tasksOf(after) {
		i := slices.IndexFunc(had, func(old *planning.TaskStatus) bool { return old.ID == task.ID })
		switch {
		case task.State == planning.Proposed:
		case i < 0 || had[i].State == planning.Proposed:
			causes = append(causes, fmt.Sprintf("the task %s is added", task.ID))
		case task.State == planning.Reverted:
			causes = append(causes, task.ID+" is reverted")
		case task.State != planning.Verified:
			causes = append(causes, task.ID+" is reverted or reopened")
		case task.Commit != had[i].Commit:
			causes = append(causes, task.ID+" is done again, and has not been through the gate since")
		}
	}
	return causes
}

// tasksOf includes the tasks of other phases that cite its requirements.
func tasksOf(phase *planning.PhaseStatus) []*planning.TaskStatus {
	tasks := slices.Clone(phase.Tasks)
	for _, requirement := range phase.Coverage {
		for _, task := range requirement.Tasks {
			if !slices.Contains(tasks, task) {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}
