package loop

import (
	"cmp"
	"fmt"
	"slices"

	"kelix/loop/fault"
	"kelix/loop/internal/block"
	"kelix/loop/internal/budget"
	"kelix/loop/internal/clones"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// state is what a run knows beyond the project's view.
type state struct {
	phase         string // the only one to work on, if any
	quick         string // the only task to run, if any
	maxIterations int    // 0 for the config's

	iterations int
	// failedInARow counts the candidates that have failed a check of the project since one landed.
	failedInARow int
	cannotLand   map[string]bool // tasks that cannot land in this run
	sawRedTip    bool            // so that one run asks once

	// hasTriedTip lets the next agent start though the tip has moved on since, or a busy branch would get no work done.
	hasTriedTip bool

	// These are read anew for each step.
	isTipUnknown bool
	redTip       *ledger.RedTip
	jobs         []job
	isStopped    bool
	offer        budget.Offer            // for a call of the executor
	offers       map[string]budget.Offer // the same, for each of its other models or profiles
	claims       claims
}

// claims is who has which work, as last fetched.
type claims interface {
	IsShared() bool
	Holds(key remote.Key) bool
	Others(key remote.Key) (remote.Claim, bool)
}

// job is a task that a worker has.
type job struct {
	task    string
	files   []string // that it is expected to change
	isAlone bool
}

// action is a kind of step.
type action string

const (
	waitForWorkers  action = "wait for workers"
	waitForLimit    action = "wait for a limit"
	endRun          action = "end the run"
	attemptTask     action = "attempt"
	resumeCandidate action = "resume the kept candidate"
	debugTask       action = "debug"
	blockTask       action = "block"
	tryTip          action = "see whether the tip passes"
	giveUpOnTip     action = "give up on the red tip"
	recheckTip      action = "see whether the tip passes again"
	addIdeas        action = "add what agents have proposed"
	followUp        action = "follow up landings"
	closePhase      action = "close the phase"
	reviewUnphased  action = "review landed work"
	writeTests      action = "write the phase's acceptance tests"
	checkClosed     action = "check the closed requirements"
	planPhase       action = "plan the phase"
)

// step is the one thing that is due.
type step struct {
	action action
	task   *planning.TaskStatus

	// For the end of a run:
	ending    Ending
	elsewhere []Claimed
	notice    string
	fault     error
}

// next decides on the step. It is a pure function.
func next(v *project.View, s state) step {
	only, err := v.Scope(s.phase)
	if err != nil {
		return step{action: endRun, fault: err}
	}
	suspect := s.suspect(v, only)
	for _, task := range v.Plan.Tasks {
		switch {
		case s.isRunning(task) || task == suspect:
		case s.redTip != nil && project.FailsAsTip(task, v.Ledger.Task(task), s.redTip):
			return step{action: giveUpOnTip, task: task}
		case block.IsDue(v, task):
			return step{action: blockTask, task: task}
		}
	}
	switch active := v.Plan.Active; {
	case len(v.Ledger.Ideas) > 0:
		return step{action: addIdeas}
	case len(v.Ledger.Landings) > 0:
		return step{action: followUp}
	case s.isStopped:
		return s.end(Stopped)
	case s.quick != "":
	case only != nil && only.State == planning.Closed && slices.ContainsFunc(v.Broken, func(b ledger.Broken) bool { return b.Phase == only.ID }):
		return s.end(NeedsOwner)
	case only != nil && only.State == planning.Closed:
		return s.end(Finished)
	case only != nil && only != active:
		return step{action: endRun, fault: fault.New(fault.Owner, fmt.Sprintf("phase %s cannot start while %s is open", only.ID, active.ID), "phases run in order; see "+planning.Command("gate", active.ID))}
	case !s.isOthers(remote.Gate) && v.IsGatesTurn():
		return s.whenIdle(step{action: closePhase}) // what others land would void its checks
	}
	if task := s.pick(v, only); task != nil {
		return s.stepFor(v, task)
	}
	return s.whenIdle(s.stepWithoutTask(v, only))
}

// stepFor starts on a task, if nothing forbids it.
func (s state) stepFor(v *project.View, task *planning.TaskStatus) step {
	switch record := v.Ledger.Task(task); {
	case record.Candidate != nil:
		return step{action: resumeCandidate, task: task}
	case v.Breaker != nil && v.Breaker.RedTip && !s.sawRedTip:
		return s.whenIdle(step{action: recheckTip})
	case v.Breaker != nil:
		return s.end(NeedsOwner)
	case v.Ledger.Refused && s.claims.IsShared() && len(s.jobs) > 0:
		return step{action: waitForWorkers}
	case record.StruckOut(task.Attempts):
		return step{action: debugTask, task: task}
	case s.capReached(v) != Cut:
		return s.end(s.capReached(v))
	case s.isTipUnknown && !s.hasTriedTip && s.offerFor(v, task).Limit == nil:
		return step{action: tryTip, task: task}
	case v.AwaitsTester(task):
		return s.whenIdle(step{action: writeTests})
	case s.offerFor(v, task).Limit != nil:
		return s.whenIdle(step{action: waitForLimit, task: task})
	case s.offerFor(v, task).IsNearCap:
		return s.whenIdle(step{action: attemptTask, task: task})
	}
	return step{action: attemptTask, task: task}
}

func (s state) offerFor(v *project.View, task *planning.TaskStatus) budget.Offer {
	if len(s.offers) > 0 {
		if offer, isOther := s.offers[v.ExecutorChoice(task)]; isOther {
			return offer
		}
	}
	return s.offer
}

// stepWithoutTask is what is due once no task can run, and none does.
func (s state) stepWithoutTask(v *project.View, only *planning.PhaseStatus) step {
	elsewhere := s.claimedElsewhere(v, only)
	// Such a clone looks for more to do when it is done.
	isOtherWorking := slices.ContainsFunc(elsewhere, func(c Claimed) bool { return !c.Kept })
	isReviewDue := only == nil && v.Breaker == nil && v.Batch(nil).IsDue()
	switch {
	case isOtherWorking, len(elsewhere) > 0 && (s.quick != "" || !isReviewDue && !v.IsPlannersTurn()):
		return step{action: endRun, ending: Elsewhere, elsewhere: elsewhere}
	case s.quick != "":
		return endOfQuick(v, v.Plan.Task(s.quick))
	case v.IsClosedCheckDue:
		return step{action: checkClosed}
	case isReviewDue:
		return step{action: reviewUnphased}
	case v.IsPlannersTurn() && s.capReached(v) != Cut:
		return s.end(s.capReached(v))
	case v.IsPlannersTurn():
		return step{action: planPhase}
	case (v.Plan.Active == nil || v.AwaitsMerge() || v.Config.Forge.IsPerTask() && len(s.cannotLand) > 0) && len(v.Blockers()) == 0:
		return s.end(Finished)
	}
	return s.end(NeedsOwner)
}

func endOfQuick(v *project.View, task *planning.TaskStatus) step {
	switch {
	case task == nil || task.State.Finished() || v.IsOffered(task):
		return step{action: endRun, ending: Finished}
	case task.State == planning.Waiting || task.State == planning.Proposed:
		return step{action: endRun, ending: NeedsOwner, notice: fmt.Sprintf("%s was added, but is %s, so it cannot run yet", task.ID, task.State)}
	}
	return step{action: endRun, ending: NeedsOwner}
}

func (s state) whenIdle(then step) step {
	if len(s.jobs) > 0 {
		return step{action: waitForWorkers}
	}
	return then
}

func (s state) end(ending Ending) step { return s.whenIdle(step{action: endRun, ending: ending}) }

// capReached returns the ending of a run that has used up what it may, or else Cut.
func (s state) capReached(v *project.View) Ending {
	switch {
	case s.iterations >= cmp.Or(s.maxIterations, v.Config.Loop.MaxIterations):
		return CapReached
	case s.offer.IsRunSpent:
		return BudgetSpent
	}
	return Cut
}

func (s state) isOthers(key remote.Key) bool {
	_, isClaimed := s.claims.Others(key)
	return isClaimed
}

// claimedElsewhere returns what could run here, if other clones had not claimed it.
func (s state) claimedElsewhere(v *project.View, only *planning.PhaseStatus) (claimed []Claimed) {
	if !s.claims.IsShared() {
		return nil
	}
	add := func(work string, key remote.Key) {
		if claim, ok := s.claims.Others(key); ok {
			claimed = append(claimed, Claimed{work, claim})
		}
	}
	for _, task := range v.Plan.Queue(only) {
		if s.quick == "" || s.quick == task.ID {
			add(task.ID, remote.Task(task.ID))
		}
	}
	for _, other := range clones.DueOtherWork(v) {
		if s.quick == "" {
			add(other.Work, other.Key)
		}
	}
	return claimed
}
