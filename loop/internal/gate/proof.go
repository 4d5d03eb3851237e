package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/internal/check"
	"kelix/loop/internal/proof"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// checkWithAcceptance runs the phase's checks with its acceptance tests at their own paths. If
// they pass, and the tip does not have those tests yet, it lands them, which ends this step.
func (g Gate) checkWithAcceptance(ctx context.Context, v *project.View) (result check.Result, isStepOver bool, err error) {
	acceptance, err := g.acceptance(v)
	if err != nil {
		return result, false, err
	}
	phase, files, at := v.Plan.Active, acceptance.Files(), *v
	if len(files) > 0 {
		at.Config.Proof.Level = config.ProofReport // for each test's result
		if at.Tip, err = g.commitAcceptance(v, files); err != nil {
			return result, false, err
		}
	}
	if result, err = g.Checker.OnTip(ctx, &at, "gate-"+phase.ID, slices.Concat(v.Config.Verify.AtGate, phase.Checks())...); err != nil || len(files) == 0 {
		return result, false, err
	}
	if result.Failed != nil {
		result.Failed.Reason = "with the acceptance tests that " + planning.Path(planning.AcceptanceFile(phase.Phase)) + " lists, " + result.Failed.Reason
	}
	for _, r := range phase.Coverage {
		if notRun := proof.NotRun(result.Ran, acceptance[r.ID]); notRun != "" && result.Failed == nil {
			result.Failed = &check.Command{Reason: "its acceptance tests have not passed: " + notRun}
		}
	}
	if result.Failed != nil || at.Tip == v.Tip {
		return result, false, nil
	}
	err = g.Land(v.Tip, at.Tip)
	if overlap, ok := errors.AsType[*branch.OverlapError](err); ok {
		err = g.noteFailure(v, ledger.Failure{Reason: "its acceptance tests pass, but " + overlap.Error() + "; commit, stash or move them", IsOwners: true})
	} else if errors.Is(err, branch.ErrMoved) {
		err = nil // the next step looks again
	}
	return result, true, err
}

// acceptance returns the active phase's tests. Where the tip has a file at a test's path, that is the
// test: it has landed, or is the owner's, since no executor's edit there counts.
func (g Gate) acceptance(v *project.View) (project.Acceptance, error) {
	acceptance := v.Acceptance()
	for _, files := range acceptance {
		for path := range files {
			if text, isThere, err := g.Prover.Repo.File(v.Tip, path); err != nil {
				return nil, err
			} else if isThere {
				files[path] = text
			}
		}
	}
	return acceptance, nil
}

// commitAcceptance returns the tip itself if that has the files.
func (g Gate) commitAcceptance(v *project.View, files map[string]string) (string, error) {
	tipTree, err := g.Prover.Repo.Tree(v.Tip)
	tree, writeErr := proof.WithFiles(g.Prover.Repo, v.Tip, files)
	if err = cmp.Or(err, writeErr); err != nil || tree == tipTree {
		return v.Tip, err
	}
	subject := v.Config.Git.SubjectOf(planning.Task{ID: v.Plan.ActiveID(), Title: "add the phase's acceptance tests"})
	return g.Commit(tree, planning.Message(subject, ""), v.Tip)
}

// proveRequirements returns the receipts for the active phase's requirements that their own tests
// prove, and the IDs of those.
func (g Gate) proveRequirements(ctx context.Context, v *project.View) (trailers, proved []string, err error) {
	acceptance, err := g.acceptance(v)
	if err != nil {
		return nil, nil, err
	}
	for _, r := range v.Plan.Active.Coverage {
		own, work := proof.Requirement{Acceptance: acceptance[r.ID]}, v.Plan.Work(r)
		if v.Config.Proof.IsOn() && r.LacksProof() {
			own.Verify = r.Verify
		}
		if len(own.Verify)+len(own.Acceptance) == 0 || len(work) == 0 {
			continue
		}
		finding, err := g.Prover.ProveRequirement(ctx, v.Config, r.ID, v.Tip, work, own)
		if err != nil {
			return nil, nil, err
		}
		if finding.Grade == planning.Proved {
			trailers, proved = append(trailers, r.ProofTrailers(finding.Proof)...), append(proved, r.ID)
		}
	}
	return trailers, proved, nil
}

// askForProof keeps what has been proved, and adds a task for each other requirement that has never had one.
func (g Gate) askForProof(v *project.View, trailers []string, unproved []*planning.RequirementStatus) error {
	var added []string
	now, err := g.Plan.Update(func(now *project.View) (branch.Change, error) {
		receipts := slices.Clone(trailers)
		added = nil
		if same, err := g.isStillComplete(v, now); err != nil || !same {
			return branch.Change{}, err
		}
		for _, r := range unproved {
			if r = now.Plan.Requirement(r.ID); now.Config.Autonomy.Plan && !r.HadProofTask() {
				task, err := g.Plan.AppendTask(now, r.ProofTaskText(now.Plan.NextID()))
				if err != nil {
					return branch.Change{}, err
				}
				receipts, added = append(receipts, r.ProofTaskTrailer()), append(added, task.ID+" for "+r.ID)
			}
		}
		if len(receipts) == 0 {
			return branch.Change{}, nil
		}
		return now.PlanCommit("ask for proof in phase "+v.Plan.ActiveID(), receipts...), g.Plan.Reconcile(now, true)
	})
	if err != nil {
		return err
	}
	if len(added) > 0 {
		g.Report(event.Notice{Text: "added tasks to prove what is only checked: " + planning.List(added)})
		return nil
	}
	if same, err := g.isStillComplete(v, now); err != nil || !same {
		return err
	}
	return g.noteFailure(v, ledger.Failure{Reason: unproved[0].ProofBlocker().Cause, Unproved: true, IsOwners: true})
}
