// Package outcome says how an attempt can end without landing, and what each
// ending costs its task.
package outcome

import (
	"errors"
	"math"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/loop/remote"
	"kelix/loop/site"
)

// Ending is one way in which an attempt, or another role's try, falls short.
type Ending int

// The endings.
const (
	Failed       Ending = iota // the agent, or a guard, a hook, a check or the reviewer, said no
	Hopeless                   // it failed in a way that another attempt would not mend
	Limited                    // the agent met a usage limit
	LoggedOut                  // it will not work until the owner acts
	OverBudget                 // it was stopped at a cap
	AgentLost                  // it went down with its node
	MachineFault               // the disk or the processes ran out, perhaps by the work's own doing
	Asked                      // the agent has a question for the owner
	Held                       // the candidate waits for the owner's approval
	Overlaps                   // it would overwrite the owner's uncommitted files
	Conflict                   // it no longer applies to the branch
	ClaimLost                  // another clone has taken the task over
	OutOfTime                  // the run's time was up before the agent had finished
	Interrupted                // by a signal, or by a fault that is not the work's
)

// ErrOutOfTime is why a run's context ends when its time is up.
var ErrOutOfTime = errors.New("the run's time is up")

// cost is what an ending does to a task's attempts.
type cost struct {
	// freeTimes is how often the ending is free. A task that never fits its budget, or
	// that takes every node down, must not run for ever.
	freeTimes int
	count     func(*ledger.Task) *int // of those times, where they are limited
}

const always = math.MaxInt

func cutOffs(task *ledger.Task) *int { return &task.CutOff }
func losses(task *ledger.Task) *int  { return &task.Lost }

var costs = map[Ending]cost{
	Failed:       {},
	Hopeless:     {},
	OverBudget:   {3, cutOffs},
	MachineFault: {3, cutOffs},
	AgentLost:    {10, losses},
	Limited:      {freeTimes: always},
	LoggedOut:    {freeTimes: always},
	Asked:        {freeTimes: always},
	Held:         {freeTimes: always},
	Overlaps:     {freeTimes: always},
	Conflict:     {freeTimes: always},
	ClaimLost:    {freeTimes: always},
	OutOfTime:    {freeTimes: always},
	Interrupted:  {freeTimes: always},
}

// Count enters the ending in a task's record, and reports whether it costs an attempt.
func (e Ending) Count(record *ledger.Task) (isCharged bool) {
	c := costs[e]
	if c.count == nil {
		return c.freeTimes == 0
	}
	*c.count(record)++
	return *c.count(record) > c.freeTimes
}

// Failure is an ending with what is to be said of it.
type Failure struct {
	Ending     Ending
	Reason     string
	Output     string
	Transcript string
	Command    string // the check or set-up that failed, if one did
	IsExcerpt  bool   // Output has only the start and the end of Transcript
	Tests      string // those that failed, if their runner told
	Fault      error  // ends the run, if the ending is free
	Resumable  bool   // a role's next try finds what this one wrote
}

func (f *Failure) Error() string { return f.Reason }

// Of sorts any error by its ending.
func Of(err error) *Failure {
	if failed, ok := errors.AsType[*Failure](err); ok {
		return failed
	}
	ending := Interrupted
	if _, ok := errors.AsType[*branch.OverlapError](err); ok {
		ending = Overlaps
	} else if errors.Is(err, remote.ErrLost) {
		ending = ClaimLost
	}
	return &Failure{Ending: ending, Reason: err.Error(), Fault: err}
}

// IsSiteLost reports whether an error is the loss of a worker's site.
func IsSiteLost(err error) bool {
	_, isLost := errors.AsType[*site.LostError](err)
	return isLost
}
