// Package ledger holds what one run tells the next about a branch, where git
// and the plan cannot. Losing it costs attempts over again, never verified work.
package ledger

import "kelix/planning"

// Ledger is the record of one branch.
type Ledger struct {
	Tasks map[string]Task `json:"tasks,omitempty"`
	// Running lists the tasks being worked on, if a run is at work.
	Running []string `json:"running,omitempty"`
	// Uncommitted is set before the runner changes anything that its next plan
	// commit must record.
	Uncommitted bool                `json:"uncommitted,omitempty"`
	GivenIDs    map[string][]string `json:"given_ids,omitempty"`
	// BlockedInARow lists the tasks that ended blocked since one landed.
	BlockedInARow []string `json:"blocked_in_a_row,omitempty"`
	Breaker       *Failure `json:"breaker,omitempty"`
	Gate          *Failure `json:"gate,omitempty"`
	Planning      Planning `json:"planning,omitzero"`
	Tip           Tip      `json:"tip,omitzero"`
	// Hindered is the last tip that the sandbox seemed to make red. It outlasts a resume, after which tasks are tried.
	Hindered TipKey `json:"hindered,omitzero"`
	// QuickFailure is how the last executor ended, if that was at once and with no change.
	QuickFailure *QuickFailure `json:"quick_failure,omitempty"`
	Closed       Closed        `json:"closed,omitzero"`
	Tester       *Tester       `json:"tester,omitempty"`
	// Ideas are still to be written into the backlog.
	Ideas []planning.Idea `json:"ideas,omitempty"`
	// Landings are still to be followed up.
	Landings []Landing `json:"landings,omitempty"`
	// Reviews are those of landed work, by phase; "" is for the tasks in none.
	Reviews map[string]Rounds `json:"reviews,omitempty"`
	// LostCalls counts the agents in a row, other than executors, that went down with their node.
	LostCalls int `json:"lost_calls,omitempty"`
	// Red identifies the latest checks that failed, each with its code.
	Red []string `json:"red,omitempty"`
	// Flaky lists the checks that have since passed on that same code.
	Flaky []string `json:"flaky,omitempty"`
	// Refused is set while the remote refuses pushes to the branch.
	Refused bool  `json:"refused,omitempty"`
	Forge   Forge `json:"forge,omitzero"`
	// Fault is what ended the last run early, if anything did.
	Fault planning.Blocker `json:"fault,omitzero"`
}

// TipKey identifies the code on a tip, and the checks with their set-up.
type TipKey struct {
	Code     string `json:"code,omitempty"`
	Settings string `json:"settings,omitempty"`
}

// Tip is the last result of the checks with no agent's work.
type Tip struct {
	TipKey
	Red *RedTip `json:"red,omitempty"`
	// GivenUpOn is the state of the plan in which a task has failed to mend it.
	GivenUpOn string `json:"given_up_on,omitempty"`
}

// RedTip is how they fail.
type RedTip struct {
	Reason     string   `json:"reason"`
	Output     string   `json:"output,omitempty"`
	Lines      []string `json:"lines,omitempty"` // by which the same failure is known again
	Transcript string   `json:"transcript,omitempty"`
}

// QuickFailure is an executor's failure that may have nothing to do with its task.
type QuickFailure struct {
	Task  string `json:"task"`
	Agent string `json:"agent"`
	Said  string `json:"said"` // identifies how it ended
	Shown string `json:"shown"`
	// InARow counts the calls since it was found to be the set-up's fault.
	InARow int `json:"in_a_row,omitempty"`
	// IsOfAccess is set if it speaks of a key, a login, credit or the network.
	IsOfAccess bool `json:"is_of_access,omitempty"`
	// IsOfOneTask is set while no second task has shown it.
	IsOfOneTask bool `json:"is_of_one_task,omitempty"`
}

// Refund takes back a task's last failed attempt.
func (l *Ledger) Refund(id string) {
	record, isKnown := l.Tasks[id]
	if !isKnown || record.Failed == 0 || record.Settled {
		return
	}
	record.Failed, record.Strikes, record.Reason, record.Output = record.Failed-1, record.Strikes[:max(0, len(record.Strikes)-1)], "", ""
	if n := len(record.Strikes); n > 0 {
		record.Reason, record.Output = record.Strikes[n-1].Reason, record.Strikes[n-1].Output
	}
	l.Tasks[id] = record
}

