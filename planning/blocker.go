package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Blocker is something that only the owner can clear.
type Blocker struct {
	Kind    BlockerKind `json:"kind,omitempty"`
	Task    string      `json:"task,omitempty"` // that it is about; for a review, the first of them
	Cause   string      `json:"cause"`
	Hint    string      `json:"hint,omitempty"`
	Command string      `json:"command,omitempty"` // what to type, if one command helps
	New     bool        `json:"-"`                 // it arose in the run that reports it
}

// BlockerKind sorts blockers by what the owner has to do. It is "" for the rest.
type BlockerKind string

// The kinds of blocker.
const (
	IsBlocked  BlockerKind = "blocked"
	IsQuestion BlockerKind = "question"
	IsHeld     BlockerKind = "held"    // for approval
	IsOverlap  BlockerKind = "overlap" // with the owner's uncommitted edits
	IsProposed BlockerKind = "proposed"
	IsReview   BlockerKind = "review" // of landed work, and stuck
	IsGate     BlockerKind = "gate"
	IsBreaker  BlockerKind = "breaker"
	IsFault    BlockerKind = "fault" // that ended the last run
)

// Commands returns those that the blocker's words may hold, and that need the
// flags which choose the branch.
func (b Blocker) Commands() []string {
	commands := []string{b.Command, "kelix resume", "kelix log reviewer", "kelix log planner"}
	if b.Task != "" {
		commands = append(commands, Command("log", b.Task), Command("reject", b.Task))
	}
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" })
}

// Blocker returns the problem as something that needs the owner.
func (p Problem) Blocker() Blocker {
	return Blocker{Cause: p.String(), Hint: p.Hint, Command: "kelix lint"}
}

// Command returns a kelix command line that is safe to paste into a shell.
func Command(verb string, ids ...string) string {
	words := []string{"kelix", verb}
	for _, id := range ids {
		if strings.HasPrefix(id, "#") {
			id = "'" + id + "'"
		}
		words = append(words, id)
	}
	return strings.Join(words, " ")
}

// Blockers returns all that keeps the plan from running to its end.
func (p *Plan) Blockers() []Blocker {
	var blockers []Blocker
	for _, problem := range Errors(p.Problems) {
		blockers = append(blockers, problem.Blocker())
	}
	for _, task := range p.Tasks {
		if blocker, ok := task.blocker(); ok {
			blockers = append(blockers, blocker)
		}
	}
	if p.Active != nil {
		blockers = append(blockers, p.Active.Blockers()...)
	}
	return blockers
}

// OpenQuestion returns the question that the task waits on, if any.
func (t *TaskStatus) OpenQuestion() string {
	if t.State != Blocked || t.Parked {
		return ""
	}
	return t.Question
}

func (t *TaskStatus) blocker() (Blocker, bool) {
	reopen := Command("reopen", t.ID)
	switch {
	case t.OpenQuestion() != "":
		answer := Command("answer", t.ID)
		return Blocker{
			Kind: IsQuestion, Task: t.ID, Cause: t.ID + " asks: " + t.Question, Command: answer,
			Hint: fmt.Sprintf(`run %s "your answer", or add an "answer:" note at %s`, answer, t.place()),
		}, true
	case t.State == Blocked && !t.Parked:
		cause := t.ID + " is blocked: " + cmp.Or(t.Diagnosis, "its line says so")
		if r := t.Proves(); r != nil {
			return Blocker{Kind: IsBlocked, Task: t.ID, Cause: cause, Hint: r.ProofBlocker().Hint + "; or try again with " + reopen, Command: Command("verify", r.ID)}, true
		}
		if strings.HasSuffix(t.Diagnosis, Command("verify", t.ID)) {
			return Blocker{Kind: IsBlocked, Task: t.ID, Cause: cause, Command: Command("verify", t.ID)}, true
		}
		return Blocker{Kind: IsBlocked, Task: t.ID, Cause: cause, Hint: "mend the cause or the task's notes, then run " + reopen, Command: reopen}, true
	case t.State == Reverted:
		return Blocker{Task: t.ID, Cause: t.ID + " was reverted", Hint: "remove the task, or have it done again with " + reopen, Command: reopen}, true
	case t.State == Waiting:
		for _, dep := range t.deps {
			if dep.State == Proposed {
				return approvalBlocker(fmt.Sprintf("%s waits for %s, which is only proposed", t.ID, dep.ID), dep), true
			}
		}
	}
	return Blocker{}, false
}

func approvalBlocker(cause string, tasks ...*TaskStatus) Blocker {
	approve := Command("approve", IDs(tasks)...)
	if len(tasks) > mostListed {
		approve = Command("approve", cmp.Or(tasks[0].Phase, "--list"))
	}
	return Blocker{Kind: IsProposed, Cause: cause, Hint: fmt.Sprintf("run %s, or set status: ready at %s", approve, tasks[0].place()), Command: approve}
}

// Blockers returns what the phase's gate needs that no agent will supply.
func (p *PhaseStatus) Blockers() []Blocker {
	plan := Command("plan --phase", p.ID)
	switch proposed := p.Proposed(); {
	case len(proposed) > 0 && len(p.tasksWhere(func(s TaskState) bool { return s != Proposed })) == 0 && len(p.Uncovered()) == 0:
		return []Blocker{approvalBlocker("phase "+p.ID+" has only proposed tasks", proposed...)}
	case p.isUnplanned():
		return []Blocker{{
			Cause: "phase " + p.ID + " is unplanned: it has no requirement and no task to run",
			Hint:  fmt.Sprintf(`run %s, or add tasks with "| phase: %s" to %s`, plan, p.ID, Path(BacklogFile)), Command: plan,
		}}
	}
	var blockers []Blocker
	for _, r := range p.Coverage {
		if blocker, found := r.blocker(); found {
			blockers = append(blockers, blocker)
		}
	}
	if claimed := IDs(p.tasksWhere(func(s TaskState) bool { return s == Claimed })); len(claimed) > 0 {
		verify := Command("verify", claimed...)
		if len(claimed) > mostListed {
			verify = "kelix verify --all"
		}
		blockers = append(blockers, Blocker{
			Cause: fmt.Sprintf("phase %s has tasks that are ticked without a receipt: %s", p.ID, List(claimed)),
			Hint:  "have them run with kelix reopen ID, or vouch for them with " + verify, Command: verify,
		})
	}
	return blockers
}

// IDs returns the tasks' IDs.
func IDs(tasks []*TaskStatus) []string {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
	}
	return ids
}

const mostListed = 5

// List names the first few of the things, and counts the rest.
func List(things []string) string {
	if len(things) <= mostListed {
		return strings.Join(things, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(things[:mostListed], ", "), len(things)-mostListed)
}
