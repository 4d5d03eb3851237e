package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/project"
	"kelix/planning"
)

// Ranking is the one view that every report, page and message shows. Its parts are, in
// order: NeedsOwner, ToRead, Clean, and the report's Spend with the Schedule.
type Ranking struct {
	// Attention has all that needs the owner, and then what has landed and deserves a look, worst first.
	Attention []Entry `json:"attention"`
	// Clean has what landed with no reason for a look, oldest first.
	Clean    []Entry  `json:"clean"`
	Schedule Schedule `json:"schedule"`
}

// Entry is one task in a ranking, or one thing to do that concerns no single task.
type Entry struct {
	Task  string             `json:"task"` // may be ""
	Title string             `json:"title"`
	State planning.TaskState `json:"state"`
	// Reasons has the causes of Needs and then the Concerns, in words that a person reads.
	Reasons    []string `json:"reasons"`
	NeedsOwner bool     `json:"needs_you"`
	// Commands are what to type, in order. They lack the flags that choose the branch.
	Commands []string `json:"commands"`
	URL      string   `json:"url"`    // of its open request on a forge
	Change   string   `json:"change"` // that is held for approval
	// Needs says what the owner is to do, for a view that has buttons and no commands.
	Needs    []planning.Blocker `json:"-"`
	Concerns []planning.Concern `json:"concerns"` // worst first
	Commits  []string           `json:"commits"`  // that hold its work on the branch
	Proof    *planning.Proof    `json:"evidence"` // null for work that is not graded
}

// NeedsOwner returns the first part of the view.
func (r Ranking) NeedsOwner() []Entry {
	return slices.DeleteFunc(slices.Clone(r.Attention), func(e Entry) bool { return !e.NeedsOwner })
}

// ToRead returns the second.
func (r Ranking) ToRead() []Entry {
	return slices.DeleteFunc(slices.Clone(r.Attention), func(e Entry) bool { return e.NeedsOwner })
}

// Name is the task with its title, or "".
func (e Entry) Name() string { return strings.TrimSuffix(e.Task+": "+e.Title, ": ") }

// rank takes the report's needs and landings, and the earlier tasks that have had a review since.
func rank(p *project.Project, v *project.View, r Report, reviewed []string) Ranking {
	ranking := Ranking{Attention: ownersEntries(p, v, r), Clean: []Entry{}}
	isListed := map[string]bool{}
	for _, e := range ranking.Attention {
		isListed[e.Task] = true
	}
	tasks := reviewed
	for _, landed := range r.Landed {
		tasks = append(tasks, landed.Task)
	}
	var toRead []Entry
	for _, task := range slices.DeleteFunc(tasks, func(task string) bool { return isListed[task] }) {
		if e := entryOf(p, v, task, r.Running).explained(); len(e.Reasons) == 0 {
			ranking.Clean = append(ranking.Clean, e)
		} else {
			e.Commands = []string{planning.Command("log", e.Task) + " --landed"}
			toRead = append(toRead, e)
		}
	}
	slices.SortStableFunc(toRead, worstFirst)
	ranking.Attention = append(ranking.Attention, toRead...)
	return ranking
}

func worstFirst(a, b Entry) int { return planning.CompareRisk(a.Concerns, b.Concerns) }

// ownersEntries has first what stops all work, and then each task once.
func ownersEntries(p *project.Project, v *project.View, r Report) []Entry {
	entries := []Entry{}
	for _, need := range r.Needs {
		commands, task := commandsFor(need), need.Task
		if need.Kind == planning.IsReview { // which is about several
			task = ""
		}
		// What one command resolves is one thing to do.
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Task == task && (task != "" || slices.Equal(e.Commands, commands)) })
		if i < 0 {
			i, entries = len(entries), append(entries, entryOf(p, v, task, r.Running))
			entries[i].Commands = commands
		}
		entries[i].Needs = append(entries[i].Needs, need)
	}
	for _, request := range v.OpenRequests() {
		if request.Task != "" && slices.ContainsFunc(entries, func(e Entry) bool { return e.Task == request.Task }) {
			continue
		}
		e := entryOf(p, v, request.Task, r.Running)
		cause := cmp.Or(request.Task, "the plan") + " waits for people to review and merge its request"
		if request.URL == "" {
			cause = request.Task + " gets its request once the work that it builds on is merged"
		}
		e.URL, e.Needs = request.URL, []planning.Blocker{{Task: request.Task, Cause: cause}}
		entries = append(entries, e)
	}
	for i := range entries {
		entries[i].NeedsOwner = true
		entries[i] = entries[i].explained()
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Or(a.urgency()-b.urgency(), worstFirst(a, b)) })
	return entries
}