// Closed is how the closed phases' requirements fared on the code that Key identifies.
type Closed struct {
	Key         string   `json:"key,omitempty"`
	Broken      []Broken `json:"broken,omitempty"`
	CouldNotRun bool     `json:"could_not_run,omitempty"` // since the set-up failed
}

// Broken is a closed requirement whose own check fails.
type Broken struct {
	Requirement string `json:"requirement"`
	Phase       string `json:"phase"`
	Reason      string `json:"reason"`
	Transcript  string `json:"transcript,omitempty"`
}

// Tester is the work on a phase's acceptance tests, until they are stored in the plan.
type Tester struct {
	Phase    string                    `json:"phase"`
	Unusable int                       `json:"unusable,omitempty"`
	Tests    []planning.AcceptanceTest `json:"tests,omitempty"`
	Files    map[string]string         `json:"files"` // nil until the agent has given them
}

// Landing is what a verified task leaves to be written into the plan.
type Landing struct {
	Task     string   `json:"task"`
	Lessons  []string `json:"lessons,omitempty"`
	Upheaval string   `json:"upheaval,omitempty"`
}

// Rounds is the course of a review of landed work.
type Rounds struct {
	Reworks int `json:"reworks,omitempty"`
	// Of identifies the work and the config that the rest is about.
	Of       string `json:"of,omitempty"`
	Unusable int    `json:"unusable,omitempty"`
	// Checked is what the checks printed when they last ran, in the
	// circumstances Passed, for a reviewer that is yet to come.
	Passed  string `json:"passed,omitempty"`
	Checked string `json:"checked,omitempty"`
	// Verified is what the tasks' own commands printed then, for the next call.
	Verified string `json:"verified,omitempty"`
	// Findings are those of a rework that there was no round left for.
	Findings string `json:"findings,omitempty"`
	// Notes has the receipts of the findings, a line each, for the commit that ends the review.
	Notes string `json:"notes,omitempty"`
}

// SetRounds stores the course of a review.
func (l *Ledger) SetRounds(phase string, rounds Rounds) {
	if l.Reviews == nil {
		l.Reviews = map[string]Rounds{}
	}
	if l.Reviews[phase] = rounds; rounds == (Rounds{}) {
		delete(l.Reviews, phase)
	}
}

// Resume forgets all that makes the runner wait, other than blocks and holds.
func (l *Ledger) Resume() {
	l.Breaker, l.Gate, l.BlockedInARow, l.Planning, l.Reviews, l.Flaky = nil, nil, nil, Planning{}, nil, nil
	if l.Tip.Red != nil {
		l.Tip = Tip{}
	}
	if len(l.Closed.Broken) > 0 || l.Closed.CouldNotRun {
		l.Closed = Closed{}
	}
	for _, task := range l.Tasks {
		if task.Candidate != nil && !task.Candidate.Review.Accepted && !task.Candidate.Review.Approved {
			task.Candidate.Review.Unusable, task.Candidate.Review.Held, task.Candidate.Review.Refused = 0, false, ""
		}
	}
}

// Planning is what keeps the loop from calling the planner on every run.
type Planning struct {
	// States are the latest states of the plan that the planner has seen.
	States []string `json:"states,omitempty"`
	// Rounds counts its calls for one failed gate since the owner's part of the plan
	// was Basis.
	Rounds int    `json:"rounds,omitempty"`
	Basis  string `json:"basis,omitempty"`
	// Tries counts those that have failed so far on the state Trying.
	Tries  int    `json:"tries,omitempty"`
	Trying string `json:"trying,omitempty"`
	// Failed is why the last of them gave nothing.
	Failed string `json:"failed,omitempty"`
}

// Failure is something not worth trying again while Circumstances are the same.
type Failure struct {
	Circumstances string `json:"circumstances"`
	Reason        string `json:"reason"`
	Transcript    string `json:"transcript,omitempty"`
	RedTip        bool   `json:"red_tip,omitempty"`   // the tip itself fails the checks
	Unproved      bool   `json:"unproved,omitempty"`  // a gate's checks pass, but it lacks proof
	IsOwners      bool   `json:"is_owners,omitempty"` // no task would mend it
}
