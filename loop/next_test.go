package loop

import (
	"fmt"
	"strings"
	"testing"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/internal/budget"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/remote"
	"kelix/planning"
)

// othersClaims stands for a remote on which other clones have the claims, or with nil for none.
type othersClaims map[remote.Key]remote.Claim

func (c othersClaims) IsShared() bool        { return c != nil }
func (c othersClaims) Holds(remote.Key) bool { return c == nil }
func (c othersClaims) Others(key remote.Key) (remote.Claim, bool) {
	claim, ok := c[key]
	return claim, ok
}

// viewOf reads a plan in which the ticked tasks have receipts.
func viewOf(t *testing.T, texts planning.Texts) *project.View {
	v := &project.View{Config: config.Parse("kelix.toml", "[verify]\ncommands = ['true']\n"), Snapshot: branch.Snapshot{Receipts: &planning.Receipts{}, Files: branch.Files{}}}
	for range 2 {
		var problem *planning.Problem
		if v.Plan, problem = planning.Read(texts, v.Receipts, planning.Options{}); problem != nil {
			t.Fatal(problem)
		}
		for _, task := range v.Plan.Tasks {
			if task.State == planning.Claimed {
				v.Receipts.Add(planning.Commit{Hash: task.ID, Message: planning.Message(task.Title, "", planning.TaskTrailers(task)...)})
			}
		}
	}
	return v
}

