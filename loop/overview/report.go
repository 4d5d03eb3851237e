package overview

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/project"
	"kelix/planning"
)

// Report is what happened in a span of time, and the evidence for all that is
// done. Its JSON is a promise to scripts: fields may be added, never removed.
type Report struct {
	Version int       `json:"version"`
	Branch  string    `json:"branch"`
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	Running bool      `json:"running"`
	Shallow bool      `json:"shallow"`
	Ranking
	Needs  []planning.Blocker `json:"needs"`
	Landed []Landed           `json:"landed"`
	Failed []Setback          `json:"failed"`
	Flaky  []string           `json:"flaky"`
	Gates  []GateReport       `json:"gates"`
	Spend  Effort             `json:"spend"`
	Trace  []Traced           `json:"trace"`
	Graded bool               `json:"-"` // as in Status
}

// Landed is a task whose last commit was made in the span. It may have been reopened since.
type Landed struct {
	Evidence
	Time  time.Time `json:"time"`
	Spend Effort    `json:"spend"`
}

// Setback is an attempt that failed in the span.
type Setback struct {
	Task       string             `json:"task"`
	Title      string             `json:"title"`
	Attempt    int                `json:"attempt"`
	Time       time.Time          `json:"time"`
	Reason     string             `json:"reason"`
	Transcript string             `json:"transcript"`
	State      planning.TaskState `json:"state"` // the task's, by now
}

// GateReport is where one phase's gate stands.
type GateReport struct {
	Phase    string              `json:"phase"`
	Title    string              `json:"title"`
	State    planning.PhaseState `json:"state"`
	Commit   string              `json:"commit"`
	ClosedAt *time.Time          `json:"closed_at"` // if that was in the span
	Missing  []string            `json:"missing"`
}

// Effort is what agents used in the span, as this clone's journal has it.
type Effort struct {
	Calls   int      `json:"calls"`
	Tokens  int      `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`
	Seconds float64  `json:"agent_seconds"`
}

func (e Effort) plus(call event.AgentEnded) Effort {
	const places = 1e9
	e.Calls, e.Tokens, e.Seconds = e.Calls+1, e.Tokens+call.Tokens, math.Round((e.Seconds+call.Seconds)*places)/places
	if call.CostUSD != nil {
		e.CostUSD = new(math.Round((*call.CostUSD+*cmp.Or(e.CostUSD, new(0.0)))*places) / places)
	}
	return e
}

// ReportOf reads what has happened since a time. It runs and changes nothing.
func ReportOf(p *project.Project, since time.Time) (Report, error) {
	v, err := p.Read()
	if err != nil {
		return Report{}, err
	}
	journal, err := summarizeJournal(p, since)
	if err != nil {
		return Report{}, err
	}
	var authored map[string]time.Time
	if v.Tip != "" {
		if authored, err = p.Repo.Authored(v.Tip, since); err != nil {
			return Report{}, err
		}
	}
	r := Report{
		Version: 1, Branch: p.Branch.Title(), Since: since.UTC().Truncate(time.Second), Until: time.Now().UTC().Truncate(time.Second),
		Running: p.Store.Running(), Shallow: p.Repo.Shallow(), Needs: ownerToDos(p, v), Flaky: orEmpty(v.Ledger.Flaky), Spend: journal.spent,
		Landed: []Landed{}, Failed: journal.failed, Gates: []GateReport{}, Trace: journal.trace(v, v.Plan, v.Plan.Phases), Graded: isGraded(v),
	}
	var reviewed []string
	states := map[string]planning.TaskState{}
	for _, plan := range []*planning.Plan{v.Plan.Archive(), v.Plan} {
		for _, task := range plan.Tasks {
			if at, ok := authored[lastCommit(p, v, task)]; ok && states[task.ID] != planning.Verified {
				r.Landed = append(r.Landed, Landed{journal.evidence(v, plan, task), at, journal.spentOn[task.ID]})
			} else if _, isRecent := authored[task.LastNoted()]; isRecent && states[task.ID] != planning.Verified {
				reviewed = append(reviewed, task.ID)
			}
			states[task.ID] = v.StateOf(task, r.Running)
		}
		for _, phase := range plan.Phases {
			gate := GateReport{phase.ID, phase.Title, phase.State, phase.Commit, nil, []string{}}
			if at, isRecent := authored[phase.Commit]; isRecent {
				gate.ClosedAt = &at
			}
			if plan == v.Plan {
				gate.Missing = causes(gateBlockers(v, phase))
			}
			if plan == v.Plan || gate.ClosedAt != nil {
				r.Gates = append(r.Gates, gate)
			}
		}
	}
	slices.SortStableFunc(r.Landed, func(a, b Landed) int { return a.Time.Compare(b.Time) })
	for i := range r.Failed {
		r.Failed[i].State = states[r.Failed[i].Task]
	}
	r.Ranking = rank(p, v, r, reviewed)
	r.Schedule = scheduleOf(p, r.Running, time.Now())
	return scrubbed(p, r), nil
}

