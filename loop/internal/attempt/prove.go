package attempt

import (
	"context"

	"kelix/loop/config"
	"kelix/loop/internal/proof"
	"kelix/loop/project"
	"kelix/planning"
)

// Stakes is what the plan has to say of a task's proof.
type Stakes struct {
	Acceptance project.Acceptance
	// Proves lists, by a test's name, the requirements that it proves.
	Proves map[string][]string
	// UnprovedWork has the commits of the cited requirements that are only checked.
	UnprovedWork []string
	// landedIn is the last commit of a task that was reopened.
	landedIn string
}

// StakesOf takes that from a reading of the project.
func StakesOf(v *project.View, task *planning.TaskStatus) Stakes {
	stakes := Stakes{Acceptance: v.Acceptance()}
	for _, commit := range v.Plan.Commits(task) {
		stakes.landedIn = commit[:12]
	}
	if v.Config.Proof.IsRequired() {
		stakes.Proves = v.Plan.ProvedRequirements()
	}
	for _, requirement := range task.Requirements {
		if v.Config.Proof.IsOn() && requirement.LacksProof() {
			stakes.UnprovedWork = append(stakes.UnprovedWork, v.Plan.Work(requirement)...)
		}
	}
	return stakes
}

func (a *Attempt) isTestFirst() bool { return proof.IsTestFirst(a.View.Config, a.Task) }

func (a *Attempt) awaitsProof() bool {
	asked := a.View.Config.Proof
	return a.candidate.Arrived == nil && (a.isTestFirst() && !a.candidate.Proved || asked.IsOn() && a.candidate.ProofLevel != string(asked.Level))
}

// checkSettings asks for each test's result where test-first alone needs them.
func (a *Attempt) checkSettings() config.Config {
	settings := a.View.Config
	if !settings.Proof.IsOn() && a.isTestFirst() {
		settings.Proof.Level = config.ProofReport
	}
	return settings
}

// prove grades a candidate that has just passed its checks. The grade survives a clean replay, and no other change.
func (v Verifier) prove(ctx context.Context, a *Attempt) error {
	if !a.awaitsProof() {
		return nil
	}
	settings := a.scope().Narrow(a.View.Config)
	v.Prover.Checker.Shell.Scope, v.Prover.MutantChecker.Shell.Scope = a.scope(), a.scope()
	change := proof.Change{
		Subject: a.Task.ID, Work: a.candidate.Changes, Ran: a.checked, Verify: a.Task.Verify, IsExcused: a.Task.NoProof && !a.isTestFirst(),
		OwnTestsOnly: a.isTestFirst(), EarlierWork: a.Stakes.UnprovedWork, IsForEarlierWork: a.Task.Proves() != nil,
	}
	for _, requirement := range a.Task.Requirements {
		change.Requirements = append(change.Requirements, proof.Requirement{Verify: requirement.Verify, Acceptance: a.Stakes.Acceptance[requirement.ID]})
	}
	finding, err := v.Prover.Prove(ctx, settings, change)
	if err == nil && !a.candidate.Review.Approved { // as one that was held before proof was on
		err = finding.Refusal(settings, a.Task, a.candidate.NoTest)
	}
	if err != nil {
		return err
	}
	a.candidate.Proof, a.candidate.ProofLevel, a.candidate.Proved = new(finding.Excused(a.candidate.NoTest)), string(settings.Proof.Level), a.isTestFirst()
	if changed := finding.Unallowed(a.Task); len(changed) > 0 && settings.Proof.IsRequired() {
		requireReview(a, "it changes tests that passed before: "+planning.List(finding.ChangedTests))
		state := &a.candidate.Review
		state.ChangedTests, state.ChangesProof = v.Reviewer.Secrets.Scrub(proof.Describe(changed)), proof.Hold(changed, a.Task, a.Stakes.Proves)
	}
	return noteRecord(v.Recorder.Ledger, a)
}
