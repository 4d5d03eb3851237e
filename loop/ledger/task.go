package ledger

import "kelix/planning"

// Task is the record of one task under one title.
type Task struct {
	Fingerprint string `json:"fingerprint"`
	Failed      int    `json:"failed,omitempty"`
	// CutOff counts the attempts that were stopped at a budget's cap.
	CutOff int `json:"cut_off,omitempty"`
	// Hopeless marks a failure that another attempt would not mend.
	Hopeless bool `json:"hopeless,omitempty"`
	// Settled is set once the task has landed or been blocked. If it can run
	// again after that, the owner has reopened it and its count starts anew.
	Settled   bool       `json:"settled,omitempty"`
	Reason    string     `json:"reason,omitempty"`
	Output    string     `json:"output,omitempty"`
	Summary   string     `json:"summary,omitempty"` // the last executor's
	Changes   *Changes   `json:"changes,omitempty"` // where the next attempt starts
	Candidate *Candidate `json:"candidate,omitempty"`

	// Conflicts counts the candidates that no longer applied. Earlier is the last
	// of them, and Contested lists its files.
	Conflicts int      `json:"conflicts,omitempty"`
	Earlier   *Changes `json:"earlier,omitempty"`
	Contested []string `json:"contested,omitempty"`
	// Lost counts the agents that went down with their node.
	Lost int `json:"lost,omitempty"`

	// Strikes are the failed attempts, kept for the debugger.
	Strikes []Strike `json:"strikes,omitempty"`
	// Debugged is set once the debugger has had its run, whatever came of it.
	Debugged *Diagnosis `json:"debugged,omitempty"`
	// Raised lists why the task is reviewed before it lands, whatever its level.
	Raised []string `json:"raised,omitempty"`
	// Upheaval says why the task's dependents are reopened when it lands.
	Upheaval string `json:"upheaval,omitempty"`
	// Shown is the held change that the owner last looked at.
	Shown string `json:"shown,omitempty"`
	// Rejected is the owner's reason for sending the task's work back, until they approve other work or that lands.
	Rejected string `json:"rejected,omitempty"`
	// LostBy is the owner's commit that took the task's landed work out by accident.
	LostBy string `json:"lost_by,omitempty"`
}

// Strike is one failed attempt.
type Strike struct {
	Reason string `json:"reason"`
	Output string `json:"output,omitempty"`
	Commit string `json:"commit,omitempty"` // that has its changes
	// Transcript has all of the output.
	Transcript string `json:"transcript,omitempty"`
}

// Diagnosis is what a debugger gives.
type Diagnosis struct {
	Diagnosis string `json:"diagnosis,omitempty"`
	Guidance  string `json:"guidance,omitempty"`
}

// Changes is a tree and the commit that it was made from.
type Changes struct {
	Base string `json:"base"`
	Tree string `json:"tree"`
}

// Candidate is an agent's finished work on its way to the branch.
type Candidate struct {
	Changes
	// Arrived is the work as it was before it was found on the tip, where another
	// commit has brought it. Changes is then empty, and only the receipt lands.
	Arrived  *Changes `json:"arrived,omitempty"`
	Summary  string   `json:"summary,omitempty"`
	Trailers []string `json:"trailers"`
	// Brief identifies what the agent was asked for.
	Brief string `json:"brief"`
	// Commit is the tree on top of Base, once hooks and signing have passed.
	Commit string `json:"commit,omitempty"`
	// Passed identifies the code and the checks that last passed together.
	Passed string `json:"passed,omitempty"`
	// Overlap lists the owner's uncommitted files that keep it from landing.
	Overlap []string `json:"overlap,omitempty"`
	Lessons []string `json:"lessons,omitempty"`
	// Proved is set once it has been found to be done test-first.
	Proved bool `json:"proved,omitempty"`
	// Proof is its grade, as found at the level ProofLevel.
	Proof      *planning.Proof `json:"proof,omitempty"`
	ProofLevel string          `json:"proof_level,omitempty"`
	// NoTest is why, by its executor's word, no test can show it.
	NoTest string `json:"no_test,omitempty"`
	// Concerns are the reasons to look at it, besides those of its proof.
	Concerns []planning.Concern `json:"concerns,omitempty"`
	// Stamp is the review, the concerns and the proof that Commit's message records.
	Stamp  string `json:"stamp,omitempty"`
	Review Review `json:"review,omitzero"`
}

// Review is how far a candidate is through its review. It survives a clean
// replay, and no other change.
type Review struct {
	Checked  string `json:"checked,omitempty"`  // what the checks printed
	Unusable int    `json:"unusable,omitempty"` // runs that gave no verdict
	Accepted bool   `json:"accepted,omitempty"`
	Held     bool   `json:"held,omitempty"` // the runner has put it aside for the owner
	Approved bool   `json:"approved,omitempty"`
	// ChangedTests shows the reviewer the old tests that no longer pass.
	ChangedTests string `json:"changed_tests,omitempty"`
	// ChangesProof says which of them prove other requirements. The owner then decides,
	// and Refused has the findings of a reviewer who would not.
	ChangesProof string `json:"changes_proof,omitempty"`
	Refused      string `json:"refused,omitempty"`
}

// Task returns the record of a task as it now stands in the plan.
func (l Ledger) Task(task *planning.TaskStatus) Task {
	record, known := l.Tasks[task.ID]
	if !known || record.Fingerprint != planning.Fingerprint(task.Title) {
		return Task{}
	}
	if record.Candidate != nil && record.Candidate.Brief != task.Brief() {
		record.Candidate = nil // the owner now asks for something else
	}
	if record.Settled && (task.State == planning.Ready || task.State == planning.Waiting) {
		record.Failed, record.CutOff, record.Hopeless, record.Settled = 0, 0, false, false
		record.Strikes, record.Debugged, record.Lost = nil, nil, 0
	}
	return record
}

// Set stores the record of a task.
func (l *Ledger) Set(task *planning.TaskStatus, record Task) {
	if record.Failed+record.CutOff+record.Lost == 0 && record.Reason == "" && record.Rejected == "" && record.Candidate == nil && record.Raised == nil {
		delete(l.Tasks, task.ID)
		return
	}
	if l.Tasks == nil {
		l.Tasks = map[string]Task{}
	}
	record.Fingerprint = planning.Fingerprint(task.Title)
	l.Tasks[task.ID] = record
}

// attemptsBeforeDebugger is the least limit of attempts at which the debugger has a
// turn. An owner who sets a lower one wants to pay less.
const attemptsBeforeDebugger = 3

// StruckOut reports whether it is the debugger's turn.
func (t Task) StruckOut(attempts int) bool {
	return !t.Settled && !t.Hopeless && t.Debugged == nil && t.Failed >= attempts && attempts >= attemptsBeforeDebugger
}

// Limit returns how many attempts may fail: a debugger's findings earn one more.
func (t Task) Limit(attempts int) int {
	if t.Debugged != nil && *t.Debugged != (Diagnosis{}) {
		return attempts + 1
	}
	return attempts
}

// Exhausted reports whether the task is due to be blocked.
func (t Task) Exhausted(attempts int) bool {
	return !t.Settled && (t.Hopeless || t.Failed >= t.Limit(attempts) && !t.StruckOut(attempts))
}