func TestNext(t *testing.T) {
	const (
		two     = "- [ ] T1: a\n- [ ] T2: b\n"
		done    = "- [x] T1: a | phase: P1 | req: R1\n- [ ] T2: b\n"
		roadmap = "### Phase P1 — One\n- R1: first\n"
	)
	t1 := []job{{task: "T1"}}
	limit := budget.Offer{Limit: &ledger.Limit{}}
	ends := func(ending Ending) string { return fmt.Sprint(endRun, " ", ending) }
	for name, c := range map[string]struct {
		backlog, roadmap string
		records          map[string]ledger.Task
		ledger           ledger.Ledger
		state            state
		want             string
	}{
		"the first task":                {backlog: two, want: "attempt T1"},
		"the next beside it":            {backlog: two, state: state{jobs: t1}, want: "attempt T2"},
		"a dependency at work":          {backlog: "- [ ] T1: a\n- [ ] T2: b | deps: T1\n", state: state{jobs: t1}, want: "wait for workers"},
		"the same files":                {backlog: "- [ ] T1: a\n- [ ] T2: b | files: a/**\n", state: state{jobs: []job{{task: "T1", files: []string{"a/b"}}}}, want: "wait for workers"},
		"a tip that may be red":         {backlog: two, state: state{jobs: t1, failedInARow: 3}, want: "wait for workers"},
		"paid work first":               {backlog: two, records: map[string]ledger.Task{"T2": {Candidate: &ledger.Candidate{}}}, state: state{offer: limit}, want: "resume the kept candidate T2"},
		"set aside":                     {backlog: two, state: state{cannotLand: map[string]bool{"T1": true}}, want: "attempt T2"},
		"three strikes":                 {backlog: two, records: map[string]ledger.Task{"T1": {Failed: 3}}, want: "debug T1"},
		"hopeless, even when stopped":   {backlog: two, records: map[string]ledger.Task{"T2": {Failed: 1, Hopeless: true, Reason: "no"}}, state: state{isStopped: true}, want: "block T2"},
		"ideas":                         {backlog: two, ledger: ledger.Ledger{Ideas: []planning.Idea{{}}}, want: "add what agents have proposed"},
		"stopped":                       {backlog: two, state: state{isStopped: true}, want: ends(Stopped)},
		"stopped, with work under way":  {backlog: two, state: state{isStopped: true, jobs: t1}, want: "wait for workers"},
		"the cap on iterations":         {backlog: two, state: state{iterations: 1, maxIterations: 1}, want: ends(CapReached)},
		"the run's budget":              {backlog: two, state: state{offer: budget.Offer{IsRunSpent: true}}, want: ends(BudgetSpent)},
		"a limit":                       {backlog: two, state: state{offer: limit}, want: "wait for a limit T1"},
		"a cap that is nearly used":     {backlog: two, state: state{offer: budget.Offer{IsNearCap: true}, jobs: t1}, want: "wait for workers"},
		"an open breaker":               {backlog: two, ledger: ledger.Ledger{Breaker: &ledger.Failure{}}, want: ends(NeedsOwner)},
		"a breaker for a red tip":       {backlog: two, ledger: ledger.Ledger{Breaker: &ledger.Failure{RedTip: true}}, want: "see whether the tip passes again"},
		"that tip, once seen":           {backlog: two, ledger: ledger.Ledger{Breaker: &ledger.Failure{RedTip: true}}, state: state{sawRedTip: true}, want: ends(NeedsOwner)},
		"the gate before other tasks":   {backlog: done, roadmap: roadmap, want: "close the phase"},
		"the gate waits for workers":    {backlog: done, roadmap: roadmap, state: state{jobs: []job{{task: "T2"}}}, want: "wait for workers"},
		"another clone's gate":          {backlog: done, roadmap: roadmap, state: state{claims: othersClaims{remote.Gate: {}}}, want: "attempt T2"},
		"a requirement with no task":    {backlog: "- [x] T1: a\n", roadmap: roadmap, want: "plan the phase"},
		"another clone's tasks":         {backlog: two, state: state{claims: othersClaims{remote.Task("T1"): {}, remote.Task("T2"): {}}}, want: ends(Elsewhere)},
		"only the quick task":           {backlog: two, state: state{quick: "T2"}, want: "attempt T2"},
		"the quick task has landed":     {backlog: done, roadmap: roadmap, state: state{quick: "T1"}, want: ends(Finished)},
		"all is done":                   {backlog: "- [x] T1: a\n", want: ends(Finished)},
		"only a blocked task is left":   {backlog: "- [ ] T1: a | status: blocked\n", want: ends(NeedsOwner)},
		"a phase that the plan has not": {backlog: two, state: state{phase: "P9"}, want: ends(Cut) + ` the roadmap has no phase "P9"`},
	} {
		v := viewOf(t, planning.Texts{Backlog: c.backlog, Roadmap: c.roadmap})
		v.Ledger, v.Breaker = c.ledger, c.ledger.Breaker
		for id, record := range c.records {
			if record.Candidate != nil {
				record.Candidate.Brief = v.Plan.Task(id).Brief()
			}
			v.Ledger.Set(v.Plan.Task(id), record)
		}
		if got := describeNext(v, c.state); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func describeNext(v *project.View, s state) string {
	if s.claims == nil {
		s.claims = othersClaims(nil)
	}
	due := next(v, s)
	got := []string{string(due.action)}
	if due.task != nil {
		got = append(got, due.task.ID)
	}
	if due.action == endRun {
		got = append(got, fmt.Sprint(due.ending))
	}
	if due.fault != nil {
		got = append(got, due.fault.Error())
	}
	return strings.Join(got, " ")
}

func TestNextWithAcceptanceTests(t *testing.T) {
	const (
		first   = "- [ ] T1: a | phase: P1 | req: R1\n"
		roadmap = "### Phase P1 — One\n- R1: first\n"
	)
	for name, c := range map[string]struct {
		backlog, note string
		change        func(*project.View)
		state         state
		want          action
	}{
		"before the first task":    {backlog: first, want: writeTests},
		"one that cites nothing":   {backlog: "- [ ] T1: a | phase: P1\n", want: writeTests},
		"a task outside the phase": {backlog: "- [ ] T1: a\n", want: attemptTask},
		"while such a task runs":   {backlog: first + "- [ ] T2: b\n", state: state{jobs: []job{{task: "T2"}}}, want: waitForWorkers},
		"nothing to test":          {backlog: first, note: "  proof: none\n", want: attemptTask},
		"the task that proves":     {backlog: "- [ ] T1: prove R1 with a test | phase: P1 | req: R1 | by: kelix\n", want: attemptTask},
		"no task can run":          {backlog: "- [ ] T1: a | phase: P1 | req: R1 | status: blocked\n", want: endRun},
		"stopped":                  {backlog: first, state: state{isStopped: true}, want: endRun},
		"the run's budget":         {backlog: first, state: state{offer: budget.Offer{IsRunSpent: true}}, want: endRun},
		"an open breaker":          {backlog: first, change: func(v *project.View) { v.Breaker = &ledger.Failure{} }, want: endRun},
		"turned off":               {backlog: first, change: func(v *project.View) { v.Config.Proof.Acceptance = false }, want: attemptTask},
		"the tester has run": {backlog: first, want: attemptTask, change: func(v *project.View) {
			v.Files[planning.AcceptanceFile(v.Plan.Active.Phase)] = branch.File{Text: "# None\n"}
		}},
		"paid work first": {backlog: first, want: resumeCandidate, change: func(v *project.View) {
			v.Ledger.Set(v.Plan.Task("T1"), ledger.Task{Candidate: &ledger.Candidate{Brief: v.Plan.Task("T1").Brief()}})
		}},
	} {
		v := viewOf(t, planning.Texts{Backlog: c.backlog, Roadmap: roadmap + c.note})
		if v.Config.Proof.Acceptance = true; c.change != nil {
			c.change(v)
		}
		if got := describeNext(v, c.state); !strings.HasPrefix(got, string(c.want)) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNextWithClosedRequirements(t *testing.T) {
	const done = "- [x] T1: a\n"
	for name, c := range map[string]struct {
		backlog   string
		isChecked bool
		broken    []ledger.Broken
		state     state
		want      string
	}{
		"before the run ends":     {backlog: done, want: string(checkClosed)},
		"before the owner is due": {backlog: "- [ ] T1: a | status: blocked\n", want: string(checkClosed)},
		"not between tasks":       {backlog: done + "- [ ] T2: b\n", want: "attempt T2"},
		"not while one runs":      {backlog: "- [ ] T1: a\n", state: state{jobs: []job{{task: "T1"}}}, want: string(waitForWorkers)},
		"not when stopped":        {backlog: done, state: state{isStopped: true}, want: fmt.Sprint(endRun, " ", Stopped)},
		"not for a quick task":    {backlog: done, state: state{quick: "T1"}, want: fmt.Sprint(endRun, " ", Finished)},
		"they hold":               {backlog: done, isChecked: true, want: fmt.Sprint(endRun, " ", Finished)},
		"one is broken":           {backlog: done, isChecked: true, broken: []ledger.Broken{{Requirement: "R1"}}, want: fmt.Sprint(endRun, " ", NeedsOwner)},
		"a task may mend it":      {backlog: "- [ ] T1: a\n", isChecked: true, broken: []ledger.Broken{{Requirement: "R1"}}, want: "attempt T1"},
	} {
		v := viewOf(t, planning.Texts{Backlog: c.backlog})
		v.IsClosedCheckDue, v.Broken = !c.isChecked, c.broken
		if got := describeNext(v, c.state); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
