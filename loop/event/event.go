// Package event holds what a run reports as it goes. The terminal and the
// journal consume these; nothing parses text.
package event

import "time"

// Event is one thing that happened.
type Event interface {
	// Name identifies the kind of event in the journal.
	Name() string
}

// OfWorker is an event with the number of the worker that it is about. What
// starts, steps and ends does so for one worker at a time.
type OfWorker struct {
	Worker int
	Event
}

// Split returns an event's worker, or 0, and the event itself.
func Split(e Event) (worker int, own Event) {
	if of, ok := e.(OfWorker); ok {
		return of.Worker, of.Event
	}
	return 0, e
}

// Step is a part of an attempt or of a gate.
type Step string

// The steps that take time.
const (
	Prepare Step = "prepare"
	Setup   Step = "setup"
	Agent   Step = "agent"
	Commit  Step = "commit"
	Proof   Step = "proof"
	Check   Step = "check"
	Land    Step = "land"
)

// AttemptStarted begins the work on a task.
type AttemptStarted struct {
	Task    string `json:"task"`
	Title   string `json:"title"`
	Attempt int    `json:"attempt"`
	Of      int    `json:"of"`
	Kept    bool   `json:"kept,omitempty"` // an earlier run's candidate, so no agent runs
}

// RoleStarted begins a run of an agent that is not the executor.
type RoleStarted struct {
	Role    string `json:"role"`
	Task    string `json:"task,omitempty"`
	Phase   string `json:"phase,omitempty"`
	Title   string `json:"title"`
	Attempt int    `json:"attempt"`
	Of      int    `json:"of"`
}

// RoleEnded reports what came of that.
type RoleEnded struct {
	Role       string `json:"role"`
	Usable     bool   `json:"usable"`
	Text       string `json:"text"` // what it gave, or why that is of no use
	Transcript string `json:"transcript,omitempty"`
}

// Held reports a candidate that waits for the owner's approval.
type Held struct {
	Task   string `json:"task"`
	Reason string `json:"reason"`
	Change string `json:"change"` // a commit with its diff
}

// Asked reports an executor's question.
type Asked struct {
	Task     string `json:"task"`
	Question string `json:"question"`
}

// Reopened reports verified tasks that have to run again.
type Reopened struct {
	Tasks  []string `json:"tasks"`
	Reason string   `json:"reason"`
}

// Flaky reports a check that failed, and then passed on the same code.
type Flaky struct {
	Command string `json:"command"`
}

// Undone reports a task that the owner has had reverted.
type Undone struct {
	Task   string `json:"task"`
	Commit string `json:"commit"`
}

// ContextUsed reports how many tokens a running agent's conversation has.
type ContextUsed struct {
	Tokens int `json:"tokens"`
}

// Proposed reports new tasks that executors have thought of.
type Proposed struct {
	Tasks []string `json:"tasks"`
}

// GateStarted begins the checks of a phase.
type GateStarted struct {
	Phase string `json:"phase"`
}

// TipCheckStarted begins checks of the branch as it stands.
type TipCheckStarted struct {
	Commit string `json:"commit"`
}

// StepStarted begins a step of whatever started last.
type StepStarted struct {
	Step    Step   `json:"step"`
	Command string `json:"command,omitempty"`
	// Transcript is the file that its output grows in, once there is any.
	Transcript string `json:"transcript,omitempty"`
}

// Activity reports what a running agent is doing.
type Activity struct {
	Text   string `json:"text"`
	IsTool bool   `json:"is_tool,omitempty"` // else a line that it printed
}

// AgentEnded reports one call of an agent, and what it used.
type AgentEnded struct {
	Role       string   `json:"role"`
	Task       string   `json:"task"`
	Attempt    int      `json:"attempt"`
	Agent      string   `json:"agent"`
	Model      string   `json:"model,omitempty"`
	Ending     string   `json:"ending"`
	Reason     string   `json:"reason,omitempty"`
	Text       string   `json:"text,omitempty"`
	Tokens     int      `json:"tokens"`
	CostUSD    *float64 `json:"cost_usd"`
	Seconds    float64  `json:"seconds"`
	Transcript string   `json:"transcript,omitempty"`
}

// CommandEnded reports a check or a set-up command.
type CommandEnded struct {
	Subject    string `json:"subject"` // the task, or what else it ran for
	Step       Step   `json:"step"`
	Command    string `json:"command"`
	Passed     bool   `json:"passed"`
	Transcript string `json:"transcript,omitempty"`
}

// Waiting begins a sleep through a limit.
type Waiting struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

// TimeFormat is how a time is shown to the owner.
const TimeFormat = "Mon 2 Jan 15:04 MST"

// Landed reports that a task's commit is on the branch.
type Landed struct {
	Task   string `json:"task"`
	Title  string `json:"title"`
	Commit string `json:"commit"`
	// Grade is "" if the change was not graded. Proof gives it with the first tests, or the reason.
	Grade string `json:"grade,omitempty"`
	Proof string `json:"proof,omitempty"`
	// IsForRequest is set if the commit is not on the base, but goes to a forge.
	IsForRequest bool `json:"is_for_request,omitempty"`
}

// AttemptFailed reports an attempt that counts against its task.
type AttemptFailed struct {
	Task       string `json:"task"`
	Attempt    int    `json:"attempt"`
	Reason     string `json:"reason"`
	Claimed    bool   `json:"claimed,omitempty"` // the agent had said that it was done
	Ref        string `json:"ref,omitempty"`
	Transcript string `json:"transcript,omitempty"`
}

// Deferred reports an attempt that did not land, at no cost to its task.
type Deferred struct {
	Task   string `json:"task"`
	Reason string `json:"reason"`
}

// Blocked reports a task that the runner has given up on.
type Blocked struct {
	Task      string `json:"task"`
	Diagnosis string `json:"diagnosis"`
}

// PhaseClosed reports a gate that passed.
type PhaseClosed struct {
	Phase string `json:"phase"`
	Title string `json:"title"`
}

// GateFailed reports a gate whose checks failed.
type GateFailed struct {
	Phase      string `json:"phase"`
	Reason     string `json:"reason"`
	Transcript string `json:"transcript,omitempty"`
}

// Notice reports anything else that the owner may want to know.
type Notice struct {
	Text string `json:"text"`
}