// lastCommit has the task's receipt, or the work that it has left on the branch while it is reopened.
func lastCommit(p *project.Project, v *project.View, task *planning.TaskStatus) string {
	if task.Commit == "" {
		if commits := workOnBranch(p, v, task); len(commits) > 0 {
			return commits[len(commits)-1]
		}
	}
	return task.Commit
}

// workOnBranch returns the task's commits, unless it was reopened with its work taken out, as for a request that is closed.
func workOnBranch(p *project.Project, v *project.View, task *planning.TaskStatus) []string {
	commits := task.Commits()
	if len(commits) == 0 || task.State == planning.Verified {
		return commits
	}
	first, err := p.Repo.ReadCommit(commits[0])
	if err != nil || len(first.Parents) == 0 {
		return commits // where history is cut off, the receipts are all that is known
	}
	own, ownErr := p.Repo.Changes(first.Parents[0], first.Hash)
	since, err := p.Repo.Changes(first.Parents[0], v.Tip)
	isChanged := map[string]bool{}
	for _, change := range since {
		isChanged[change.Path] = !strings.HasPrefix(change.Path, planning.Folder+"/")
	}
	if cmp.Or(ownErr, err) == nil && !slices.ContainsFunc(own, func(change guard.Change) bool { return isChanged[change.Path] }) {
		return nil
	}
	return commits
}

func causes(blockers []planning.Blocker) []string {
	causes := []string{}
	for _, blocker := range blockers {
		causes = append(causes, blocker.Cause)
	}
	return causes
}

// ownerToDos returns the blockers and all else that waits for the owner, each with a command.
func ownerToDos(p *project.Project, v *project.View) []planning.Blocker {
	needs := []planning.Blocker{}
	if p.Checkout.Stopped() {
		needs = append(needs, planning.Blocker{Cause: "runs are stopped, as " + planning.Path(planning.StopFile) + " asks", Command: "kelix resume"})
	}
	if _, limit := p.Available(v, config.Executor, time.Now(), nil, 0); limit != nil {
		needs = append(needs, planning.Blocker{
			Cause: fmt.Sprintf("no agent is called before %s: %s", limit.Until.Local().Format(event.TimeFormat), limit.Reason),
			Hint:  "the first run after that goes on", Command: "kelix loop --wait",
		})
	}
	if v.Ledger.Fault.Cause != "" {
		needs = append(needs, v.Ledger.Fault)
	}
	needs = append(needs, v.Blockers()...)
	if n := planning.Count(v.Plan.Tasks, planning.Proposed); n > 0 && !slices.ContainsFunc(needs, func(b planning.Blocker) bool { return b.Kind == planning.IsProposed }) {
		needs = append(needs, planning.Blocker{Kind: planning.IsProposed, Cause: fmt.Sprintf("proposed tasks: %d", n), Command: "kelix approve --list"})
	}
	for i, need := range needs {
		fallback := "kelix loop"
		if need.Kind == planning.IsFault {
			fallback = "kelix doctor"
		}
		needs[i].Command = cmp.Or(need.Command, fallback)
	}
	return needs
}