// urgency is lowest for what is to be done first.
func (e Entry) urgency() int {
	switch kind := e.Needs[0].Kind; {
	case kind == planning.IsProposed:
		return 2
	case kind == planning.IsFault || kind == planning.IsBreaker || kind == "" && e.Task == "" && e.URL == "":
		return 0
	}
	return 1
}

func commandsFor(need planning.Blocker) []string {
	switch need.Kind {
	case planning.IsQuestion:
		return []string{need.Command + ` "your answer"`}
	case planning.IsHeld:
		return []string{planning.Command("log", need.Task) + " --diff", need.Command}
	default:
		return []string{need.Command}
	}
}

// entryOf has all that is known of a task's work, wherever that is. It is empty for "".
func entryOf(p *project.Project, v *project.View, id string, running bool) Entry {
	e := Entry{Task: id, Commands: []string{}, Concerns: []planning.Concern{}, Commits: []string{}}
	task := taskAnywhere(v, id)
	if task == nil {
		return e
	}
	e.Title, e.State, e.URL, e.Change = task.Title, v.StateOf(task, running), v.RequestURL(task), project.ChangeID(v.Held(task))
	e.Commits, e.Concerns = orEmpty(workOnBranch(p, v, task)), append(e.Concerns, concernsOf(p, v, task)...)
	if held := v.Held(task); held != nil {
		e.Proof = held.Proof
	} else if isGraded(v) {
		e.Proof = task.Proof()
	}
	return e
}

func taskAnywhere(v *project.View, reference string) *planning.TaskStatus {
	if task := v.Plan.Task(reference); task != nil || reference == "" {
		return task
	}
	return v.Plan.Archive().Task(reference)
}

// concernsOf takes in work that is held, or waits in a request.
func concernsOf(p *project.Project, v *project.View, task *planning.TaskStatus) []planning.Concern {
	concerns := v.Plan.Concerns(task)
	if len(concerns) > 0 && len(workOnBranch(p, v, task)) == 0 {
		concerns = nil
	}
	if isGraded(v) {
		concerns = append(concerns, task.Proof().Concerns()...)
	}
	if held := v.Held(task); held != nil {
		concerns = slices.Concat(concerns, held.Concerns, held.Proof.Concerns())
	} else if v.IsOffered(task) {
		concerns = append(concerns, v.Ledger.Forge.Requests[task.ID].Concerns...)
	}
	return planning.WorstFirst(concerns)
}

// explained fills in the reasons.
func (e Entry) explained() Entry {
	e.Reasons = []string{}
	for _, need := range e.Needs {
		if need.Kind == planning.IsFault || need.Kind == planning.IsOverlap {
			need.Cause = fmt.Sprintf("%s (%s)", need.Cause, cmp.Or(need.Hint, "see the run's output"))
		}
		e.Reasons = append(e.Reasons, need.Cause)
	}
	if len(e.Commits) > 0 && !e.State.Finished() && e.URL == "" {
		e.Reasons = append(e.Reasons, "it was reopened, and its code is still on the branch")
	}
	// A hold's cause may quote the findings.
	isTold := func(c planning.Concern) bool {
		return slices.ContainsFunc(e.Needs, func(need planning.Blocker) bool { return strings.Contains(need.Cause, c.Text) })
	}
	e.Reasons = append(e.Reasons, planning.Reasons(slices.DeleteFunc(slices.Clone(e.Concerns), isTold))...)
	return e
}
