package loop

import (
	"context"
	"errors"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/check"
	"kelix/loop/internal/proof"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// Proving is a change that anyone may have written, and the settings to judge it by.
type Proving struct {
	Base, Head string // commits; Head descends from Base
	Config     config.Config
}

// Proven is the evidence for such a change.
type Proven struct {
	planning.Proof // with no grade if the checks fail
	// Advice says what is missing, or has the output of the check that failed.
	Advice string
}

// Prove asks the three questions of proof. It calls no agent, and moves no ref. Its
// worktrees are its own, so with a store of its own it may run beside a loop.
func Prove(ctx context.Context, p *project.Project, request Proving, report func(event.Event)) (Proven, error) {
	w, prover, release, err := openProver(ctx, p, request.Config, report)
	if err != nil {
		return Proven{}, err
	}
	defer release()
	finding, err := checkAndProve(ctx, w, prover, request)
	return Proven{finding.Proof, finding.Advice}, err
}

func openProver(ctx context.Context, p *project.Project, settings config.Config, report func(event.Event)) (w *worker, prover proof.Prover, release func(), err error) {
	s, closeSession, err := openSession(ctx, p, Options{Workers: 1}, report)
	if errors.Is(err, ErrRunning) {
		err = fault.New(fault.Later, "another kelix prove is at work on this project", "wait for it, or end it with Ctrl-C where it runs")
	}
	if err != nil {
		return nil, prover, nil, err
	}
	w = s.workers[0]
	checkerIn := func(worktree string) check.Checker {
		checker := w.checker()
		checker.Shell, checker.Worktree = w.shell(w.local), w.local.Worktree(worktree)
		return checker
	}
	prover = proof.Prover{Repo: w.repo, Checker: checkerIn(proveWorktree), MutantChecker: checkerIn(proveWorktree + mutantWorktree)}
	return w, prover, func() {
		s.pruner().PruneTranscripts(settings)
		closeSession()
	}, nil
}

func checkAndProve(ctx context.Context, w *worker, prover proof.Prover, request Proving) (proof.Finding, error) {
	settings := request.Config
	settings.Proof.Level = config.ProofReport
	tree, err := w.repo.Tree(request.Head)
	if err != nil {
		return proof.Finding{}, err
	}
	w.log.Report(event.TipCheckStarted{Commit: request.Head})
	result, err := prover.Checker.RunTwice(ctx, settings, "head", request.Head, settings.Verify.Commands)
	if err == nil && couldNotRun(result.Failed) {
		err = faultOnBase(ctx, prover.Checker, settings, result.Failed, request.Base)
	}
	if err != nil {
		return proof.Finding{}, err
	}
	finding, err := prover.Prove(ctx, settings, proof.Change{Subject: "head", Work: ledger.Changes{Base: request.Base, Tree: tree}, Ran: result.Ran, IsExcused: result.Failed != nil})
	if failed := result.Failed; failed != nil {
		finding.Grade, finding.Reason, finding.Advice = "", failed.Reason, failed.Output
	}
	return finding, err
}

func couldNotRun(failed *check.Command) bool {
	return failed != nil && (failed.IsSetup() || failed.Exit.CannotRun())
}

// faultOnBase returns a fault if the checks cannot run on the base either. Otherwise the change broke them.
func faultOnBase(ctx context.Context, checker check.Checker, settings config.Config, failed *check.Command, base string) error {
	var again []string
	if !failed.IsSetup() {
		again = []string{failed.Text}
	}
	onBase, err := checker.Run(ctx, settings, "tip", base, again)
	if err != nil || !couldNotRun(onBase.Failed) {
		return err
	}
	fix := "install the program, name it by its absolute path, or put the set-up in --check or under [verify] setup"
	if onBase.Failed.IsSetup() {
		fix = "install what the set-up needs, or name another under [verify] setup in the base's config"
	}
	return fault.New(fault.Setup, onBase.Failed.Reason+", on the base too",
		"the checks run in a clean copy of the commit, without the files that git ignores; "+fix).With(onBase.Failed.Output)
}
