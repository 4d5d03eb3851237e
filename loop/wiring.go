package loop

import (
	"context"

	"kelix/loop/config"
	"kelix/loop/internal/attempt"
	"kelix/loop/internal/check"
	"kelix/loop/internal/debugger"
	"kelix/loop/internal/disk"
	"kelix/loop/internal/gate"
	"kelix/loop/internal/milestone"
	"kelix/loop/internal/planner"
	"kelix/loop/internal/plansync"
	"kelix/loop/internal/preflight"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/review"
	"kelix/loop/internal/role"
	"kelix/loop/internal/tester"
	"kelix/loop/ledger"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/loop/site"
	"kelix/loop/steer"
	"kelix/planning"
)

// The parts are put together anew for each job, since a worker's site can change between two.

// A worker's worktrees.
const (
	agentWorktree  = "agent"
	checkWorktree  = "check"
	reviewWorktree = "review" // where nothing that an executor left can sway the verdict
	proveWorktree  = "prove"
	mutantWorktree = "mutants"
)

func (w *worker) shell(at site.Site) check.Shell {
	p := w.session.project
	return check.Shell{Site: at, Machine: p.Machine, Log: w.log, Worker: w.number, Branch: p.Branch.Name}
}

func (w *worker) checker() check.Checker {
	return check.Checker{Shell: w.shell(w.site), Worktree: w.site.Worktree(checkWorktree), Repo: w.repo, Ledger: w.session.ledger, Jobs: w.session.checkJobs}
}

func (w *worker) prover() proof.Prover {
	mutants := w.checker()
	mutants.Worktree = w.site.Worktree(mutantWorktree)
	return proof.Prover{Repo: w.repo, Checker: w.checker(), MutantChecker: mutants}
}

func (w *worker) caller() role.Caller {
	return role.Caller{Site: w.site, Machine: w.session.project.Machine, Log: w.log, Worker: w.number, Objects: w.repo.Objects()}
}

func (w *worker) asker(v *project.View, worktreeName string) role.Asker {
	worktree := w.site.Worktree(worktreeName)
	return role.Asker{
		Caller: w.caller(), Worktree: worktree, Reserve: w.reserver(v), Ledger: w.session.ledger,
		Documents: func(v role.View, about string) (texts map[string]string, err error) {
			texts, _, err = preflight.Preflight{Repo: w.repo, Checkout: w.session.project.Checkout}.Documents(v.Tip, v.Config.Git.Copy, about)
			return texts, err
		},
		Prepare: func(ctx context.Context, c config.Config, subject string, at ledger.Changes) (err error) {
			if at.Tree == "" {
				at.Tree, err = w.repo.Tree(at.Base)
			}
			if err == nil {
				_, err = w.shell(w.site).Prepare(ctx, worktree, c, subject, at)
			}
			return err
		},
	}
}

func (w *worker) reviewer(v *project.View) review.Reviewer {
	return review.Reviewer{Repo: w.repo, Asker: w.asker(v, reviewWorktree), Secrets: w.log.Secrets}
}

func (w *worker) debugger(v *project.View) debugger.Debugger {
	return debugger.Debugger{Asker: w.asker(v, agentWorktree), Repo: w.repo, Ledger: w.session.ledger}
}

func (w *worker) attemptSteps(v *project.View) attempt.Steps {
	copies := attempt.CopiesOf(w.local.Worktree(agentWorktree), v.Tip, v.Config.Git.Copy)
	s, checker, guard := w.session, w.checker(), attempt.Guard{Repo: w.repo, Secrets: w.log.Secrets, Copies: copies}
	recorder := attempt.Recorder{Repo: w.repo, Ledger: s.ledger, Guard: guard, Machine: s.project.Machine, Log: w.log}
	return attempt.Steps{
		Executor:  attempt.Executor{Repo: w.repo, Caller: w.caller(), Worktree: w.site.Worktree(agentWorktree), Checker: checker, Ledger: s.ledger, Copies: copies},
		Guard:     guard,
		Committer: attempt.Committer{Repo: w.repo, Worktree: w.local.Worktree(agentWorktree), Shell: w.shell(w.local), Checker: checker, Guard: guard},
		Verifier:  attempt.Verifier{Prover: w.prover(), Checker: checker, Reviewer: w.reviewer(v), Recorder: recorder},
		Lander:    attempt.Lander{Repo: w.repo, Train: s.train, Branch: landingRequests{w}, Guard: guard, Report: w.log.Report},
		Recorder:  recorder,
	}
}

// The parts below write the plan, so only the session's goroutine may use them.

func (w *worker) gate(v *project.View) gate.Gate {
	s := w.session
	return gate.Gate{
		Plan: s.project, Checker: w.checker(), Reviewer: w.reviewer(v), Prover: w.prover(), SyncRemote: s.syncRemote, Report: w.log.Report,
		Commit: w.repo.Commit, Land: func(base, commit string) error { return s.land(base, commit, remote.Gate) },
	}
}

func (w *worker) tester(v *project.View) tester.Tester {
	return tester.Tester{Plan: w.session.project, Asker: w.asker(v, agentWorktree), Prover: w.prover()}
}

func (w *worker) planner(v *project.View) planner.Planner {
	return planner.Planner{Project: w.session.project, Repo: w.repo, Asker: w.asker(v, agentWorktree), Log: w.log}
}

func (w *worker) milestones() milestone.Milestones {
	p := w.session.project
	gateOf := func(v *project.View, phase *planning.PhaseStatus) overview.Gate { return overview.GateIn(p, v, phase) }
	return milestone.Milestones{Plan: p, Repo: p.Repo, Checker: w.checker(), GateOf: gateOf}
}

func (w *worker) planWriter() plansync.Writer {
	p := w.session.project
	return plansync.Writer{Plan: p, Branch: p.Branch, Repo: p.Repo, Report: w.log.Report, Reopen: func(ids []string) error {
		_, err := steer.Reopen(p, ids)
		return err
	}}
}

func (s *session) pruner() disk.Pruner {
	return disk.Pruner{Repo: s.project.Repo, Store: s.project.Store, Machine: s.project.Machine}
}

func (s *session) preflight() preflight.Preflight {
	return preflight.Preflight{Agents: s.project, Repo: s.project.Repo, Checkout: s.project.Checkout, Base: s.project.Branch.Base}
}

func (s *session) missing(w *worker) preflight.Missing {
	return preflight.Missing{Checkout: s.project.Checkout, Repo: s.project.Repo, Worktree: w.checker().Worktree.Dir()}
}
