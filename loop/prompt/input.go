package prompt

import (
	"strings"

	"kelix/loop/ledger"
	"kelix/planning"
)

// Name identifies a template.
type Name string

// Each role has a template of its name, and the planner a second.
const (
	Executor   Name = "executor"
	Reviewer   Name = "reviewer"
	Debugger   Name = "debugger"
	Planner    Name = "planner"
	Discussion Name = "discuss"
	Researcher Name = "researcher"
	Tester     Name = "tester"
)

// Names lists the templates.
var Names = []Name{Executor, Reviewer, Debugger, Planner, Discussion, Researcher, Tester}

// File names the owner's template, from the plan's folder.
func (n Name) File() string { return "prompts/" + string(n) + ".md" }

// Input is what a template can show.
type Input struct {
	Checks       []string
	Protected    string
	Allowed      string
	ResultFile   string
	State        string
	Context      string
	Task         planning.Task
	Requirements []planning.Requirement
	Failure      *Failure
	RedTip       *Failure // of the checks, without any work
	TestFirst    bool
	MustProve    bool
	Acceptance   []AcceptanceTest
	Lessons      []string
	Debugged     *ledger.Diagnosis
	TimeLimit    string
	LandedIn     string   // the task's last commit, if it was sent back
	Rework       []string // what people and CI have said of its open request

	Review  *Review         // for the reviewer
	Strikes []ledger.Strike // for the debugger
	Log     string          // the file with all of the last strike's output

	// For the roles that work on the plan:
	Goal     string
	Phases   []Phase
	Gate     *Failure
	Research []Document // an executor may get only a note's path
	Next     IDs
	Today    string
}

// sampleInput reaches every part of a template.
var sampleInput = Input{
	Requirements: []planning.Requirement{{}}, Failure: &Failure{}, RedTip: &Failure{}, Debugged: &ledger.Diagnosis{}, Review: &Review{Tasks: []planning.Task{{}}},
	Strikes: []ledger.Strike{{}}, Phases: []Phase{{}}, Gate: &Failure{}, Research: []Document{{}}, Acceptance: []AcceptanceTest{{}},
}

// Review is the work that a reviewer judges.
type Review struct {
	Tasks        []planning.Task
	Landed       bool
	IsPart       bool     // other calls judge the rest of the batch
	Summary      string   // the executor's
	Raised       []string // why its level rose
	Earlier      string   // what was asked of the attempt before
	ChangedTests string   // the old tests that no longer pass
	Proof        *planning.Proof
	Diff         string
	Checked      string   // what the checks printed
	Names        []string // whose definitions change
	Mentions     []string // other files that hold them
}

// AcceptanceTest is a tester's file, at its own path.
type AcceptanceTest struct {
	Document
	StoredAt string
}

// Failure is how the last attempt ended.
type Failure struct {
	Reason  string
	Output  string
	Resumed bool   // its changes are in the worktree
	Summary string // its agent's
	Log     string // the file with all of the output
	// IsOwners is set if Output is the owner's reason to reject, which is never cut.
	IsOwners bool
}

// Phase is a phase to plan or to discuss.
type Phase struct {
	planning.Phase
	Context   string
	Uncovered []string
}

// IDs are the first that are free.
type IDs struct{ Milestone, Phase, Requirement, Task string }

// Document is a file that a prompt quotes.
type Document struct{ Path, Text string }

// Quoted returns a file, or as much of its start as a prompt has room for.
func Quoted(path, text string) Document {
	const longest = 8000
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "\n[... the rest is in the file ...]"
	}
	return Document{path, strings.TrimSpace(text)}
}
