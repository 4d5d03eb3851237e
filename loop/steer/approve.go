package steer

import (
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// ApproveAll lets every proposed task run, and returns their IDs. It releases
// no held change, since each of those has to be looked at.
func ApproveAll(p *project.Project) ([]string, error) {
	return approveProposed(p, func(*planning.TaskStatus) bool { return true })
}

func approveProposed(p *project.Project, chosen func(*planning.TaskStatus) bool) (ids []string, err error) {
	_, err = p.Revise(func(v *project.View) (branch.Change, error) {
		tasks := slices.DeleteFunc(v.Plan.Unapproved(), func(task *planning.TaskStatus) bool { return !chosen(task) })
		if ids = planning.IDs(tasks); len(tasks) == 0 {
			return branch.Change{}, nil
		}
		return branch.Change{Edits: project.BacklogEdit(v.Plan.WithReopened(tasks...)), Message: "approve " + planning.List(ids)}, nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// approval is what the owner says yes to.
type approval struct {
	proposed []string
	held     []*planning.TaskStatus
	batches  []project.Batch
}

// Approve lets proposed tasks run and held changes land, and takes landed work
// whose review is stuck as it is. It returns what was waiting for that. Given a
// change's ID, it approves only a task that is held as that change.
func Approve(p *project.Project, references []string, change string) (names []string, err error) {
	if err := p.Follow(); err != nil {
		return nil, err
	}
	v, err := p.Read()
	if err != nil {
		return nil, err
	}
	yes, err := approvalOf(v, references, change)
	if err != nil {
		return nil, err
	}
	if names, err = approveProposed(p, func(task *planning.TaskStatus) bool { return slices.Contains(yes.proposed, task.ID) }); err != nil {
		return nil, err
	}
	for _, task := range yes.held {
		if err := decide(p, v, task, func(record *ledger.Task) {
			record.Candidate.Review.Approved, record.Shown, record.Rejected = true, "", ""
		}); err != nil {
			return names, err
		}
		names = append(names, fmt.Sprintf("%s (change %s)", task.ID, project.ChangeID(v.Held(task))))
	}
	for _, b := range yes.batches {
		review := planning.Review{Level: planning.L1, Verdict: planning.NoVerdict, Approved: true}
		if b.Rounds.Findings != "" {
			review.Verdict = planning.Rework
		}
		if err := p.CloseBatch(b, review); err != nil {
			return names, err
		}
		names = append(names, "the work of "+b.Name())
	}
	return names, nil
}

func approvalOf(v *project.View, references []string, change string) (yes approval, err error) {
	stuck := v.Stuck()
	for _, reference := range references {
		task, err := v.Task(reference)
		if i := slices.IndexFunc(stuck, func(b project.Batch) bool {
			return slices.Contains(b.Tasks, task) || task == nil && b.Phase != nil && b.Phase == v.Plan.Phase(reference)
		}); i >= 0 && change == "" {
			yes.batches, stuck = append(yes.batches, stuck[i]), slices.Delete(stuck, i, i+1)
			continue
		}
		switch {
		case err != nil && v.Plan.Phase(reference) != nil:
			yes.proposed = append(yes.proposed, planning.IDs(v.Plan.Phase(reference).Proposed())...)
		case err != nil:
			return yes, err
		case !v.IsHeld(task) && change == "":
			yes.proposed = append(yes.proposed, task.ID)
		case v.RequireShown(task, change) != nil:
			return yes, v.RequireShown(task, change)
		case !slices.Contains(yes.held, task):
			yes.held = append(yes.held, task)
		}
	}
	return yes, nil
}
